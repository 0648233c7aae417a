//! The jobs of Prepare, from dropped cells to a labelled reference.

mod figures;
mod outputs;
mod plan;
mod reference;
mod result;
mod run;
mod summary;
mod survey;

pub use figures::{GenePlot, QualityPlots};
pub use result::{PrepareRequest, PrepareResult, Survey};
pub(super) use run::Preparing;
