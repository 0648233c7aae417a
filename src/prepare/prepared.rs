//! All that the steps found.

use std::collections::BTreeSet;
use std::rc::Rc;

use ndarray::Array2;

use super::cluster::ClusterMarker;
use super::{ClusterEdits, Dropped, Fingerprint, Labelled, LaneDoublets, StemCells};
use crate::data::{Labels, Stage};
use crate::potency::Assessment;

/// Lists by cell follow the rows of the input.
pub struct Filtered {
    pub dropped: Vec<Option<Dropped>>,
    pub doublet_scores: Vec<f32>,
    pub lanes: Vec<LaneDoublets>,
    /// Rising rows of the input.
    pub kept: Vec<usize>,
}

/// Lists by cell follow the kept cells.
pub struct Prepared {
    pub filtered: Filtered,
    /// Principal components, after any Harmony.
    pub points: Rc<Array2<f32>>,
    pub umap: Rc<Vec<[f32; 2]>>,
    pub clustering: Fingerprint,
    /// Those that were made on this clustering.
    pub edits: ClusterEdits,
    /// After any merging.
    pub clusters: Vec<u16>,
    /// By cluster.
    pub markers: Rc<Vec<Vec<ClusterMarker>>>,
    pub proposed: Rc<Labelled>,
    pub malignant: Vec<bool>,
    /// `None` if no cell has a type.
    pub(super) types: Option<Labels>,
    pub stem: Option<Stem>,
    pub ran: Vec<(Stage, f32)>,
}

pub struct Stem {
    /// The malignant cells, as places among the kept ones.
    pub cells: Vec<usize>,
    pub found: Rc<StemCells>,
    pub clustering: Fingerprint,
    /// The clusters that count as stem cells.
    pub called: BTreeSet<u16>,
    /// Of each malignant cell, or why the model cannot judge them.
    pub potency: Rc<Result<Vec<Assessment>, String>>,
}

impl Stem {
    /// Places among the kept cells, each with its potency.
    fn assessed(&self) -> impl Iterator<Item = (usize, Option<Assessment>)> {
        let assessments = self.potency.as_ref().as_deref().unwrap_or_default();
        self.cells.iter().enumerate().map(|(place, &cell)| (cell, assessments.get(place).copied()))
    }

    /// Those of them that count as stem cells.
    pub(super) fn stem_cells(&self) -> impl Iterator<Item = (usize, Option<Assessment>)> {
        self.assessed()
            .zip(&self.found.clusters)
            .filter(|(_, cluster)| self.called.contains(cluster))
            .map(|(cell, _)| cell)
    }
}

impl Prepared {
    pub fn cell_type(&self, cell: usize) -> Option<&str> {
        self.types.as_ref()?.name(cell)
    }

    /// One of the stem search's lists, spread over all the kept cells.
    pub fn among_malignant<T: Copy>(&self, list: impl Fn(&StemCells) -> &Vec<T>) -> Vec<Option<T>> {
        let mut values = vec![None; self.clusters.len()];
        if let Some(stem) = &self.stem {
            stem.cells.iter().zip(list(&stem.found)).for_each(|(&cell, &value)| values[cell] = Some(value));
        }
        values
    }

    /// NaN for a cell that is not malignant.
    pub fn stem_scores(&self) -> Vec<f32> {
        self.among_malignant(|found| &found.scores).into_iter().map(|score| score.unwrap_or(f32::NAN)).collect()
    }

    /// `None` for a cell that is not malignant.
    pub fn potency(&self) -> Vec<Option<Assessment>> {
        let mut all = vec![None; self.clusters.len()];
        self.stem.iter().flat_map(Stem::assessed).for_each(|(cell, assessment)| all[cell] = assessment);
        all
    }

    pub fn stem_flags(&self) -> Vec<bool> {
        let mut flags = vec![false; self.clusters.len()];
        self.stem.iter().flat_map(Stem::stem_cells).for_each(|(cell, _)| flags[cell] = true);
        flags
    }
}
