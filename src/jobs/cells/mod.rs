//! What the workflows on single cells share: samples read as one set, and a result's cells on their UMAP.

mod examples;
mod layers;
mod pool;
mod reading;
mod samples;
mod setup;
mod view;

pub(super) use examples::{PATIENTS, SIMULATED_AS, simulated_stem_cells, simulated_tumour};
pub use layers::{CellLayers, CellLook, Colouring, EXPRESSION, HasCells};
pub(super) use pool::Pool;
pub use setup::CellSetup;
pub use view::{CellView, Grouping, Score};
