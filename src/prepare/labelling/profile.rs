//! Groups of cells, and their mean expression.

use crate::data::{Cancelled, Counts, Monitor, Portion};
use crate::prepare::cluster::in_blocks;

/// More cells hardly change a mean.
const MOST_CELLS: usize = 1_000;

/// The cells of each cluster, by its number.
pub fn members(clusters: &[u16]) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); clusters.iter().max().map_or(0, |&last| usize::from(last) + 1)];
    clusters.iter().enumerate().for_each(|(cell, &cluster)| members[usize::from(cluster)].push(cell));
    members
}

/// At most `most` of the cells, evenly spaced.
pub fn spaced(cells: &[usize], most: usize) -> Vec<usize> {
    let (all, kept) = (cells.len() as u64, cells.len().min(most) as u64);
    (0..kept).map(|place| cells[(place * all / kept) as usize]).collect()
}

/// Each gene's mean count in 10,000. Unlike a mean of logarithms, it does not follow the sequencing depth.
pub fn mean_profile(counts: &Counts, cells: &[usize]) -> Vec<f32> {
    let (cells, mut profile) = (spaced(cells, MOST_CELLS), vec![0.0; counts.genes().len()]);
    for &cell in &cells {
        let factor = counts.scaled(cell, 1.0) / cells.len() as f32;
        counts.row(cell).iter().for_each(|entry| profile[entry.gene as usize] += entry.value * factor);
    }
    profile
}

/// The result of `work` for each of `0..count`, of which a thread does `block` at a time.
pub async fn each<T: Send>(
    count: usize,
    block: usize,
    work: impl Fn(usize) -> T + Sync,
    progress: &Portion<'_, impl Monitor>,
) -> Result<Vec<T>, Cancelled> {
    let mut results = Vec::with_capacity(count);
    in_blocks(count, block, |places| Vec::from_iter(places.map(&work)), |block| results.extend(block), progress)
        .await?;
    Ok(results)
}
