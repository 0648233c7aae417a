//! A type's markers by fold change, among the genes that pass a Wilcoxon test with Bonferroni's
//! correction. The numbers are those of scanpy's `rank_genes_groups`, without tie correction.

use super::{adjusted_p, rank_sum_scores};
use crate::data::{Cancelled, Monitor, Reference};

const SIGNIFICANCE: f64 = 0.05;
/// scanpy's, which keeps a fold change finite.
const TINY_MEAN: f64 = 1e-9;

#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    /// A place among the reference's genes.
    pub gene: usize,
    pub log2_fold: f64,
    /// Two-sided, times the number of genes.
    pub adjusted_p: f64,
}

/// The genes that are significantly higher in one type than in all other cells, largest fold change first.
pub async fn markers_by_fold(
    reference: &Reference,
    cell_type: usize,
    monitor: &impl Monitor,
) -> Result<Vec<Marker>, Cancelled> {
    let (counts, scores) = (&reference.counts, rank_sum_scores(reference, monitor).await?);
    let mut sums = vec![[0.0; 2]; counts.genes().len()];
    for cell in 0..counts.cells() {
        let side = usize::from(reference.type_of(cell) != cell_type);
        for entry in counts.row(cell) {
            sums[entry.gene as usize][side] += libm::log1p(counts.scaled(cell, entry.value).into());
        }
    }
    let inside = reference.type_sizes()[cell_type];
    let level = |sum: f64, cells: usize| libm::expm1(sum / cells as f64) + TINY_MEAN;
    let markers = sums.iter().enumerate().map(|(gene, &[own, rest])| Marker {
        gene,
        log2_fold: libm::log2(level(own, inside) / level(rest, counts.cells() - inside)),
        adjusted_p: adjusted_p(scores[[gene, cell_type]], sums.len()),
    });
    let mut markers: Vec<_> = markers.filter(|gene| gene.adjusted_p < SIGNIFICANCE && gene.log2_fold > 0.0).collect();
    markers.sort_by(|a, b| b.log2_fold.total_cmp(&a.log2_fold));
    Ok(markers)
}
