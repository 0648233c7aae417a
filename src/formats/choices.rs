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
    /// An object of an R workspace, or a sheet of a workbook.
    Part,
    GenesIn,
    Genome,
    Section,
    Layer,
    Values,
    BinSize,
}

/// How a topic is put to the user.
pub struct Wording {
    /// As in the command's options.
    pub key: &'static str,
    pub title: &'static str,
    pub help: &'static str,
    /// Why the user has to choose, and what.
    pub question: &'static str,
}

impl Topic {
    pub const ALL: [Self; 8] = [
        Self::Sample,
        Self::Part,
        Self::GenesIn,
        Self::Genome,
        Self::Section,
        Self::Layer,
        Self::Values,
        Self::BinSize,
    ];

    pub fn wording(self) -> Wording {
        let [key, title, help, question] = match self {
            Self::Sample => [
                "sample",
                "Sample",
                "Which sample, where there are several; a distinctive part of its path is enough",
                "there are several samples here. Choose one.",
            ],
            Self::Part => [
                "part",
                "Object or sheet",
                "Which object of an R workspace, or sheet of a workbook",
                "it holds several objects or sheets. Choose one.",
            ],
            Self::GenesIn => [
                "genes-in",
                "Genes are in the",
                "Where a table has its genes: rows or columns [default: recognised by the names]",
                "its names do not show whether the genes are in the rows or the columns. Choose which.",
            ],
            Self::Genome => [
                "genome",
                "Genome",
                "Which genome, where there are several",
                "it holds genes of more than one genome. Choose one.",
            ],
            Self::Section => [
                "section",
                "Section",
                "Which tissue section, where one file holds several",
                "it holds several tissue sections. Choose one.",
            ],
            Self::Layer => [
                "layer",
                "Count layer",
                "Which matrix holds the counts [default: found by its values]",
                "it holds several matrices. Choose one.",
            ],
            Self::Values => [
                "values",
                "Values are",
                "The scale of values that are not counts: ln, log2, log10 or linear [default: recognised]",
                "its values are not counts, and look logged to a base that could not be recognised. Choose their scale.",
            ],
            Self::BinSize => [
                "bin-size",
                "Bin size (µm)",
                "The side of Visium HD's bins in µm, such as 16 [default: 8, or the file's own]",
                "it has bins of several sizes. Choose one.",
            ],
        };
        Wording { key, title, help, question }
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
#[derive(Clone)]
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
            Some(answer) => Some(find(topic, answer, &options).ok_or_else(|| {
                unusable!(
                    "\"{answer}\" is no choice of {} here. Choose one of: {}.",
                    topic.wording().key,
                    text::some_of(&options, 20)
                )
            })?),
            None if options.len() == 1 => Some(0),
            None => propose()?,
        };
        self.asked.push(Choice { topic, chosen: chosen.map(|index| options[index].clone()), options });
        Ok(chosen.unwrap_or(0))
    }
}

/// The option that equals the answer, or else the only name that contains it.
fn find(topic: Topic, answer: &str, options: &[String]) -> Option<usize> {
    let mut containing = (0..options.len()).filter(|&index| topic != Topic::BinSize && options[index].contains(answer));
    let only = containing.next().filter(|_| containing.next().is_none());
    options.iter().position(|option| option == answer).or(only)
}
