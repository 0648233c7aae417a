//! The losses. Rows are a few values wide, so this is scalar code.

use super::Matrices;
use crate::compute::{QuadraticLoss, SoftmaxLoss, Step, softmax};

pub fn softmax_loss(op: &SoftmaxLoss, matrices: &mut Matrices, step: Step) {
    let [logits, targets, gradient, log] = matrices.get([op.logits, op.targets, op.gradient, op.log]);
    let (rows, columns) = (op.logits.rows, 0..op.logits.columns);
    let scale = op.weight / rows as f32;
    let mut loss = 0.0;
    for row in 0..rows {
        let mass: f32 = columns.clone().map(|column| targets.at(row, column)).sum();
        if mass == 0.0 {
            columns.clone().for_each(|column| *gradient.at_mut(row, column) = 0.0);
            continue;
        }
        let largest = columns.clone().map(|column| logits.at(row, column)).fold(f32::MIN, f32::max);
        let mut total = 0.0;
        for column in columns.clone() {
            // The floor keeps subnormal numbers out of the products that follow.
            let power = libm::expf((logits.at(row, column) - largest).max(-40.0));
            *gradient.at_mut(row, column) = power;
            total += power;
        }
        let log_total = largest + libm::logf(total);
        for column in columns.clone() {
            let target = targets.at(row, column);
            let slot = gradient.at_mut(row, column);
            *slot = scale * (mass * *slot / total - target);
            if target > 0.0 {
                loss += target * (libm::logf(target) - logits.at(row, column) + log_total);
            }
        }
    }
    *log.at_mut(step.place, op.log_column) = loss / rows as f32;
}

pub fn quadratic_loss(op: &QuadraticLoss, matrices: &mut Matrices) {
    let [logits, targets, curvature, gradient] = matrices.get([op.logits, op.targets, op.curvature, op.gradient]);
    let (rows, columns) = (op.logits.rows, op.logits.columns);
    for row in 0..rows {
        let shares = softmax((0..columns).map(|column| logits.at(row, column)));
        let flattened = softmax(shares.iter().copied());
        let slopes = Vec::from_iter((0..columns).map(|column| {
            let bent: f32 = shares.iter().enumerate().map(|(other, share)| share * curvature.at(column, other)).sum();
            2.0 * (bent - targets.at(row, column)) + op.evenness * (flattened[column] - 1.0 / columns as f32)
        }));
        let mean: f32 = shares.iter().zip(&slopes).map(|(share, slope)| share * slope).sum();
        for (column, (share, slope)) in shares.iter().zip(slopes).enumerate() {
            *gradient.at_mut(row, column) = share * (slope - mean) / rows as f32;
        }
    }
}
