//! Turns each operation into calls of shaders.

use wgpu::Buffer;

use super::Gpu;
use super::kernels::{self, Call};
use crate::compute::{
    Apportion, Gather, Matrix, Nearest, NormElu, Op, Product, SparseProduct, Start, Statistics, Transpose,
};

/// Outputs along each side of a workgroup in `product.wgsl`.
const TILE: usize = 64;
/// A product with few tiles is cut into slices until it has about this many workgroups.
const WANTED_WORKGROUPS: usize = 256;
/// A slice is a multiple of this deep, so that staging and summing slices stay worth their cost.
const SLICE_STEP: usize = 64;
/// Of all the loops of one invocation. Lavapipe silently ends them at 65,535, and drivers reset a call that runs long.
const MOST_TURNS: usize = 60_000;

fn size(matrix: Matrix) -> u32 {
    (matrix.rows * matrix.columns) as u32
}

/// Workgroups for `flat_index` in `step.wgsl`.
fn flat(count: u32) -> [u32; 3] {
    grid(count.div_ceil(256))
}

/// At least so many workgroups, though one dimension holds at most 65,535.
fn grid(workgroups: u32) -> [u32; 3] {
    let height = workgroups.div_ceil(65_535);
    [workgroups.div_ceil(height), height, 1]
}

/// Workgroups for `columns.wgsl`.
fn by_column(matrix: Matrix) -> [u32; 3] {
    [matrix.columns.div_ceil(8) as u32, 1, 1]
}

impl Gpu {
    fn buffers<const N: usize>(&self, matrices: [Matrix; N]) -> Vec<Buffer> {
        matrices.iter().map(|matrix| self.matrices[matrix.id].clone()).collect()
    }

    pub(super) fn calls(&self, op: &Op) -> Vec<Call> {
        let call = match op {
            Op::Gather(op) => return self.gather(op),
            Op::Product(op) => return self.product(op),
            Op::Nearest(op) => return self.nearest(op),
            Op::ColumnSums(op) => Call {
                shader: kernels::COLUMN_SUMS,
                settings: vec![op.input.rows as u32, op.input.columns as u32],
                reads: self.buffers([op.input]),
                writes: self.buffers([op.output]),
                workgroups: by_column(op.input),
            },
            Op::NormElu(op) => {
                let (uses_batch, momentum) = match op.statistics {
                    Statistics::Batch { momentum } => (1, momentum),
                    Statistics::Running => (0, 1.0),
                };
                let Matrix { rows, columns, .. } = op.input;
                Call {
                    shader: kernels::NORM_ELU,
                    settings: vec![rows as u32, columns as u32, uses_batch, momentum.to_bits(), op.epsilon.to_bits()],
                    reads: self.buffers([op.input, op.affine]),
                    writes: self.buffers([op.output, op.running, op.applied]),
                    workgroups: by_column(op.input),
                }
            }
            Op::NormEluGradient(op) => {
                let NormElu { input, output, affine, applied, .. } = op.forward;
                Call {
                    shader: kernels::NORM_ELU_GRADIENT,
                    settings: vec![input.rows as u32, input.columns as u32],
                    reads: self.buffers([input, output, affine, applied]),
                    writes: self.buffers([op.gradient, op.affine_gradient]),
                    workgroups: by_column(input),
                }
            }
            Op::Dropout(op) => Call {
                shader: kernels::DROPOUT,
                settings: vec![size(op.input), op.salt, op.threshold(), (1.0 / (1.0 - op.rate)).to_bits(), op.run_bits],
                reads: self.buffers([op.input]),
                writes: self.buffers([op.output]),
                workgroups: flat(size(op.input)),
            },
            Op::Rectify(op) => Call {
                shader: kernels::RECTIFY,
                settings: vec![size(op.input), op.is_backward.into()],
                reads: self.buffers([op.input]),
                writes: self.buffers([op.output]),
                workgroups: flat(size(op.input)),
            },
            Op::QuadraticLoss(op) => Call {
                shader: kernels::QUADRATIC_LOSS,
                settings: vec![op.logits.rows as u32, op.logits.columns as u32, op.evenness.to_bits()],
                reads: self.buffers([op.logits, op.targets, op.curvature]),
                writes: self.buffers([op.gradient]),
                workgroups: flat(op.logits.rows as u32),
            },
            Op::SoftmaxLoss(op) => Call {
                shader: kernels::SOFTMAX_LOSS,
                settings: vec![
                    op.logits.rows as u32,
                    op.logits.columns as u32,
                    op.weight.to_bits(),
                    op.log.columns as u32,
                    op.log_column as u32,
                ],
                reads: self.buffers([op.logits, op.targets]),
                writes: self.buffers([op.gradient, op.log]),
                workgroups: [1; 3],
            },
            Op::Adam(op) => {
                let numbers = [op.rate, op.decays[0], op.decays[1], op.epsilon].map(f32::to_bits);
                Call {
                    shader: kernels::ADAM,
                    settings: [size(op.values)].into_iter().chain(numbers).collect(),
                    reads: self.buffers([op.gradient]),
                    writes: self.buffers([op.values, op.mean, op.square]),
                    workgroups: flat(size(op.values)),
                }
            }
            Op::Apportion(op) => Call {
                shader: kernels::APPORTION,
                settings: vec![op.rows.rows as u32, op.rows.columns as u32, Apportion::LEAST_MEAN.to_bits()],
                reads: [self.sparse[op.counts.id].buffers.to_vec(), self.buffers([op.rows, op.columns])].concat(),
                writes: self.buffers([op.output]),
                workgroups: grid(op.rows.rows as u32),
            },
            &Op::TransposedProduct(SparseProduct { left, right, output, adds }) => {
                return self.calls(&Op::SparseProduct(SparseProduct { left: left.0, right, output, adds }));
            }
            Op::SparseProduct(op) => Call {
                shader: kernels::SPARSE_PRODUCT,
                settings: vec![size(op.output), op.output.columns as u32, op.adds.into()],
                reads: [self.sparse[op.left.id].buffers.to_vec(), self.buffers([op.right])].concat(),
                writes: self.buffers([op.output]),
                workgroups: flat(size(op.output)),
            },
        };
        vec![call]
    }

    fn gather(&self, op: &Gather) -> Vec<Call> {
        let pieces = self.tables[op.table.id].iter();
        pieces
            .map(|piece| Call {
                shader: kernels::GATHER,
                settings: [op.table.columns, op.first, op.count, piece.start, piece.rows].map(|n| n as u32).to_vec(),
                reads: vec![piece.buffer.clone()],
                writes: self.buffers([op.output]),
                workgroups: flat((op.count * op.table.columns) as u32),
            })
            .collect()
    }

    fn nearest(&self, op: &Nearest) -> Vec<Call> {
        let (Nearest { points, places, first_group, .. }, probes) = (*op, &self.sparse[op.probes.id]);
        let at_once = (MOST_TURNS / (Nearest::GROUP * (points.rows + places.columns + 4))).max(1);
        let call = |first_probe| Call {
            shader: kernels::NEAREST,
            settings: [points.columns, points.rows, first_group, places.rows, places.columns, first_probe, at_once]
                .map(|n| n as u32)
                .to_vec(),
            reads: [probes.buffers.to_vec(), self.buffers([points])].concat(),
            writes: self.buffers([places, op.distances]),
            workgroups: [places.rows.div_ceil(Nearest::GROUP) as u32, 1, 1],
        };
        (0..probes.longest_row.max(1)).step_by(at_once).map(call).collect()
    }

    fn product(&self, op: &Product) -> Vec<Call> {
        let Matrix { rows, columns, .. } = op.output;
        let (across, down) = (columns.div_ceil(TILE), rows.div_ceil(TILE));
        let wanted_slices = (WANTED_WORKGROUPS / (across * down)).max(1);
        let slice_depth = op.depth().div_ceil(wanted_slices).next_multiple_of(SLICE_STEP);
        let slices = op.depth().div_ceil(slice_depth);

        let transposed = [Transpose::Left, Transpose::Right].map(|side| usize::from(op.transpose == side));
        let multiply_into = |writes| Call {
            shader: kernels::PRODUCT,
            settings: [rows, columns, op.depth(), slice_depth]
                .into_iter()
                .chain(transposed)
                .map(|n| n as u32)
                .collect(),
            reads: self.buffers([op.left, op.right]),
            writes,
            workgroups: [across, down, slices].map(|n| n as u32),
        };
        let (bias, adds_bias, adds_output) = match op.start {
            Start::Zero if slices == 1 => return vec![multiply_into(self.buffers([op.output]))],
            // With no bias, any readable buffer fills its binding.
            Start::Zero => (op.right, 0, 0),
            Start::Output => (op.right, 0, 1),
            Start::Bias(bias) => (bias, 1, 0),
        };
        let partial = self.device.storage(slices * rows * columns);
        let finish = Call {
            shader: kernels::ADD_SLICES,
            settings: vec![size(op.output), columns as u32, slices as u32, adds_bias, adds_output],
            reads: vec![partial.clone(), self.matrices[bias.id].clone()],
            writes: self.buffers([op.output]),
            workgroups: flat(size(op.output)),
        };
        vec![multiply_into(vec![partial]), finish]
    }
}
