//! The inputs of a spatial run, as the user has arranged them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::formats::Answers;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Reference,
    Slide,
}

impl Role {
    pub const BOTH: [Self; 2] = [Self::Reference, Self::Slide];

    pub fn key(self) -> &'static str {
        match self {
            Self::Reference => "reference",
            Self::Slide => "slide",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    /// Places among the session's files.
    Files(Vec<usize>),
    Example(Role),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub source: Source,
    pub answers: Answers,
}

impl From<Source> for Input {
    fn from(source: Source) -> Self {
        Self { source, answers: Answers::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub reference: Option<Input>,
    pub slide: Option<Input>,
    /// The reference's column of cell types. `None` takes the likeliest.
    pub label: Option<String>,
    /// `None` keeps every type.
    pub keep_types: Option<BTreeSet<String>>,
    /// Types whose cells count as another type's.
    pub merges: BTreeMap<String, String>,
}

impl Setup {
    pub fn example() -> Self {
        let [reference, slide] = Role::BOTH.map(|role| Some(Source::Example(role).into()));
        Self { reference, slide, ..Self::default() }
    }

    pub fn input(&self, role: Role) -> Option<&Input> {
        match role {
            Role::Reference => self.reference.as_ref(),
            Role::Slide => self.slide.as_ref(),
        }
    }

    pub fn input_mut(&mut self, role: Role) -> &mut Option<Input> {
        match role {
            Role::Reference => &mut self.reference,
            Role::Slide => &mut self.slide,
        }
    }

    /// Replaces an input, and forgets what was chosen about the one before.
    pub fn replace(&mut self, role: Role, input: Option<Input>) {
        *self.input_mut(role) = input;
        if role == Role::Reference {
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
