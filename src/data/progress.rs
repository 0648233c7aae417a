//! How long work reports itself and learns that it should stop.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Opening,
    ReadingReference,
    ReadingSlide,
    Markers,
    Learning,
    Pseudospots,
    Pretraining,
    Adversarial,
    Predicting,
    Checksums,
    Evaluating,
    Sweeping,
    ReadingCells,
    Doublets,
    VariableGenes,
    Components,
    Harmony,
    Neighbours,
    Clustering,
    Layout,
    Labelling,
    CopyNumber,
    StemCells,
    Entropy,
    Potency,
    Validating,
    Fitting,
    ReadingCohort,
    Unmixing,
    Pseudobulks,
    TrainingNetwork,
    Expression,
    SelfTest,
    Writing,
}

impl Stage {
    pub fn title(self) -> &'static str {
        match self {
            Self::Opening => "Opening the files",
            Self::ReadingReference => "Reading the reference",
            Self::ReadingSlide => "Reading the slide",
            Self::Markers => "Finding marker genes",
            Self::Learning => "Learning what the reference lacks",
            Self::Pseudospots => "Mixing pseudospots",
            Self::Pretraining => "Training on pseudospots",
            Self::Adversarial => "Adapting to the slide",
            Self::Predicting => "Estimating every spot",
            Self::Checksums => "Recording the inputs' checksums",
            Self::Evaluating => "Evaluating the map",
            Self::Sweeping => "Running spSeudoMap with each setting",
            Self::ReadingCells => "Reading the cells",
            Self::Doublets => "Looking for doublets",
            Self::VariableGenes => "Choosing variable genes",
            Self::Components => "Finding principal components",
            Self::Harmony => "Aligning the batches",
            Self::Neighbours => "Finding nearest neighbours",
            Self::Clustering => "Clustering",
            Self::Layout => "Laying out the UMAP",
            Self::Labelling => "Labelling the cells",
            Self::CopyNumber => "Inferring copy number",
            Self::StemCells => "Looking for cancer stem cells",
            Self::Entropy => "Measuring signalling entropy",
            Self::Potency => "Calling stem-cell states",
            Self::Validating => "Testing on held-out studies",
            Self::Fitting => "Fitting the model",
            Self::ReadingCohort => "Reading the cohort",
            Self::Unmixing => "Estimating every sample",
            Self::Pseudobulks => "Mixing pseudobulks",
            Self::TrainingNetwork => "Training on pseudobulks",
            Self::Expression => "Estimating each type's expression",
            Self::SelfTest => "Testing on held-out cells",
            Self::Writing => "Writing the result",
        }
    }
}

/// Mean losses over the training steps since the previous point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LossPoint {
    /// Steps done, pre-training included.
    pub step: usize,
    /// KL divergence per pseudospot.
    pub fractions: f32,
    /// The domain head's cross-entropy; none in pre-training.
    pub domain: Option<f32>,
}

/// How well a network does on the pseudobulks that it does not learn from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    pub epoch: usize,
    pub ccc: f32,
    pub rmse: f32,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("Cancelled.")]
pub struct Cancelled;

pub trait Monitor {
    /// Reports the share done, and gives the host a turn. The two training stages share one scale.
    async fn advance(&self, stage: Stage, done: f32) -> Result<(), Cancelled>;

    /// A point at or before an earlier one's step means that training has started again.
    fn loss(&self, _point: LossPoint) {}

    /// As with [`Self::loss`].
    fn validation(&self, _point: Validation) {}

    /// Something that the user should know about this run.
    fn note(&self, _text: String) {}
}

/// Reports the steps of a larger piece of work as the part `span` of one stage.
pub struct Portion<'a, M> {
    pub whole: &'a M,
    pub stage: Stage,
    pub span: [f32; 2],
}

impl<'a, M> Portion<'a, M> {
    /// For small steps between the large ones: it stays at this share of the span.
    pub fn holding_at(&self, done: f32) -> Portion<'a, M> {
        let [start, end] = self.span;
        Portion { span: [start + done * (end - start); 2], ..*self }
    }
}

impl<M: Monitor> Monitor for Portion<'_, M> {
    async fn advance(&self, _: Stage, done: f32) -> Result<(), Cancelled> {
        let [start, end] = self.span;
        self.whole.advance(self.stage, start + done * (end - start)).await
    }

    fn note(&self, text: String) {
        self.whole.note(text);
    }
}

/// A monitor that reports nothing and never cancels.
pub struct Silent;

impl Monitor for Silent {
    async fn advance(&self, _: Stage, _: f32) -> Result<(), Cancelled> {
        Ok(())
    }
}
