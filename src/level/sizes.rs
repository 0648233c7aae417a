//! How much RNA a cell of each component holds, which turns shares of RNA into shares of cells.
//!
//! The reference's counts per cell tell that only within one batch, since batches are sequenced to different depths.
//! So log counts are fitted as a type's size plus a batch's depth, with each size drawn towards its lineage's.

use nalgebra::{DMatrix, DVector};
use ndarray::Array1;

use super::alignment::{Alignment, UNMARKED_SIZE};
use super::{Component, TUNING};
use crate::atlas::LINEAGES;
use crate::stats::median;

/// Sizes are held this near to the median type's, or the noise in a tiny type's RNA would count as many cells.
const MOST_FOLD: f32 = 4.0;
/// Variances of logs: of the counts between a type's cells, and of the depth between batches.
const BETWEEN_CELLS: f64 = 0.3;
const BETWEEN_BATCHES: f64 = 9.0;

/// The cells of one type in one batch.
#[derive(Clone, Copy)]
pub struct CellGroup {
    pub kind: usize,
    pub cells: usize,
    pub mean_counts: f32,
}

/// All are logs, in the unit of the amounts.
pub struct Sizes {
    /// Of each type, as far as the reference is believed.
    known: Array1<f32>,
    /// Of a cell whose usual size is 1.
    unit: f32,
    has_lineages: bool,
}

/// The posterior mean of each type's log size over `expected`, but for a constant. The batches' depths are integrated out.
fn excesses(batches: &[Vec<CellGroup>], expected: &Array1<f32>) -> Array1<f32> {
    let excess = |group: &CellGroup| f64::from(libm::logf(group.mean_counts) - expected[group.kind]);
    let (types, middle) = (expected.len(), median(batches.iter().flatten().map(|group| excess(group) as f32)));
    let mut matrix = DMatrix::identity(types, types) / f64::from(TUNING.plausible_size_ratio / 2.0).powi(2);
    let mut vector = DVector::zeros(types);
    for batch in batches {
        let precision = |group: &CellGroup| group.cells as f64 / BETWEEN_CELLS;
        let in_all = 1.0 / BETWEEN_BATCHES + batch.iter().map(precision).sum::<f64>();
        for (one, other) in batch.iter().flat_map(|one| batch.iter().map(move |other| (one, other))) {
            let weight = precision(one) * (f64::from(one.kind == other.kind) - precision(other) / in_all);
            matrix[(one.kind, other.kind)] += weight;
            vector[one.kind] += weight * (excess(other) - f64::from(middle));
        }
    }
    let solution = matrix.cholesky().map_or_else(|| DVector::zeros(types), |factor| factor.solve(&vector));
    solution.iter().map(|&excess| excess as f32).collect()
}

impl Sizes {
    pub fn new(batches: &[Vec<CellGroup>], alignment: &Alignment) -> Self {
        let usual = alignment.usual_log_sizes();
        let (has_lineages, usual) = (usual.is_some(), usual.unwrap_or_else(|| Array1::zeros(alignment.units.len())));
        let mut excesses = excesses(batches, &(&usual - alignment.units.mapv(libm::logf)));
        if has_lineages {
            // A type that is far from its lineage's size was more likely sequenced to another depth, in a batch that
            // the reference does not name.
            let middle = median(excesses.iter().copied());
            let believed = |excess: f32| excess / (1.0 + (excess / TUNING.plausible_size_ratio).powi(8));
            excesses = (excesses - middle).mapv(believed);
        }
        let (unit, known) = (excesses.sum() / excesses.len() as f32, usual + excesses);
        let (middle, reach) = (median(known.iter().copied()), libm::logf(MOST_FOLD));
        Self { known: known.mapv(|log| log.max(middle - reach).min(middle + reach)), unit, has_lineages }
    }

    /// The types' differences in size count to this `power`.
    pub fn of(&self, component: Component, power: f32) -> f32 {
        let own = match component {
            Component::Known(kind) | Component::Relative(kind) => libm::expf(power * (self.known[kind] - self.unit)),
            Component::Lineage(lineage) => LINEAGES[lineage].size,
            Component::Unmarked if self.has_lineages => UNMARKED_SIZE,
            Component::Unmarked | Component::Background => 1.0,
        };
        own * libm::expf(self.unit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batchs_depth_is_not_taken_for_its_types_sizes() {
        let group = |kind, mean_counts| CellGroup { kind, cells: 500, mean_counts };
        // The second batch is eight times as deep. Only the first type is in both, and the last has a batch to itself.
        let batches = [vec![group(0, 1e3), group(1, 2e3)], vec![group(0, 8e3), group(2, 4e3)], vec![group(3, 9e3)]];
        let logs = excesses(&batches, &Array1::zeros(4));
        for (log, size) in logs.iter().zip([1.0, 2.0, 0.5, 1.0]) {
            assert!((libm::expf(log - logs[0]) / size - 1.0).abs() < 0.06, "{logs}");
        }
    }
}
