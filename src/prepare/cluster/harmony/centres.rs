//! Harmony's first centres: k-means on the cells' directions, started by k-means++.

use ndarray::Array2;
use rand::distr::weighted::WeightedIndex;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use super::directions;
use crate::compute::{Backend, Halt, Transpose};
use crate::data::{Monitor, Stage};
use crate::stats::vectors::{add_scaled, pick_rows, row, row_mut, squared_distance};

/// 200 for each centre. Harmony's own rounds then use every cell.
const MOST_CELLS: usize = 20_000;
const ROUNDS: usize = 10;

/// A direction for each cluster.
pub async fn k_means(
    scores: &Array2<f32>,
    clusters: usize,
    rng: &mut impl Rng,
    backend: &mut impl Backend,
    monitor: &impl Monitor,
) -> Result<Array2<f32>, Halt> {
    let mut sample = Vec::from_iter(0..scores.nrows());
    sample.shuffle(rng);
    sample.truncate(MOST_CELLS);
    let points = directions(pick_rows(scores.view(), &sample));
    let mut centres = pick_rows(points.view(), &spread_out(&points, clusters, rng));
    for _ in 0..ROUNDS {
        monitor.advance(Stage::Harmony, 0.0).await?;
        let cosines = backend.multiply(points.view(), centres.view(), Transpose::Right).await?;
        // A centre that no cell chooses stays where it is.
        let mut sums = centres * 1e-3;
        for point in 0..points.nrows() {
            let cosines = row(&cosines, point);
            let nearest = (1..clusters).fold(0, |best, next| if cosines[next] > cosines[best] { next } else { best });
            add_scaled(row_mut(&mut sums, nearest), 1.0, row(&points, point));
        }
        centres = directions(sums);
    }
    Ok(centres)
}

/// Picks each point with odds of its squared distance from the nearest earlier pick.
fn spread_out(points: &Array2<f32>, count: usize, rng: &mut impl Rng) -> Vec<usize> {
    let (mut picks, mut gaps) = (vec![0], vec![f32::MAX; points.nrows()]);
    while picks.len() < count {
        let latest = row(points, picks[picks.len() - 1]);
        for (point, gap) in gaps.iter_mut().enumerate() {
            *gap = gap.min(squared_distance(row(points, point), latest));
        }
        picks.push(WeightedIndex::new(&gaps).map_or(0, |odds| rng.sample(odds)));
    }
    picks
}
