//! Operations that sum down columns: batch norm fused with ELU, its gradient, and plain sums.
//! Each panel is one task.

use pulp::Arch;
use rayon::prelude::*;

use super::blocked::Line;
use super::{Matrices, vectorised};
use crate::compute::{ColumnSums, NormElu, NormEluGradient, Statistics};

#[inline(always)]
fn sum(lines: &[Line]) -> Line {
    let mut sums = Line::ZERO;
    for line in lines {
        Line::each(|j| sums.0[j] += line.0[j]);
    }
    sums
}

pub fn column_sums(arch: Arch, op: &ColumnSums, matrices: &mut Matrices) {
    let [input, output] = matrices.get([op.input, op.output]);
    output.par_panels_mut().enumerate().for_each(|(panel, output)| {
        output[0] = vectorised(
            arch,
            #[inline(always)]
            || sum(input.panel(panel)),
        );
    });
}

/// `x` above zero and `exp(x) - 1` below, without a branch or a call, so that it vectorises.
#[inline(always)]
fn elu(x: f32) -> f32 {
    // Adding this rounds to a whole number and leaves it in the low bits.
    const ROUND: f32 = 1.5 * (1 << 23) as f32;
    // Below this, exp(x) - 1 rounds to -1.
    let clamped = if x < -20.0 { -20.0 } else { x };
    let rounded = clamped * std::f32::consts::LOG2_E + ROUND;
    let rest = clamped - (rounded - ROUND) * std::f32::consts::LN_2;
    let power_of_two = f32::from_bits((rounded.to_bits() << 23).wrapping_add(1f32.to_bits()));
    let series = 1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0 + rest * (1.0 / 720.0)));
    let exp_of_rest = 1.0 + rest * (1.0 + rest * (0.5 + rest * series));
    if x < 0.0 { exp_of_rest * power_of_two - 1.0 } else { x }
}

#[inline(always)]
fn mean_and_variance(lines: &[Line]) -> [Line; 2] {
    let share = 1.0 / lines.len() as f32;
    let mut mean = sum(lines);
    Line::each(|j| mean.0[j] *= share);
    let mut variance = Line::ZERO;
    for line in lines {
        Line::each(|j| variance.0[j] += (line.0[j] - mean.0[j]) * (line.0[j] - mean.0[j]));
    }
    Line::each(|j| variance.0[j] *= share);
    [mean, variance]
}

pub fn forward(arch: Arch, op: &NormElu, matrices: &mut Matrices) {
    let [input, affine, output, running, applied] =
        matrices.get([op.input, op.affine, op.output, op.running, op.applied]);
    let panels = (output.par_panels_mut(), running.par_panels_mut(), applied.par_panels_mut());
    panels.into_par_iter().enumerate().for_each(|(panel, (output, running, applied))| {
        vectorised(
            arch,
            #[inline(always)]
            || forward_panel(op, input.panel(panel), affine.panel(panel), output, running, applied),
        );
    });
}

#[inline(always)]
fn forward_panel(
    op: &NormElu,
    input: &[Line],
    affine: &[Line],
    output: &mut [Line],
    running: &mut [Line],
    applied: &mut [Line],
) {
    let [mean, variance] = match op.statistics {
        Statistics::Running => [running[0], running[1]],
        Statistics::Batch { momentum } => {
            let batch = mean_and_variance(input);
            for (running, batch) in running.iter_mut().zip(&batch) {
                Line::each(|j| running.0[j] = momentum * running.0[j] + (1.0 - momentum) * batch.0[j]);
            }
            batch
        }
    };
    applied[0] = mean;
    Line::each(|j| applied[1].0[j] = 1.0 / (variance.0[j] + op.epsilon).sqrt());
    let (mut scale, mut shift) = (affine[0], affine[1]);
    Line::each(|j| scale.0[j] *= applied[1].0[j]);
    Line::each(|j| shift.0[j] -= scale.0[j] * mean.0[j]);
    for (output, input) in output.iter_mut().zip(input) {
        Line::each(
            #[inline(always)]
            |j| output.0[j] = elu(input.0[j] * scale.0[j] + shift.0[j]),
        );
    }
}

pub fn backward(arch: Arch, op: &NormEluGradient, matrices: &mut Matrices) {
    let NormElu { input, output, affine, applied, .. } = op.forward;
    let [input, output, affine, applied, gradient, affine_gradient] =
        matrices.get([input, output, affine, applied, op.gradient, op.affine_gradient]);
    let panels = gradient.par_panels_mut().zip(affine_gradient.par_panels_mut());
    panels.enumerate().for_each(|(panel, (gradient, affine_gradient))| {
        let [input, output, affine, applied] = [&input, &output, &affine, &applied].map(|matrix| matrix.panel(panel));
        vectorised(
            arch,
            #[inline(always)]
            || backward_panel(input, output, affine, applied, gradient, affine_gradient),
        );
    });
}

#[inline(always)]
fn backward_panel(
    input: &[Line],
    output: &[Line],
    affine: &[Line],
    applied: &[Line],
    gradient: &mut [Line],
    affine_gradient: &mut [Line],
) {
    let (mean, precision) = (applied[0], applied[1]);
    let (mut of_scale, mut of_shift) = (Line::ZERO, Line::ZERO);
    for ((gradient, input), output) in gradient.iter_mut().zip(input).zip(output) {
        Line::each(|j| {
            // Below zero, ELU's slope is its value plus one.
            let below = if output.0[j] < 0.0 { output.0[j] } else { 0.0 };
            gradient.0[j] *= below + 1.0;
            of_shift.0[j] += gradient.0[j];
            of_scale.0[j] += gradient.0[j] * (input.0[j] - mean.0[j]);
        });
    }
    Line::each(|j| of_scale.0[j] *= precision.0[j]);
    affine_gradient.copy_from_slice(&[of_scale, of_shift]);

    let share = 1.0 / input.len() as f32;
    let [mut gain, mut slope, mut offset] = [Line::ZERO; 3];
    Line::each(|j| {
        gain.0[j] = affine[0].0[j] * precision.0[j];
        slope.0[j] = of_scale.0[j] * precision.0[j] * share;
        offset.0[j] = of_shift.0[j] * share - slope.0[j] * mean.0[j];
    });
    for (gradient, input) in gradient.iter_mut().zip(input) {
        Line::each(|j| gradient.0[j] = gain.0[j] * (gradient.0[j] - offset.0[j] - slope.0[j] * input.0[j]));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn elu_is_accurate_to_rounding() {
        for x in (-40_000..2_000).map(|step| step as f32 * 1e-3).chain([-1e30, 1e30]) {
            let exact = if x < 0.0 { x.exp_m1() } else { x };
            assert!((super::elu(x) - exact).abs() < 3e-7, "at {x}");
        }
    }
}
