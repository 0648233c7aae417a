//! UMAP's fuzzy graph. A cell's nearest neighbour has weight 1, and the others fade at the cell's own scale.

use std::ops::Range;

use crate::compute::{NonZero, SparseRows};
use crate::data::blocks::in_blocks;
use crate::data::{Cancelled, Monitor, Portion};
use crate::prepare::cluster::Neighbours;

const BLOCK: usize = 2048;

/// Symmetric: two cells' weights for each other are combined as the chance that either holds.
pub async fn fuzzy_links(
    neighbours: &Neighbours,
    progress: &Portion<'_, impl Monitor>,
) -> Result<SparseRows, Cancelled> {
    let (cells, mut rows) = (neighbours.cells(), Vec::new());
    let weigh = |block: Range<usize>| block.map(|cell| own_links(neighbours, cell)).collect::<Vec<_>>();
    in_blocks(cells, BLOCK, weigh, |block| rows.extend(block), progress).await?;
    let outward = SparseRows::new(cells, rows);
    let inward = outward.transposed();
    let combine = |(outward, inward): (&[NonZero], &[NonZero])| {
        let mut links = [outward, inward].concat();
        links.sort_by_key(|link| link.column);
        links.dedup_by(|next, kept| {
            let same = next.column == kept.column;
            kept.value = if same { 1.0 - (1.0 - kept.value) * (1.0 - next.value) } else { kept.value };
            same
        });
        links
    };
    Ok(SparseRows::new(cells, outward.iter().zip(inward.iter()).map(combine)))
}

/// The scale is found by bisection, so that the weights of `k` neighbours sum to `log2(k)`.
fn own_links(neighbours: &Neighbours, cell: usize) -> Vec<NonZero> {
    let (others, distances) = (&neighbours.of(cell)[1..], &neighbours.distances(cell)[1..]);
    let nearest = distances.iter().copied().find(|&distance| distance > 0.0).unwrap_or(0.0);
    let farthest = distances.last().copied().unwrap_or(0.0).max(1e-20);
    let weights = |scale: f32| distances.iter().map(move |distance| libm::expf((nearest - distance).min(0.0) / scale));
    let (wanted, mut bounds) = (libm::log2f(others.len() as f32 + 1.0), [1e-3, 1e2]);
    let middle = |[low, high]: [f32; 2]| (low * high).sqrt();
    for _ in 0..12 {
        bounds[usize::from(weights(middle(bounds) * farthest).sum::<f32>() > wanted)] = middle(bounds);
    }
    let mut links: Vec<_> = others
        .iter()
        .zip(weights(middle(bounds) * farthest))
        .map(|(&column, value)| NonZero { column, value })
        .collect();
    links.sort_unstable_by_key(|link| link.column);
    links
}
