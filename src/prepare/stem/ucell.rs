//! UCell (Andreatta and Carmona, 2021): how high a set of genes ranks among a cell's own, from 0 to 1.
//!
//! It is the Mann-Whitney U of the set's ranks. It costs a pass over the cell for each distinct count of a marker.

use crate::data::Counts;

/// Genes that rank lower, or are not detected, all rank here.
const LAST_RANK: usize = 1_500;

/// `markers` are distinct columns.
pub fn ucell(counts: &Counts, cell: usize, markers: &[usize]) -> f32 {
    let row = counts.row(cell);
    let mut found = Vec::from_iter(markers.iter().filter_map(|&gene| row.get(gene)));
    let row = Vec::from_iter(row);
    found.sort_unstable_by(f32::total_cmp);

    // UCell refuses a set longer than its last rank.
    let (size, last) = (markers.len() as f64, LAST_RANK.max(markers.len()) as f64);
    let mut rank_sum = (markers.len() - found.len()) as f64 * last;
    for tied in found.chunk_by(|a, b| a == b) {
        let twice_above: u32 =
            row.iter().map(|entry| u32::from(entry.value > tied[0]) + u32::from(entry.value >= tied[0])).sum();
        rank_sum += tied.len() as f64 * last.min(f64::from(twice_above + 1) / 2.0);
    }
    let best = size * (size + 1.0) / 2.0;
    if markers.is_empty() { 0.0 } else { (1.0 - (rank_sum - best) / (size * last - best)) as f32 }
}
