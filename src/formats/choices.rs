//! What a file leaves to be decided, such as which layer holds the counts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Problem;
use super::error::unusable;
use crate::data::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Sample,
    Genome,
    Layer,
    Values,
}

impl Topic {
    pub const ALL: [Self; 4] = [Self::Sample, Self::Genome, Self::Layer, Self::Values];

    /// As in the command's options.
    pub fn key(self) -> &'static str {
        match self {
            Self::Sample => "sample",
            Self::Genome => "genome",
            Self::Layer => "layer",
            Self::Values => "values",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Sample => "Sample",
            Self::Genome => "Genome",
            Self::Layer => "Count layer",
            Self::Values => "Values are",
        }
    }

    pub fn help(self) -> &'static str {
        match self {
            Self::Sample => "Which sample, where there are several; a distinctive part of its path is enough",
            Self::Genome => "Which genome, where there are several",
            Self::Layer => "Which matrix holds the counts [default: found by its values]",
            Self::Values => "The scale of values that are not counts: ln, log2, log10 or linear [default: recognised]",
        }
    }

    /// Why the user has to choose.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Sample => "there are several samples here",
            Self::Genome => "it holds genes of more than one genome",
            Self::Layer => "it holds several matrices",
            Self::Values => "its values are not counts, and look logged to a base that could not be recognised",
        }
    }
}

/// What the user has decided.
pub type Answers = BTreeMap<Topic, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub topic: Topic,
    pub options: Vec<String>,
    /// `None` while the user has to answer. The first option stands in until then, and no run starts.
    pub chosen: Option<String>,
}

/// Puts readers' questions to the answers, and keeps a record of them.
pub(super) struct Chooser<'a> {
    answers: &'a Answers,
    pub asked: Vec<Choice>,
}

impl<'a> Chooser<'a> {
    pub fn new(answers: &'a Answers) -> Self {
        Self { answers, asked: Vec::new() }
    }

    /// The user's answer, or else the only option, or else the proposal. `options` is not empty.
    pub fn pick(
        &mut self,
        topic: Topic,
        options: Vec<String>,
        propose: impl FnOnce() -> Result<Option<usize>, Problem>,
    ) -> Result<usize, Problem> {
        let chosen = match self.answers.get(&topic) {
            Some(answer) => Some(find(answer, &options).ok_or_else(|| {
                unusable!("it has no {} \"{answer}\". Choose one of: {}.", topic.key(), text::some_of(&options, 20))
            })?),
            None if options.len() == 1 => Some(0),
            None => propose()?,
        };
        self.asked.push(Choice { topic, chosen: chosen.map(|index| options[index].clone()), options });
        Ok(chosen.unwrap_or(0))
    }
}

/// The option that equals the answer, or else the only one that contains it.
fn find(answer: &str, options: &[String]) -> Option<usize> {
    let mut containing = (0..options.len()).filter(|&index| options[index].contains(answer));
    let only = containing.next().filter(|_| containing.next().is_none());
    options.iter().position(|option| option == answer).or(only)
}
