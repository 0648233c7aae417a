//! The genes that differ most between cells, beyond what their abundance explains.
//!
//! This is Seurat's `vst`. A loess of log variance on log mean gives each gene's expected spread. Counts are
//! standardised by it, and capped at the square root of the number of cells so that one cell cannot make a gene
//! variable. Genes are ranked by the variance of the result. The cost is two passes over the counts.

use crate::data::blocks::sums_in_steps;
use crate::data::{Cancelled, Counts, Monitor, Portion, Stage};
use crate::stats::loess;

const SPAN: f64 = 0.3;

/// Best first. A gene that is the same in every cell is never chosen.
pub async fn variable_genes(counts: &Counts, wanted: usize, monitor: &impl Monitor) -> Result<Vec<usize>, Cancelled> {
    let progress = |span| Portion { whole: monitor, stage: Stage::VariableGenes, span };
    let (cells, mut caps) = (counts.cells() as f64, vec![f64::INFINITY; counts.genes().len()]);
    let plain = capped_sums(counts, &caps, &progress([0.0, 0.5])).await?;
    let mean = |gene: usize| plain[gene][0] / cells;
    let scatter = |gene: usize, [sum, squares]: [f64; 2]| squares - mean(gene) * (2.0 * sum - cells * mean(gene));

    let varies = |&gene: &usize| mean(gene) > 0.0 && scatter(gene, plain[gene]) > 1e-10 * plain[gene][1];
    let genes: Vec<_> = (0..plain.len()).filter(varies).collect();
    let point = |&gene: &usize| [mean(gene), scatter(gene, plain[gene]) / (cells - 1.0)].map(libm::log10);
    let expected: Vec<_> = loess(&Vec::from_iter(genes.iter().map(point)), SPAN).into_iter().map(libm::exp10).collect();
    genes.iter().zip(&expected).for_each(|(&gene, variance)| caps[gene] = mean(gene) + (variance * cells).sqrt());

    let capped = capped_sums(counts, &caps, &progress([0.5, 1.0])).await?;
    let score = |(gene, variance): (usize, f64)| (scatter(gene, capped[gene]) / variance, gene);
    let mut ranked: Vec<_> = genes.into_iter().zip(expected).map(score).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(ranked.into_iter().take(wanted).map(|(_, gene)| gene).collect())
}

/// Each gene's sum and sum of squares, with no count above the gene's cap.
async fn capped_sums(
    counts: &Counts,
    caps: &[f64],
    progress: &Portion<'_, impl Monitor>,
) -> Result<Vec<[f64; 2]>, Cancelled> {
    let add = |cell, sums: &mut [[f64; 2]]| {
        for entry in counts.row(cell) {
            let (value, cap) = (f64::from(entry.value), caps[entry.gene as usize]);
            let (value, [sum, squares]) = (if value < cap { value } else { cap }, &mut sums[entry.gene as usize]);
            *sum += value;
            *squares += value * value;
        }
    };
    sums_in_steps(counts.cells(), caps.len(), add, progress).await
}
