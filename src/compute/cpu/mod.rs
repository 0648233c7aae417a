//! The CPU back end: SIMD through `pulp`, threads through `rayon`.
//!
//! Threads share out whole blocks, whole columns or fixed parts of a sum, and no sum crosses vector lanes.
//! So a result depends on neither the thread count nor the vector width.

mod apportion;
mod blocked;
mod elementwise;
mod loss;
mod nearest;
mod norm;
mod product;
mod sparse;
mod sparse_product;

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, ArrayViewMut2};
use pulp::Arch;

use super::{Backend, GpuError, Matrix, Op, Sparse, SparseRows, Step, Steps, Table, Transposed};
use blocked::Blocked;

pub struct Cpu {
    arch: Arch,
    matrices: Matrices,
    tables: Vec<Arc<Array2<f32>>>,
    sparse: Vec<Arc<SparseRows>>,
    multiplies_zeros: bool,
}

impl Default for Cpu {
    fn default() -> Self {
        // The benchmark sets this to measure what skipping zeros gains.
        let multiplies_zeros = std::env::var_os("UNBLEND_MULTIPLY_ZEROS").is_some();
        Self {
            arch: Arch::new(),
            matrices: Matrices::default(),
            tables: Vec::new(),
            sparse: Vec::new(),
            multiplies_zeros,
        }
    }
}

impl Cpu {
    /// Such as "2 threads, AVX2".
    pub fn describe(&self) -> String {
        let threads = rayon::current_num_threads();
        let plural = if threads == 1 { "" } else { "s" };
        format!("{threads} thread{plural}, {}", vector_name(self.arch))
    }

    fn execute(&mut self, op: &Op, workspace: &mut product::Workspace, step: Step) {
        let Self { arch, matrices, tables, sparse, .. } = self;
        match op {
            Op::Gather(op) => elementwise::gather(op, &tables[op.table.id], matrices, step),
            Op::Product(op) => product::multiply(*arch, op, matrices, workspace),
            Op::ColumnSums(op) => norm::column_sums(*arch, op, matrices),
            Op::NormElu(op) => norm::forward(*arch, op, matrices),
            Op::NormEluGradient(op) => norm::backward(*arch, op, matrices),
            Op::Dropout(op) => elementwise::dropout(*arch, op, matrices, step),
            Op::Rectify(op) => elementwise::rectify(*arch, op, matrices),
            Op::SoftmaxLoss(op) => loss::softmax_loss(op, matrices, step),
            Op::QuadraticLoss(op) => loss::quadratic_loss(op, matrices),
            Op::Adam(op) => elementwise::adam(*arch, op, matrices, step),
            Op::Apportion(op) => apportion::apportion(*arch, op, &sparse[op.counts.id], matrices),
            Op::SparseProduct(op) => sparse_product::multiply(*arch, op, &sparse[op.left.id], matrices),
            Op::TransposedProduct(op) => sparse_product::scatter(*arch, op, &sparse[op.left.0.id], matrices),
            Op::Nearest(op) => nearest::search(*arch, op, &sparse[op.probes.id], matrices),
        }
    }
}

/// Compiles `f`, which must be inlined, for the widest vectors. Asking for `FnOnce` keeps the compiler
/// from calling it through a shim that lacks them.
#[inline(always)]
fn vectorised<R>(arch: Arch, f: impl FnOnce() -> R) -> R {
    arch.dispatch(f)
}

fn vector_name(arch: Arch) -> &'static str {
    match arch {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(_) => "AVX-512",
        #[cfg(target_arch = "x86_64")]
        Arch::V3(_) => "AVX2",
        #[cfg(all(target_arch = "wasm32", feature = "threads"))]
        Arch::RelaxedSimd(_) => "relaxed SIMD",
        Arch::Scalar => "no SIMD",
        #[cfg(target_arch = "x86_64")]
        _ => "SIMD",
        #[cfg(not(target_arch = "x86_64"))]
        _ => "128-bit SIMD",
    }
}

/// Operations, each with the scratch space that it needs.
pub struct Program(Vec<(Op, product::Workspace)>);

impl Backend for Cpu {
    type Program = Program;

    fn zeros(&mut self, rows: usize, columns: usize) -> Matrix {
        self.matrices.0.push(Blocked::zeros(rows, columns));
        Matrix { id: self.matrices.0.len() - 1, rows, columns }
    }

    fn write(&mut self, matrix: Matrix, values: ArrayView2<f32>) {
        self.matrices.0[matrix.id].copy_from(values);
    }

    fn table(&mut self, rows: Arc<Array2<f32>>) -> Table {
        let table = Table { id: self.tables.len(), rows: rows.nrows(), columns: rows.ncols() };
        self.tables.push(rows);
        table
    }

    fn sparse(&mut self, rows: Arc<SparseRows>) -> Sparse {
        self.sparse.push(rows);
        Sparse { id: self.sparse.len() - 1 }
    }

    fn transposed(&mut self, rows: Arc<SparseRows>) -> Transposed {
        Transposed(self.sparse(rows))
    }

    fn clear(&mut self) {
        (self.matrices, self.tables, self.sparse) = Default::default();
    }

    fn compile(&mut self, ops: Vec<Op>) -> Program {
        let workspace = |op: &Op| match op {
            Op::Product(op) => product::Workspace::new(op, !self.multiplies_zeros),
            _ => product::Workspace::default(),
        };
        Program(ops.iter().map(|op| (*op, workspace(op))).collect())
    }

    fn run(&mut self, program: &mut Program, steps: &Steps) {
        // Entering the pool once spares a hand-over between threads for each operation.
        rayon::scope(|_| {
            for step in steps.iter() {
                for (op, workspace) in &mut program.0 {
                    self.execute(op, workspace, step);
                }
            }
        });
    }

    async fn read(&mut self, matrix: Matrix, into: ArrayViewMut2<'_, f32>) -> Result<(), GpuError> {
        self.matrices.0[matrix.id].copy_to(into);
        Ok(())
    }
}

#[derive(Default)]
struct Matrices(Vec<Blocked>);

impl Matrices {
    fn get<const N: usize>(&mut self, wanted: [Matrix; N]) -> [&mut Blocked; N] {
        self.0.get_disjoint_mut(wanted.map(|matrix| matrix.id)).expect("an operation's matrices are distinct")
    }
}
