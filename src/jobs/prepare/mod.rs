//! The jobs of Prepare, from dropped cells to a labelled reference.

mod example;
mod figures;
mod outputs;
mod plan;
mod pool;
mod reference;
mod result;
mod run;
mod samples;
mod setup;
mod spots;
mod summary;
mod survey;

pub(super) use example::simulated_tumour;
pub use figures::{CellAtlas, CellLook, Colouring, GenePlot, QualityPlots};
pub use result::{PrepareResult, Survey};
pub(super) use run::Preparing;
pub use setup::{CellSetup, PrepareRequest};
