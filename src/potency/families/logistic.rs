//! Multinomial logistic regression, with a ridge penalty.
//!
//! Half the features' second moments bound the curvature everywhere (Böhning, 1992). So one inverse serves every Newton
//! step, and Nesterov's momentum makes up for the slack.

use nalgebra::DMatrix;
use ndarray::{Array2, ArrayView1, Axis, concatenate};

use super::{Examples, Layer};
use crate::potency::Chances;

/// What scikit-learn's default comes to with 1,000 examples.
const PENALTY: f32 = 1e-3;
const STEPS: usize = 80;

pub fn fit(examples: &Examples) -> Layer {
    let inputs = concatenate![Axis(1), examples.features, Array2::ones((examples.states.len(), 1))];
    let (weighted, width) = (&inputs * &ArrayView1::from(&examples.weights).insert_axis(Axis(1)), inputs.ncols());
    let bound = weighted.t().dot(&inputs) / 2.0 + Array2::<f32>::eye(width) * PENALTY;
    let inverse = DMatrix::from_fn(width, width, |row, column| f64::from(bound[[row, column]])).try_inverse();
    let inverse =
        Array2::from_shape_fn((width, width), |at| inverse.as_ref().map_or(0.0, |inverse| inverse[at] as f32));

    let [mut weights, mut ahead] = [(); 2].map(|()| Array2::<f32>::zeros((width, 4)));
    for step in 0..STEPS {
        let mut errors = inputs.dot(&ahead);
        for (mut row, &state) in errors.rows_mut().into_iter().zip(&examples.states) {
            let chances = Chances::from_logits(std::array::from_fn(|at| row[at]));
            row.assign(&ArrayView1::from(&chances.0));
            row[state as usize] -= 1.0;
        }
        let next = &ahead - inverse.dot(&(weighted.t().dot(&errors) + &ahead * PENALTY));
        ahead = &next + (&next - weights) * (step as f32 / (step as f32 + 3.0));
        weights = next;
    }
    Layer(weights.columns().into_iter().map(|unit| unit.to_vec()).collect())
}
