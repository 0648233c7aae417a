//! What the user sees before a run: what was read, and whether the inputs go together.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::plan::{ReferencePlan, label_column, profile_names};
use super::reporter::Reporter;
use super::slides::titles;
use super::{Host, Input, JobError, Role, Session, Setup};
use crate::data::{Monitor, Stage, text};
use crate::formats::{Choice, Dataset, LabelColumn, ValueKind};
use crate::spatial::{Method, SpatialError};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// Each label, with its number of cells.
    pub groups: Vec<(String, usize)>,
}

impl Column {
    pub(super) fn of(LabelColumn { name, labels }: &LabelColumn) -> Self {
        Self { name: name.clone(), groups: labels.names().iter().cloned().zip(labels.sizes()).collect() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub name: String,
    pub format: String,
    pub cells: usize,
    pub genes: usize,
    pub values: ValueKind,
    pub has_positions: bool,
    pub has_image: bool,
    pub columns: Vec<Column>,
    pub embeddings: Vec<String>,
    pub choices: Vec<Choice>,
    pub notes: Vec<String>,
    /// The paths of the further files that were read.
    #[serde(skip)]
    companions: Vec<String>,
}

impl Summary {
    pub(super) fn of(dataset: &Dataset) -> Self {
        Self {
            name: dataset.name.clone(),
            format: dataset.format.into(),
            cells: dataset.cells.len(),
            genes: dataset.genes.names.len(),
            values: dataset.values,
            has_positions: dataset.annotations.positions().is_some(),
            has_image: dataset.image.is_some(),
            columns: dataset.annotations.columns.iter().map(Column::of).collect(),
            embeddings: dataset.annotations.embeddings.keys().cloned().collect(),
            choices: dataset.choices.clone(),
            notes: dataset.notes.clone(),
            companions: dataset.files.iter().skip(1).map(|file| file.path.clone()).collect(),
        }
    }

    /// A few words each.
    pub fn facts(&self, role: Option<Role>) -> Vec<String> {
        let is_slide = role.map_or(self.has_positions, |role| role == Role::Slide);
        let values = match self.values {
            ValueKind::Counts => "counts",
            ValueKind::Linear => "linear values",
            ValueKind::Log => "logged values",
            ValueKind::Scaled => "scaled values",
        };
        let other_unit = if role == Some(Role::Cohort) { "sample" } else { "cell" };
        let cells = text::count(self.cells, if is_slide { "spot" } else { other_unit });
        let mut facts = vec![self.format.clone(), cells, text::count(self.genes, "gene"), values.into()];
        facts.extend(is_slide.then(|| match (self.has_positions, self.has_image) {
            (true, true) => "positions and image".into(),
            (true, false) => "positions but no image".into(),
            (false, _) => "no positions".into(),
        }));
        facts
    }
}

/// What a run will use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    /// With the slide that shares fewest.
    pub shared_genes: usize,
    /// The types to be mapped, each with its number of cells.
    pub types: Vec<(String, usize)>,
    /// Of all the slides that can be mapped, or a cohort's samples.
    pub spots: usize,
    pub slides: usize,
    pub notes: Vec<String>,
}

impl Pairing {
    pub fn suits(&self, method: Method) -> Result<(), SpatialError> {
        method.accepts(&Vec::from_iter(self.types.iter().map(|&(_, cells)| cells)))
    }
}

/// How one slide goes with the reference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlap {
    pub spots: usize,
    pub shared_genes: usize,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlidePreview {
    /// Short, and unlike every other slide's.
    pub title: String,
    /// `None` if it could not be opened.
    pub summary: Option<Summary>,
    pub overlap: Option<Overlap>,
    /// Why this slide cannot be mapped. The others still can.
    pub obstacle: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    pub reference: Option<Summary>,
    /// One for each of the setup's.
    pub slides: Vec<SlidePreview>,
    /// The label column in use.
    pub label: Option<String>,
    /// Present when a run can start.
    pub pairing: Option<Pairing>,
    /// What stands in the way of a run, other than a missing input.
    pub obstacle: Option<String>,
}

impl Session {
    pub async fn check(&mut self, setup: &Setup, host: &impl Host) -> Result<Preview, JobError> {
        let monitor = Reporter::new(host);
        monitor.advance(Stage::Opening, 0.0).await?;
        let mut preview = self.preview_reference(setup);
        let plan = setup.reference.is_some().then(|| self.plan_reference(setup)).transpose();
        let reference = plan.as_ref().ok().and_then(Option::as_ref);
        preview.slides = self.check_slides(&setup.slides, reference, &monitor).await?;

        let first_sound = preview.slides.iter().position(|slide| slide.overlap.is_some());
        preview.obstacle = match (plan, first_sound, &preview.slides[..]) {
            (Err(error), ..) => Some(error.to_string()),
            (Ok(Some(plan)), Some(first), slides) => {
                match self.look_alikes(&plan, (&setup.slides[first], Role::Slide), &monitor).await {
                    Ok(look_alikes) => {
                        let shared = self.shared_files(setup);
                        preview.pairing = Some(pair(plan, slides, look_alikes.into_iter().chain(shared)));
                        None
                    }
                    Err(JobError::Cancelled(cancelled)) => return Err(cancelled.into()),
                    Err(error) => Some(error.to_string()),
                }
            }
            (.., [only]) => only.obstacle.clone(),
            (Ok(Some(_)), None, [first, ..]) => {
                first.obstacle.as_ref().map(|obstacle| format!("None of the slides can be mapped. {obstacle}"))
            }
            _ => None,
        };
        Ok(preview)
    }

    pub(super) fn preview_reference(&mut self, setup: &Setup) -> Preview {
        let mut preview = Preview::default();
        if let Some(dataset) = setup.reference.as_ref().and_then(|input| self.open(input).ok()) {
            let mut summary = Summary::of(&dataset);
            summary.columns.extend(profile_names(&dataset).as_ref().map(Column::of));
            preview.reference = Some(summary);
            preview.label = label_column(&dataset, setup).ok().map(|column| column.name.clone());
        }
        preview
    }

    async fn check_slides(
        &mut self,
        inputs: &[Input],
        reference: Option<&ReferencePlan>,
        monitor: &Reporter<'_, impl Host>,
    ) -> Result<Vec<SlidePreview>, JobError> {
        let (mut slides, mut paths) = (Vec::new(), Vec::new());
        for (index, input) in inputs.iter().enumerate() {
            monitor.advance(Stage::Opening, index as f32 / inputs.len() as f32).await?;
            let summary = self.summary(input);
            let overlap = match (&summary, reference) {
                (Err(error), _) => Err(error.to_string()),
                (Ok(_), None) => Ok(None),
                (Ok(_), Some(reference)) => {
                    self.overlap([reference.input.clone(), input.clone()], monitor.host).await.map(Some)
                }
            };
            let (summary, obstacle) = (summary.ok(), overlap.as_ref().err().cloned());
            paths.push(self.slide_path(input, summary.as_ref()));
            slides.push(SlidePreview { title: String::new(), summary, overlap: overlap.ok().flatten(), obstacle });
        }
        slides.iter_mut().zip(titles(&paths)).for_each(|(slide, title)| slide.title = title);
        Ok(slides)
    }

    async fn overlap(&mut self, inputs: [Input; 2], host: &impl Host) -> Result<Overlap, String> {
        if let Some(overlap) = self.overlaps.get(&inputs) {
            return Ok(overlap.clone());
        }
        let plan = self.plan_slide(inputs, host).await.map_err(|error| error.to_string())?;
        let overlap = Overlap { spots: plan.spots.len(), shared_genes: plan.genes.shared, notes: plan.notes };
        self.overlaps.insert(plan.inputs, overlap.clone());
        Ok(overlap)
    }

    /// Visium slides share their barcodes, so one slide's table joins another's without a sign.
    fn shared_files(&self, setup: &Setup) -> Option<String> {
        let mut users = BTreeMap::<_, BTreeSet<_>>::new();
        for summary in setup.slides.iter().filter_map(|input| self.summaries.get(input)) {
            summary.companions.iter().for_each(|path| _ = users.entry(path).or_default().insert(&summary.name));
        }
        users.retain(|_, matrices| matrices.len() > 1);
        let shared = text::some_of(users.keys().map(|path| path.rsplit('/').next().unwrap_or_default()), 3);
        (!users.is_empty()).then(|| {
            format!("More than one slide takes {shared}. If that is wrong, put each slide's files in its own folder.")
        })
    }
}

fn pair(plan: ReferencePlan, slides: &[SlidePreview], notes: impl Iterator<Item = String>) -> Pairing {
    let overlaps = || slides.iter().filter_map(|slide| slide.overlap.as_ref());
    // With several slides, each shows its own notes.
    let of_the_slide = overlaps().filter(|_| slides.len() == 1).flat_map(|overlap| overlap.notes.iter().cloned());
    Pairing {
        shared_genes: overlaps().map(|overlap| overlap.shared_genes).min().unwrap_or(0),
        types: plan.labels.names().iter().cloned().zip(plan.labels.sizes()).collect(),
        spots: overlaps().map(|overlap| overlap.spots).sum(),
        slides: overlaps().count(),
        notes: notes.chain(plan.notes).chain(of_the_slide).collect(),
    }
}
