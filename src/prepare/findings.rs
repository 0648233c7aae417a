//! What the steps report, as the page and the command show it.

use serde::{Deserialize, Serialize};

use super::Fingerprint;
use crate::data::packed;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LaneDoublets {
    pub name: String,
    /// That passed quality control.
    pub cells: usize,
    /// The share of them expected to be doublets.
    pub rate: f64,
    /// The share of doublets expected to be of two like cells, which cannot be seen.
    pub homotypic: f64,
    /// Each pK that was tried, with its normalised bimodality coefficient. Empty for a lane too small to test.
    pub sweep: Vec<[f64; 2]>,
    pub chosen_pk: Option<f64>,
    pub called: usize,
}

/// One cluster, with any that were merged into it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterSummary {
    pub number: u16,
    pub cells: usize,
    /// What it is called if the user gives no name.
    pub proposed_name: String,
    /// Best first.
    pub markers: Vec<String>,
    /// Its cells of each final type, commonest first.
    pub types: Vec<(String, usize)>,
    /// Whether most of its cells are malignant by their labels or copy number.
    pub proposed_malignant: bool,
}

/// Where the malignant cells come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Malignancy {
    /// A few whole sentences: what was found, or why nothing is proposed.
    pub finding: String,
    pub map: Option<CopyNumberMap>,
}

/// Expression along the chromosomes, for a heat map. A row is a cell, or the mean of a few like cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CopyNumberMap {
    /// From left to right, each with its number of columns.
    pub chromosomes: Vec<(String, usize)>,
    /// From top to bottom, each with its number of rows. The cells that the rest are set against come first.
    pub groups: Vec<(String, usize)>,
    /// Row after row: smoothed log2 ratios to those cells. Gains are positive.
    #[serde(with = "packed")]
    pub values: Vec<f32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StemReport {
    /// A few whole sentences: what stands out, or why nothing is called.
    pub finding: String,
    /// The marker set and its source.
    pub source: String,
    /// The markers that the data have, those that differ most between the clusters first.
    pub markers: Vec<String>,
    pub clustering: Fingerprint,
    /// Of the malignant cells alone. Empty if the step did not run.
    pub clusters: Vec<StemCluster>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StemCluster {
    pub number: u16,
    pub cells: usize,
    pub mean_score: f32,
    /// Its cells of each potency, commonest first.
    pub states: Vec<(String, usize)>,
    pub proposed: bool,
    /// The proposal, unless the user has decided.
    pub called: bool,
}
