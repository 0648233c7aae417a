//! A 90% interval for each fraction, from how far the markers disagree with each other and from what no marker can
//! show: that a type's cells may hold more or less RNA here than in the reference.

use nalgebra::{DMatrix, DVector};
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::fit::{Fit, pull};
use crate::bulk::design::BLOCK;
use crate::compute::{Device, Halt};
use crate::data::{Monitor, Stage};

const ERRORS: f32 = 1.645;
/// The standard deviation of the log of a type's RNA per cell.
const CONTENT_SPREAD: f64 = 0.45;
/// A type's markers err together, so each is worth less than a measurement of its own.
const MARKERS_TO_ONE: f64 = 2.0;

/// The standard error of each type's share of the known cells.
pub async fn errors(
    fit: &Fit<'_>,
    amounts: &Array2<f32>,
    content: &[f32],
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<Array2<f32>, Halt> {
    let (mut errors, types) = (Array2::zeros(amounts.dim()), content.len());
    let blocks = amounts.axis_chunks_iter(Axis(0), BLOCK).zip(errors.axis_chunks_iter_mut(Axis(0), BLOCK));
    for (first, (block, mut errors)) in (0..).step_by(BLOCK).zip(blocks) {
        monitor.advance(Stage::Unmixing, first as f32 / amounts.nrows() as f32).await?;
        let linearised = fit.linearise(first, block, device, monitor).await?;
        errors.axis_iter_mut(Axis(0)).into_par_iter().enumerate().for_each(|(sample, mut errors)| {
            let precision = linearised.equations.of(sample).0 + DMatrix::identity(types, types) * pull(types);
            let own = DVector::from_fn(types, |kind, _| f64::from(block[[sample, kind]]));
            let covariance = precision.try_inverse().unwrap_or_else(|| DMatrix::identity(types, types))
                * (MARKERS_TO_ONE * f64::from(linearised.dispersions[sample]))
                + DMatrix::from_diagonal(&own.map(|amount| (CONTENT_SPREAD * amount).powi(2)));
            let cells = own.map_with_location(|kind, _, amount| amount / f64::from(content[kind]));
            let total = cells.sum().max(1e-9);
            for (kind, error) in errors.iter_mut().enumerate() {
                let slope = |other: usize, _| f64::from(u8::from(other == kind)) - cells[kind] / total;
                let slopes =
                    DVector::from_fn(types, |other, at| slope(other, at) / (total * f64::from(content[other])));
                *error = (&covariance * &slopes).dot(&slopes).max(0.0).sqrt() as f32;
            }
        });
    }
    Ok(errors)
}

/// The lower and the upper ends, for the types and then Others. `cells` are shares of the known cells, and
/// `known` is those cells' share of each sample.
pub fn ends(cells: &Array2<f32>, errors: &Array2<f32>, known: &Array1<f32>, level_error: f32) -> [Array2<f32>; 2] {
    [-ERRORS, ERRORS].map(|reach| {
        Array2::from_shape_fn((cells.nrows(), cells.ncols() + 1), |at| {
            let known = known[at.0];
            let (fraction, error) = match cells.get(at) {
                Some(share) => (share * known, errors[at].hypot(share * level_error) * known),
                None => (1.0 - known, level_error * known),
            };
            (fraction + reach * error).clamp(0.0, 1.0)
        })
    })
}
