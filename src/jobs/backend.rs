//! Where a job computes.

use serde::{Deserialize, Serialize};

use crate::compute::{Cpu, Device, Gpu};
use crate::data::Monitor;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BackendChoice {
    /// A real GPU if there is one, and if the work is not small.
    #[default]
    Auto,
    Cpu,
    /// Any WebGPU device, even one emulated on the CPU.
    Gpu,
}

pub(super) async fn open_device(choice: BackendChoice, monitor: &impl Monitor) -> Device {
    let opened = if choice == BackendChoice::Cpu { None } else { Some(Gpu::open(choice == BackendChoice::Gpu).await) };
    let gpu =
        opened.and_then(|gpu| gpu.inspect_err(|error| monitor.note(format!("Computing on the CPU: {error}."))).ok());
    Device { gpu, cpu: Cpu::default() }
}
