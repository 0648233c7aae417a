//! The settings of Prepare. The defaults are those of the ACSCeND and spSeudoMap papers.

use serde::{Deserialize, Serialize};

use crate::data::{self, OutOfRange, knobs};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub min_genes: usize,
    pub max_genes: usize,
    /// A percentage.
    pub max_mitochondrial: f64,
    /// Goes on even if the thresholds drop most cells.
    pub drop_most: bool,
    pub find_doublets: bool,
    /// A percentage. `None` goes by each lane's number of cells.
    pub doublet_rate: Option<f64>,
    pub variable_genes: usize,
    /// Removes each gene's linear trend with a cell's total count.
    pub regress_totals: bool,
    pub components: usize,
    pub neighbours: usize,
    pub resolution: f64,
    /// The key of a bundled set of stem markers.
    pub cancer: Option<String>,
    pub stem_resolution: f64,
    pub seed: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            min_genes: 200,
            max_genes: 6_000,
            max_mitochondrial: 10.0,
            drop_most: false,
            find_doublets: true,
            doublet_rate: None,
            variable_genes: 2_000,
            regress_totals: false,
            components: 30,
            neighbours: 20,
            resolution: 0.5,
            cancer: None,
            stem_resolution: 0.3,
            seed: 0,
        }
    }
}

impl Settings {
    /// The spSeudoMap paper's, for clustering the spots of a slide.
    pub fn for_spots(seed: u32) -> Self {
        Self { regress_totals: true, seed, ..Self::default() }
    }

    pub fn check(&self) -> Result<(), OutOfRange> {
        KNOBS.iter().try_for_each(|knob| knob.check(knob.get(self)))
    }
}

/// The part of the workflow that a setting belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Quality,
    Doublets,
    Clusters,
    StemCells,
}

pub type Knob = data::Knob<Settings, Step>;

pub static KNOBS: &[Knob] = knobs! {
    min_genes: usize, 0..=500_000, Step::Quality, "Fewest genes",
        "A cell with fewer genes is taken for debris or an empty droplet.";
    max_genes: usize, 1..=500_000, Step::Quality, "Most genes",
        "A cell with more genes is taken for several cells. Full-length protocols need a higher limit.";
    max_mitochondrial: f64, 0..=100, Step::Quality, "Most mitochondrial counts (%)",
        "A cell with a larger percentage is taken for a dying one.";
    doublet_rate: Option<f64>, 0..=50, Step::Doublets, "Doublet rate (%)",
        "The percentage of droplets that hold two cells. If none is given, it is 0.8 for each 1,000 cells of a lane.";
    variable_genes: usize, 10..=5_000, Step::Clusters, "Variable genes",
        "How many of the genes that vary most between cells are used to compare them.";
    components: usize, 2..=100, Step::Clusters, "Principal components",
        "How many main directions of variation are kept.";
    neighbours: usize, 3..=100, Step::Clusters, "Neighbours",
        "How many of the most similar cells each cell is linked to, itself included.";
    resolution: f64, 0.01..=10, Step::Clusters, "Resolution",
        "A higher value gives more and smaller clusters.";
    seed: u32, 0..=4_294_967_295_u32, Step::Clusters, "Seed",
        "Starts every random choice. The same seed gives the same result.";
    stem_resolution: f64, 0.01..=10, Step::StemCells, "Resolution among malignant cells",
        "A higher value splits the malignant cells into more clusters.";
};
