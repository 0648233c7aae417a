//! A 90% interval for each fraction. Errors are taken to be normal in the angle whose squared sine
//! is the fraction, where their size hardly depends on it. The doubt about the level of the known types is added.

use std::f32::consts::FRAC_PI_2;

use ndarray::{Array1, Array2, ArrayView1, Axis, Zip};

use crate::level::TUNING;
use crate::stats;

/// Standard deviations that hold 90% of a normal law.
const NINETY_PERCENT: f32 = 1.645;
/// The variance of the angle from one count whose origin is known. No fit does better.
const BINOMIAL_VARIANCE: f32 = 0.25;
/// About this much of a type that is like a known one can go unnoticed.
const UNNOTICED: f32 = 0.05;

/// Each has a value for each type, and for `Others`.
pub struct Intervals {
    /// The variance from counting and from the choice of genes, in a spot of one count.
    noise: Array1<f32>,
    /// The variance that more counts would not lessen: cells differ in size, and from the reference.
    misfit: Array1<f32>,
    /// See [`crate::level::Level::error`].
    level_error: f32,
}

fn angle(fraction: f32) -> f32 {
    libm::asinf(fraction.sqrt().clamp(0.0, 1.0))
}

impl Intervals {
    /// `halves` are the fractions of some spots from each half of the genes, and `totals` their weighted counts.
    pub fn new(halves: [Array2<f32>; 2], totals: &Array1<f32>, level_error: f32) -> Self {
        let mean = |values: ArrayView1<f32>| {
            stats::mean(values.iter().filter(|value| value.is_finite()).map(|&value| value.into())) as f32
        };
        let [first, second] = halves;
        // The fit from all genes has a quarter of the variance of the difference between its halves.
        let variances = (first.mapv(angle) - second.mapv(angle)).pow2() / 4.0 * totals.view().insert_axis(Axis(1));
        let noise = variances.map_axis(Axis(0), mean).mapv(|noise| noise.max(BINOMIAL_VARIANCE));

        let mut abundance = ((first + second) / 2.0).map_axis(Axis(0), mean);
        abundance.last_mut().into_iter().for_each(|others| *others = others.max(UNNOTICED));
        // One slide cannot show this error. It is largest for a type that is half of the tissue.
        let sd = |mean: f32| TUNING.spot_error * (1.0 + 4.0 * (mean * (1.0 - mean)).max(0.0).sqrt()) / 3.0;
        Self { noise, misfit: abundance.mapv(sd).pow2(), level_error }
    }

    /// The lower and upper ends, for spots of `totals` weighted counts.
    pub fn around(&self, fractions: &Array2<f32>, totals: &Array1<f32>) -> [Array2<f32>; 2] {
        [-NINETY_PERCENT, NINETY_PERCENT].map(|sds| {
            Zip::indexed(fractions).par_map_collect(|(spot, column), &fraction| {
                let sd = (self.noise[column] / totals[spot] + self.misfit[column]).sqrt();
                let sine = libm::sinf((angle(fraction) + sds * sd).clamp(0.0, FRAC_PI_2));
                let known = if column + 1 == self.noise.len() { 1.0 - fraction } else { fraction };
                let reach = [sine * sine - fraction, sds * self.level_error * known].map(|part| part * part);
                (fraction + (reach[0] + reach[1]).sqrt().copysign(sds)).clamp(0.0, 1.0)
            })
        })
    }
}
