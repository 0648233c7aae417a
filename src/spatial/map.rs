//! What a method makes of one slide. Rows are the spots of the slide's counts.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::data::Fractions;

pub struct SlideMap {
    pub fractions: Fractions,
    pub shares: Shares,
    pub genes: Vec<UsedGene>,
    /// The missing fraction that spSeudoMap used, whether given or estimated.
    pub missing_fraction: Option<f64>,
    /// spSeudoMap's presumed share of missing types in each spot.
    pub presumed: Option<Vec<f32>>,
    /// From `auto` alone.
    pub detail: Option<Detail>,
    /// Such as "CPU (2 threads, AVX2)".
    pub trained_on: String,
    pub training_seconds: f32,
}

/// What the fractions are shares of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shares {
    Cells,
    Rna,
}

impl Shares {
    pub fn statement(self) -> &'static str {
        match self {
            Self::Cells => "Fractions are shares of cells, corrected for how much RNA a cell of each type holds.",
            Self::Rna => "Fractions are shares of RNA, so types of large cells count for more than their number.",
        }
    }
}

/// A gene that the fit used.
#[derive(Clone, Debug)]
pub struct UsedGene {
    pub name: String,
    /// The types that it marks, if any.
    pub marks: Vec<String>,
}

/// Each value is NaN where the spot could not be fitted.
pub struct Detail {
    /// The ends of each fraction's 90% interval, shaped as the fractions.
    pub lower: Array2<f32>,
    pub upper: Array2<f32>,
    /// How well the fit reproduces each spot's counts, from 0 to 1, where 1 is as well as counting noise allows.
    pub fit: Vec<f32>,
    /// Best first. Empty if nothing seems to be missing from the reference.
    pub others_genes: Vec<OthersGene>,
    /// Largest first. Their fractions add up to `Others`.
    pub parts: Vec<OthersPart>,
    /// What makes the whole map, or one type's, untrustworthy.
    pub warnings: Vec<String>,
    /// See [`crate::level::Level::mismatch`].
    pub platform_mismatch: f32,
    /// It is not used if it lacks the genes, as for another species.
    pub uses_atlas: bool,
}

/// A gene that the reference's types do not account for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OthersGene {
    pub name: String,
    /// Its level here over its highest level in any of the reference's types.
    pub fold: f32,
}

/// The lineage of the atlas that a part of `Others` resembles. It is a proposal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Likeness {
    /// Such as "fibroblasts".
    pub lineage: String,
    /// That lineage's markers which the part has, best first.
    pub genes: Vec<String>,
}

impl Likeness {
    /// Such as "like fibroblasts".
    pub fn title(likeness: Option<&Self>) -> String {
        likeness.map_or("unnamed".into(), |like| format!("like {}", like.lineage))
    }
}

/// A population within `Others` that has its own genes and its own places.
pub struct OthersPart {
    /// Best first.
    pub genes: Vec<OthersGene>,
    pub likeness: Option<Likeness>,
    /// Of the whole spot.
    pub fractions: Vec<f32>,
}
