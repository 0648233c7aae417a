//! Charts, as SVG. Each takes plain numbers and names.

mod bars;
mod boxes;
mod curves;
mod dots;
mod genome;
mod groups;
mod heat_map;
mod histogram;
mod panels;
mod peaks;
mod points;
mod scatter;
mod sheet;
mod strips;
mod survival;
mod violins;

pub use bars::{Bars, stacked_bars, stacked_columns};
pub use boxes::box_plots;
pub use curves::{Curve, roc_curves};
pub use dots::dot_plot;
pub use genome::genome_heat_map;
pub use groups::Groups;
pub use heat_map::{HeatScale, heat_map};
pub use histogram::{Histogram, HistogramScale, histograms};
pub use peaks::{Peak, peak_curves};
pub use points::{Points, point_maps};
pub use scatter::{Cloud, scatter_plots};
pub use sheet::mark_as_simulated;
pub use strips::{Strip, strip_plots};
pub use survival::{Arm, SurvivalPanel, survival_curves};
pub use violins::violin_plots;

/// A chart draws no more types than this. Its table has them all.
pub const MOST_TYPES: usize = 60;
