//! Means, spreads and correlation.

/// NaN for no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The standard deviation is the population's.
pub fn mean_and_sd(values: &[f64]) -> (f64, f64) {
    let centre = mean(values.iter().copied());
    (centre, mean(values.iter().map(|value| (value - centre) * (value - centre))).sqrt())
}

/// Pearson's r, or `None` if either side is constant.
pub fn pearson(x: &[f64], y: &[f64]) -> Option<f64> {
    let ((x_mean, x_sd), (y_mean, y_sd)) = (mean_and_sd(x), mean_and_sd(y));
    let covariance = mean(x.iter().zip(y).map(|(x, y)| (x - x_mean) * (y - y_mean)));
    (x_sd > 0.0 && y_sd > 0.0).then(|| covariance / (x_sd * y_sd))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_values_worked_on_paper() {
        assert_eq!(mean_and_sd(&[2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0]), (5.0, 2.0));
        assert!((pearson(&[1.0, 2.0, 3.0], &[1.0, 3.0, 2.0]).unwrap() - 0.5).abs() < 1e-12);
        assert_eq!(pearson(&[1.0, 1.0], &[1.0, 2.0]), None);
    }
}
