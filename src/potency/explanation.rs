//! The genes behind a call.
//!
//! At a group's mean, the model's log odds of the state are differentiated by each component and programme, and through
//! those by each gene. A gene's part is that slope times how far its level lies above the training cells' mean.

use ndarray::{Array1, ArrayView1, Axis};

use super::{Model, Predictor, State};
use crate::compute::{Device, Halt};
use crate::data::blocks::spaced;
use crate::data::{Counts, Monitor};
use crate::stats::{best_first, mean};

const MOST_CELLS: usize = 200;
const MOST_GENES: usize = 10;
/// Wide enough to cross the splits of a tree.
const STEP: f32 = 0.25;

impl<'a> Predictor<'a> {
    /// The raised genes that speak most for `state` in one or more cells, strongest first.
    pub async fn genes_behind(
        &self,
        state: State,
        counts: &Counts,
        cells: &[usize],
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Vec<&'a str>, Halt> {
        let (Model { features, ensemble, genes, .. }, cells) = (self.model, spaced(cells, MOST_CELLS));
        let (profiles, components) = self.profiles(counts, &cells, device, monitor).await?;
        let centre =
            [&components, &profiles.programmes].map(|rows| (rows.sum_axis(Axis(0)) / cells.len() as f32).to_vec());
        let log_odds = |side: usize, place: usize, step: f32| {
            let mut point = centre.clone();
            point[side][place] += step;
            let chance = ensemble.chances(&features.of(&point[0], ArrayView1::from(&point[1]))).0[state as usize];
            libm::logf((chance + 1e-4) / (1.0 - chance + 1e-4))
        };
        let [by_component, by_programme] = [0, 1].map(|side| {
            let slope = |place| (log_odds(side, place, STEP) - log_odds(side, place, -STEP)) / (2.0 * STEP);
            Array1::from_iter((0..centre[side].len()).map(slope))
        });
        let length =
            mean(profiles.levels.iter().map(|levels| self.projector.length(&self.frame, levels).into())) as f32;
        let mut slopes = self.projector.weights.dot(&by_component) / length;
        for (programme, slope) in features.programmes.iter().zip(by_programme) {
            let share = slope / programme.counted(&self.alignment.measured) as f32;
            programme.genes.iter().for_each(|&gene| slopes[gene] += share);
        }

        let mut excess = Vec::from_iter(features.components.means.iter().map(|mean| -mean));
        profiles.levels.iter().flatten().for_each(|at| excess[at.column as usize] += at.value / cells.len() as f32);
        let parts = Vec::from_iter(excess.iter().zip(slopes).map(|(excess, slope)| excess.max(0.0) * slope));
        let telling = best_first(&parts).into_iter().take(MOST_GENES).filter(|&gene| parts[gene] > 0.0);
        Ok(telling.map(|gene| genes[gene].as_str()).collect())
    }
}
