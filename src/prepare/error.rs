//! Why a run of Prepare stops.

use super::pipeline::FEWEST_CELLS;
use crate::compute::{GpuError, Halt};
use crate::data::{Cancelled, OutOfRange};

#[derive(Debug, thiserror::Error)]
pub enum PrepareError {
    #[error(transparent)]
    Settings(#[from] OutOfRange),
    /// Whole sentences, from [`super::Tally::objection`].
    #[error("{0}")]
    DropsMost(String),
    #[error("Clustering needs at least {FEWEST_CELLS} cells, and quality control leaves {0}.")]
    FewCells(usize),
    #[error("There is no cluster {number} among the {among}. Their clusters are numbered 0 to {last}.")]
    NoCluster { number: u16, last: u16, among: &'static str },
    #[error(transparent)]
    Gpu(GpuError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<Halt> for PrepareError {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Gpu(error) => Self::Gpu(error),
            Halt::Cancelled(cancelled) => cancelled.into(),
        }
    }
}
