//! Where a fit runs.

use super::SpatialError;
use crate::compute::{Backend, Cpu, Gpu};
use crate::data::Monitor;

/// The CPU takes over if the GPU fails.
pub struct Device {
    pub gpu: Option<Gpu>,
    pub cpu: Cpu,
}

/// Work that either back end can do from its start.
pub(super) trait Work {
    type Output;

    async fn on<B: Backend>(&self, backend: &mut B, monitor: &impl Monitor) -> Result<Self::Output, SpatialError>;
}

impl Device {
    pub fn cpu() -> Self {
        Self { gpu: None, cpu: Cpu::default() }
    }

    /// Such as "CPU (2 threads, AVX2)".
    pub(super) fn describe(&self) -> String {
        match &self.gpu {
            Some(gpu) => format!("GPU ({})", gpu.describe()),
            None => format!("CPU ({})", self.cpu.describe()),
        }
    }

    pub(super) async fn run<W: Work>(&mut self, work: &W, monitor: &impl Monitor) -> Result<W::Output, SpatialError> {
        if let Some(gpu) = &mut self.gpu {
            match work.on(gpu, monitor).await {
                Err(SpatialError::Gpu(error)) => monitor.note(format!("The fit started again on the CPU: {error}.")),
                outcome => return outcome,
            }
            self.gpu = None;
        }
        work.on(&mut self.cpu, monitor).await
    }
}
