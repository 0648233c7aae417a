//! Where work runs.

use super::{Backend, Cpu, Gpu, GpuError};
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
