//! Single cells of known type.

use super::{Counts, Labels, Meaning};

#[derive(Debug)]
pub struct Reference {
    pub counts: Counts,
    types: Labels,
}

impl Reference {
    /// `labels` is in the file's order. `None` unless there are cells and each has a label.
    pub fn new(counts: Counts, labels: &Labels) -> Option<Self> {
        let types = Labels::collect((0..counts.cells()).map(|cell| labels.name(counts.origin(cell))))?;
        let all_labelled = types.iter().all(|name| name.is_some());
        all_labelled.then_some(Self { counts, types })
    }

    /// Sorted by name.
    pub fn types(&self) -> &[String] {
        self.types.names()
    }

    pub fn type_of(&self, cell: usize) -> usize {
        self.types.code(cell).expect("every cell has a label")
    }

    /// Whether each type's name says that it is malignant.
    pub fn malignant_types(&self) -> Vec<bool> {
        self.types().iter().map(|name| Meaning::of(name) == Meaning::Malignant).collect()
    }

    pub fn type_sizes(&self) -> Vec<usize> {
        self.types.sizes()
    }
}
