//! A set of single cells and what goes with it, as the user has arranged them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::formats::Topic;
use crate::jobs::Input;
use crate::prepare::Treatment;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CellSetup {
    /// They load as one set.
    pub samples: Vec<Input>,
    /// The column whose groups Harmony aligns. `None` aligns nothing.
    pub batch: Option<String>,
    /// The column of capture lanes, within which doublets are sought. `None` goes by the samples and batches.
    pub lane: Option<String>,
    /// The column of labels that came with the cells. `None` uses no given label.
    pub label: Option<String>,
    /// For the given labels that the user has decided about.
    pub treatments: BTreeMap<String, Treatment>,
    /// A place among the session's files: marker lists or a signature matrix such as LM22, in place of our immune lists.
    pub marker_file: Option<usize>,
    /// A place among the session's files: stem markers, in place of a bundled set.
    pub stem_file: Option<usize>,
    /// A place among the session's files: a potency model, in place of the bundled one.
    pub model_file: Option<usize>,
}

impl CellSetup {
    /// Takes the user's answer about one sample.
    pub fn answer(&mut self, sample: usize, topic: Topic, answer: &str) {
        if let Some(input) = self.samples.get_mut(sample) {
            // Later topics depend on earlier ones, so their answers may no longer exist.
            input.answers.retain(|&answered, _| answered < topic);
            input.answers.insert(topic, answer.into());
        }
    }

    pub fn choose_label(&mut self, label: Option<String>) {
        (self.label, self.treatments) = (label, BTreeMap::new());
    }
}
