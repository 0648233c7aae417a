//! What a cohort shows of each marker: the factor by which its platform differs from the reference's, and how
//! faithfully it follows the fit from sample to sample.

use ndarray::{Array1, ArrayView2, Zip};

use super::panel::Panel;
use crate::stats::median;

/// Of the log of a gene's factor: a doubling or a halving is usual.
pub const PLATFORM_VARIANCE: f32 = 0.5;
/// Between samples, until they have been seen, and at least.
const VARIANCES: [f32; 2] = [0.04, 0.01];
/// A marker's variance is drawn towards the typical one as if by this many more samples.
const PRIOR_SAMPLES: f32 = 4.0;
const STEPS: usize = 3;
const LONGEST_STEP: f32 = 1.5;

pub struct Platform {
    pub factors: Array1<f32>,
    /// On the log scale.
    pub variances: Array1<f32>,
}

impl Platform {
    pub fn new(markers: usize) -> Self {
        Self { factors: Array1::ones(markers), variances: Array1::from_elem(markers, VARIANCES[0]) }
    }

    /// Both tables are samples by markers, with two samples or more.
    pub fn learn(&mut self, panel: &Panel, values: ArrayView2<f32>, expected: ArrayView2<f32>) {
        let markers = Zip::from(&mut self.factors).and(&self.variances).and(&panel.offsets);
        let squares = markers.and(values.columns()).and(expected.columns()).par_map_collect(
            |factor, variance, offset, values, expected| {
                let residuals = |factor: f32| {
                    values.iter().zip(&expected).map(move |(value, expected)| {
                        (libm::logf((value / factor + offset) / (expected + offset)), expected / (expected + offset))
                    })
                };
                for _ in 0..STEPS {
                    let (mut slope, mut curvature) =
                        (-libm::logf(*factor) / PLATFORM_VARIANCE, 1.0 / PLATFORM_VARIANCE);
                    for (residual, leverage) in residuals(*factor) {
                        slope += leverage * residual / variance;
                        curvature += leverage * leverage / variance;
                    }
                    *factor *= libm::expf((slope / curvature).clamp(-LONGEST_STEP, LONGEST_STEP));
                }
                residuals(*factor).map(|(residual, _)| residual * residual).sum::<f32>()
            },
        );
        let freedom = (values.nrows() - 1) as f32;
        let typical = (median(squares.iter().copied()) / freedom).max(VARIANCES[1]);
        self.variances = (squares + PRIOR_SAMPLES * typical) / (freedom + PRIOR_SAMPLES);
    }
}
