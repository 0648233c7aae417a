//! How close a map from an incomplete reference comes to the map from a full one.

use ndarray::Array1;

use super::paired;
use crate::data::{Cancelled, Fractions, Monitor, OTHERS, Stage};
use crate::stats::{mean, pearson, spearman};

/// Of one type, over the spots that both maps fitted. A correlation is NaN if either side is constant.
pub struct Agreement {
    /// A place among the map's types.
    pub cell_type: usize,
    /// What the full map gives each spot.
    pub counterpart: Array1<f32>,
    pub spearman: f32,
    pub pearson: f32,
    pub rmse: f32,
    /// In the map, then in the full map.
    pub means: [f32; 2],
}

/// For each type that both maps have. `Others` stands against the full map's `absent` types and
/// its own `Others`, together.
pub async fn agreement(
    map: &Fractions,
    full: &Fractions,
    absent: &[String],
    monitor: &impl Monitor,
) -> Result<Vec<Agreement>, Cancelled> {
    let mut found = Vec::new();
    for (cell_type, name) in map.types.iter().enumerate() {
        monitor.advance(Stage::Evaluating, cell_type as f32 / map.types.len() as f32).await?;
        let counts = |other: &String| other == name || name == OTHERS && absent.contains(other);
        let parts = full.types.iter().zip(full.values.columns()).filter(|(other, _)| counts(other));
        let Some(counterpart) = parts.map(|(_, part)| part.to_owned()).reduce(|sum, part| sum + part) else { continue };
        let (x, y) = paired(map.values.column(cell_type), counterpart.view());
        found.push(Agreement {
            cell_type,
            spearman: spearman(&x, &y).unwrap_or(f64::NAN) as f32,
            pearson: pearson(&x, &y).unwrap_or(f64::NAN) as f32,
            rmse: mean(x.iter().zip(&y).map(|(x, y)| (x - y) * (x - y))).sqrt() as f32,
            means: [x, y].map(|values| mean(values) as f32),
            counterpart,
        });
    }
    Ok(found)
}
