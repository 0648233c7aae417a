//! UMAP: a flat picture in which cells that are alike lie together. Distances between islands mean little.
//!
//! Neighbours get fuzzy weights. In each epoch a link pulls as often as its weight says, and with each pull five
//! random cells push (McInnes, Healy and Melville, 2018). A cell moves only itself, against the positions of the
//! epoch before, so threads cannot change the result. The cost is linear in the cells.

mod forces;
mod weights;

use ndarray::ArrayView2;
use rand::RngExt;
use rayon::prelude::*;

use super::{Neighbours, Stream, generator};
use crate::compute::SparseRows;
use crate::data::{Cancelled, Monitor, Portion, Stage};
use forces::{BLOCK, Epoch};

/// Rounds of averaging over neighbours that turn the first two components into the starting layout.
const SMOOTHING: usize = 30;
/// The side of the starting layout.
const SIDE: f32 = 10.0;

/// A position for each cell. `points` are those among which the neighbours were found.
pub async fn umap(
    neighbours: &Neighbours,
    points: ArrayView2<'_, f32>,
    seed: u32,
    monitor: &impl Monitor,
) -> Result<Vec<[f32; 2]>, Cancelled> {
    let progress = |span| Portion { whole: monitor, stage: Stage::Layout, span };
    let links = weights::fuzzy_links(neighbours, &progress([0.0, 0.05])).await?;
    let mut positions = start(&links, points, seed, &progress([0.05, 0.1])).await?;

    let epochs = if positions.len() <= 10_000 { 500 } else { 200 };
    let blocks = 1..=positions.len().div_ceil(BLOCK);
    let mut generators: Vec<_> = blocks.map(|block| generator(seed, Stream::Layout, block)).collect();
    let between_reports = (200_000 / positions.len().max(1)).max(1);
    for number in 0..epochs {
        let done = number as f32 / epochs as f32;
        if number % between_reports == 0 {
            progress([0.1, 1.0]).advance(Stage::Layout, done).await?;
        }
        let epoch = Epoch::new(&links, &positions, number, 1.0 - done);
        let blocks = positions.par_chunks_mut(BLOCK).zip(&mut generators).enumerate();
        blocks.for_each(|(block, (positions, rng))| epoch.move_cells(block * BLOCK, positions, rng));
    }
    Ok(positions)
}

/// Averaging draws each island together, as a spectral layout would, so that none starts astride another.
/// Unlike that layout, it also places islands that have no link between them.
async fn start(
    links: &SparseRows,
    points: ArrayView2<'_, f32>,
    seed: u32,
    progress: &Portion<'_, impl Monitor>,
) -> Result<Vec<[f32; 2]>, Cancelled> {
    let leading = |cell| [0, 1].map(|axis| points.get((cell, axis)).copied().unwrap_or(0.0));
    let mut positions: Vec<_> = (0..links.rows()).map(leading).collect();
    for round in 0..SMOOTHING {
        progress.advance(Stage::Layout, round as f32 / SMOOTHING as f32).await?;
        let average = |cell: usize| {
            let (mut sum, mut total) = (positions[cell], 1.0);
            for link in links.row(cell) {
                sum = [0, 1].map(|axis| sum[axis] + link.value * positions[link.column as usize][axis]);
                total += link.value;
            }
            sum.map(|sum| sum / total)
        };
        positions = (0..links.rows()).into_par_iter().map(average).collect();
    }
    let mut rng = generator(seed, Stream::Layout, 0);
    for axis in 0..2 {
        let (low, high) =
            positions.iter().fold((f32::MAX, f32::MIN), |to, at| (to.0.min(at[axis]), to.1.max(at[axis])));
        for position in &mut positions {
            // Cells at one place would never push each other apart.
            let jitter = rng.random_range(-1e-3..1e-3);
            position[axis] = jitter + if high > low { SIDE * (position[axis] - low) / (high - low) } else { 0.0 };
        }
    }
    Ok(positions)
}
