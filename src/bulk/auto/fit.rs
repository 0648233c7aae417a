//! Each sample's amounts, by Gauss-Newton steps on the log scale that keep them non-negative.

use nalgebra::DVector;
use ndarray::{Array2, ArrayView2, Axis, Zip, s};
use rayon::prelude::*;

use super::panel::Panel;
use super::platform::{PLATFORM_VARIANCE, Platform};
use crate::bulk::design::{BLOCK, Equations};
use crate::compute::{Device, Halt};
use crate::data::{Monitor, Stage};
use crate::stats::non_negative_solution;

/// A weak pull towards equal amounts, which decides only what the markers leave open.
const EVENNESS: f64 = 0.3;

#[derive(Clone, Copy)]
pub enum Noise<'a> {
    /// Any marker may be off by the platform, and far too high if some other cell expresses it.
    Unknown,
    Learned(&'a Platform),
}

pub struct Fit<'a> {
    pub panel: &'a Panel,
    /// Samples by markers.
    pub values: ArrayView2<'a, f32>,
    pub noise: Noise<'a>,
}

/// The fit of some samples, made linear about their present amounts.
pub struct Linearised {
    pub equations: Equations,
    /// The factor by which each sample's residuals show its weights to be too sure.
    pub dispersions: Vec<f32>,
}

impl Fit<'_> {
    /// `amounts` is samples by types.
    pub async fn improve(
        &self,
        amounts: &mut Array2<f32>,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<(), Halt> {
        let steps: &[f64] = match self.noise {
            Noise::Unknown => &[0.7, 0.7, 0.7, 0.7, 0.7, 1.0, 1.0, 1.0],
            Noise::Learned(_) => &[0.7; 3],
        };
        let blocks = amounts.nrows().div_ceil(BLOCK);
        for (block, mut amounts) in amounts.axis_chunks_iter_mut(Axis(0), BLOCK).enumerate() {
            for (number, &step) in steps.iter().enumerate() {
                let done = (block * steps.len() + number) as f32 / (blocks * steps.len()) as f32;
                monitor.advance(Stage::Unmixing, done).await?;
                let linearised = self.linearise(block * BLOCK, amounts.view(), device, monitor).await?;
                amounts.axis_iter_mut(Axis(0)).into_par_iter().enumerate().for_each(|(sample, mut amounts)| {
                    let present = DVector::from_iterator(amounts.len(), amounts.iter().map(|&amount| amount.into()));
                    let (mut matrix, slope) = linearised.equations.of(sample);
                    let pull = pull(amounts.len());
                    let vector = (slope + &matrix * &present).add_scalar(pull * present.mean());
                    matrix.set_diagonal(&matrix.diagonal().add_scalar(pull));
                    let moved = present.lerp(&non_negative_solution(&matrix, &vector, present.clone()), step);
                    amounts.iter_mut().zip(&moved).for_each(|(amount, &moved)| *amount = moved as f32);
                });
            }
        }
        Ok(())
    }

    /// `amounts` are those of the samples from `first` on.
    pub async fn linearise(
        &self,
        first: usize,
        amounts: ArrayView2<'_, f32>,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Linearised, Halt> {
        // It holds the expected values until their weights replace them.
        let mut weights = self.panel.design.predict(amounts, device, monitor).await?;
        let mut residuals = self.values.slice(s![first..first + amounts.nrows(), ..]).to_owned();
        let dispersions =
            Zip::from(weights.rows_mut()).and(residuals.rows_mut()).par_map_collect(|mut weights, mut values| {
                let (mut squares, mut total) = (0.0, 0.0);
                for (marker, (slot, value)) in weights.iter_mut().zip(&mut values).enumerate() {
                    let (offset, rank_weight) = (self.panel.offsets[marker], self.panel.markers[marker].weight);
                    let expected = *slot + offset;
                    let (residual, variance) = match self.noise {
                        Noise::Unknown => {
                            let residual = libm::logf((*value + offset) / expected);
                            (residual, PLATFORM_VARIANCE * (1.0 + residual.max(0.0).powi(2)))
                        }
                        Noise::Learned(platform) => (
                            libm::logf((*value / platform.factors[marker] + offset) / expected),
                            platform.variances[marker],
                        ),
                    };
                    let weight = rank_weight / variance;
                    (*slot, *value) = (weight / (expected * expected), weight * residual / expected);
                    squares += (weight * residual).powi(2);
                    total += weight;
                }
                squares / total
            });
        let equations = self.panel.design.equations([&weights, &residuals], device, monitor).await?;
        Ok(Linearised { equations, dispersions: dispersions.to_vec() })
    }
}

/// The precision of the pull towards equal amounts.
pub fn pull(types: usize) -> f64 {
    EVENNESS * (types * types) as f64
}
