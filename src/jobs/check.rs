//! What the user sees before a run: what was read, and whether the two inputs go together.

use serde::{Deserialize, Serialize};

use super::plan::label_column;
use super::reporter::Reporter;
use super::{Host, JobError, Role, Session, Setup};
use crate::data::{Monitor, Stage, text};
use crate::formats::{Choice, Dataset, ValueKind};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// Each label, with its number of cells.
    pub groups: Vec<(String, usize)>,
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
}

impl Summary {
    pub(super) fn of(dataset: &Dataset) -> Self {
        let columns = dataset.annotations.columns.iter().map(|column| Column {
            name: column.name.clone(),
            groups: column.labels.names().iter().cloned().zip(column.labels.sizes()).collect(),
        });
        Self {
            name: dataset.name.clone(),
            format: dataset.format.into(),
            cells: dataset.cells.len(),
            genes: dataset.genes.names.len(),
            values: dataset.values,
            has_positions: dataset.annotations.positions().is_some(),
            has_image: dataset.image.is_some(),
            columns: columns.collect(),
            embeddings: dataset.annotations.embeddings.keys().cloned().collect(),
            choices: dataset.choices.clone(),
            notes: dataset.notes.clone(),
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
        let cells = text::count(self.cells, if is_slide { "spot" } else { "cell" });
        let mut facts = vec![self.format.clone(), cells, text::count(self.genes, "gene"), values.into()];
        facts.extend(is_slide.then(|| match (self.has_positions, self.has_image) {
            (true, true) => "positions and image".into(),
            (true, false) => "positions but no image".into(),
            (false, _) => "no positions".into(),
        }));
        facts
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    pub shared_genes: usize,
    /// The types to be mapped, each with its number of cells.
    pub types: Vec<(String, usize)>,
    pub spots: usize,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    pub reference: Option<Summary>,
    pub slide: Option<Summary>,
    /// The label column in use.
    pub label: Option<String>,
    /// Present when a run can start.
    pub pairing: Option<Pairing>,
    /// What stands in the way of a run, other than a missing input.
    pub obstacle: Option<String>,
}

impl Preview {
    pub fn summary(&self, role: Role) -> Option<&Summary> {
        match role {
            Role::Reference => self.reference.as_ref(),
            Role::Slide => self.slide.as_ref(),
        }
    }
}

impl Session {
    pub async fn check(&mut self, setup: &Setup, host: &impl Host) -> Result<Preview, JobError> {
        let monitor = Reporter::new(host);
        monitor.advance(Stage::Opening, 0.0).await?;
        let mut preview = Preview::default();
        let mut obstacles = Vec::new();
        for role in Role::BOTH {
            match setup.input(role).map(|input| self.open(input)) {
                Some(Ok(dataset)) if role == Role::Slide => preview.slide = Some(Summary::of(&dataset)),
                Some(Ok(dataset)) => {
                    preview.reference = Some(Summary::of(&dataset));
                    match label_column(&dataset, setup) {
                        Ok(column) => preview.label = Some(column.name.clone()),
                        Err(error) => obstacles.push(error),
                    }
                }
                Some(Err(error)) => obstacles.push(error.into()),
                None => {}
            }
        }
        if preview.reference.is_some() && preview.slide.is_some() {
            match self.pair(setup, &monitor).await {
                Ok(pairing) => preview.pairing = Some(pairing),
                Err(JobError::Cancelled(cancelled)) => return Err(cancelled.into()),
                Err(error) => obstacles.insert(0, error),
            }
        }
        preview.obstacle = obstacles.first().map(JobError::to_string);
        Ok(preview)
    }

    async fn pair(&mut self, setup: &Setup, monitor: &Reporter<'_, impl Host>) -> Result<Pairing, JobError> {
        let plan = self.plan(setup, monitor.host).await?;
        let look_alikes = self.look_alikes(&plan, monitor).await?;
        Ok(Pairing {
            shared_genes: plan.genes.shared,
            types: plan.labels.names().iter().cloned().zip(plan.labels.sizes()).collect(),
            spots: plan.spots.len(),
            notes: look_alikes.into_iter().chain(plan.notes).collect(),
        })
    }
}
