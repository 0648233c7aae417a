//! What each cell is: its type, from markers and given labels, and whether it is malignant.

mod cell_types;
mod changes;
mod copy_number;
mod heat_map;
mod panel;
pub(super) mod profile;
mod scina;

use std::collections::HashMap;
use std::sync::Arc;

use cell_types::{Typed, cell_types};
use panel::Panel;
use profile::members;

use super::cluster::Neighbours;
use super::{Malignancy, Treatment, UNKNOWN, tally};
use crate::data::Meaning;
use crate::data::genes::GeneIndex;
use crate::data::{Cancelled, Counts, MarkerSet, Monitor, text};

pub struct Labelling<'a> {
    pub counts: &'a Counts,
    pub genes: &'a GeneIndex,
    pub neighbours: &'a Neighbours,
    pub clusters: &'a [u16],
    pub batches: &'a [u16],
    /// The label that came with each cell, and what to do with it.
    pub given: Option<&'a [Option<(&'a str, Treatment)>]>,
    /// The user's, in place of the bundled immune lists.
    pub lists: Option<&'a [MarkerSet]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Labelled {
    /// What each cell is if it is not malignant. `None` is unknown.
    pub types: Vec<Option<Arc<str>>>,
    pub malignant: Vec<bool>,
    /// The commonest type of each cluster, by its number.
    pub cluster_names: Vec<String>,
    pub malignancy: Malignancy,
    /// Where gains and losses were found, how far each cell carries them: 0 as immune cells, 1 as the changed cells.
    pub copy_number: Option<Vec<f32>>,
}

impl Labelling<'_> {
    pub async fn run(&self, monitor: &impl Monitor) -> Result<Labelled, Cancelled> {
        let typed = cell_types(self, monitor).await?;
        let types = self.with_given(&typed);
        let commonest = |cells: &Vec<usize>| {
            let tally = tally(cells.iter().map(|&cell| types[cell].as_deref()));
            tally.first().and_then(|(name, _)| *name).unwrap_or(UNKNOWN).to_owned()
        };
        let cluster_names = Vec::from_iter(members(self.clusters).iter().map(commonest));

        let is_malignant = |given: &Option<_>| matches!(given, Some((_, Treatment::Malignant)));
        let malignant = Vec::from_iter(self.given.unwrap_or_default().iter().map(is_malignant));
        let labelled = malignant.iter().filter(|&&malignant| malignant).count();
        if labelled > 0 {
            let finding = format!("The given labels mark {} as malignant.", text::count(labelled, "cell"));
            let malignancy = Malignancy { finding, map: None };
            return Ok(Labelled { types, malignant, cluster_names, malignancy, copy_number: None });
        }
        let lineages = Vec::from_iter(typed.iter().map(|typed| typed.lineage));
        let copy_number::Inferred { malignant, scores, malignancy } =
            copy_number::infer(self, &lineages, monitor).await?;
        Ok(Labelled { types, malignant, cluster_names, malignancy, copy_number: scores })
    }

    fn with_given(&self, typed: &[Typed]) -> Vec<Option<Arc<str>>> {
        let mut known = HashMap::new();
        let choose = |(cell, Typed { name, .. }): (usize, &Typed)| {
            let Some((label, treatment)) = self.given.and_then(|given| given[cell]) else { return name.clone() };
            let (shared, meaning) = known.entry(label).or_insert_with(|| (Arc::from(label), Meaning::of(label)));
            let is_kept = match (treatment, *meaning) {
                (Treatment::Keep, _) => true,
                (Treatment::Relabel, Meaning::Immune | Meaning::OtherType) => name.is_none(),
                _ => false,
            };
            if is_kept { Some(Arc::clone(shared)) } else { name.clone() }
        };
        typed.iter().enumerate().map(choose).collect()
    }
}

/// The bundled type whose markers each cluster shows best, by its number, or "unknown". The rows may be spots.
pub fn name_clusters(counts: &Counts, genes: &GeneIndex, clusters: &[u16]) -> Vec<String> {
    let Panel { lists, of_cluster, .. } = Panel::new(counts, genes, &[], &members(clusters));
    of_cluster.into_iter().map(|list| list.map_or(UNKNOWN, |list| &lists[list].name).to_owned()).collect()
}

impl Treatment {
    /// The default for a given label. Immune cells are labelled again, as in the ACSCeND paper.
    pub fn of(label: &str) -> Self {
        match Meaning::of(label) {
            Meaning::Malignant => Self::Malignant,
            Meaning::Immune | Meaning::Vague => Self::Relabel,
            Meaning::OtherType => Self::Keep,
        }
    }
}
