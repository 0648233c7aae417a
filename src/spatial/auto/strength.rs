//! Lets the slide set how much its spots borrow from their neighbours.

use ndarray::{Array1, Array2, Zip};

use super::model::Model;
use super::neighbours::Layout;
use super::panel::Panel;
use super::smoothing::Spots;
use crate::compute::{Backend, SparseRows};
use crate::data::{Monitor, Stage};
use crate::spatial::SpatialError;

const STRENGTHS: [f32; 7] = [0.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1_000.0];
/// The strength is chosen on this many patches of this many spots.
const PATCHES: usize = 4;
const PATCH_SPOTS: usize = 400;

/// The strength that predicts best, and the trial spots' amounts at it, from each half of the genes.
pub struct Trial {
    pub strength: f32,
    pub halves: [Array2<f32>; 2],
    /// Each trial spot's weighted counts.
    pub totals: Array1<f32>,
}

/// The log-likelihood of how each spot's counts fall among the genes that `gene_weights` keeps.
fn score(counts: &SparseRows, amounts: &Array2<f32>, profiles: &Array2<f32>, gene_weights: &Array1<f32>) -> f64 {
    let yields = gene_weights.dot(profiles);
    let by_spot = Zip::indexed(amounts.rows()).par_map_collect(|spot, amounts| {
        let total = amounts.dot(&yields);
        let counts = counts.row(spot).iter().filter(|at| total > 0.0 && gene_weights[at.column as usize] > 0.0);
        let term = |gene: usize| gene_weights[gene] * libm::logf(amounts.dot(&profiles.row(gene)) / total + 1e-12);
        counts.map(|at| f64::from(at.value * term(at.column as usize))).sum::<f64>()
    });
    by_spot.sum()
}

/// Fits half of the genes at rising strengths, for as long as that predicts the other half better.
pub async fn choose_strength(
    panel: &Panel<'_>,
    layout: &Layout<'_>,
    model: &Model,
    gene_weights: &Array1<f32>,
    backend: &mut impl Backend,
    monitor: &impl Monitor,
) -> Result<Trial, SpatialError> {
    let profiles = &model.profiles;
    let patches = layout.order.chunks(PATCH_SPOTS);
    let stride = patches.len().div_ceil(PATCHES);
    let chosen = Vec::from_iter(patches.skip(stride / 2).step_by(stride).flatten().copied());
    let spots = Spots::new(panel, layout.patch(&chosen, 0));
    let half =
        |parity| Zip::indexed(gene_weights).map_collect(|gene, &weight| if gene % 2 == parity { weight } else { 0.0 });
    let (fitted, held_out) = (half(0), half(1));

    let (mut best_score, mut strength, mut first) =
        (f64::NEG_INFINITY, 0.0, Array2::zeros((chosen.len(), profiles.ncols())));
    for (index, candidate) in STRENGTHS.into_iter().enumerate() {
        monitor.advance(Stage::Learning, 0.8 + 0.2 * index as f32 / STRENGTHS.len() as f32).await?;
        let amounts = spots.fit(model, &fitted, candidate, backend).await?;
        match score(&spots.counts, &amounts, profiles, &held_out) {
            better if better > best_score => (best_score, strength, first) = (better, candidate, amounts),
            _ => break,
        }
    }
    let second = spots.fit(model, &held_out, strength, backend).await?;
    Ok(Trial { strength, halves: [first, second], totals: spots.weighted_totals(gene_weights) })
}
