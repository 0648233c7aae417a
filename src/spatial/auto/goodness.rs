//! How well each spot is fitted: the squared cosine between its counts and the fitted ones, with
//! counting noise taken out, so that a shallow spot is not marked down for being shallow.

use ndarray::{Array1, Array2, Axis, Zip};

use super::learning::Evidence;
use crate::compute::SparseRows;

pub struct Goodness<'a> {
    profiles: &'a Array2<f32>,
    /// They give rare and abundant genes a like say.
    weights: Array1<f32>,
    /// Components by components: the weighted inner products of the profiles.
    overlaps: Array2<f32>,
}

impl<'a> Goodness<'a> {
    pub fn new(profiles: &'a Array2<f32>, evidence: &Evidence) -> Self {
        let levels = evidence.mean_profile();
        let weights = evidence.gene_weights / (&levels + crate::stats::median(levels.iter().copied()));
        Self { overlaps: profiles.t().dot(&(profiles * &weights.view().insert_axis(Axis(1)))), profiles, weights }
    }

    /// From 0 to 1, or NaN for a spot with no counts.
    pub fn of(&self, counts: &SparseRows, amounts: &Array2<f32>) -> Array1<f32> {
        Zip::indexed(amounts.rows()).par_map_collect(|spot, amounts| {
            let (mut shared, mut observed) = (0.0, 0.0);
            for at in counts.row(spot) {
                let weighted = f64::from(self.weights[at.column as usize]) * f64::from(at.value);
                shared += weighted * f64::from(amounts.dot(&self.profiles.row(at.column as usize)));
                // For a Poisson count y, the mean of y (y - 1) is the square of its mean.
                observed += weighted * f64::from(at.value - 1.0).max(0.0);
            }
            let fitted = f64::from(amounts.dot(&self.overlaps.dot(&amounts)));
            (shared * shared / (observed * fitted)).clamp(0.0, 1.0) as f32
        })
    }
}
