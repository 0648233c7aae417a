//! How strongly each gene marks each cell type: the Wilcoxon rank-sum z-score of the type against
//! all other cells, without tie correction, as in scanpy's `rank_genes_groups`.
//!
//! Cells are scaled to one total. The log that scanpy takes changes no rank, and zeros share one
//! rank, so the cost is that of sorting each gene's non-zero values.

use std::ops::Range;

use ndarray::{Array2, Axis, s};
use rayon::prelude::*;

use crate::data::{Cancelled, Monitor, Reference, Stage};

/// Genes whose values are collected together.
const STRIPE: usize = 512;

/// Genes by types. A type that holds every cell scores 0.
pub async fn rank_sum_scores(reference: &Reference, monitor: &impl Monitor) -> Result<Array2<f64>, Cancelled> {
    let genes = reference.counts.genes().len();
    let sizes: Vec<_> = reference.type_sizes().into_iter().map(|size| size as f64).collect();
    let mut scores = Array2::zeros((genes, sizes.len()));
    for start in (0..genes).step_by(STRIPE) {
        monitor.advance(Stage::Markers, start as f32 / genes as f32).await?;
        let stripe = start..genes.min(start + STRIPE);
        let columns = collect_columns(reference, stripe.clone());
        let mut scores = scores.slice_mut(s![stripe, ..]);
        scores.axis_iter_mut(Axis(0)).into_par_iter().zip(columns).for_each(|(mut scores, column)| {
            scores.iter_mut().zip(score_gene(column, &sizes)).for_each(|(slot, score)| *slot = score);
        });
    }
    Ok(scores)
}

/// Each gene's non-zero values, with their cells' types. The bits of a positive float sort as it does.
fn collect_columns(reference: &Reference, genes: Range<usize>) -> Vec<Vec<(u32, u32)>> {
    let counts = &reference.counts;
    let mut columns = vec![Vec::new(); genes.len()];
    for cell in 0..counts.cells() {
        let (row, cell_type) = (counts.row(cell), reference.type_of(cell) as u32);
        let [start, end] = [genes.start, genes.end].map(|gene| row.partition_point(|entry| entry.gene < gene as u32));
        for entry in &row[start..end] {
            columns[entry.gene as usize - genes.start].push((counts.scaled(cell, entry.value).to_bits(), cell_type));
        }
    }
    columns
}

fn score_gene(mut column: Vec<(u32, u32)>, sizes: &[f64]) -> impl Iterator<Item = f64> {
    let cells: f64 = sizes.iter().sum();
    let mut below = cells - column.len() as f64;
    let rank_of_zero = (below + 1.0) / 2.0;
    let mut rank_sums: Vec<_> = sizes.iter().map(|size| size * rank_of_zero).collect();
    column.sort_unstable_by_key(|&(value, _)| value);
    for tied in column.chunk_by(|a, b| a.0 == b.0) {
        let rank = below + (tied.len() as f64 + 1.0) / 2.0;
        tied.iter().for_each(|&(_, cell_type)| rank_sums[cell_type as usize] += rank - rank_of_zero);
        below += tied.len() as f64;
    }
    rank_sums.into_iter().zip(sizes).map(move |(sum, size)| {
        let sd = (size * (cells - size) * (cells + 1.0) / 12.0).sqrt();
        if sd > 0.0 { (sum - size * (cells + 1.0) / 2.0) / sd } else { 0.0 }
    })
}
