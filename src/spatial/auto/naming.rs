//! Proposes a name for a part of `Others`: the lineage of the atlas whose defining genes it has.

use ndarray::ArrayView1;

use super::panel::Panel;
use crate::atlas::LINEAGES;
use crate::level::{Component, Level, Outside, TUNING};
use crate::spatial::Likeness;

/// A gene speaks for a name if the part has this share of its level in the lineage.
const LEAST_LEVEL: f32 = 0.2;
/// A name needs this many such genes, with this share of the weight of all.
const LEAST_GENES: usize = 3;
const LEAST_SUPPORT: f32 = 0.4;

pub struct Naming<'a> {
    /// Those that the reference lacks.
    lineages: Vec<usize>,
    outside: &'a Outside,
}

impl<'a> Naming<'a> {
    pub fn new(level: &'a Level) -> Self {
        let lineage =
            |component: &Component| if let Component::Lineage(lineage) = component { Some(*lineage) } else { None };
        Self { lineages: level.components.iter().filter_map(lineage).collect(), outside: &level.outside }
    }

    /// The shared genes that the panel must hold.
    pub fn genes(&self) -> impl Iterator<Item = usize> {
        self.lineages.iter().flat_map(|&lineage| &self.outside.defining_genes[lineage]).flatten().copied()
    }

    /// `profile` holds shares of all RNA, for the panel's genes.
    pub fn likeness(&self, profile: ArrayView1<f32>, panel: &Panel) -> Option<Likeness> {
        let Outside { lineages, high, defining_genes, coverage, .. } = self.outside;
        let judge = |&lineage: &usize| {
            let (mut genes, mut support, mut in_all) = (Vec::new(), 0.0, 0.0);
            for (rank, gene) in defining_genes[lineage].iter().enumerate() {
                let weight = 1.0 / (1.0 + rank as f32 / TUNING.half_weight_rank);
                // A gene without counts speaks against the name, as far as it is likely to have been measured.
                let Some((gene, column)) = gene.and_then(|gene| Some((gene, panel.column_of(gene)?))) else {
                    in_all += coverage * weight;
                    continue;
                };
                in_all += weight;
                if profile[column] > high[gene] + LEAST_LEVEL * lineages[[lineage, gene]] {
                    genes.push(panel.genes[column].name.clone());
                    support += weight;
                }
            }
            let is_named = genes.len() >= LEAST_GENES && support >= LEAST_SUPPORT * in_all;
            is_named.then(|| (support / in_all, Likeness { lineage: LINEAGES[lineage].name.into(), genes }))
        };
        self.lineages.iter().filter_map(judge).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
    }
}
