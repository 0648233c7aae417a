//! Shares out sparse counts among the components of a mixture. Each block of 64 rows is one task.

use pulp::Arch;
use rayon::prelude::*;

use super::blocked::{Blocked, SIDE, extent};
use super::{Matrices, vectorised};
use crate::compute::{Apportion, NonZero, SparseRows};

/// Sums run over this many lanes whatever the vector width, which keeps their order fixed.
const LANES: usize = 8;
type Lanes = [f32; LANES];

pub fn apportion(arch: Arch, op: &Apportion, counts: &SparseRows, matrices: &mut Matrices) {
    let [rows, columns, output] = matrices.get([op.rows, op.columns, op.output]);
    let width = rows.columns.div_ceil(LANES);
    let mut packed = vec![[0.0; LANES]; columns.rows * width];
    packed.chunks_mut(width).enumerate().for_each(|(row, into)| unpack(columns, row, into));

    let bands = output.bands();
    let mut blocks_by_band: Vec<Vec<_>> = (0..bands).map(|_| Vec::new()).collect();
    output.blocks.iter_mut().enumerate().for_each(|(index, block)| blocks_by_band[index % bands].push(block));
    blocks_by_band.into_par_iter().enumerate().for_each(|(band, mut blocks)| {
        let (mut factors, mut sums) = (vec![[0.0; LANES]; width], vec![[0.0; LANES]; width]);
        for line in 0..extent(rows.rows, band) {
            let row = band * SIDE + line;
            unpack(rows, row, &mut factors);
            let counts = counts.row(row);
            vectorised(
                arch,
                #[inline(always)]
                || match width {
                    1 => in_registers::<1>(counts, &factors, &packed, &mut sums),
                    2 => in_registers::<2>(counts, &factors, &packed, &mut sums),
                    3 => in_registers::<3>(counts, &factors, &packed, &mut sums),
                    4 => in_registers::<4>(counts, &factors, &packed, &mut sums),
                    _ => share_out(counts, &factors, &packed, &mut sums),
                },
            );
            for (block, sums) in blocks.iter_mut().zip(sums.as_flattened().chunks(SIDE)) {
                block[line].0[..sums.len()].copy_from_slice(sums);
            }
        }
    });
}

/// Copies a row, and leaves the lanes past its end as they are.
fn unpack(matrix: &Blocked, row: usize, into: &mut [Lanes]) {
    for (panel, into) in into.as_flattened_mut()[..matrix.columns].chunks_mut(SIDE).enumerate() {
        into.copy_from_slice(&matrix.panel(panel)[row].0[..into.len()]);
    }
}

#[inline(always)]
fn in_registers<const WIDTH: usize>(counts: &[NonZero], factors: &[Lanes], columns: &[Lanes], output: &mut [Lanes]) {
    let factors: [Lanes; WIDTH] = std::array::from_fn(|part| factors[part]);
    let mut sums = [[0.0; LANES]; WIDTH];
    share_out(counts, &factors, columns, &mut sums);
    output.copy_from_slice(&sums);
}

#[inline(always)]
fn share_out(counts: &[NonZero], factors: &[Lanes], columns: &[Lanes], sums: &mut [Lanes]) {
    let width = factors.len();
    sums.fill([0.0; LANES]);
    for count in counts {
        let column = &columns[count.column as usize * width..][..width];
        let mut dot = [0.0; LANES];
        for (factors, column) in factors.iter().zip(column) {
            dot = std::array::from_fn(|lane| dot[lane] + factors[lane] * column[lane]);
        }
        let half: [f32; 4] = std::array::from_fn(|lane| dot[lane] + dot[lane + 4]);
        let ratio = count.value / ((half[0] + half[2]) + (half[1] + half[3]) + Apportion::LEAST_MEAN);
        for (sums, column) in sums.iter_mut().zip(column) {
            *sums = std::array::from_fn(|lane| sums[lane] + ratio * column[lane]);
        }
    }
    for (sums, factors) in sums.iter_mut().zip(factors) {
        *sums = std::array::from_fn(|lane| sums[lane] * factors[lane]);
    }
}
