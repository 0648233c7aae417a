//! Candidate cancer stem cells: the clusters of malignant cells that are high in a cancer's stem markers.
//!
//! The malignant cells are clustered by themselves and scored with UCell, as in the ACSCeND paper (Chowdhury,
//! Priyadarshi and others, 2024). Expression only suggests that a cell can renew a tumour.

mod cancers;
mod proposal;
mod ucell;

use std::collections::BTreeSet;

pub use cancers::{CANCERS, Cancer};
use proposal::{Proposal, propose};
pub use ucell::ucell;

use super::cluster::{Pca, harmony, louvain, nearest_neighbours, shared_neighbours, variable_genes};
use crate::compute::{Device, Halt};
use crate::data::blocks::each;
use crate::data::{Counts, Monitor, Portion, Stage, text};

const VARIABLE_GENES: usize = 2_000;
const COMPONENTS: usize = 20;
const NEIGHBOURS: usize = 20;

pub struct StemSearch<'a> {
    /// The malignant cells: one or more.
    pub counts: &'a Counts,
    pub batches: &'a [u16],
    /// Columns of `counts`.
    pub markers: &'a [usize],
    pub resolution: f64,
    pub seed: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StemCells {
    pub clusters: Vec<u16>,
    /// UCell's.
    pub scores: Vec<f32>,
    pub proposed: BTreeSet<u16>,
    /// The most telling first.
    pub markers: Vec<usize>,
    pub finding: String,
}

impl StemSearch<'_> {
    pub async fn run(&self, device: &mut Device, monitor: &impl Monitor) -> Result<StemCells, Halt> {
        let Self { counts, batches, resolution, seed, .. } = *self;
        let part = |start, end| Portion { whole: monitor, stage: Stage::StemCells, span: [start, end] };
        let genes = &variable_genes(counts, VARIABLE_GENES, &part(0.0, 0.1)).await?;
        let pca = Pca { counts, genes, components: COMPONENTS, regress_totals: false, seed };
        let points = device.run(&pca, &part(0.1, 0.35)).await?;
        let points = harmony(points.view(), batches, seed, device, &part(0.35, 0.55)).await?;
        let neighbours = nearest_neighbours(points.view(), NEIGHBOURS, seed, device, &part(0.55, 0.7)).await?;
        let graph = shared_neighbours(&neighbours, &part(0.7, 0.75)).await?;
        let clusters = louvain(&graph, resolution, seed, &part(0.75, 0.85)).await?;
        self.among(clusters, &part(0.85, 1.0)).await
    }

    /// Scores the cells, and proposes some of these clusters.
    pub async fn among(&self, clusters: Vec<u16>, monitor: &impl Monitor) -> Result<StemCells, Halt> {
        let part = |span| Portion { whole: monitor, stage: Stage::StemCells, span };
        let (counts, markers) = (self.counts, Vec::from_iter(BTreeSet::from_iter(self.markers.iter().copied())));
        let scores = each(counts.cells(), 512, |cell| ucell(counts, cell, &markers), &part([0.0, 0.7])).await?;
        let proposal = propose(counts, &clusters, &scores, &markers, &part([0.7, 1.0])).await?;
        let finding = self.describe(&clusters, &proposal);
        Ok(StemCells { clusters, scores, proposed: proposal.clusters, markers: proposal.markers, finding })
    }

    fn describe(&self, clusters: &[u16], proposal: &Proposal) -> String {
        let Proposal { clusters: proposed, scores: [inside, outside], markers } = proposal;
        let (all, markers) = (text::count(clusters.len(), "malignant cell"), text::count(markers.len(), "stem marker"));
        if clusters.iter().all(|&cluster| cluster == 0) {
            return format!(
                "The {all} form one cluster, so none is called a stem cell. A higher resolution may split them."
            );
        }
        if proposed.is_empty() {
            return format!(
                "No cluster of the {all} stands out in both the expression and the UCell score of the {markers} that \
                 the data have, so no cell is called a stem cell."
            );
        }
        let cells = Vec::from_iter((0..clusters.len()).filter(|&cell| proposed.contains(&clusters[cell])));
        let names = text::some_of(proposed.iter().map(u16::to_string), 12);
        let subject =
            if proposed.len() == 1 { format!("Cluster {names} stands") } else { format!("Clusters {names} stand") };
        let mut finding = format!(
            "{subject} out in both the expression and the UCell score of {markers}: {} of the {all}, with a mean score \
             of {inside:.3} against {outside:.3} in the rest.",
            text::number(cells.len())
        );
        if self.are_one_batch(&cells) {
            finding +=
                " They are nearly all of one batch's cells, so the difference may be that patient's and no stem state.";
        }
        finding
    }

    /// Whether nine in ten of these cells come from one batch, and are nine in ten of its cells.
    fn are_one_batch(&self, cells: &[usize]) -> bool {
        BTreeSet::from_iter(self.batches).into_iter().any(|batch| {
            let shared = cells.iter().filter(|&&cell| self.batches[cell] == *batch).count();
            10 * shared >= 9 * cells.len().max(self.batches.iter().filter(|&other| other == batch).count())
        }) && self.batches.iter().any(|batch| *batch != self.batches[0])
    }
}
