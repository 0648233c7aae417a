//! A small set of matrix operations with two back ends, [`Cpu`] and [`Gpu`].
//!
//! A caller allocates matrices, lists the [`Op`]s of one step, compiles the list once and runs it
//! for many [`Steps`] at a time. Nothing is allocated or read back between steps.
//!
//! ```
//! use ndarray::array;
//! use unblend::compute::{Backend, Cpu, Op, Product, Steps};
//!
//! let mut cpu = Cpu::default();
//! let left = cpu.upload(array![[1.0, 2.0]].view());
//! let right = cpu.upload(array![[3.0], [4.0]].view());
//! let output = cpu.zeros(1, 1);
//! let mut program = cpu.compile(vec![Op::Product(Product::new(left, right, output))]);
//! cpu.run(&mut program, &Steps::single());
//! assert_eq!(pollster::block_on(cpu.download(output))?, array![[11.0]]);
//! # Ok::<(), unblend::compute::GpuError>(())
//! ```

mod cpu;
mod device;
mod gpu;
mod op;
mod sparse_rows;
mod steps;

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, ArrayViewMut2};

pub use cpu::Cpu;
pub use device::{Device, Failure, Halt, Work};
pub use gpu::{Gpu, GpuError};
pub use op::*;
pub use sparse_rows::{NonZero, SparseRows};
pub use steps::{Step, Steps};

/// Shares that sum to 1, as the losses make them.
pub fn softmax(logits: impl IntoIterator<Item = f32>) -> Vec<f32> {
    let mut shares = Vec::from_iter(logits);
    let largest = shares.iter().copied().fold(f32::MIN, f32::max);
    shares.iter_mut().for_each(|share| *share = libm::expf((*share - largest).max(-40.0)));
    let total: f32 = shares.iter().sum();
    shares.into_iter().map(|power| power / total).collect()
}

/// A matrix of `f32` that a back end holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Matrix {
    id: usize,
    pub rows: usize,
    pub columns: usize,
}

/// Read-only rows from which batches are gathered. It may be larger than one GPU buffer.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    id: usize,
    pub rows: usize,
    pub columns: usize,
}

/// Read-only [`SparseRows`] that a back end holds. On a GPU they must fit one buffer.
#[derive(Clone, Copy, Debug)]
pub struct Sparse {
    id: usize,
}

/// The transpose of some [`SparseRows`]. The CPU holds no second copy for it.
#[derive(Clone, Copy, Debug)]
pub struct Transposed(Sparse);

/// Where matrices live and operations run.
///
/// A GPU reports faults late, so only [`Backend::read`] can fail. It returns the first fault of
/// any earlier call.
pub trait Backend {
    type Program;

    fn zeros(&mut self, rows: usize, columns: usize) -> Matrix;

    fn write(&mut self, matrix: Matrix, values: ArrayView2<f32>);

    fn table(&mut self, rows: Arc<Array2<f32>>) -> Table;

    fn sparse(&mut self, rows: Arc<SparseRows>) -> Sparse;

    fn transposed(&mut self, rows: Arc<SparseRows>) -> Transposed;

    /// Frees everything that the back end holds. No earlier handle or program may be used again.
    fn clear(&mut self);

    fn compile(&mut self, ops: Vec<Op>) -> Self::Program;

    /// Runs the program once for each step. A GPU may return before the work is done.
    fn run(&mut self, program: &mut Self::Program, steps: &Steps);

    /// Waits for all earlier work and copies a matrix out.
    async fn read(&mut self, matrix: Matrix, into: ArrayViewMut2<'_, f32>) -> Result<(), GpuError>;

    fn upload(&mut self, values: ArrayView2<f32>) -> Matrix {
        let matrix = self.zeros(values.nrows(), values.ncols());
        self.write(matrix, values);
        matrix
    }

    async fn download(&mut self, matrix: Matrix) -> Result<Array2<f32>, GpuError> {
        let mut values = Array2::zeros((matrix.rows, matrix.columns));
        self.read(matrix, values.view_mut()).await?;
        Ok(values)
    }

    /// Runs operations that neither gather nor train, once.
    fn run_once(&mut self, ops: Vec<Op>) {
        let mut program = self.compile(ops);
        self.run(&mut program, &Steps::single());
    }

    /// One product of the host's matrices, none of them empty. It ends with [`Backend::clear`].
    async fn multiply(
        &mut self,
        left: ArrayView2<'_, f32>,
        right: ArrayView2<'_, f32>,
        transpose: Transpose,
    ) -> Result<Array2<f32>, GpuError> {
        let rows = if transpose == Transpose::Left { left.ncols() } else { left.nrows() };
        let columns = if transpose == Transpose::Right { right.nrows() } else { right.ncols() };
        let (left, right, output) = (self.upload(left), self.upload(right), self.zeros(rows, columns));
        self.run_once(vec![Op::Product(Product { transpose, ..Product::new(left, right, output) })]);
        let product = self.download(output).await;
        self.clear();
        product
    }
}
