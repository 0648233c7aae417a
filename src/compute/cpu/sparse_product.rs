//! Sparse rows times a dense matrix. Each block of the output is one task.

use pulp::Arch;
use rayon::prelude::*;

use super::blocked::{Line, SIDE, extent};
use super::{Matrices, vectorised};
use crate::compute::{NonZero, SparseProduct, SparseRows};

/// Columns that are summed together: one cache line.
const STRIP: usize = 16;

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
