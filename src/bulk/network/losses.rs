//! The paper's five losses. Three act on the fractions. The other two act on the GEP alone, its matrix of each type's
//! expression, and have a best value that can be written down.

use nalgebra::DMatrix;
use ndarray::{Array2, ArrayView2};

use crate::bulk::pseudobulks::Pseudobulks;

/// The weight of the divergence from equal fractions.
pub const EVENNESS: f32 = 0.01;
/// The weight of the error in rebuilding a sample, from the signature or from the GEP.
const REBUILDING: f32 = 0.005;

/// The targets and the curvature of `MSE(fractions, truth) + REBUILDING x MSE(sample, fractions x signature)`.
pub fn on_fractions(mixed: &Pseudobulks, signature: ArrayView2<f32>) -> [Array2<f32>; 2] {
    let (genes, types) = signature.dim();
    let (of_error, of_rebuilding) = (1.0 / types as f32, REBUILDING / genes as f32);
    [
        of_error * &mixed.fractions + of_rebuilding * mixed.values.dot(&signature),
        of_error * Array2::<f32>::eye(types) + of_rebuilding * signature.t().dot(&signature),
    ]
}

/// Minimises `REBUILDING x MSE(values, fractions x GEP) + MSE(GEP, signature)`.
pub fn best_gep(values: ArrayView2<f32>, fractions: ArrayView2<f32>, signature: ArrayView2<f32>) -> Array2<f32> {
    let types = signature.ncols();
    let weight = REBUILDING * types as f32 / values.nrows() as f32;
    let curvature = Array2::<f32>::eye(types) + weight * fractions.t().dot(&fractions);
    let inverse = DMatrix::from_fn(types, types, |row, column| curvature[[row, column]]).try_inverse();
    let inverse = inverse.unwrap_or_else(|| DMatrix::from_element(types, types, f32::NAN));
    (&signature + weight * values.t().dot(&fractions)).dot(&Array2::from_shape_fn((types, types), |at| inverse[at]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_forms_are_the_papers_losses() {
        let table =
            |shape, phase: f32| Array2::from_shape_fn(shape, |(i, j)| (phase * (1 + i * 7 + j * j) as f32).sin());
        let mse = |a: &Array2<f32>, b: &Array2<f32>| f64::from((a - b).pow2().mean().unwrap());
        let (mixed, signature) =
            (Pseudobulks { values: table((6, 9), 1.0), fractions: table((6, 3), 2.0) }, table((9, 3), 3.0));

        let [targets, curvature] = on_fractions(&mixed, signature.view());
        let gaps = [4.0, 5.0].map(|phase| {
            let found = table((6, 3), phase);
            let long = mse(&found, &mixed.fractions) + 0.005 * mse(&mixed.values, &found.dot(&signature.t()));
            long - f64::from((&found * (found.dot(&curvature) - 2.0 * &targets)).sum() / 6.0)
        });
        assert!((gaps[0] - gaps[1]).abs() < 1e-6, "{gaps:?}");

        let loss =
            |gep: &Array2<f32>| 0.005 * mse(&mixed.values, &mixed.fractions.dot(&gep.t())) + mse(gep, &signature);
        let best = best_gep(mixed.values.view(), mixed.fractions.view(), signature.view());
        let away = &signature - &best;
        assert!([-0.5, 0.5].into_iter().all(|step| loss(&(&best + step * &away)) > loss(&best)));
    }
}
