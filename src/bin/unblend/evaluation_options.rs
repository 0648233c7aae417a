//! The options that ask for evaluations.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use unblend::evaluate::Sweep;

use crate::arguments::AnswerOptions;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Kind {
    /// Spearman's correlation between types
    Correlation,
    /// Fractions by region
    Regions,
    /// The AUROC of every type for every region
    Auroc,
    /// ROC curves for the expected regions
    Roc,
    /// Others against the absent types' markers
    Markers,
    /// Agreement with the map from the full reference
    Agreement,
    /// spSeudoMap with other values of n, ratio, M and s
    Sweep,
}

impl Kind {
    pub fn name(self) -> String {
        self.to_possible_value().expect("none is skipped").get_name().into()
    }
}

#[derive(Args)]
#[command(next_help_heading = "Evaluations")]
pub struct EvaluationOptions {
    /// Write these to evaluation/, with commas between. With none named: all that the inputs allow, but for
    /// the sweep. Any option below implies it
    #[arg(long, num_args = 0.., value_delimiter = ',', value_name = "NAMES")]
    pub evaluate: Option<Vec<Kind>>,
    /// A table of spots and their regions [default: a column of the slide]
    #[arg(long, value_name = "FILE")]
    pub regions: Option<PathBuf>,
    /// The column of regions, in that table or in the slide [default: the likeliest]
    #[arg(long, value_name = "COLUMN")]
    pub region_column: Option<String>,
    /// Cluster the slide's spots, and take the clusters for its regions
    #[arg(long, conflicts_with_all = ["regions", "region_column"])]
    pub cluster_spots: bool,
    /// A table of cell types and the regions that each is expected in, with ; between those
    #[arg(long, value_name = "FILE")]
    pub expected_regions: Option<PathBuf>,
    /// A reference that has the absent types too [default: the reference, without --keep-types]
    #[arg(long, num_args = 1.., value_name = "PATH")]
    pub full_reference: Vec<PathBuf>,
    /// Its column of cell types [default: the likeliest]
    #[arg(long, value_name = "COLUMN", requires = "full_reference")]
    pub full_label: Option<String>,
    /// A text file of its types that count as absent, one a line [default: all that the map lacks]
    #[arg(long, value_name = "FILE")]
    pub absent_types: Option<PathBuf>,
    /// How many of their markers to score [default: spSeudoMap's k, or 100]
    #[arg(long, value_name = "N")]
    pub absent_markers: Option<NonZeroUsize>,
    /// Values of --markers to sweep. Given any of these four, the sweep varies only those given
    #[arg(long, value_delimiter = ',', value_name = "N,N")]
    sweep_markers: Vec<f64>,
    /// Values of --marker-ratio to sweep
    #[arg(long, value_delimiter = ',', value_name = "X,X")]
    sweep_marker_ratio: Vec<f64>,
    /// Values of --missing-fraction to sweep
    #[arg(long, value_delimiter = ',', value_name = "X,X")]
    sweep_missing_fraction: Vec<f64>,
    /// Values of --missing-sd to sweep
    #[arg(long, value_delimiter = ',', value_name = "X,X")]
    sweep_missing_sd: Vec<f64>,
    /// Sweep every combination of the values, not one setting at a time
    #[arg(long)]
    sweep_grid: bool,
    #[command(flatten)]
    pub full_answers: AnswerOptions<3>,
}

impl EvaluationOptions {
    pub fn sweep(&self) -> Option<Sweep> {
        let given =
            [&self.sweep_markers, &self.sweep_marker_ratio, &self.sweep_missing_fraction, &self.sweep_missing_sd];
        let has_values = given.iter().any(|values| !values.is_empty());
        let is_named = self.evaluate.iter().flatten().any(|&kind| kind == Kind::Sweep);
        (has_values || is_named || self.sweep_grid).then(|| Sweep {
            values: if has_values { given.map(Vec::clone) } else { Sweep::default().values },
            every_combination: self.sweep_grid,
        })
    }

    pub fn names_regions(&self) -> bool {
        self.cluster_spots || self.regions.is_some() || self.region_column.is_some() || self.expected_regions.is_some()
    }

    pub fn names_full_reference(&self) -> bool {
        !self.full_reference.is_empty() || self.absent_types.is_some() || self.absent_markers.is_some()
    }
}
