//! The jobs of Prepare, from dropped cells to a labelled reference.

mod result;
mod setup;

pub use result::{PrepareResult, Survey};
pub use setup::{CellSetup, PrepareRequest};
