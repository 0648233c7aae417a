//! The shaders, their pipelines, and their binding to buffers.

use std::collections::HashMap;

use wgpu::{BindGroup, BindGroupLayout, Buffer, BufferBindingType, BufferUsages, ComputePipeline};

use super::device::Device;

/// Binding 0 of a shader is its settings. The buffers that it reads follow, then those it writes.
#[derive(Clone, Copy)]
pub struct Shader {
    name: &'static str,
    source: &'static str,
}

macro_rules! shader {
    ($name:literal $(after $shared:literal)?) => {
        Shader {
            name: $name,
            source: concat!(
                include_str!("shaders/step.wgsl"),
                $(include_str!(concat!("shaders/", $shared, ".wgsl")),)?
                include_str!(concat!("shaders/", $name, ".wgsl")),
            ),
        }
    };
}

pub const GATHER: Shader = shader!("gather");
pub const PRODUCT: Shader = shader!("product");
pub const ADD_SLICES: Shader = shader!("add_slices");
pub const COLUMN_SUMS: Shader = shader!("column_sums" after "columns");
pub const NORM_ELU: Shader = shader!("norm_elu" after "columns");
pub const NORM_ELU_GRADIENT: Shader = shader!("norm_elu_gradient" after "columns");
pub const DROPOUT: Shader = shader!("dropout");
pub const SOFTMAX_LOSS: Shader = shader!("softmax_loss");
pub const RECTIFY: Shader = shader!("rectify");
pub const QUADRATIC_LOSS: Shader = shader!("quadratic_loss");
pub const ADAM: Shader = shader!("adam");
pub const APPORTION: Shader = shader!("apportion");
pub const SPARSE_PRODUCT: Shader = shader!("sparse_product");
pub const NEAREST: Shader = shader!("nearest");

/// One use of a shader.
pub struct Call {
    pub shader: Shader,
    /// The fields of the shader's `Settings`, in order.
    pub settings: Vec<u32>,
    pub reads: Vec<Buffer>,
    pub writes: Vec<Buffer>,
    pub workgroups: [u32; 3],
}

/// A [`Call`] made ready, so that a step only has to encode it.
pub struct Dispatch {
    pub pipeline: ComputePipeline,
    pub bindings: BindGroup,
    pub workgroups: [u32; 3],
}

pub struct Kernels {
    step_layout: BindGroupLayout,
    pipelines: HashMap<&'static str, (BindGroupLayout, ComputePipeline)>,
}

fn layout(device: &Device, kinds: impl Iterator<Item = BufferBindingType>, moving: bool) -> BindGroupLayout {
    let entries: Vec<_> = (0..)
        .zip(kinds)
        .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: moving, min_binding_size: None },
            count: None,
        })
        .collect();
    device.raw.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

fn bind<'a>(
    device: &Device,
    layout: &BindGroupLayout,
    resources: impl Iterator<Item = wgpu::BindingResource<'a>>,
) -> BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.raw.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

const READ: BufferBindingType = BufferBindingType::Storage { read_only: true };
const WRITE: BufferBindingType = BufferBindingType::Storage { read_only: false };

impl Kernels {
    pub fn new(device: &Device) -> Self {
        Self { step_layout: layout(device, [READ].into_iter(), true), pipelines: HashMap::new() }
    }

    /// Binds a window of one step, which a dynamic offset moves along the buffer.
    pub fn bind_steps(&self, device: &Device, buffer: &Buffer, stride: u64) -> BindGroup {
        let window = wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(stride) };
        bind(device, &self.step_layout, [wgpu::BindingResource::Buffer(window)].into_iter())
    }

    pub fn prepare(&mut self, device: &Device, call: &Call) -> Dispatch {
        let (layout, pipeline) =
            self.pipelines.entry(call.shader.name).or_insert_with(|| compile(device, call, &self.step_layout));
        let words = call.settings.len().next_multiple_of(4);
        let settings = device.buffer(words as u64 * 4, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        device.write(&settings, bytemuck::cast_slice(&call.settings));
        let buffers = [&settings].into_iter().chain(&call.reads).chain(&call.writes);
        Dispatch {
            pipeline: pipeline.clone(),
            bindings: bind(device, layout, buffers.map(Buffer::as_entire_binding)),
            workgroups: call.workgroups,
        }
    }
}

fn compile(device: &Device, call: &Call, step_layout: &BindGroupLayout) -> (BindGroupLayout, ComputePipeline) {
    let label = Some(call.shader.name);
    let kinds = [BufferBindingType::Uniform]
        .into_iter()
        .chain(call.reads.iter().map(|_| READ))
        .chain(call.writes.iter().map(|_| WRITE));
    let layout = layout(device, kinds, false);
    let source = wgpu::ShaderSource::Wgsl(call.shader.source.into());
    let pipeline = device.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&device.raw.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout), Some(step_layout)],
            immediate_size: 0,
        })),
        module: &device.raw.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: Some("main"),
        // Every shader writes its workgroup memory before it reads it.
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    });
    (layout, pipeline)
}
