//! Statistics that more than one workflow can use.

mod lanczos;
mod likeness;
mod loess;
mod markers;
mod module_score;
mod quantile;
mod ranks;
mod roc;
mod spread;
mod summary;
pub mod vectors;
mod wilcoxon;

pub use lanczos::Lanczos;
pub use likeness::TypeMoments;
pub use loess::loess;
pub use markers::{Marker, markers_by_fold};
pub use module_score::module_score;
pub use quantile::{best_first, median, quantile};
pub use ranks::{ranks, spearman};
pub use roc::{Roc, RocPoint};
pub use spread::Spread;
pub use summary::{mean, mean_and_sd, pearson};
pub use wilcoxon::{Standing, adjusted_p, rank_genes, rank_sum_scores};
