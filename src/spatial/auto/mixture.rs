//! A weighted Poisson mixture on a back end: `counts[spot, gene] ~ amounts[spot] . profiles[gene]`.
//!
//! Each step of expectation-maximisation shares the counts out among the components, which the
//! back end does, and then rescales the small factors here.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayViewMut1, Axis};

use crate::compute::{Apportion, Backend, GpuError, Matrix, Op, SparseRows, Steps};

/// A component with about this share of a spot loses half of it at each step. Most types are
/// absent from most spots, and noise would otherwise give each of them a little.
const NEGLIGIBLE_SHARE: f32 = 0.003;
/// No share falls below this, so that a multiplicative update can still raise it.
const LEAST_SHARE: f32 = 1e-7;
const WARM_UP_STEPS: usize = 5;

struct Pass<B: Backend> {
    program: B::Program,
    output: Matrix,
}

pub struct Mixture<'a, B: Backend> {
    backend: &'a mut B,
    /// Counts times their genes' weights.
    weighted: Arc<SparseRows>,
    gene_weights: &'a Array1<f32>,
    /// Each spot's weighted counts.
    pub totals: Array1<f32>,
    amounts: Matrix,
    profiles: Matrix,
    by_spot: Pass<B>,
    by_gene: Option<Pass<B>>,
}

impl<B: Backend> Pass<B> {
    fn new(backend: &mut B, counts: Arc<SparseRows>, rows: Matrix, columns: Matrix) -> Self {
        let (counts, output) = (backend.sparse(counts), backend.zeros(rows.rows, rows.columns));
        Self { program: backend.compile(vec![Op::Apportion(Apportion { counts, rows, columns, output })]), output }
    }

    async fn run(&mut self, backend: &mut B) -> Result<Array2<f32>, GpuError> {
        backend.run(&mut self.program, &Steps::single());
        backend.download(self.output).await
    }
}

impl<'a, B: Backend> Mixture<'a, B> {
    /// Takes over the back end, and frees what that held.
    pub fn new(backend: &'a mut B, counts: &SparseRows, gene_weights: &'a Array1<f32>, profiles: &Array2<f32>) -> Self {
        backend.clear();
        let weighted = Arc::new(counts.scaled(&gene_weights.to_vec()));
        let totals = weighted.totals().collect();
        let (amounts, profiles) = (backend.zeros(counts.rows(), profiles.ncols()), backend.upload(profiles.view()));
        let by_spot = Pass::new(backend, Arc::clone(&weighted), amounts, profiles);
        Self { backend, weighted, gene_weights, totals, amounts, profiles, by_spot, by_gene: None }
    }

    pub fn set_profiles(&mut self, profiles: &Array2<f32>) {
        self.backend.write(self.profiles, profiles.view());
    }

    /// The weighted counts that one unit of each component gives.
    pub fn yields(&self, profiles: &Array2<f32>) -> Array1<f32> {
        self.gene_weights.dot(profiles).mapv(|sum| sum.max(1e-12))
    }

    /// Spots by components: the weighted counts that each component accounts for.
    pub async fn counts_by_spot(&mut self, amounts: &Array2<f32>) -> Result<Array2<f32>, GpuError> {
        self.backend.write(self.amounts, amounts.view());
        self.by_spot.run(self.backend).await
    }

    /// Genes by components: the same counts, summed over the spots.
    pub async fn counts_by_gene(&mut self, amounts: &Array2<f32>) -> Result<Array2<f32>, GpuError> {
        self.backend.write(self.amounts, amounts.view());
        let new = || Pass::new(self.backend, Arc::new(self.weighted.transposed()), self.profiles, self.amounts);
        self.by_gene.get_or_insert_with(new).run(self.backend).await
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

/// Shrinks a spot's negligible components, and scales its counts to `total`.
pub fn sharpen(mut counts: ArrayViewMut1<f32>, total: f32) {
    let scale = 1.0 / counts.sum().max(f32::MIN_POSITIVE);
    counts.mapv_inplace(|count| {
        let share = (count * scale).max(LEAST_SHARE);
        (share * share / (share + NEGLIGIBLE_SHARE)).max(LEAST_SHARE)
    });
    counts *= total / counts.sum();
}
