//! Layers, losses and Adam, written once over [`crate::compute`], with Keras's defaults.
//!
//! A [`Graph`] records the layers applied in one training step and derives the backward pass.
//! A [`Trainer`] repeats the compiled step.

mod graph;
mod layers;
mod sampler;
mod training;

pub use graph::{Graph, Loss, Mode, NORM_EPSILON};
pub use layers::{Dense, Hidden, Parameter};
pub use sampler::Sampler;
pub use training::{Trainer, adam_correction};
