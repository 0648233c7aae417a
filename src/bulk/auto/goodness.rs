//! Whether a sample is made of anything like the reference.

use ndarray::{ArrayView1, ArrayView2, Zip};
use serde::{Deserialize, Serialize};

use super::panel::FLOOR;
use crate::stats::pearson;

const LEAST_FIT: f32 = 0.3;
/// Of a sample's RNA. Fewer of the types than this is what unrelated tissues show.
const LEAST_AMOUNT: f32 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    /// Pearson's r between the markers' logs and their fit, before anything is learned from the cohort.
    pub fit: f32,
    /// Otherwise the sample's fractions mean nothing.
    pub is_sound: bool,
}

/// Each table has a row for each sample.
pub fn judge(values: ArrayView2<f32>, expected: ArrayView2<f32>, amounts: ArrayView2<f32>) -> Vec<Match> {
    let logs = |values: ArrayView1<f32>| Vec::from_iter(values.iter().map(|value| libm::log((value + FLOOR).into())));
    let samples = Zip::from(values.rows()).and(expected.rows()).and(amounts.rows());
    let matches = samples.par_map_collect(|values, expected, amounts| {
        let fit = pearson(&logs(values), &logs(expected)).unwrap_or(0.0) as f32;
        Match { fit, is_sound: fit >= LEAST_FIT && amounts.sum() >= LEAST_AMOUNT }
    });
    matches.to_vec()
}
