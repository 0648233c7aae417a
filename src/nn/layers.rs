//! The learned state of each kind of layer.

use ndarray::Array2;
use rand::{Rng, RngExt};

use crate::compute::{Backend, Matrix};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub values: Matrix,
    pub gradient: Matrix,
}

impl Parameter {
    fn new(backend: &mut impl Backend, values: &Array2<f32>) -> Self {
        Self { values: backend.upload(values.view()), gradient: backend.zeros(values.nrows(), values.ncols()) }
    }

    fn glorot_uniform(backend: &mut impl Backend, inputs: usize, outputs: usize, rng: &mut impl Rng) -> Self {
        let limit = (6.0 / (inputs + outputs) as f32).sqrt();
        Self::new(backend, &Array2::from_shape_simple_fn((inputs, outputs), || rng.random_range(-limit..limit)))
    }
}

/// `input x weights + bias`.
#[derive(Clone, Copy, Debug)]
pub struct Dense {
    pub weights: Parameter,
    pub bias: Parameter,
}

impl Dense {
    pub fn new(backend: &mut impl Backend, inputs: usize, outputs: usize, rng: &mut impl Rng) -> Self {
        Self {
            weights: Parameter::glorot_uniform(backend, inputs, outputs, rng),
            bias: Parameter::new(backend, &Array2::zeros((1, outputs))),
        }
    }

    pub fn parameters(&self) -> [Parameter; 2] {
        [self.weights, self.bias]
    }
}

/// A dense layer, batch norm and ELU. It has no bias, which batch norm would subtract again.
#[derive(Clone, Copy, Debug)]
pub struct Hidden {
    pub weights: Parameter,
    /// Two rows: scale and shift.
    pub affine: Parameter,
    /// Two rows: running mean and variance.
    pub running: Matrix,
}

impl Hidden {
    pub fn new(backend: &mut impl Backend, inputs: usize, outputs: usize, rng: &mut impl Rng) -> Self {
        let two_rows = |values: [f32; 2]| Array2::from_shape_fn((2, outputs), |(row, _)| values[row]);
        Self {
            weights: Parameter::glorot_uniform(backend, inputs, outputs, rng),
            affine: Parameter::new(backend, &two_rows([1.0, 0.0])),
            running: backend.upload(two_rows([0.0, 1.0]).view()),
        }
    }

    pub fn parameters(&self) -> [Parameter; 2] {
        [self.weights, self.affine]
    }
}
