//! Each cell's final cluster and type: what was proposed, under the user's edits.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::ClusterEdits;
use crate::potency::State;

pub const MALIGNANT: &str = "Malignant";
pub const STEM_CELL: &str = "Cancer stem cell";
/// Stands for no type, and is no type of the reference.
pub const UNKNOWN: &str = "unknown";

/// A stem cell's type by its potency. `None` is uncertain.
pub fn stem_cell_type(state: Option<State>) -> &'static str {
    match state {
        Some(State::Pluripotent) => "Cancer stem cell (pluripotent-like)",
        Some(State::Multipotent) => "Cancer stem cell (multipotent-like)",
        Some(State::Unipotent) => "Cancer stem cell (unipotent-like)",
        Some(State::Differentiated) => "Cancer stem cell (differentiated)",
        None => "Cancer stem cell (uncertain)",
    }
}

/// One cell, as the steps or the user have it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Proposal<'a> {
    pub cluster: u16,
    pub malignant: bool,
    /// Its type if it is malignant.
    pub as_malignant: &'a str,
    /// Its type if it is not.
    pub as_normal: Option<&'a str>,
}

impl<'a> Proposal<'a> {
    pub fn cell_type(&self) -> Option<&'a str> {
        if self.malignant { Some(self.as_malignant) } else { self.as_normal }
    }
}

/// Each distinct value with its count, commonest first.
pub fn tally<T: Ord>(values: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    values.into_iter().for_each(|value| *counts.entry(value).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

/// A cell that is merged into a cluster becomes as most of that cluster's own cells are.
pub(super) fn edited<'a>(proposals: &[Proposal<'a>], edits: &'a ClusterEdits) -> Vec<Proposal<'a>> {
    let typical = |cluster: u16| {
        let own = || proposals.iter().filter(move |cell| cell.cluster == cluster);
        Some(Proposal {
            cluster,
            malignant: tally(own().map(|cell| cell.malignant)).first()?.0,
            as_malignant: tally(own().map(|cell| cell.as_malignant)).first()?.0,
            as_normal: tally(own().map(|cell| cell.as_normal)).first()?.0,
        })
    };
    let merged = BTreeMap::from_iter(edits.merges.iter().filter_map(|(from, &into)| Some((from, typical(into)?))));
    let edit = |cell: &Proposal<'a>| {
        let mut cell = *merged.get(&cell.cluster).unwrap_or(cell);
        cell.malignant = edits.malignant.get(&cell.cluster).copied().unwrap_or(cell.malignant);
        match edits.names.get(&cell.cluster).map(|name| name.trim()) {
            None | Some("") => {}
            Some(name) if name.eq_ignore_ascii_case(UNKNOWN) => cell.as_normal = None,
            Some(name) => (cell.as_malignant, cell.as_normal) = (name, Some(name)),
        }
        cell
    };
    proposals.iter().map(edit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_go_over_proposals() {
        let cell = |cluster, malignant, as_normal| Proposal { cluster, malignant, as_malignant: MALIGNANT, as_normal };
        let cells = [
            cell(0, false, Some("T")),
            cell(0, false, Some("T")),
            cell(0, false, Some("NK")),
            cell(1, true, Some("Epithelial")),
            cell(2, false, None),
        ];
        let types = |edits: &ClusterEdits| {
            Vec::from_iter(edited(&cells, edits).iter().map(|cell| cell.cell_type().unwrap_or(UNKNOWN))).join(" ")
        };
        let mut edits = ClusterEdits::default();
        assert_eq!(types(&edits), "T T NK Malignant unknown");
        edits.merge(2, 0);
        edits.malignant.insert(1, false);
        assert_eq!(types(&edits), "T T NK Epithelial T");
        edits.names.extend([(0, " Lymphoid ".into()), (1, "Unknown".into())]);
        assert_eq!(types(&edits), "Lymphoid Lymphoid Lymphoid unknown Lymphoid");
        assert_eq!(edited(&cells, &edits)[4].cluster, 0);
    }
}
