//! Which types lie together: Spearman's correlation across spots.

use ndarray::Array2;
use rayon::prelude::*;

use crate::data::{Cancelled, Fractions, Monitor, Stage};
use crate::stats::{mean_and_sd, ranks};

/// Types by types. NaN for a type whose fraction is the same in every spot.
pub async fn correlations(map: &Fractions, monitor: &impl Monitor) -> Result<Array2<f32>, Cancelled> {
    let types = map.types.len();
    let (mut standardised, mut matrix) = (Vec::<Vec<f32>>::new(), Array2::zeros((types, types)));
    for (row, column) in map.values.columns().into_iter().enumerate() {
        monitor.advance(Stage::Evaluating, row as f32 / types as f32).await?;
        let ranks = ranks(&Vec::from_iter(column.iter().filter(|value| !value.is_nan()).map(|&value| value.into())));
        let (mean, sd) = mean_and_sd(&ranks);
        standardised.push(ranks.iter().map(|rank| ((rank - mean) / sd) as f32).collect());
        let with = |other: &Vec<f32>| {
            let products = other.iter().zip(&standardised[row]).map(|(&x, &y)| f64::from(x) * f64::from(y));
            ((products.sum::<f64>() / ranks.len() as f64) as f32).clamp(-1.0, 1.0)
        };
        for (other, rho) in standardised.par_iter().map(with).collect::<Vec<_>>().into_iter().enumerate() {
            (matrix[[row, other]], matrix[[other, row]]) = (rho, rho);
        }
    }
    Ok(matrix)
}
