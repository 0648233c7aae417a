//! The WebGPU back end. Matrices are buffers in row order, and a run is one submission.

mod calls;
mod device;
mod kernels;

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, ArrayViewMut2};
use wgpu::{BindGroup, Buffer};

use super::{Backend, Matrix, Op, Sparse, SparseRows, Steps, Table, Transposed};
use device::Device;
pub use device::GpuError;
use kernels::{Dispatch, Kernels};

pub struct Gpu {
    device: Device,
    kernels: Kernels,
    matrices: Vec<Buffer>,
    tables: Vec<Vec<TablePiece>>,
    sparse: Vec<SparseBuffers>,
}

struct SparseBuffers {
    /// The starts of the rows, and their values.
    buffers: [Buffer; 2],
    longest_row: usize,
}

/// As many whole rows of a table as one buffer holds.
struct TablePiece {
    start: usize,
    rows: usize,
    buffer: Buffer,
}

pub struct Program {
    dispatches: Vec<Dispatch>,
    /// Made on the first run, when the size of a step is known.
    steps: Option<(Buffer, BindGroup)>,
}

impl Gpu {
    /// A device that is emulated on the CPU is far slower than [`super::Cpu`].
    pub async fn open(takes_emulated: bool) -> Result<Self, GpuError> {
        let device = Device::open(takes_emulated).await?;
        Ok(Self {
            kernels: Kernels::new(&device),
            device,
            matrices: Vec::new(),
            tables: Vec::new(),
            sparse: Vec::new(),
        })
    }

    /// The adapter's name. Browsers usually withhold it.
    pub fn describe(&self) -> String {
        match (self.device.adapter.name.as_str(), self.device.adapter.device_type == wgpu::DeviceType::Cpu) {
            ("", true) => "software adapter".into(),
            ("", false) => "graphics card".into(),
            (name, _) => name.into(),
        }
    }

    /// A function that loses the device, as a driver reset would.
    pub fn disconnector(&self) -> impl Fn() + use<> {
        let device = self.device.raw.clone();
        move || device.destroy()
    }
}

impl Backend for Gpu {
    type Program = Program;

    fn zeros(&mut self, rows: usize, columns: usize) -> Matrix {
        self.matrices.push(self.device.storage(rows * columns));
        Matrix { id: self.matrices.len() - 1, rows, columns }
    }

    fn write(&mut self, matrix: Matrix, values: ArrayView2<f32>) {
        assert_eq!(values.dim(), (matrix.rows, matrix.columns));
        let values = values.as_standard_layout();
        let values = values.as_slice().expect("the layout is standard");
        self.device.write(&self.matrices[matrix.id], bytemuck::cast_slice(values));
    }

    fn table(&mut self, rows: Arc<Array2<f32>>) -> Table {
        let columns = rows.ncols();
        let piece_rows = (self.device.largest_buffer() as usize / size_of::<f32>() / columns).max(1);
        let pieces = rows.as_slice().expect("a table is in row order").chunks(piece_rows * columns);
        let pieces = pieces.enumerate().map(|(index, values)| {
            let buffer = self.device.storage(values.len());
            self.device.write(&buffer, bytemuck::cast_slice(values));
            TablePiece { start: index * piece_rows, rows: values.len() / columns, buffer }
        });
        self.tables.push(pieces.collect());
        Table { id: self.tables.len() - 1, rows: rows.nrows(), columns }
    }

    fn sparse(&mut self, rows: Arc<SparseRows>) -> Sparse {
        let buffers = [rows.starts.as_slice(), bytemuck::cast_slice(&rows.values)].map(|words| {
            // A binding must hold one value at least, even when there are none.
            let buffer = self.device.storage(words.len().max(2));
            self.device.write(&buffer, bytemuck::cast_slice(words));
            buffer
        });
        self.sparse.push(SparseBuffers { buffers, longest_row: rows.iter().map(<[_]>::len).max().unwrap_or(0) });
        Sparse { id: self.sparse.len() - 1 }
    }

    fn transposed(&mut self, rows: Arc<SparseRows>) -> Transposed {
        Transposed(self.sparse(Arc::new(rows.transposed())))
    }

    fn clear(&mut self) {
        let tables = self.tables.drain(..).flatten().map(|piece| piece.buffer);
        // A browser would otherwise hold the buffers until it next collects garbage.
        self.matrices
            .drain(..)
            .chain(tables)
            .chain(self.sparse.drain(..).flat_map(|sparse| sparse.buffers))
            .for_each(|buffer| buffer.destroy());
    }

    fn compile(&mut self, ops: Vec<Op>) -> Program {
        let calls: Vec<_> = ops.iter().flat_map(|op| self.calls(op)).collect();
        Program { dispatches: calls.iter().map(|call| self.kernels.prepare(&self.device, call)).collect(), steps: None }
    }

    fn run(&mut self, program: &mut Program, steps: &Steps) {
        if self.device.check().is_err() {
            return;
        }
        let stride = steps.stride_in_bytes();
        let (buffer, bindings) = program.steps.get_or_insert_with(|| {
            let buffer = self.device.storage(stride as usize / 4 * Steps::CAPACITY);
            let bindings = self.kernels.bind_steps(&self.device, &buffer, stride);
            (buffer, bindings)
        });
        self.device.write(buffer, steps.bytes());

        let mut encoder = self.device.raw.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for step in steps.iter() {
            pass.set_bind_group(1, &*bindings, &[step.place as u32 * stride as u32]);
            for Dispatch { pipeline, bindings, workgroups: [x, y, z] } in &program.dispatches {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, bindings, &[]);
                pass.dispatch_workgroups(*x, *y, *z);
            }
        }
        drop(pass);
        self.device.queue.submit([encoder.finish()]);
    }

    async fn read(&mut self, matrix: Matrix, mut into: ArrayViewMut2<'_, f32>) -> Result<(), GpuError> {
        assert_eq!(into.dim(), (matrix.rows, matrix.columns));
        let receive = |bytes: &[u8]| {
            for (value, bytes) in into.iter_mut().zip(bytes.as_chunks().0) {
                *value = f32::from_le_bytes(*bytes);
            }
        };
        self.device.read(&self.matrices[matrix.id], receive).await
    }
}
