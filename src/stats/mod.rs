//! Statistics that more than one workflow can use.

mod group_tests;
mod lanczos;
mod lbfgs;
mod least_squares;
mod likeness;
mod loess;
mod markers;
mod module_score;
mod quantile;
mod ranks;
mod roc;
mod spread;
mod summary;
pub mod survival;
pub mod vectors;
mod wilcoxon;

pub use group_tests::{chi_squared_p, false_discovery_rates, rank_test};
pub use lanczos::Lanczos;
pub use lbfgs::Lbfgs;
pub use least_squares::non_negative_solution;
pub use likeness::TypeMoments;
pub use loess::loess;
pub use markers::{Marker, markers_by_fold};
pub use module_score::module_score;
pub use quantile::{best_few, best_first, median, quantile};
pub use ranks::{ranks, spearman};
pub use roc::{Roc, RocPoint};
pub use spread::Spread;
pub use summary::{Agreement, mean, mean_and_sd, pearson};
pub use wilcoxon::{Standing, adjusted_p, rank_genes, rank_sum_scores};
