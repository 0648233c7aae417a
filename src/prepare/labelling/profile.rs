//! Groups of cells, and their mean expression.

use crate::data::Counts;
use crate::data::blocks::spaced;

/// More cells hardly change a mean.
const MOST_CELLS: usize = 1_000;

/// The cells of each cluster, by its number.
pub fn members(clusters: &[u16]) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); clusters.iter().max().map_or(0, |&last| usize::from(last) + 1)];
    clusters.iter().enumerate().for_each(|(cell, &cluster)| members[usize::from(cluster)].push(cell));
    members
}

/// Each gene's mean count in 10,000. Unlike a mean of logarithms, it does not follow the sequencing depth.
pub fn mean_profile(counts: &Counts, cells: &[usize]) -> Vec<f32> {
    let (cells, mut profile) = (spaced(cells, MOST_CELLS), vec![0.0; counts.genes().len()]);
    for &cell in &cells {
        let factor = counts.scaled(cell, 1.0) / cells.len() as f32;
        counts.row(cell).for_each(|entry| profile[entry.gene as usize] += entry.value * factor);
    }
    profile
}
