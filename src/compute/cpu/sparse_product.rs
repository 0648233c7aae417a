//! Sparse rows, or their transpose, times a dense matrix.

use pulp::Arch;
use rayon::prelude::*;

use super::blocked::{Line, SIDE, extent};
use super::{Matrices, vectorised};
use crate::compute::{NonZero, SparseProduct, SparseRows, Transposed};
use crate::data::blocks::blocks;

/// Columns that are summed together: one cache line.
const STRIP: usize = 16;

/// Runs of rows whose shares of a transposed product are summed apart.
const PARTS: usize = 8;

/// Each block of the output is one task.
pub fn multiply(arch: Arch, op: &SparseProduct, left: &SparseRows, matrices: &mut Matrices) {
    let [right, output] = matrices.get([op.right, op.output]);
    let (right, bands) = (&*right, output.bands());
    output.blocks.par_iter_mut().enumerate().for_each(|(index, block)| {
        let (band, panel) = (index % bands, index / bands);
        let (lines, strips) = (right.panel(panel), extent(right.columns, panel).div_ceil(STRIP));
        vectorised(
            arch,
            #[inline(always)]
            || {
                for (row, line) in (band * SIDE..left.rows()).zip(block) {
                    for (strip, sums) in line.0.as_chunks_mut().0[..strips].iter_mut().enumerate() {
                        *sums = add_row(if op.adds { *sums } else { [0.0; STRIP] }, left.row(row), lines, strip);
                    }
                }
            },
        );
    });
}

#[inline(always)]
fn add_row(mut sums: [f32; STRIP], row: &[NonZero], right: &[Line], strip: usize) -> [f32; STRIP] {
    assert!(strip < SIDE / STRIP);
    for term in row {
        let values: &[f32; STRIP] = &right[term.column as usize].0.as_chunks().0[strip];
        for lane in 0..STRIP {
            sums[lane] += term.value * values[lane];
        }
    }
    sums
}

/// With the transpose of `rows` on the left: each value adds its row of `right` to its column's row of the output.
pub fn scatter(arch: Arch, op: &SparseProduct<Transposed>, rows: &SparseRows, matrices: &mut Matrices) {
    let [right, output] = matrices.get([op.right, op.output]);
    let parts = Vec::from_iter(blocks(rows.rows(), rows.rows().div_ceil(PARTS)));
    for (panel, lines) in output.panels_mut().enumerate() {
        for strip in 0..extent(right.columns, panel).div_ceil(STRIP) {
            let factors = right.panel(panel);
            let sum_part = |part: &std::ops::Range<usize>| {
                let mut sums = vec![Strip([0.0; STRIP]); rows.columns()];
                vectorised(
                    arch,
                    #[inline(always)]
                    || {
                        for row in part.clone() {
                            spread_row(&mut sums, rows.row(row), factors[row].0.as_chunks().0[strip]);
                        }
                    },
                );
                sums
            };
            let shares: Vec<_> = parts.par_iter().map(sum_part).collect();
            for (column, line) in lines.iter_mut().enumerate() {
                let total: &mut [f32; STRIP] = &mut line.0.as_chunks_mut().0[strip];
                let add =
                    |sums: [f32; STRIP], share: &Vec<Strip>| std::array::from_fn(|at| sums[at] + share[column].0[at]);
                *total = shares.iter().fold(if op.adds { *total } else { [0.0; STRIP] }, add);
            }
        }
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Strip([f32; STRIP]);

#[inline(always)]
fn spread_row(sums: &mut [Strip], row: &[NonZero], factors: [f32; STRIP]) {
    for &NonZero { column, value } in row {
        let sums = &mut sums[column as usize].0;
        for lane in 0..STRIP {
            sums[lane] += value * factors[lane];
        }
    }
}
