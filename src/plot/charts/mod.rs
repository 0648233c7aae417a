//! The charts of evaluations and comparisons, as SVG. Each takes plain numbers and names.

mod bars;
mod boxes;
mod curves;
mod heat_map;
mod panels;
mod scatter;
mod sheet;
mod strips;

pub use bars::stacked_bars;
pub use boxes::box_plots;
pub use curves::{Curve, roc_curves};
pub use heat_map::{HeatScale, heat_map};
pub use scatter::{Cloud, scatter_plots};
pub use sheet::mark_as_simulated;
pub use strips::{Strip, strip_plots};

/// A chart draws no more types than this. Its table has them all.
pub const MOST_TYPES: usize = 60;
