//! Potency: whether a cell looks like a pluripotent, multipotent or unipotent stem cell, or like none.
//!
//! The method is that of ACSCeND (Chowdhury, Priyadarshi and others, 2024), with a class for differentiated cells.
//! [`Training`] makes a [`Model`] from labelled studies, and a [`Predictor`] applies it. `docs/potency-model.md` gives
//! the steps.

mod components;
mod ensemble;
mod entropy;
mod example;
mod explanation;
mod families;
mod features;
mod model;
mod network;
mod profiles;
mod programmes;
mod state;
mod study;
mod training;
mod validation;

pub use entropy::Signalling;
pub use example::Example;
pub use families::Family;
pub use model::{Assessment, Model, Predictor, StudySummary};
pub use network::Network;
pub use state::{Chances, State, UNCERTAIN};
pub use study::{LabelledCells, Study, Syllabus};
pub use training::{Settings, Trained, Training};
pub use validation::{Confusion, HeldOut, mean_recalls, overall};

use crate::compute::Halt;
use crate::data::{Cancelled, text};

#[derive(Debug, thiserror::Error)]
pub enum PotencyError {
    #[error(
        "The cells have {} of the model's {} genes, and a call needs {}. Use all the genes of a human or mouse sample, \
         not a panel or the variable genes alone.",
        text::number(*.found), text::number(*.all), text::number(*.needed)
    )]
    FewGenes { found: usize, all: usize, needed: usize },
    /// Why the studies make no model. Whole sentences.
    #[error("{0}")]
    Studies(String),
    #[error(transparent)]
    Halt(#[from] Halt),
}

impl From<Cancelled> for PotencyError {
    fn from(cancelled: Cancelled) -> Self {
        Self::Halt(cancelled.into())
    }
}
