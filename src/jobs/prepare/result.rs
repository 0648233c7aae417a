//! A request of Prepare, and what the page is told before and after its run.

use serde::{Deserialize, Serialize};

use crate::data::Stage;
use crate::jobs::cells::PATIENTS;
use crate::jobs::{BackendChoice, CellSetup, CellView, Column, Grouping, HasCells, Source, Summary};
use crate::prepare::{
    ClusterSummary, Edits, Example, Fingerprint, LaneDoublets, Malignancy, Measures, Settings, StemReport, Tally,
    Treatment,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PrepareRequest {
    pub setup: CellSetup,
    pub settings: Settings,
    pub edits: Edits,
    pub backend: BackendChoice,
}

impl PrepareRequest {
    pub fn example() -> Self {
        let samples = vec![Source::ExampleCells.into()];
        Self {
            setup: CellSetup { samples, batch: Some(PATIENTS.into()), ..CellSetup::default() },
            settings: Settings { cancer: Some(Example::CANCER.into()), ..Settings::default() },
            ..Self::default()
        }
    }
}

/// What was read, before any threshold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// One for each of the setup's samples.
    pub samples: Vec<Summary>,
    /// Of the whole set. Several samples add one that tells them apart.
    pub columns: Vec<Column>,
    /// Each given label in the chosen column, with its cells and what becomes of them.
    pub labels: Vec<(String, usize, Treatment)>,
    pub measures: Measures,
    /// The types in the user's marker file, each with the number of its genes that the cells have.
    pub marker_lists: Vec<(String, usize)>,
    /// How many of the user's stem markers the cells have.
    pub stem_markers: Option<usize>,
    /// A few facts about the user's potency model.
    pub model: Vec<String>,
    pub notes: Vec<String>,
    /// Why no run can start, such as a choice that is still open.
    pub obstacle: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrepareResult {
    pub request: PrepareRequest,
    pub tally: Tally,
    /// Empty if doublets were not sought.
    pub lanes: Vec<LaneDoublets>,
    /// Those that were kept. [`Self::CELL_TYPE`] and [`Self::CLUSTER`] are their first groupings.
    pub cells: CellView,
    pub clustering: Fingerprint,
    pub clusters: Vec<ClusterSummary>,
    pub malignancy: Malignancy,
    pub stem: StemReport,
    /// The steps that ran for this request, with their seconds. The others' results were at hand.
    pub ran: Vec<(Stage, f32)>,
    pub notes: Vec<String>,
}

impl PrepareResult {
    pub const CELL_TYPE: &str = "Cell type";
    /// Its labels are the clusters' numbers.
    pub const CLUSTER: &str = Grouping::CLUSTER;
    /// Its labels are the numbers of the clusters among the malignant cells.
    pub const STEM_CLUSTER: &str = "Malignant cluster";
    pub const STEM_SCORE: &str = "Stem score";
}

impl HasCells for PrepareResult {
    fn cells(&self) -> &CellView {
        &self.cells
    }
}
