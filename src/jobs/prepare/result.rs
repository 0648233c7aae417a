//! What the page is told before and after a run of Prepare.

use serde::{Deserialize, Serialize};

use super::PrepareRequest;
use crate::data::{Stage, packed};
use crate::jobs::{Column, Summary};
use crate::prepare::{
    ClusterSummary, Fingerprint, Grouping, LaneDoublets, Malignancy, Measures, Score, StemReport, Tally, Treatment,
};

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
    pub notes: Vec<String>,
    /// Why no run can start, such as a choice that is still open.
    pub obstacle: Option<String>,
}

/// Lists by cell hold the kept cells, all in one order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrepareResult {
    pub request: PrepareRequest,
    pub tally: Tally,
    /// Empty if doublets were not sought.
    pub lanes: Vec<LaneDoublets>,
    /// Their names, each followed by a line break.
    pub cells: String,
    #[serde(with = "packed")]
    pub umap: Vec<[f32; 2]>,
    /// [`Self::CELL_TYPE`] and [`Self::CLUSTER`] first. The file's own columns come last.
    pub groupings: Vec<Grouping>,
    pub scores: Vec<Score>,
    pub clustering: Fingerprint,
    pub clusters: Vec<ClusterSummary>,
    pub malignancy: Malignancy,
    pub stem: StemReport,
    pub genes: Vec<String>,
    /// The steps that ran for this request, with their seconds. The others' results were at hand.
    pub ran: Vec<(Stage, f32)>,
    pub notes: Vec<String>,
}

impl PrepareResult {
    pub const CELL_TYPE: &str = "Cell type";
    /// Its labels are the clusters' numbers.
    pub const CLUSTER: &str = "Cluster";
    /// Its labels are the numbers of the clusters among the malignant cells.
    pub const STEM_CLUSTER: &str = "Malignant cluster";
    pub const STEM_SCORE: &str = "Stem score";

    pub fn grouping(&self, title: &str) -> Option<&Grouping> {
        self.groupings.iter().find(|grouping| grouping.title == title)
    }

    pub fn score(&self, title: &str) -> Option<&Score> {
        self.scores.iter().find(|score| score.title == title)
    }
}
