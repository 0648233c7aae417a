//! How well each spot is fitted: the squared cosine between its counts and the fitted ones, with
//! counting noise taken out, so that a shallow spot is not marked down for being shallow.

use ndarray::{Array1, Array2, Axis, Zip};

use super::panel::Panel;
use super::summary::Summary;
use crate::compute::SparseRows;
use crate::data::{Monitor, text};
use crate::stats::median;

/// As a share of the median fit.
const POOR: f32 = 0.55;
/// With fewer weighted counts, a spot's fit can be poor by chance.
const TELLING_COUNTS: f32 = 300.0;

pub struct Goodness<'a> {
    profiles: &'a Array2<f32>,
    /// They give rare and abundant genes a like say.
    weights: Array1<f32>,
    /// Components by components: the weighted inner products of the profiles.
    overlaps: Array2<f32>,
    /// 1 for true counts, and 0 for values whose noise is unknown.
    noise: f32,
}

impl<'a> Goodness<'a> {
    pub fn new(profiles: &'a Array2<f32>, panel: &Panel, summary: &Summary) -> Self {
        let levels = panel.collapse(&summary.spots.profile.clone().insert_axis(Axis(0))).remove_axis(Axis(0));
        let weights = &panel.gene_weights / (&levels + median(levels.iter().copied()));
        Self {
            overlaps: profiles.t().dot(&(profiles * &weights.view().insert_axis(Axis(1)))),
            profiles,
            weights,
            noise: f32::from(summary.depth.whole),
        }
    }

    /// From 0 to 1, or NaN for a spot with no counts.
    pub fn of(&self, counts: &SparseRows, amounts: &Array2<f32>) -> Array1<f32> {
        Zip::indexed(amounts.rows()).par_map_collect(|spot, amounts| {
            let (mut shared, mut observed) = (0.0, 0.0);
            for at in counts.row(spot) {
                let weighted = f64::from(self.weights[at.column as usize]) * f64::from(at.value);
                shared += weighted * f64::from(amounts.dot(&self.profiles.row(at.column as usize)));
                // For a Poisson count y, the mean of y (y - 1) is the square of its mean.
                observed += weighted * f64::from(at.value - self.noise).max(0.0);
            }
            let fitted = f64::from(amounts.dot(&self.overlaps.dot(&amounts)));
            (shared * shared / (observed * fitted)).clamp(0.0, 1.0) as f32
        })
    }
}

/// A population of a few spots can escape the sample, and is then given to the known types.
pub fn note_misfits(fits: &[f32], totals: &[f32], monitor: &impl Monitor) {
    let telling = fits.iter().zip(totals).filter(|spot| *spot.1 >= TELLING_COUNTS).map(|spot| *spot.0);
    let typical = median(telling.clone());
    match telling.filter(|&fit| fit < POOR * typical).count() {
        0 => {}
        poor => monitor.note(format!(
            "The fit is far below the slide's median in {}. Trust the fractions there less: they may hold cells that \
             neither the reference nor Others describes. The map of the fit shows where.",
            text::count(poor, "spot")
        )),
    }
}
