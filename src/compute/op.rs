//! What each operation computes. Both back ends follow these definitions.
//!
//! The matrices of one operation are distinct from each other.

use super::{Matrix, Sparse, Table, Transposed};

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Gather(Gather),
    Product(Product),
    ColumnSums(ColumnSums),
    NormElu(NormElu),
    NormEluGradient(NormEluGradient),
    Dropout(Dropout),
    Rectify(Rectify),
    SoftmaxLoss(SoftmaxLoss),
    QuadraticLoss(QuadraticLoss),
    Adam(Adam),
    Apportion(Apportion),
    SparseProduct(SparseProduct),
    TransposedProduct(SparseProduct<Transposed>),
    Nearest(Nearest),
}

/// For each `i` in `first..first + count`, copies the table row that the step picks in place `i`
/// to row `i` of `output`.
#[derive(Clone, Copy, Debug)]
pub struct Gather {
    pub table: Table,
    pub output: Matrix,
    pub first: usize,
    pub count: usize,
}

/// `output = start + left x right`, with either operand transposed.
#[derive(Clone, Copy, Debug)]
pub struct Product {
    pub left: Matrix,
    pub right: Matrix,
    pub output: Matrix,
    pub transpose: Transpose,
    pub start: Start,
    /// A hint that parts of `left` may be mostly zero. It changes only speed and rounding.
    pub sparse_left: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transpose {
    Neither,
    Left,
    Right,
}

/// What a product is added to.
#[derive(Clone, Copy, Debug)]
pub enum Start {
    Zero,
    /// One row, repeated.
    Bias(Matrix),
    /// The output's present values.
    Output,
}

impl Product {
    pub fn new(left: Matrix, right: Matrix, output: Matrix) -> Self {
        Self { left, right, output, transpose: Transpose::Neither, start: Start::Zero, sparse_left: false }
    }

    /// The length of each dot product.
    pub fn depth(&self) -> usize {
        match self.transpose {
            Transpose::Left => self.left.rows,
            Transpose::Neither | Transpose::Right => self.left.columns,
        }
    }
}

/// The sum of each column, as one row.
#[derive(Clone, Copy, Debug)]
pub struct ColumnSums {
    pub input: Matrix,
    pub output: Matrix,
}

/// Batch normalisation, then ELU.
#[derive(Clone, Copy, Debug)]
pub struct NormElu {
    pub input: Matrix,
    pub output: Matrix,
    /// Two rows: scale and shift.
    pub affine: Matrix,
    /// Two rows: running mean and running (biased) variance.
    pub running: Matrix,
    /// Receives two rows: the mean and the reciprocal standard deviation that were applied.
    pub applied: Matrix,
    pub statistics: Statistics,
    pub epsilon: f32,
}

#[derive(Clone, Copy, Debug)]
pub enum Statistics {
    /// Use the batch's, and set `running = momentum x running + (1 - momentum) x batch`.
    Batch {
        momentum: f32,
    },
    Running,
}

/// Carries a gradient back through a [`NormElu`] that used the batch's statistics.
#[derive(Clone, Copy, Debug)]
pub struct NormEluGradient {
    pub forward: NormElu,
    /// Holds the gradient of the output, and receives that of the input.
    pub gradient: Matrix,
    pub affine_gradient: Matrix,
}

/// Zeroes a share `rate` of the values and scales up the rest.
///
/// The mask depends only on the step's seed, `salt` and the position. So the same operation on a
/// gradient is the backward pass, and both back ends drop the same values.
#[derive(Clone, Copy, Debug)]
pub struct Dropout {
    pub input: Matrix,
    pub output: Matrix,
    pub rate: f32,
    /// Runs of two to this power values, in row order, stay or go together.
    pub run_bits: u32,
    pub salt: u32,
}

impl Dropout {
    /// A value is dropped when its hash is below this.
    pub(super) fn threshold(&self) -> u32 {
        (f64::from(self.rate) * 2f64.powi(32)) as u32
    }
}

/// ReLU, or its backward pass. Where the input is not positive, the output becomes zero.
#[derive(Clone, Copy, Debug)]
pub struct Rectify {
    pub input: Matrix,
    pub output: Matrix,
    /// The rest of the output, a gradient, stays as it is. Otherwise it becomes the input.
    pub is_backward: bool,
}

/// KL divergence of `softmax(logits)` from `targets`, which for one-hot rows is cross-entropy.
///
/// A row of zero targets adds nothing to the loss or the gradient, but counts in the mean.
#[derive(Clone, Copy, Debug)]
pub struct SoftmaxLoss {
    pub logits: Matrix,
    pub targets: Matrix,
    /// Receives the gradient of `weight` x the mean loss.
    pub gradient: Matrix,
    pub weight: f32,
    /// Receives the unweighted mean loss, in the row of the step's place among the steps run.
    pub log: Matrix,
    pub log_column: usize,
}

/// The gradient of a loss on each row's shares `f = softmax(logits)`, averaged over the rows:
/// `f . curvature . f - 2 f . targets + evenness x KL(uniform, softmax(f))`.
///
/// Any sum of squared errors that are linear in the shares has the form of the first two terms.
#[derive(Clone, Copy, Debug)]
pub struct QuadraticLoss {
    pub logits: Matrix,
    pub targets: Matrix,
    /// Symmetric, with a row for each share.
    pub curvature: Matrix,
    pub evenness: f32,
    pub gradient: Matrix,
}

/// One Adam update in Keras's form:
/// `values -= rate x correction x mean / (sqrt(square) + epsilon)`, with the step's correction.
#[derive(Clone, Copy, Debug)]
pub struct Adam {
    pub values: Matrix,
    pub gradient: Matrix,
    pub mean: Matrix,
    pub square: Matrix,
    pub rate: f32,
    pub decays: [f32; 2],
    pub epsilon: f32,
}

/// Shares out each count among the components of a Poisson mixture, and sums the shares by row:
/// `output[i, k] = sum over j of counts[i, j] x rows[i, k] x columns[j, k] / (rows[i] . columns[j])`.
///
/// It costs time for the non-zero counts alone. On the transposed counts, with the factors
/// swapped, it sums the same shares by column.
#[derive(Clone, Copy, Debug)]
pub struct Apportion {
    pub counts: Sparse,
    pub rows: Matrix,
    pub columns: Matrix,
    pub output: Matrix,
}

impl Apportion {
    /// Added to each divisor, so that a count which no component expects goes to none.
    pub(super) const LEAST_MEAN: f32 = 1e-20;
}

/// `output = left x right`, in time for the non-zero values of `left` alone.
#[derive(Clone, Copy, Debug)]
pub struct SparseProduct<Left = Sparse> {
    pub left: Left,
    pub right: Matrix,
    pub output: Matrix,
    /// Adds to the output's present values.
    pub adds: bool,
}

/// For each of a run of points, the nearest other points among those that it probes, nearest first.
///
/// Points form groups of [`Nearest::GROUP`], in order. Of two equally near points, the one probed
/// first comes first. Where too few are probed, the rest have place 0 and distance `f32::MAX`.
#[derive(Clone, Copy, Debug)]
pub struct Nearest {
    /// A column for each point.
    pub points: Matrix,
    /// A row for each group of the run, whose columns are the groups that it probes.
    pub probes: Sparse,
    /// The group with which the run starts.
    pub first_group: usize,
    /// Receives a row for each point of the run: its neighbours' columns in `points`.
    pub places: Matrix,
    /// Receives their squared Euclidean distances.
    pub distances: Matrix,
}

impl Nearest {
    pub const GROUP: usize = 64;
}
