//! Fits spots with the profiles held fixed, each borrowing from its neighbours.
//!
//! A spot gets `strength` extra counts that are already shared out as its neighbours' are. They
//! settle what its own counts leave open, such as which of two related types it holds. Smoothing is
//! skipped where a spot's counts contradict its neighbours'.

use ndarray::{Array1, Array2, Zip};
use rayon::prelude::*;

use super::mixture::{Mixture, sharpen};
use super::model::Model;
use super::neighbours::Patch;
use super::panel::Panel;
use crate::compute::{Backend, GpuError, SparseRows};
use crate::level::TUNING;
use crate::stats::median;

const STEPS: usize = 30;
/// By this step the spots have settled, and smoothing is weakened for those that still pull away.
const SETTLED: usize = 14;
/// Keeps rounding errors from counting as odd where every spot fits.
const LEAST_TYPICAL_PULL: f32 = 0.1;

pub struct Spots {
    patch: Patch,
    pub counts: SparseRows,
}

impl Spots {
    pub fn new(panel: &Panel, patch: Patch) -> Self {
        let rows: Vec<_> = patch.spots.par_iter().map(|&spot| panel.spot(spot as usize)).collect();
        Self { counts: SparseRows::new(panel.width(), rows), patch }
    }

    pub fn weighted_totals(&self, gene_weights: &Array1<f32>) -> Array1<f32> {
        self.counts.iter().map(|row| row.iter().map(|at| at.value * gene_weights[at.column as usize]).sum()).collect()
    }

    /// Spots by components: amounts, all zero for a spot with no counts.
    pub async fn fit(
        &self,
        model: &Model,
        gene_weights: &Array1<f32>,
        strength: f32,
        backend: &mut impl Backend,
    ) -> Result<Array2<f32>, GpuError> {
        let (profiles, negligible) = (&model.profiles, &model.negligible_shares);
        let mut mixture = Mixture::new(backend, &self.counts, gene_weights, profiles);
        let yields = mixture.yields(profiles);
        let mut before = mixture.warm_up(profiles).await? * &yields;
        let mut strengths = Array1::from_elem(self.counts.rows(), strength);
        for step in 0..STEPS {
            let mut counts = mixture.counts_by_spot(&(&before / &yields)).await?;
            if step == SETTLED {
                strengths *= &conformity(&before, &counts);
            }
            Zip::indexed(counts.rows_mut()).and(&strengths).par_for_each(|spot, mut counts, &strength| {
                let neighbours = self.patch.neighbours[spot].iter().map(|&other| other as usize);
                let around: f32 = neighbours.clone().map(|other| mixture.totals[other]).sum();
                if strength > 0.0 && around > 0.0 {
                    neighbours.for_each(|other| counts.scaled_add(strength / around, &before.row(other)));
                }
                sharpen(counts, mixture.totals[spot], negligible);
            });
            before = counts;
        }
        Ok(before / yields)
    }
}

/// Near 1 for a usual spot, and near 0 for one whose own counts pull hard away from its fit.
/// The pull is the chi-squared distance that a step without neighbours would move it.
fn conformity(fitted: &Array2<f32>, own: &Array2<f32>) -> Array1<f32> {
    let pulls = Zip::from(fitted.rows()).and(own.rows()).par_map_collect(|fitted, own| {
        Zip::from(fitted).and(own).fold(0.0, |sum, fitted, own| sum + (own - fitted) * (own - fitted) / (fitted + 1.0))
    });
    let odd = TUNING.outlier_spot * median(pulls.iter().copied().filter(|&pull| pull > 0.0)).max(LEAST_TYPICAL_PULL);
    pulls.mapv(|pull| 1.0 / (1.0 + (pull / odd) * (pull / odd)))
}
