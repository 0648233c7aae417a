//! What the workflows on single cells share: samples read as one set, and a result's cells on their UMAP.

mod atlas;
mod examples;
mod pool;
mod reading;
mod samples;
mod setup;
mod view;

pub use atlas::{CellAtlas, CellLook, Colouring, EXPRESSION, HasCells};
pub(super) use examples::{PATIENTS, SIMULATED_AS, simulated_stem_cells, simulated_tumour};
pub(super) use pool::Pool;
pub use setup::CellSetup;
pub use view::{CellView, Grouping, Score};
