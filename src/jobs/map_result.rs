//! One slide's result, as the page and the command get it.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::map_files::Unwritten;
use super::{Download, Input, SpatialRequest, SpotColumn};
use crate::data::packed;
use crate::data::{OTHERS, Positions, TissueImage};
use crate::spatial::{Likeness, OthersGene, OthersPart, Settings, Shares};
use crate::stats::Spread;

/// What the page draws, and the files to save. Spots are in the order of the slide's file, and a
/// spot that was not fitted has NaN throughout.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MapResult {
    /// What made it. Later requests about this slide carry it, and so need no memory of the run.
    pub request: SpatialRequest,
    /// Its file, and its section if that has several.
    pub slide: String,
    pub settings: Settings,
    /// One name a line.
    pub spots: String,
    pub types: Vec<String>,
    pub shares: Shares,
    /// Each type's mean over the fitted spots.
    pub means: Vec<f32>,
    pub spreads: Vec<Spread>,
    /// Each type's Pearson r with the truth, for the simulated example. Otherwise empty.
    pub agreement: Vec<f32>,
    /// Type after type.
    #[serde(with = "packed")]
    pub(super) fractions: Vec<f32>,
    /// As `fractions`, from `auto`. Otherwise empty.
    #[serde(with = "packed")]
    pub(super) lower: Vec<f32>,
    #[serde(with = "packed")]
    pub(super) upper: Vec<f32>,
    /// As `fractions`, for the simulated example. Otherwise empty.
    #[serde(with = "packed")]
    pub(super) truth: Vec<f32>,
    /// Each spot's fit, from 0 to 1. Empty unless the method is `auto`, as are the next two.
    #[serde(with = "packed")]
    pub fit: Vec<f32>,
    /// Best first.
    pub others_genes: Vec<OthersGene>,
    /// Largest first. Their fractions add up to `Others`.
    pub parts: Vec<PartOfOthers>,
    /// The one that spSeudoMap used, whether given or estimated.
    pub missing_fraction: Option<f64>,
    /// How many markers of the absent types an evaluation scores, unless the user says.
    pub markers_to_score: usize,
    /// Whether the reference has types that were not kept.
    pub leaves_types_out: bool,
    /// The slide's columns that could be regions.
    pub columns: Vec<SpotColumn>,
    /// All the slide's genes, sorted without regard to case.
    pub genes: Vec<String>,
    /// Empty if the slide has none.
    #[serde(with = "packed")]
    pub positions: Positions,
    pub image: Option<TissueImage>,
    pub trained_on: String,
    pub training_seconds: f32,
    /// What makes the whole map, or one type's, untrustworthy. These are shown first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// From the run itself; the check has given the others.
    pub notes: Vec<String>,
    /// The files that were written with it. [`Self::files`] gives them all.
    pub(super) downloads: Vec<Download>,
    /// `None` in a project of version 1, which holds every file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) unwritten: Option<Unwritten>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartOfOthers {
    /// Such as "Others 1", as in the files.
    pub name: String,
    /// Best first.
    pub genes: Vec<OthersGene>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub likeness: Option<Likeness>,
    /// Of each whole spot.
    #[serde(with = "packed")]
    pub fractions: Vec<f32>,
}

impl PartOfOthers {
    pub(super) fn new(index: usize, part: OthersPart) -> Self {
        Self { name: Self::name_of(index), genes: part.genes, likeness: part.likeness, fractions: part.fractions }
    }

    pub(super) fn name_of(index: usize) -> String {
        format!("{OTHERS} {}", index + 1)
    }
}

pub(super) fn by_type(values: &Array2<f32>) -> Vec<f32> {
    let mut all = Vec::with_capacity(values.len());
    values.columns().into_iter().for_each(|column| all.extend(column));
    all
}

impl MapResult {
    pub fn spot_count(&self) -> usize {
        self.fractions.len() / self.types.len()
    }

    pub fn fractions_of(&self, cell_type: usize) -> &[f32] {
        &self.fractions[cell_type * self.spot_count()..][..self.spot_count()]
    }

    /// The lower and the upper ends of a type's 90% intervals.
    pub fn interval_of(&self, cell_type: usize) -> Option<[&[f32]; 2]> {
        let [lower, upper] = [&self.lower, &self.upper].map(|ends| ends.chunks(self.spot_count()).nth(cell_type));
        Some([lower?, upper?])
    }

    pub fn truth_of(&self, cell_type: usize) -> Option<&[f32]> {
        self.truth.chunks(self.spot_count()).nth(cell_type)
    }

    /// A sentence on each part of `Others`, with its share and its proposed name.
    pub fn part_statements(&self) -> impl Iterator<Item = String> {
        self.parts.iter().map(|part| {
            let share = 100.0 * Spread::of(part.fractions.iter().copied()).mean;
            let genes = part
                .likeness
                .as_ref()
                .map(|like| format!(", going by {}", like.genes[..like.genes.len().min(5)].join(", ")));
            let (name, likeness) = (&part.name, Likeness::title(part.likeness.as_ref()));
            format!("{name}, {share:.0}% of the average spot, is {likeness}{}.", genes.unwrap_or_default())
        })
    }

    /// The slide that was mapped.
    pub fn input(&self) -> &Input {
        &self.request.setup.slides[self.request.slide]
    }

    /// Such as "Fitted on the CPU (2 threads, AVX2) in 1.5 s."
    pub fn timing(&self) -> String {
        let verb = if self.settings.method.needs_cells() { "Trained" } else { "Fitted" };
        format!("{verb} on the {} in {:.1} s.", self.trained_on, self.training_seconds)
    }
}
