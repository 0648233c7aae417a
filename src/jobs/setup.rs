//! The inputs of a run of Spatial or Bulk, as the user has arranged them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::formats::{ALL_SECTIONS, Answers, Topic};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, PartialOrd, Ord)]
pub enum Role {
    Reference,
    Slide,
    /// Bulk samples, in the place of the slides.
    Cohort,
}

impl Role {
    /// Those of Spatial.
    pub const BOTH: [Self; 2] = [Self::Reference, Self::Slide];

    pub fn noun(self) -> &'static str {
        match self {
            Self::Reference => "reference",
            Self::Slide => "slide",
            Self::Cohort => "cohort",
        }
    }

    /// As in the command's options.
    pub fn key(self) -> &'static str {
        if self == Self::Cohort { "bulk" } else { self.noun() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Source {
    /// Places among the session's files.
    Files(Vec<usize>),
    Example(Role),
    /// Prepare's simulated tumour.
    ExampleCells,
    /// Potency's simulated cells.
    ExampleStemCells,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Input {
    pub source: Source,
    pub answers: Answers,
}

impl From<Source> for Input {
    fn from(source: Source) -> Self {
        Self { source, answers: Answers::new() }
    }
}

impl Input {
    pub(super) fn answering(&self, topic: Topic, answer: &str) -> Self {
        let mut input = self.clone();
        input.answers.insert(topic, answer.into());
        input
    }

    /// As do the sections of one file.
    pub fn shares_matrix_with(&self, other: &Self) -> bool {
        let agree = |topic| self.answers.get(topic) == other.answers.get(topic);
        self.source == other.source && [Topic::Sample, Topic::Part].iter().all(agree)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub reference: Option<Input>,
    /// Each is mapped by itself. Bulk has its one cohort here.
    pub slides: Vec<Input>,
    /// The reference's column of cell types. `None` takes the likeliest.
    pub label: Option<String>,
    /// `None` keeps every type.
    pub keep_types: Option<BTreeSet<String>>,
    /// Types whose cells count as another type's.
    pub merges: BTreeMap<String, String>,
}

impl Setup {
    pub fn example() -> Self {
        let [reference, slide] = Role::BOTH.map(|role| Input::from(Source::Example(role)));
        Self { reference: Some(reference), slides: vec![slide], ..Self::default() }
    }

    pub fn inputs(&self, role: Role) -> &[Input] {
        match role {
            Role::Reference => self.reference.as_slice(),
            Role::Slide | Role::Cohort => &self.slides,
        }
    }

    pub(super) fn inputs_mut(&mut self, role: Role) -> &mut [Input] {
        match role {
            Role::Reference => self.reference.as_mut_slice(),
            Role::Slide | Role::Cohort => &mut self.slides,
        }
    }

    /// Replaces the slides or the reference, and forgets what was chosen about the one before.
    pub fn replace(&mut self, role: Role, inputs: impl IntoIterator<Item = Input>) {
        match role {
            Role::Slide | Role::Cohort => self.slides = inputs.into_iter().collect(),
            Role::Reference => {
                self.reference = inputs.into_iter().next();
                self.choose_label(None);
            }
        }
    }

    /// Takes the user's answer about one input. What concerns a whole matrix holds for all its sections.
    pub fn answer(&mut self, role: Role, index: usize, topic: Topic, answer: &str) {
        let Some(asked) = self.inputs(role).get(index).cloned() else { return };
        let picks_matrix = topic <= Topic::Part;
        let is_shared = !picks_matrix && (topic != Topic::Section || answer == ALL_SECTIONS);
        for input in self.inputs_mut(role) {
            if *input == asked || is_shared && input.shares_matrix_with(&asked) {
                // Later topics depend on earlier ones, so their answers may no longer exist.
                input.answers.retain(|&answered, _| answered < topic || answered == Topic::Section && !picks_matrix);
                input.answers.insert(topic, answer.into());
            }
        }
        let mut seen = BTreeSet::new();
        self.slides.retain(|slide| seen.insert(slide.clone()));
        if role == Role::Reference && picks_matrix {
            self.choose_label(None);
        }
    }

    /// Counts one type's cells as another's, along with any that were already counted as it.
    pub fn merge(&mut self, from: String, into: String) {
        let into = self.merges.get(&into).cloned().unwrap_or(into);
        self.merges.values_mut().filter(|target| **target == from).for_each(|target| target.clone_from(&into));
        if let Some(kept) = self.keep_types.as_mut().filter(|kept| kept.contains(&into)) {
            kept.insert(from.clone());
        }
        self.merges.insert(from, into);
        self.merges.retain(|from, into| from != into);
    }

    pub fn choose_label(&mut self, label: Option<String>) {
        (self.label, self.keep_types, self.merges) = (label, None, BTreeMap::new());
    }
}
