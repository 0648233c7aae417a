//! Statistics that more than one workflow can use.

mod likeness;
mod module_score;
mod spread;
mod summary;
mod wilcoxon;

pub use likeness::TypeMoments;
pub use module_score::module_score;
pub use spread::Spread;
pub use summary::{mean, mean_and_sd, pearson};
pub use wilcoxon::rank_sum_scores;
