//! How DoubletFinder judges a pK: by how well its scores fall into two groups, whatever the pN.

use std::f64::consts::PI;

use ndarray::Array2;

use crate::stats::{mean, mean_and_sd};

const GRID: usize = 401;

/// The bimodality coefficient of the heights of the scores' density, over their range. 0 if all are equal.
fn of(scores: &[f32]) -> f64 {
    let mut scores = Vec::from_iter(scores.iter().copied().map(f64::from));
    scores.sort_unstable_by(f64::total_cmp);
    let (least, most, count) = (scores[0], scores[scores.len() - 1], scores.len() as f64);
    if least == most {
        return 0.0;
    }
    // Wand and Jones's oversmoothed bandwidth, the default of R's bkde.
    let bandwidth = libm::pow(4.0 * PI, -0.1) * libm::pow(243.0 / (35.0 * count), 0.2) * mean_and_sd(&scores).1;
    let distinct = Vec::from_iter(scores.chunk_by(|a, b| a == b).map(|tied| (tied[0], tied.len() as f64)));
    let height = |step: usize| {
        let at = least + (most - least) * step as f64 / (GRID - 1) as f64;
        let offsets = distinct.iter().map(|&(score, tied)| ((score - at) / bandwidth, tied));
        let near = offsets.filter(|(offset, _)| offset.abs() < 4.0);
        near.map(|(offset, tied)| tied * libm::exp(-offset * offset / 2.0)).sum::<f64>()
    };
    coefficient(&Vec::from_iter((0..GRID).map(height)))
}

/// Sarle's: (skewness squared + 1) / kurtosis.
fn coefficient(values: &[f64]) -> f64 {
    let (centre, sd) = mean_and_sd(values);
    let standard = || values.iter().map(|value| (value - centre) / sd);
    let (skewness, kurtosis) = (mean(standard().map(|z| z * z * z)), mean(standard().map(|z| z * z * z * z)));
    if sd > 0.0 { (skewness * skewness + 1.0) / kurtosis } else { 0.0 }
}

/// BCmvn of the pK in one column. `scores` has a table for each pN.
pub(super) fn normalised(scores: &[Array2<f32>], column: usize) -> f64 {
    mean_over_variance(&Vec::from_iter(scores.iter().map(|scores| of(&scores.column(column).to_vec()))))
}

fn mean_over_variance(coefficients: &[f64]) -> f64 {
    let ((centre, sd), count) = (mean_and_sd(coefficients), coefficients.len() as f64);
    if sd > 0.0 { centre / (sd * sd * count / (count - 1.0)) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_values_worked_on_paper() {
        assert!((coefficient(&[0.0, 0.0, 0.0, 5.0]) - 1.0).abs() < 1e-12);
        let uniform = Vec::from_iter((0..1_000).map(f64::from));
        assert!((coefficient(&uniform) - 5.0 / 9.0).abs() < 1e-5);
        assert!((mean_over_variance(&[0.5, 0.6, 0.7]) - 60.0).abs() < 1e-9);
        assert_eq!([of(&[0.2; 9]), mean_over_variance(&[0.0; 6])], [0.0; 2]);
    }
}
