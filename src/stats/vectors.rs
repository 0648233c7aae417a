//! Arithmetic on slices. Sums run over a fixed number of lanes, so every machine rounds them alike.

use ndarray::Array2;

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

#[inline]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| a * b)
}

#[inline]
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| (a - b) * (a - b))
}

#[inline]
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
pub fn pick_rows(matrix: ndarray::ArrayView2<f32>, rows: &[usize]) -> Array2<f32> {
    Array2::from_shape_fn((rows.len(), matrix.ncols()), |(row, column)| matrix[[rows[row], column]])
}
