//! Operations in which each value stands alone: gathering, dropout, ReLU and Adam.

use ndarray::Array2;
use pulp::Arch;
use rayon::prelude::*;

use super::blocked::{Line, SIDE, extent};
use super::{Matrices, vectorised};
use crate::compute::{Adam, Dropout, Gather, Rectify, Step};

pub fn gather(op: &Gather, table: &Array2<f32>, matrices: &mut Matrices, step: Step) {
    let values = table.as_slice().expect("a table is in row order");
    let places = op.first..op.first + op.count;
    let [output] = matrices.get([op.output]);
    output.par_panels_mut().enumerate().for_each(|(panel, lines)| {
        let width = extent(op.table.columns, panel);
        for (line, &pick) in lines[places.clone()].iter_mut().zip(&step.picks[places.clone()]) {
            let row = &values[pick as usize * op.table.columns + panel * SIDE..][..width];
            // A copy of known length is inlined; any other is a slow call in WebAssembly.
            match row.first_chunk() {
                Some(whole) => line.0 = *whole,
                None => line.0[..width].copy_from_slice(row),
            }
        }
    });
}

/// MurmurHash3's finaliser, as in `dropout.wgsl`.
#[inline(always)]
fn hash(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x85eb_ca6b);
    x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
    x ^ (x >> 16)
}

pub fn dropout(arch: Arch, op: &Dropout, matrices: &mut Matrices, step: Step) {
    let [input, output] = matrices.get([op.input, op.output]);
    let key = hash(step.seed.wrapping_add(op.salt));
    let (threshold, scale) = (op.threshold(), 1.0 / (1.0 - op.rate));
    output.par_panels_mut().enumerate().for_each(|(panel, output)| {
        vectorised(
            arch,
            #[inline(always)]
            || {
                for (row, (output, input)) in output.iter_mut().zip(input.panel(panel)).enumerate() {
                    let first = (row * op.input.columns + panel * SIDE) as u32;
                    let input = *input;
                    Line::each(|j| {
                        let kept = hash(key.wrapping_add(first.wrapping_add(j as u32) >> op.run_bits)) >= threshold;
                        output.0[j] = input.0[j] * f32::from_bits(scale.to_bits() * u32::from(kept));
                    });
                }
            },
        );
    });
}

pub fn rectify(arch: Arch, op: &Rectify, matrices: &mut Matrices) {
    let [input, output] = matrices.get([op.input, op.output]);
    output.par_panels_mut().enumerate().for_each(|(panel, output)| {
        vectorised(
            arch,
            #[inline(always)]
            || {
                for (output, input) in output.iter_mut().zip(input.panel(panel)) {
                    let kept = if op.is_backward { *output } else { *input };
                    Line::each(|j| output.0[j] = if input.0[j] > 0.0 { kept.0[j] } else { 0.0 });
                }
            },
        );
    });
}

pub fn adam(arch: Arch, op: &Adam, matrices: &mut Matrices, step: Step) {
    let [values, gradient, mean, square] = matrices.get([op.values, op.gradient, op.mean, op.square]);
    let panels = (values.par_panels_mut(), mean.par_panels_mut(), square.par_panels_mut());
    panels.into_par_iter().enumerate().for_each(|(panel, (values, mean, square))| {
        vectorised(
            arch,
            #[inline(always)]
            || adam_panel(op, op.rate * step.adam_correction, gradient.panel(panel), values, mean, square),
        );
    });
}

#[inline(always)]
fn adam_panel(op: &Adam, rate: f32, gradient: &[Line], values: &mut [Line], mean: &mut [Line], square: &mut [Line]) {
    // A rare gene's moments decay into subnormal numbers, on which many processors crawl.
    let flush = |x: f32| if x.abs() < 1e-30 { 0.0 } else { x };
    let Adam { decays: [mean_decay, square_decay], epsilon, .. } = *op;
    for (((gradient, values), mean), square) in gradient.iter().zip(values).zip(mean).zip(square) {
        Line::each(|j| {
            let g = gradient.0[j];
            mean.0[j] = flush(mean_decay * mean.0[j] + (1.0 - mean_decay) * g);
            square.0[j] = flush(square_decay * square.0[j] + (1.0 - square_decay) * g * g);
            values.0[j] -= rate * mean.0[j] / (square.0[j].sqrt() + epsilon);
        });
    }
}
