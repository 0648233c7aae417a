//! What the user decides about labels and clusters, over what was proposed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// What becomes of the cells that came with one label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Treatment {
    Keep,
    Malignant,
    /// They are labelled from their markers.
    Relabel,
}

/// Tells one clustering from another, since a cluster's number means nothing in another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fingerprint(pub(super) u32);

impl Fingerprint {
    /// Matches every clustering. The command's options use it.
    pub const ANY: Self = Self(0);
}

/// Clusters are numbered from 0, largest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClusterEdits {
    /// The type of all of a cluster's cells.
    pub names: BTreeMap<u16, String>,
    /// Clusters whose cells count as another cluster's.
    pub merges: BTreeMap<u16, u16>,
    pub malignant: BTreeMap<u16, bool>,
}

impl ClusterEdits {
    /// Every cluster that an edit names.
    pub(super) fn numbers(&self) -> impl Iterator<Item = u16> {
        self.names.keys().chain(self.malignant.keys()).chain(self.merges.keys()).chain(self.merges.values()).copied()
    }

    /// Counts one cluster's cells as another's, along with any that were already counted as it.
    pub fn merge(&mut self, from: u16, into: u16) {
        let into = self.merges.get(&into).copied().unwrap_or(into);
        self.merges.values_mut().filter(|target| **target == from).for_each(|target| *target = into);
        self.merges.insert(from, into);
        self.merges.retain(|from, into| from != into);
    }
}

/// Edits apply only to the clustering that they were made on, and come back when it does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edits {
    pub clusters: BTreeMap<Fingerprint, ClusterEdits>,
    /// The clusters of malignant cells that the user confirms as stem cells. Without an entry, the proposal holds.
    pub stem: BTreeMap<Fingerprint, BTreeSet<u16>>,
}
