//! A weighted Poisson mixture on a back end: `counts[spot, gene] ~ amounts[spot] . profiles[gene]`.
//!
//! Each step of expectation-maximisation shares the counts out among the components, which the
//! back end does, and then rescales the small factors here.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayViewMut1, Axis};

use crate::compute::{Apportion, Backend, GpuError, Matrix, Op, SparseRows, Steps};

/// No share falls below this, so that a multiplicative update can still raise it.
const LEAST_SHARE: f32 = 1e-7;
const WARM_UP_STEPS: usize = 5;

pub struct Mixture<'a, B: Backend> {
    backend: &'a mut B,
    gene_weights: &'a Array1<f32>,
    /// Each spot's weighted counts.
    pub totals: Array1<f32>,
    amounts: Matrix,
    output: Matrix,
    e_step: B::Program,
}

impl<'a, B: Backend> Mixture<'a, B> {
    /// Takes over the back end, and frees what that held.
    pub fn new(backend: &'a mut B, counts: &SparseRows, gene_weights: &'a Array1<f32>, profiles: &Array2<f32>) -> Self {
        backend.clear();
        let weighted = Arc::new(counts.scaled(&gene_weights.to_vec()));
        let totals = weighted.totals().collect();
        let [amounts, output] = [(); 2].map(|()| backend.zeros(counts.rows(), profiles.ncols()));
        let (counts, columns) = (backend.sparse(weighted), backend.upload(profiles.view()));
        let e_step = backend.compile(vec![Op::Apportion(Apportion { counts, rows: amounts, columns, output })]);
        Self { backend, gene_weights, totals, amounts, output, e_step }
    }

    /// The weighted counts that one unit of each component gives.
    pub fn yields(&self, profiles: &Array2<f32>) -> Array1<f32> {
        self.gene_weights.dot(profiles).mapv(|sum| sum.max(1e-12))
    }

    /// Spots by components: the weighted counts that each component accounts for.
    pub async fn counts_by_spot(&mut self, amounts: &Array2<f32>) -> Result<Array2<f32>, GpuError> {
        self.backend.write(self.amounts, amounts.view());
        self.backend.run(&mut self.e_step, &Steps::single());
        self.backend.download(self.output).await
    }

    /// Amounts after some plain steps from an even start.
    pub async fn warm_up(&mut self, profiles: &Array2<f32>) -> Result<Array2<f32>, GpuError> {
        let yields = self.yields(profiles);
        let mut amounts = &self.totals.view().insert_axis(Axis(1)) / &yields / yields.len() as f32;
        for _ in 0..WARM_UP_STEPS {
            amounts = (self.counts_by_spot(&amounts).await? + 1e-9) / &yields;
        }
        Ok(amounts)
    }
}

/// Shrinks a spot's small components, and scales its counts to `total`. One at its `negligible` share is halved.
pub fn sharpen(mut counts: ArrayViewMut1<f32>, total: f32, negligible: &Array1<f32>) {
    let scale = 1.0 / counts.sum().max(f32::MIN_POSITIVE);
    counts.zip_mut_with(negligible, |count, negligible| {
        let share = (*count * scale).max(LEAST_SHARE);
        *count = (share * share / (share + negligible)).max(LEAST_SHARE);
    });
    counts *= total / counts.sum();
}
