//! Where work runs.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use super::{Backend, Cpu, Gpu, GpuError, Op, SparseProduct, SparseRows, Transpose};
use crate::data::{Cancelled, Monitor};

/// The CPU takes over if the GPU fails.
pub struct Device {
    pub gpu: Option<Gpu>,
    pub cpu: Cpu,
}

/// Work that either back end can do from its start.
pub trait Work {
    type Output;
    type Error: Failure;

    async fn on<B: Backend>(&self, backend: &mut B, monitor: &impl Monitor) -> Result<Self::Output, Self::Error>;
}

/// An error that may be the GPU's.
pub trait Failure {
    fn of_gpu(&self) -> Option<&GpuError>;
}

/// Why work stopped that has no faults of its own.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Failure for Halt {
    fn of_gpu(&self) -> Option<&GpuError> {
        if let Self::Gpu(error) = self { Some(error) } else { None }
    }
}

struct SparseTimes<'a>(&'a Arc<SparseRows>, ArrayView2<'a, f32>);

impl Work for SparseTimes<'_> {
    type Output = Array2<f32>;
    type Error = Halt;

    async fn on<B: Backend>(&self, backend: &mut B, _: &impl Monitor) -> Result<Array2<f32>, Halt> {
        let (left, right) = (backend.sparse(Arc::clone(self.0)), backend.upload(self.1));
        let output = backend.zeros(self.0.rows(), right.columns);
        backend.run_once(vec![Op::SparseProduct(SparseProduct { left, right, output, adds: false })]);
        Ok(backend.download(output).await?)
    }
}

struct Times<'a>(ArrayView2<'a, f32>, ArrayView2<'a, f32>, Transpose);

impl Work for Times<'_> {
    type Output = Array2<f32>;
    type Error = Halt;

    async fn on<B: Backend>(&self, backend: &mut B, _: &impl Monitor) -> Result<Array2<f32>, Halt> {
        Ok(backend.multiply(self.0, self.1, self.2).await?)
    }
}

impl Device {
    pub fn cpu() -> Self {
        Self { gpu: None, cpu: Cpu::default() }
    }

    /// Such as "CPU (2 threads, AVX2)".
    pub fn describe(&self) -> String {
        match &self.gpu {
            Some(gpu) => format!("GPU ({})", gpu.describe()),
            None => format!("CPU ({})", self.cpu.describe()),
        }
    }

    /// One product of the host's matrices, neither of them empty.
    pub async fn product(
        &mut self,
        left: ArrayView2<'_, f32>,
        right: ArrayView2<'_, f32>,
        transpose: Transpose,
        monitor: &impl Monitor,
    ) -> Result<Array2<f32>, Halt> {
        self.run(&Times(left.reborrow(), right.reborrow(), transpose), monitor).await
    }

    /// As [`Self::product`].
    pub async fn sparse_product(
        &mut self,
        left: &Arc<SparseRows>,
        right: ArrayView2<'_, f32>,
        monitor: &impl Monitor,
    ) -> Result<Array2<f32>, Halt> {
        self.run(&SparseTimes(left, right.reborrow()), monitor).await
    }

    /// The back end holds nothing afterwards.
    pub async fn run<W: Work>(&mut self, work: &W, monitor: &impl Monitor) -> Result<W::Output, W::Error> {
        if let Some(gpu) = &mut self.gpu {
            let outcome = work.on(gpu, monitor).await;
            gpu.clear();
            let Some(fault) = outcome.as_ref().err().and_then(Failure::of_gpu) else { return outcome };
            monitor.note(format!("The fit started again on the CPU: {fault}."));
            self.gpu = None;
        }
        let outcome = work.on(&mut self.cpu, monitor).await;
        self.cpu.clear();
        outcome
    }
}
