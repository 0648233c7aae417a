//! The settings of Bulk. `auto` has none, and the network's defaults are the paper's.

use serde::{Deserialize, Serialize};

use super::{BulkError, are_cells};
use crate::data::{Knob, knobs, limits};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    #[default]
    Auto,
    Acscend,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub method: Method,
    pub genes: usize,
    pub pseudobulks: usize,
    pub epochs: usize,
    pub learning_rate: f64,
    /// Of the first layer, before it is rounded up to a power of two.
    pub width: usize,
    pub seed: u32,
}

impl Default for Settings {
    fn default() -> Self {
        let method = Method::Auto;
        Self { method, genes: 2_000, pseudobulks: 1_000, epochs: 100, learning_rate: 1e-4, width: 2_048, seed: 0 }
    }
}

/// The scope is the one method that a setting belongs to.
pub const KNOBS: &[Knob<Settings, Option<Method>>] = knobs! {
    genes: usize, 50..=10_000, Some(Method::Acscend), "Genes", "The network reads the genes that vary most between the types";
    pseudobulks: usize, 50..=3_000, Some(Method::Acscend), "Pseudobulks", "Mixtures of the reference's cells. A fifth of them is kept for validation";
    epochs: usize, 1..=10_000, Some(Method::Acscend), "Epochs", "Each is one step of training on all the other pseudobulks";
    learning_rate: f64, 1e-6..=0.01, Some(Method::Acscend), "Learning rate", "The size of each step";
    width: usize, 64..=2_048, Some(Method::Acscend), "Width", "Units in the first layer, rounded up to a power of two. The other layers keep their proportions";
    seed: u32, 0..=4_294_967_295_u32, None, "Seed", "Starts every random choice";
};

impl Settings {
    /// For a reference whose types have these numbers of cells.
    pub fn check(&self, sizes: &[usize]) -> Result<(), BulkError> {
        KNOBS.iter().try_for_each(|knob| knob.check(knob.get(self)))?;
        match sizes.len() {
            ..2 => Err(BulkError::OneType),
            types if types > limits::BULK_TYPES => Err(BulkError::ManyTypes(types)),
            _ if self.method == Method::Acscend && !are_cells(sizes) => Err(BulkError::NeedsCells("ACSCeND")),
            _ => Ok(()),
        }
    }
}
