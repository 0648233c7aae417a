//! The jobs of Potency: calls on a set of cells, and the training of a model.

mod calls;
mod groups;
mod outputs;
mod studies;
mod training;

pub use calls::{ModelCard, PotencyRequest, PotencyResult};
pub use training::{TrainingRequest, TrainingResult};

use super::{Input, Session};
use crate::formats::Topic;

impl Session {
    /// Ranks are the same under any logarithm, so a base that could not be recognised need not stop a run.
    fn with_any_base(&mut self, input: &Input) -> Input {
        let choices = self.summary(input).map(|summary| summary.choices).unwrap_or_default();
        let is_open = choices.iter().any(|choice| choice.topic == Topic::Values && choice.chosen.is_none());
        if is_open { input.answering(Topic::Values, "log2") } else { input.clone() }
    }
}
