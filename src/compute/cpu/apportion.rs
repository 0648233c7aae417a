//! Shares out sparse counts among the components of a mixture. Each block of 64 rows is one task.

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::Matrices;
use super::blocked::{Blocked, SIDE, extent};
use crate::compute::{Apportion, NonZero, SparseRows};

/// Sums run over this many lanes whatever the vector width, which keeps their order fixed.
const LANES: usize = 8;

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
struct Lanes([f32; LANES]);

pub fn apportion(arch: Arch, op: &Apportion, counts: &SparseRows, matrices: &mut Matrices) {
    let [rows, columns, output] = matrices.get([op.rows, op.columns, op.output]);
    let width = rows.columns.div_ceil(LANES);
    let mut packed = vec![Lanes::default(); columns.rows * width];
    packed.chunks_mut(width).enumerate().for_each(|(row, into)| unpack(columns, row, into));

    let bands = output.bands();
    let mut blocks_by_band: Vec<Vec<_>> = (0..bands).map(|_| Vec::new()).collect();
    output.blocks.iter_mut().enumerate().for_each(|(index, block)| blocks_by_band[index % bands].push(block));
    blocks_by_band.into_par_iter().enumerate().for_each(|(band, mut blocks)| {
        let (mut factors, mut sums) = (vec![Lanes::default(); width], vec![Lanes::default(); width]);
        for line in 0..extent(rows.rows, band) {
            let row = band * SIDE + line;
            unpack(rows, row, &mut factors);
            let task = Row { counts: counts.row(row), factors: &factors, columns: &packed, sums: &mut sums };
            match arch {
                // Its vectors are wider than the lanes.
                #[cfg(target_arch = "x86_64")]
                Arch::V4(wide) => Simd::vectorize(*wide, task),
                _ => arch.dispatch(task),
            }
            for (block, sums) in blocks.iter_mut().zip(cast_slice::<_, f32>(&sums).chunks(SIDE)) {
                block[line].0[..sums.len()].copy_from_slice(sums);
            }
        }
    });
}

/// Copies a row, and leaves the lanes past its end as they are.
fn unpack(matrix: &Blocked, row: usize, into: &mut [Lanes]) {
    for (panel, into) in cast_slice_mut::<_, f32>(into)[..matrix.columns].chunks_mut(SIDE).enumerate() {
        into.copy_from_slice(&matrix.panel(panel)[row].0[..into.len()]);
    }
}

struct Row<'a> {
    counts: &'a [NonZero],
    factors: &'a [Lanes],
    columns: &'a [Lanes],
    sums: &'a mut [Lanes],
}

impl WithSimd for Row<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (factors, columns, sums) = (cast_slice(self.factors), cast_slice(self.columns), cast_slice_mut(self.sums));
        match factors.len() {
            1 => in_registers::<S, 1>(simd, self.counts, factors, columns, sums),
            2 => in_registers::<S, 2>(simd, self.counts, factors, columns, sums),
            3 => in_registers::<S, 3>(simd, self.counts, factors, columns, sums),
            4 => in_registers::<S, 4>(simd, self.counts, factors, columns, sums),
            6 => in_registers::<S, 6>(simd, self.counts, factors, columns, sums),
            _ => share_out(simd, self.counts, factors, columns, sums),
        }
    }
}

#[inline(always)]
fn in_registers<S: Simd, const WIDTH: usize>(
    simd: S,
    counts: &[NonZero],
    factors: &[S::f32s],
    columns: &[S::f32s],
    output: &mut [S::f32s],
) {
    let factors: [_; WIDTH] = std::array::from_fn(|part| factors[part]);
    let mut sums = factors;
    share_out(simd, counts, &factors, columns, &mut sums);
    output.copy_from_slice(&sums);
}

#[inline(always)]
fn share_out<S: Simd>(simd: S, counts: &[NonZero], factors: &[S::f32s], columns: &[S::f32s], sums: &mut [S::f32s]) {
    let (width, zero) = (factors.len(), simd.splat_f32s(0.0));
    // Vectors in the lanes.
    let span = (LANES / S::F32_LANES).max(1);
    sums.fill(zero);
    for count in counts {
        let column = &columns[count.column as usize * width..][..width];
        let mut dot = [zero; LANES];
        for (factors, column) in factors.chunks_exact(span).zip(column.chunks_exact(span)) {
            for part in 0..span {
                dot[part] = simd.mul_add_e_f32s(factors[part], column[part], dot[part]);
            }
        }
        let ratio = simd.splat_f32s(count.value / (total(simd, &dot) + Apportion::LEAST_MEAN));
        for (sum, &column) in sums.iter_mut().zip(column) {
            *sum = simd.mul_add_e_f32s(ratio, column, *sum);
        }
    }
    for (sum, &factor) in sums.iter_mut().zip(factors) {
        *sum = simd.mul_f32s(*sum, factor);
    }
}

/// Of the lanes, which the first vectors hold. It adds their upper half to their lower one, three times.
#[inline(always)]
fn total<S: Simd>(simd: S, vectors: &[S::f32s; LANES]) -> f32 {
    let half: [f32; 4] = match S::F32_LANES {
        LANES.. => return simd.reduce_sum_f32s(vectors[0]),
        4 => bytemuck::cast(simd.add_f32s(vectors[0], vectors[1])),
        _ => std::array::from_fn(|lane| cast_slice::<_, f32>(vectors)[lane] + cast_slice::<_, f32>(vectors)[lane + 4]),
    };
    (half[0] + half[2]) + (half[1] + half[3])
}
