//! Whether a sample is made of anything like the reference.

use ndarray::{Array1, ArrayView1, ArrayView2, Zip};

use super::panel::FLOOR;
use crate::level::LEAST_KNOWN_SHARE;
use crate::stats::pearson;

/// Unrelated tissues mostly fit worse than the first, and the reference's own tissue better than the second.
const LEAST_FITS: [f32; 2] = [0.18, 0.3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match {
    /// Pearson's r between the markers' logs and their fit, times the share of their due strength that they have.
    pub fit: f32,
    /// The share of the sample's RNA that is like the reference's.
    known: f32,
}

impl Match {
    /// Otherwise the sample holds too little of the reference's types to tell them apart.
    pub fn is_sound(self) -> bool {
        self.fit >= LEAST_FITS[0] && self.known >= LEAST_KNOWN_SHARE
    }

    pub fn is_poor(self) -> bool {
        self.is_sound() && self.fit < LEAST_FITS[1]
    }
}

/// Each table has a row for each sample, from before anything is learned from the cohort.
pub fn judge(
    values: ArrayView2<f32>,
    expected: ArrayView2<f32>,
    amounts: ArrayView2<f32>,
    known: &Array1<f32>,
) -> Vec<Match> {
    let logs = |values: ArrayView1<f32>| Vec::from_iter(values.iter().map(|value| libm::log((value + FLOOR).into())));
    let samples = Zip::from(values.rows()).and(expected.rows()).and(amounts.rows()).and(known);
    let matches = samples.par_map_collect(|values, expected, amounts, &known| {
        let likeness = pearson(&logs(values), &logs(expected)).unwrap_or(0.0).max(0.0) as f32;
        Match { fit: likeness * amounts.sum().min(1.0), known }
    });
    matches.to_vec()
}
