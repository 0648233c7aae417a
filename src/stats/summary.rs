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

/// How near estimates are to measurements. A score that is undefined is NaN.
#[derive(Clone, Copy, Debug)]
pub struct Agreement {
    /// Lin's concordance: 1 only on the diagonal, where r is 1 on any rising line.
    pub ccc: f32,
    pub rmse: f32,
    pub r: f32,
}

impl Agreement {
    /// Leaves out pairs with a NaN.
    pub fn of(pairs: impl IntoIterator<Item = [f32; 2]>) -> Self {
        let pairs = pairs.into_iter().filter(|[x, y]| !x.is_nan() && !y.is_nan());
        let (x, y): (Vec<_>, Vec<_>) = pairs.map(|[x, y]| (f64::from(x), f64::from(y))).unzip();
        let ((x_mean, x_sd), (y_mean, y_sd)) = (mean_and_sd(&x), mean_and_sd(&y));
        let error = mean(x.iter().zip(&y).map(|(x, y)| (x - y) * (x - y)));
        let by_chance = x_sd * x_sd + y_sd * y_sd + (x_mean - y_mean).powi(2);
        let r = pearson(&x, &y).unwrap_or(f64::NAN);
        Self { ccc: (1.0 - error / by_chance) as f32, rmse: error.sqrt() as f32, r: r as f32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_values_worked_on_paper() {
        assert_eq!(mean_and_sd(&[2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0]), (5.0, 2.0));
        assert!((pearson(&[1.0, 2.0, 3.0], &[1.0, 3.0, 2.0]).unwrap() - 0.5).abs() < 1e-12);
        assert_eq!(pearson(&[1.0, 1.0], &[1.0, 2.0]), None);
        let Agreement { ccc, rmse, r } = Agreement::of([[0.0, 1.0], [2.0, 3.0], [f32::NAN, 9.0]]);
        assert_eq!([ccc, rmse, r], [2.0 / 3.0, 1.0, 1.0]);
    }
}
