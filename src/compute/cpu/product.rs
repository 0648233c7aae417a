//! Matrix products. Each block of the output is one task.
//!
//! Dense blocks of the left operand go through a register tile. The values of its sparse blocks
//! each add one scaled line of the right operand.

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::Matrices;
use super::blocked::{Block, Blocked, Line, SIDE, extent};
use super::sparse::{SparseBand, Term};
use crate::compute::{Product, Start, Transpose};

#[derive(Default)]
pub struct Workspace {
    transposed_right: Blocked,
    /// Empty unless zeros are skipped.
    sparse_bands: Vec<SparseBand>,
}

impl Workspace {
    pub fn new(op: &Product, may_skip_zeros: bool) -> Self {
        let mut workspace = Self::default();
        if op.transpose == Transpose::Right {
            workspace.transposed_right = Blocked::zeros(op.right.columns, op.right.rows);
        }
        if op.sparse_left && may_skip_zeros {
            workspace.sparse_bands.resize_with(op.output.rows.div_ceil(SIDE), || SparseBand::new(op.depth()));
        }
        workspace
    }
}

pub fn multiply(arch: Arch, op: &Product, matrices: &mut Matrices, workspace: &mut Workspace) {
    let mut output = std::mem::take(&mut matrices.0[op.output.id]);
    if op.transpose == Transpose::Left {
        multiply_into::<true>(arch, op, matrices, workspace, &mut output);
    } else {
        multiply_into::<false>(arch, op, matrices, workspace, &mut output);
    }
    matrices.0[op.output.id] = output;
}

fn multiply_into<const TRANSPOSED: bool>(
    arch: Arch,
    op: &Product,
    Matrices(matrices): &Matrices,
    Workspace { transposed_right, sparse_bands }: &mut Workspace,
    output: &mut Blocked,
) {
    let left = &matrices[op.left.id];
    let mut right = &matrices[op.right.id];
    if op.transpose == Transpose::Right {
        transposed_right.transpose_from(right);
        right = transposed_right;
    }
    sparse_bands.par_iter_mut().enumerate().for_each(|(band, sparse)| sparse.fill::<TRANSPOSED>(arch, left, band));

    let bands = output.bands();
    output.blocks.par_iter_mut().enumerate().with_max_len(bands).for_each(|(index, block)| {
        let (band, panel) = (index % bands, index / bands);
        match op.start {
            Start::Zero => block.fill(Line::ZERO),
            Start::Bias(bias) => block.fill(matrices[bias.id].panel(panel)[0]),
            Start::Output => {}
        }
        arch.dispatch(Task::<TRANSPOSED> {
            left,
            sparse: sparse_bands.get(band),
            band,
            right: right.panel(panel),
            output: block,
            rows: extent(op.output.rows, band),
            columns: extent(op.output.columns, panel),
        });
    });
}

/// Adds one band of the left operand times one panel of the right to one block.
struct Task<'a, const TRANSPOSED: bool> {
    left: &'a Blocked,
    sparse: Option<&'a SparseBand>,
    band: usize,
    right: &'a [Line],
    output: &'a mut Block,
    rows: usize,
    columns: usize,
}

impl<const TRANSPOSED: bool> WithSimd for Task<'_, TRANSPOSED> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // As many sums as the registers hold beside the operands. WebAssembly has no registers of
        // its own, and browsers on x86 leave it about 13.
        match S::F32_LANES {
            16 => self.run::<S, 6, 4, 4>(simd),
            8 => self.run::<S, 6, 2, 8>(simd),
            _ if cfg!(target_arch = "aarch64") => self.run::<S, 6, 4, 8>(simd),
            _ => self.run::<S, 4, 2, 8>(simd),
        }
    }
}

impl<const TRANSPOSED: bool> Task<'_, TRANSPOSED> {
    /// The dense kernel's tile is `ROWS` by `WIDTH` vectors, and the sparse kernel's is one row of `STRIP`.
    #[inline(always)]
    fn run<S: Simd, const ROWS: usize, const WIDTH: usize, const STRIP: usize>(self, simd: S) {
        let vectors = self.columns.div_ceil(S::F32_LANES);
        for (along, right) in self.right.chunks(SIDE).enumerate() {
            if self.sparse.is_some_and(|sparse| sparse.listed[along]) {
                continue;
            }
            let left = if TRANSPOSED { self.left.block(along, self.band) } else { self.left.block(self.band, along) };
            for top in (0..self.rows).step_by(ROWS) {
                for strip in 0..vectors.div_ceil(WIDTH) {
                    // 64 rows are ten tiles of six and one of four.
                    if top + ROWS <= SIDE {
                        add_tile::<S, ROWS, WIDTH, TRANSPOSED>(simd, left, top, right, strip, self.output);
                    } else {
                        add_tile::<S, 4, WIDTH, TRANSPOSED>(simd, left, top, right, strip, self.output);
                    }
                }
            }
        }
        for rows in self.sparse.into_iter().flat_map(SparseBand::stretches) {
            for (terms, output) in rows.zip(&mut self.output[..self.rows]) {
                for strip in 0..vectors.div_ceil(STRIP) {
                    add_terms::<S, STRIP>(simd, terms, self.right, strip, output);
                }
            }
        }
    }
}

#[inline(always)]
fn vectors<S: Simd, const N: usize>(line: &Line, strip: usize) -> &[S::f32s; N] {
    &bytemuck::must_cast_slice(std::slice::from_ref(line)).as_chunks().0[strip]
}

#[inline(always)]
fn vectors_mut<S: Simd, const N: usize>(line: &mut Line, strip: usize) -> &mut [S::f32s; N] {
    &mut bytemuck::must_cast_slice_mut(std::slice::from_mut(line)).as_chunks_mut().0[strip]
}

#[inline(always)]
fn add_scaled<S: Simd, const N: usize>(simd: S, sums: &mut [S::f32s; N], factor: f32, values: &[S::f32s; N]) {
    let factor = simd.splat_f32s(factor);
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum = simd.mul_add_e_f32s(factor, *value, *sum);
    }
}

#[inline(always)]
fn add_tile<S: Simd, const ROWS: usize, const N: usize, const TRANSPOSED: bool>(
    simd: S,
    left: &Block,
    top: usize,
    right: &[Line],
    strip: usize,
    output: &mut Block,
) {
    // Checked here, the bounds need no check in the loop.
    assert!(top <= SIDE - ROWS && strip < SIDE / S::F32_LANES / N && right.len() <= SIDE);
    let output = &mut output[top..top + ROWS];
    let mut sums = [[simd.splat_f32s(0.0); N]; ROWS];
    for (sums, line) in sums.iter_mut().zip(&*output) {
        *sums = *vectors::<S, N>(line, strip);
    }
    let left_rows = &left[top..top + ROWS];
    for k in 0..right.len().min(SIDE) {
        let values = *vectors::<S, N>(&right[k], strip);
        for (row, sums) in sums.iter_mut().enumerate() {
            let factor = if TRANSPOSED { left[k].0[top..top + ROWS][row] } else { left_rows[row].0[k] };
            add_scaled(simd, sums, factor, &values);
        }
    }
    for (sums, line) in sums.iter().zip(output) {
        *vectors_mut::<S, N>(line, strip) = *sums;
    }
}

#[inline(always)]
fn add_terms<S: Simd, const N: usize>(simd: S, terms: &[Term], right: &[Line], strip: usize, output: &mut Line) {
    let mut sums = *vectors::<S, N>(output, strip);
    for term in terms {
        add_scaled(simd, &mut sums, term.value, vectors::<S, N>(&right[term.depth as usize], strip));
    }
    *vectors_mut::<S, N>(output, strip) = sums;
}
