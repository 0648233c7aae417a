//! How strongly each gene marks each group of cells: the Wilcoxon rank-sum z-score of the group against
//! all other cells, without tie correction, as in scanpy's `rank_genes_groups`.
//!
//! Cells are scaled to one total. The log that scanpy takes changes no rank, and zeros share one
//! rank, so the cost is that of sorting each gene's non-zero values.

use std::ops::Range;

use ndarray::Array2;
use rayon::prelude::*;

use crate::data::{Cancelled, Counts, Entries, Monitor, Reference, Stage};

/// Genes whose values are collected together.
const STRIPE: usize = 512;
/// Cells whose values one thread collects.
const BLOCK: usize = 4096;

/// One gene in one group.
#[derive(Clone, Copy, Debug, Default)]
pub struct Standing {
    /// It is 0 for a group that holds every cell, or none.
    pub score: f64,
    /// Cells that have the gene.
    pub detected: usize,
    /// Of their counts, scaled to 10,000 a cell.
    pub sum: f64,
}

/// Genes by types.
pub async fn rank_sum_scores(reference: &Reference, monitor: &impl Monitor) -> Result<Array2<f64>, Cancelled> {
    let (counts, sizes) = (&reference.counts, reference.type_sizes());
    let mut scores = Array2::zeros((counts.genes().len(), sizes.len()));
    let keep = |gene: usize, standings: &[Standing]| {
        scores.row_mut(gene).iter_mut().zip(standings).for_each(|(score, standing)| *score = standing.score);
    };
    rank_genes(counts, |cell| reference.type_of(cell), &sizes, keep, monitor).await?;
    Ok(scores)
}

/// Gives `take` each gene in turn, with its standing in each of the groups whose `sizes` are given.
pub async fn rank_genes(
    counts: &Counts,
    group_of: impl Fn(usize) -> usize,
    sizes: &[usize],
    mut take: impl FnMut(usize, &[Standing]),
    monitor: &impl Monitor,
) -> Result<(), Cancelled> {
    let genes = counts.genes().len();
    let unread = |cell| Unread { cell, group: group_of(cell) as u32, entries: counts.row(cell) };
    let mut cells: Vec<_> = (0..counts.cells()).map(unread).collect();
    for start in (0..genes).step_by(STRIPE) {
        monitor.advance(Stage::Markers, start as f32 / genes as f32).await?;
        let stripe = start..genes.min(start + STRIPE);
        let blocks: Vec<_> = cells.par_chunks_mut(BLOCK).map(|cells| collect_columns(counts, cells, &stripe)).collect();
        let column = |place: usize| blocks.iter().map(|columns| &columns[place][..]).collect::<Vec<_>>().concat();
        let ranked: Vec<_> = (0..stripe.len()).into_par_iter().map(|place| rank_gene(column(place), sizes)).collect();
        stripe.zip(&ranked).for_each(|(gene, standings)| take(gene, standings));
    }
    Ok(())
}

/// Bonferroni's, from the upper tail alone, doubled: a gene that is lower in the group never passes.
pub fn adjusted_p(score: f64, genes: usize) -> f64 {
    libm::erfc(score / std::f64::consts::SQRT_2) * genes as f64
}

/// A cell's counts of the genes that are still to be ranked.
struct Unread<'a> {
    cell: usize,
    group: u32,
    entries: Entries<'a>,
}

/// A value in the upper half, where the bits of a positive float sort as it does, and its cell's group in the lower.
type Key = u64;

/// Each gene's non-zero values.
fn collect_columns(counts: &Counts, cells: &mut [Unread], genes: &Range<usize>) -> Vec<Vec<Key>> {
    let mut columns = vec![Vec::new(); genes.len()];
    for Unread { cell, group, entries } in cells {
        while let Some(entry) = entries.next_before(genes.end as u32) {
            let value = counts.scaled(*cell, entry.value);
            columns[entry.gene as usize - genes.start].push(Key::from(value.to_bits()) << 32 | Key::from(*group));
        }
    }
    columns
}

fn rank_gene(mut column: Vec<Key>, sizes: &[usize]) -> Vec<Standing> {
    let cells = sizes.iter().sum::<usize>() as f64;
    let mut below = cells - column.len() as f64;
    let rank_of_zero = (below + 1.0) / 2.0;
    let mut rank_sums: Vec<_> = sizes.iter().map(|&size| size as f64 * rank_of_zero).collect();
    let mut standings = vec![Standing::default(); sizes.len()];
    column.sort_unstable();
    for tied in column.chunk_by(|a, b| a >> 32 == b >> 32) {
        let rank = below + (tied.len() as f64 + 1.0) / 2.0;
        for &key in tied {
            let group = key as u32 as usize;
            rank_sums[group] += rank - rank_of_zero;
            standings[group].detected += 1;
            standings[group].sum += f64::from(f32::from_bits((key >> 32) as u32));
        }
        below += tied.len() as f64;
    }
    for ((standing, sum), &size) in standings.iter_mut().zip(rank_sums).zip(sizes) {
        let size = size as f64;
        let sd = (size * (cells - size) * (cells + 1.0) / 12.0).sqrt();
        standing.score = if sd > 0.0 { (sum - size * (cells + 1.0) / 2.0) / sd } else { 0.0 };
    }
    standings
}
