//! Each type's expression in the user's samples, on their own platform.
//!
//! For each gene, the samples' values are regressed on their make-up. The reference is the prior, so a type's level
//! leaves it only as far as the samples show. A sample's own departure from that fit then goes to the types that
//! supply the gene there.

use nalgebra::{DMatrix, DVector};
use ndarray::{Array1, Array2, Axis, Zip, concatenate, s};
use rayon::prelude::*;

use super::design::{BLOCK, Design};
use super::profiles::MILLION;
use super::{Cohort, Estimate, Profiles};
use crate::compute::{Device, Halt, Transpose};
use crate::data::{Monitor, Stage};

/// The cohort's levels are learned from at most this many samples.
const MOST_SAMPLES: usize = 1_000;
/// Variances of the log of a level. A platform moves all types alike, and each type also moves by itself.
const PLATFORM: f64 = 0.5;
const OWN: f64 = 0.25;
/// Nothing is known of the cells that the reference lacks.
const OF_OTHERS: f64 = 4.0;
/// Between samples: of a type's level, and of the measurement.
const BETWEEN_SAMPLES: f32 = 0.15;
const MEASUREMENT: f32 = 0.03;
/// Per million. Fainter values are noise.
const FLOOR: f32 = 3.0;
const STEPS: usize = 5;
const LONGEST_STEP: f64 = 1.5;
/// A level counts as estimated once its variance is this share of what it would be with the platform alone known.
const MOST_DOUBT: f64 = 0.75;
/// A type's level in one sample is given only where it supplies this share of the gene.
const LEAST_SUPPLY: f32 = 0.1;

pub struct Expression {
    /// Samples by types and Others: shares of the RNA.
    shares: Array2<f32>,
    /// Genes by types and Others.
    levels: Array2<f32>,
    is_estimated: Array2<bool>,
    /// Makes levels per million of the cohort's values.
    scale: f32,
}

impl Expression {
    /// Samples that do not match the reference have no part in the fit.
    pub async fn fit(
        profiles: &Profiles,
        cohort: &Cohort,
        estimate: &Estimate,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Self, Halt> {
        let prior = concatenate![Axis(1), profiles.levels, profiles.means().insert_axis(Axis(1))] + 0.1 * FLOOR;
        let sound = Vec::from_iter((0..cohort.samples()).filter(|&sample| estimate.matches[sample].is_sound()));
        let mut shares = &estimate.fractions * &Array1::from_iter(estimate.content.iter().copied().chain([1.0]));
        shares /= &shares.sum_axis(Axis(1)).insert_axis(Axis(1));
        let used = Vec::from_iter(sound.iter().copied().step_by(sound.len().div_ceil(MOST_SAMPLES).max(1)));
        let scale =
            MILLION * used.len() as f32 / used.iter().map(|&sample| cohort.values.row(sample).sum()).sum::<f32>();
        let mut fitted = Self { shares, is_estimated: Array2::default(prior.dim()), levels: prior.clone(), scale };
        if used.is_empty() {
            return Ok(fitted);
        }

        let design = Design::new(fitted.shares.select(Axis(0), &used));
        let variances =
            Array1::from_iter((0..prior.ncols()).map(|kind| if kind < profiles.types() { OWN } else { OF_OTHERS }));
        let precision = (DMatrix::from_diagonal(&DVector::from(variances.to_vec())).add_scalar(PLATFORM))
            .try_inverse()
            .expect("the variances are positive");
        let squared_shares = design.values.pow2();
        // Genes are many, and each has only a few samples.
        let block = (BLOCK * MOST_SAMPLES / used.len()).min(8 * BLOCK);
        for first in (0..prior.nrows()).step_by(block) {
            monitor.advance(Stage::Expression, first as f32 / prior.nrows() as f32).await?;
            let genes = s![first..prior.nrows().min(first + block), ..];
            let values = cohort.values.t().slice(genes).select(Axis(1), &used);
            let (prior, mut levels) = (prior.slice(genes), fitted.levels.slice_mut(genes));
            for steps_left in (0..STEPS).rev() {
                let expected = design.predict(levels.view(), device, monitor).await? + FLOOR;
                let squares =
                    device.product(levels.pow2().view(), squared_shares.view(), Transpose::Right, monitor).await?;
                let weights = 1.0 / (BETWEEN_SAMPLES * squares + MEASUREMENT * expected.pow2() + FLOOR * &expected);
                let residuals =
                    Zip::from(&values).and(&expected).and(&weights).par_map_collect(|value, expected, weight| {
                        weight * expected * libm::logf((value + FLOOR) / expected)
                    });
                let equations = design.equations([&weights, &residuals], device, monitor).await?;
                let mut is_estimated = fitted.is_estimated.slice_mut(genes);
                let rows = (levels.axis_iter_mut(Axis(0)), is_estimated.axis_iter_mut(Axis(0))).into_par_iter();
                rows.enumerate().for_each(|(gene, (mut levels, mut is_estimated))| {
                    let present = DVector::from_iterator(levels.len(), levels.iter().map(|&level| f64::from(level)));
                    let moved =
                        present.map_with_location(|kind, _, level| libm::log(level / f64::from(prior[[gene, kind]])));
                    let (matrix, slope) = equations.of(gene);
                    let matrix = matrix.component_mul(&(&present * present.transpose())) + &precision;
                    let Some(factor) = matrix.cholesky() else { return };
                    let step = factor.solve(&(slope.component_mul(&present) - &precision * moved));
                    for (kind, level) in levels.iter_mut().enumerate() {
                        *level *= libm::exp(step[kind] * (LONGEST_STEP / step.amax()).min(1.0)) as f32;
                    }
                    if steps_left == 0 {
                        let doubts = factor.inverse().diagonal();
                        is_estimated.iter_mut().zip(&doubts).for_each(|(is, &doubt)| *is = doubt <= MOST_DOUBT * OWN);
                    }
                });
            }
        }
        Ok(fitted)
    }

    /// Over the cohort, per million. NaN where it cannot be estimated.
    pub fn in_cohort(&self, gene: usize, kind: usize) -> f32 {
        if self.is_estimated[[gene, kind]] { self.scale * self.levels[[gene, kind]] } else { f32::NAN }
    }

    /// As [`Self::in_cohort`], for one sample.
    pub fn in_sample(&self, cohort: &Cohort, gene: usize, kind: usize, sample: usize) -> f32 {
        let supplies =
            || self.shares.row(sample).into_iter().zip(self.levels.row(gene)).map(|(share, level)| share * level);
        let expected = supplies().sum::<f32>() + FLOOR;
        let own = self.shares[[sample, kind]] * self.levels[[gene, kind]] / expected;
        if own < LEAST_SUPPLY {
            return f32::NAN;
        }
        let squares: f32 = supplies().map(|supply| (supply / expected).powi(2)).sum();
        let gain = BETWEEN_SAMPLES * own / (BETWEEN_SAMPLES * squares + MEASUREMENT + FLOOR / expected);
        self.in_cohort(gene, kind) * libm::powf((cohort.values[[sample, gene]] + FLOOR) / expected, gain)
    }
}
