//! Opening a WebGPU device, moving bytes to and from it, and noticing when it fails.

use std::sync::{Arc, OnceLock};

use wgpu::{Buffer, BufferUsages};

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error("no WebGPU device is available")]
    Missing,
    #[error("the only WebGPU device is emulated, and slower")]
    Emulated,
    #[error("the GPU was lost ({0})")]
    Lost(String),
    #[error("a matrix of {0} MB is more than WebGPU allows in one buffer")]
    TooLarge(u64),
    #[error("the GPU reported an error ({0})")]
    Fault(String),
}

pub struct Device {
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: wgpu::AdapterInfo,
    first_fault: Arc<OnceLock<GpuError>>,
}

impl Device {
    /// Asks for no feature or limit beyond WebGPU's defaults.
    pub async fn open(takes_emulated: bool) -> Result<Self, GpuError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        #[cfg(target_arch = "wasm32")]
        if !wgpu::util::is_browser_webgpu_supported().await {
            return Err(GpuError::Missing);
        }
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = instance.request_adapter(&options).await.map_err(|_| GpuError::Missing)?;
        if adapter.get_info().device_type == wgpu::DeviceType::Cpu && !takes_emulated {
            return Err(GpuError::Emulated);
        }
        let (raw, queue) =
            adapter.request_device(&Default::default()).await.map_err(|error| GpuError::Fault(error.to_string()))?;

        let first_fault = Arc::new(OnceLock::new());
        let fault = Arc::clone(&first_fault);
        raw.on_uncaptured_error(Arc::new(move |error| {
            fault.get_or_init(|| GpuError::Fault(error.to_string()));
        }));
        let fault = Arc::clone(&first_fault);
        raw.set_device_lost_callback(move |reason, message| {
            fault.get_or_init(|| GpuError::Lost(if message.is_empty() { format!("{reason:?}") } else { message }));
        });
        Ok(Self { raw, queue, adapter: adapter.get_info(), first_fault })
    }

    pub fn check(&self) -> Result<(), GpuError> {
        self.first_fault.get().cloned().map_or(Ok(()), Err)
    }

    /// Records a fault, and returns the first one.
    fn fail(&self, error: GpuError) -> GpuError {
        self.first_fault.get_or_init(|| error).clone()
    }

    pub fn largest_buffer(&self) -> u64 {
        self.raw.limits().max_storage_buffer_binding_size
    }

    pub fn buffer(&self, mut size: u64, usage: BufferUsages) -> Buffer {
        if size > self.largest_buffer() {
            self.fail(GpuError::TooLarge(size / 1_000_000));
            size = 4;
        }
        self.raw.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// A zeroed buffer for `count` four-byte values.
    pub fn storage(&self, count: usize) -> Buffer {
        self.buffer(count as u64 * 4, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    pub fn write(&self, buffer: &Buffer, bytes: &[u8]) {
        if self.check().is_ok() {
            self.queue.write_buffer(buffer, 0, bytes);
        }
    }

    pub async fn read(&self, buffer: &Buffer, receive: impl FnOnce(&[u8])) -> Result<(), GpuError> {
        self.check()?;
        let staging = self.buffer(buffer.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.raw.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, buffer.size());
        self.queue.submit([encoder.finish()]);

        let (sender, mapped) = futures_channel::oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        let lost = |error: &dyn std::error::Error| self.fail(GpuError::Lost(error.to_string()));
        // A browser polls by itself.
        #[cfg(not(target_arch = "wasm32"))]
        self.raw.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| lost(&error))?;
        mapped.await.map_err(|error| lost(&error))?.map_err(|error| lost(&error))?;
        self.check()?;
        receive(&staging.get_mapped_range(..).map_err(|error| lost(&error))?);
        staging.destroy();
        Ok(())
    }
}

impl Drop for Device {
    /// A browser would otherwise hold the buffers until it next collects garbage.
    fn drop(&mut self) {
        self.raw.destroy();
    }
}
