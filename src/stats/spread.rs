//! The centre and the spread of a set of values, as a box plot shows them.

use serde::{Deserialize, Serialize};

use super::mean_and_sd;

/// Everything but the count is NaN where there are no values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub count: usize,
    pub mean: f32,
    /// The population's.
    pub sd: f32,
    /// At [`Self::PERCENTS`], interpolated as by NumPy's `percentile`.
    pub percentiles: [f32; 5],
}

impl Spread {
    pub const PERCENTS: [usize; 5] = [5, 25, 50, 75, 95];

    /// Leaves out NaN.
    pub fn of(values: impl IntoIterator<Item = f32>) -> Self {
        let mut values: Vec<_> = values.into_iter().filter(|value| !value.is_nan()).map(f64::from).collect();
        values.sort_unstable_by(f64::total_cmp);
        let percentile = |percent: usize| {
            let place = values.len().checked_sub(1)? as f64 * percent as f64 / 100.0;
            let [below, above] = [place.floor(), place.ceil()].map(|place| values[place as usize]);
            Some((below + (above - below) * place.fract()) as f32)
        };
        let (mean, sd) = mean_and_sd(&values);
        let percentiles = Self::PERCENTS.map(|percent| percentile(percent).unwrap_or(f32::NAN));
        Self { count: values.len(), mean: mean as f32, sd: sd as f32, percentiles }
    }

    pub fn median(&self) -> f32 {
        self.percentiles[2]
    }
}
