//! Arithmetic on slices. Sums run over a fixed number of lanes, so every machine rounds them alike.

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

const LANES: usize = 8;

#[inline(always)]
fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    a_rest.iter().zip(b_rest).fold(sums.iter().sum(), |sum, (&a, &b)| sum + term(a, b))
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| a * b)
}

#[inline]
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| (a - b) * (a - b))
}

#[inline(always)]
pub fn add_scaled(sums: &mut [f32], factor: f32, values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// Scales to length 1 unless all are zero, and returns the length before.
pub fn normalise(values: &mut [f32]) -> f32 {
    let length = dot(values, values).sqrt();
    if length > 0.0 {
        values.iter_mut().for_each(|value| *value /= length);
    }
    length
}

/// The mean of one or more rows.
pub fn mean_row(matrix: &Array2<f32>, rows: &[usize]) -> Vec<f32> {
    let mut mean = vec![0.0; matrix.ncols()];
    rows.iter().for_each(|&place| add_scaled(&mut mean, 1.0 / rows.len() as f32, row(matrix, place)));
    mean
}

#[inline]
pub fn row(matrix: &Array2<f32>, row: usize) -> &[f32] {
    matrix.row(row).to_slice().expect("the matrix is in row order")
}

#[inline]
pub fn row_mut(matrix: &mut Array2<f32>, row: usize) -> &mut [f32] {
    matrix.row_mut(row).into_slice().expect("the matrix is in row order")
}

/// These rows, in row order.
pub fn pick_rows(matrix: ArrayView2<f32>, rows: &[usize]) -> Array2<f32> {
    Array2::from_shape_fn((rows.len(), matrix.ncols()), |(row, column)| matrix[[rows[row], column]])
}

/// These columns, in row order.
pub fn pick_columns(matrix: ArrayView2<f32>, columns: &[usize]) -> Array2<f32> {
    Array2::from_shape_fn((matrix.nrows(), columns.len()), |(row, column)| matrix[[row, columns[column]]])
}

/// A product too small to be worth a back end. It is in row order, and skips the zeros of `left`.
pub fn product(left: &Array2<f32>, right: &Array2<f32>) -> Array2<f32> {
    let (right, mut product) = (right.as_standard_layout(), Array2::zeros((left.nrows(), right.ncols())));
    product.axis_iter_mut(Axis(0)).into_par_iter().zip(left.axis_iter(Axis(0))).for_each(|(mut sums, factors)| {
        let terms = factors.iter().zip(right.rows()).filter(|(factor, _)| **factor != 0.0);
        terms.for_each(|(&factor, values)| sums.scaled_add(factor, &values));
    });
    product
}

/// The natural log of a positive, normal number. It has no branch, so a loop that calls it can be vectorised.
#[inline(always)]
pub fn ln(value: f32) -> f32 {
    // The value is a power of two times a number near 1, whose log is a short series in the area tangent.
    let exponent = (value.to_bits() as i32).wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let near_one = f32::from_bits((value.to_bits() as i32).wrapping_sub(exponent << 23) as u32);
    let x = (near_one - 1.0) / (near_one + 1.0);
    let square = x * x;
    // An infinite value, or one that is not a number, must not pass for a finite one.
    let fault = value * 0.0;
    exponent as f32 * std::f32::consts::LN_2
        + x * (2.0 + square * (2.0 / 3.0 + square * (0.4 + square * (2.0 / 7.0))))
        + fault
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_quick_log_is_as_exact_as_its_type() {
        for value in (-8_000..8_000).map(|step| libm::expf(step as f32 / 100.0)) {
            assert!((super::ln(value) - libm::logf(value)).abs() <= 2e-7 * libm::logf(value).abs().max(1.0), "{value}");
        }
        assert!(super::ln(f32::INFINITY).is_nan() && super::ln(f32::NAN).is_nan());
    }
}
