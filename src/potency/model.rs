//! A trained model, and its calls on the cells of one matrix.

use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::components::{Frame, Projector};
use super::ensemble::Ensemble;
use super::features::Features;
use super::profiles::{Alignment, Profiles};
use super::{Chances, Family, PotencyError};
use crate::compute::{Device, Halt};
use crate::data::blocks::blocks;
use crate::data::genes::GeneIndex;
use crate::data::{Counts, Monitor, Stage};
use crate::stats::vectors::row;

/// A cell with fewer of the model's genes is not judged.
const FEWEST_DETECTED: usize = 100;
/// Cells that are ranked at a time. They fit one GPU buffer.
const PIECE: usize = 2_048;

/// Its fields are those of the model's file, whose version has to rise with any change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub family: Family,
    /// The mean recall of the states in studies that were held out. `None` if every label was doubtful.
    pub held_out_recall: Option<f64>,
    pub studies: Vec<StudySummary>,
    /// Human symbols.
    pub genes: Vec<String>,
    pub(super) features: Features,
    pub(super) ensemble: Ensemble,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StudySummary {
    pub name: String,
    /// Of each state, that were learnt from.
    pub cells: [usize; 4],
    pub screened_out: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assessment {
    pub chances: Chances,
    /// The strongest programme of the state that is called, as [`Model::programme`] names it.
    pub programme: Option<usize>,
}

impl Assessment {
    pub const UNKNOWN: Self = Self { chances: Chances::UNKNOWN, programme: None };
}

impl Model {
    /// Whether its parts fit each other, so that it can be applied.
    pub fn is_sound(&self) -> bool {
        !self.genes.is_empty()
            && self.features.is_sound(self.genes.len())
            && self.ensemble.is_sound(self.features.count())
    }

    pub fn programme(&self, place: usize) -> &str {
        &self.features.programmes[place].name
    }
}

/// A model, fitted to the genes of one matrix.
pub struct Predictor<'a> {
    pub(super) model: &'a Model,
    pub(super) alignment: Alignment,
    pub(super) projector: Projector<'a>,
    pub(super) frame: Frame,
}

impl<'a> Predictor<'a> {
    pub fn new(model: &'a Model, counts: &Counts, genes: &GeneIndex) -> Result<Self, PotencyError> {
        let alignment = Alignment::new(&model.genes, genes, counts.genes().len());
        alignment.check()?;
        let projector = model.features.components.projector();
        Ok(Self { model, frame: projector.frame(&alignment.measured), alignment, projector })
    }

    /// How many of the model's genes the matrix lists.
    pub fn measured_genes(&self) -> usize {
        self.alignment.found()
    }

    /// With a row of components for each cell.
    pub(super) async fn profiles(
        &self,
        counts: &Counts,
        cells: &[usize],
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<(Profiles, Array2<f32>), Halt> {
        let values = |place: usize| self.alignment.values(counts.row(cells[place]));
        let profiles = Profiles::new(cells.len(), values, &self.alignment.measured, &self.model.features.programmes);
        let components = self.projector.project(&self.frame, &profiles.levels, device, monitor).await?;
        Ok((profiles, components))
    }

    /// Each cell is judged by itself, so its call does not depend on the others.
    pub async fn assess(
        &self,
        counts: &Counts,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Vec<Assessment>, Halt> {
        let (Model { features, ensemble, .. }, mut assessments) = (self.model, Vec::with_capacity(counts.cells()));
        for cells in blocks(counts.cells(), PIECE) {
            monitor.advance(Stage::Potency, cells.start as f32 / counts.cells() as f32).await?;
            let (profiles, components) = self.profiles(counts, &Vec::from_iter(cells), device, monitor).await?;
            let assess = |cell: usize| {
                if profiles.levels.row(cell).len() < FEWEST_DETECTED {
                    return Assessment::UNKNOWN;
                }
                let (components, measured) = (row(&components, cell), profiles.programmes.row(cell));
                let chances = ensemble.chances(&features.of(components, measured));
                let is_called =
                    |place: usize| chances.call().is_some_and(|call| features.programmes[place].state == Some(call));
                let scores =
                    features.programme_scores(components, measured).enumerate().filter(|(place, _)| is_called(*place));
                Assessment { chances, programme: scores.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(place, _)| place) }
            };
            assessments.par_extend((0..components.nrows()).into_par_iter().map(assess));
        }
        Ok(assessments)
    }
}
