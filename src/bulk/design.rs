//! Many small least-squares problems with one design, set up by a few large products on the back end.
//!
//! Fractions are such a problem for each sample, over the genes. Expression is one for each gene, over the samples.

use nalgebra::{DMatrix, DVector};
use ndarray::{Array2, ArrayView2};

use crate::compute::{Device, Halt, Transpose};
use crate::data::Monitor;

/// Problems that go to the back end together.
pub const BLOCK: usize = 512;

pub struct Design {
    /// Observations by unknowns.
    pub values: Array2<f32>,
    /// The product of each pair of its columns.
    pairs: Array2<f32>,
}

/// The place of two unknowns among the pairs.
fn pair(one: usize, other: usize) -> usize {
    let (low, high) = (one.min(other), one.max(other));
    high * (high + 1) / 2 + low
}

impl Design {
    pub fn new(values: Array2<f32>) -> Self {
        let columns = Vec::from_iter((0..values.ncols()).flat_map(|high| (0..=high).map(move |low| [low, high])));
        let product = |(row, place): (usize, usize)| columns[place].iter().map(|&at| values[[row, at]]).product();
        Self { pairs: Array2::from_shape_fn((values.nrows(), columns.len()), product), values }
    }

    /// Problems by observations, from problems by unknowns.
    pub async fn predict(
        &self,
        unknowns: ArrayView2<'_, f32>,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Array2<f32>, Halt> {
        device.product(unknowns, self.values.view(), Transpose::Right, monitor).await
    }

    /// Both arguments are problems by observations. The residuals are already weighted.
    pub async fn equations(
        &self,
        [weights, residuals]: [&Array2<f32>; 2],
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Equations, Halt> {
        let matrices = device.product(weights.view(), self.pairs.view(), Transpose::Neither, monitor).await?;
        let vectors = device.product(residuals.view(), self.values.view(), Transpose::Neither, monitor).await?;
        Ok(Equations { matrices, vectors })
    }
}

pub struct Equations {
    matrices: Array2<f32>,
    vectors: Array2<f32>,
}

impl Equations {
    /// The normal equations of one problem.
    pub fn of(&self, problem: usize) -> (DMatrix<f64>, DVector<f64>) {
        let size = self.vectors.ncols();
        let matrix = DMatrix::from_fn(size, size, |one, other| self.matrices[[problem, pair(one, other)]].into());
        (matrix, DVector::from_fn(size, |unknown, _| self.vectors[[problem, unknown]].into()))
    }
}
