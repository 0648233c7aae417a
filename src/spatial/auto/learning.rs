//! Learns what all spots share: each gene's platform factor, and the free profiles.

use ndarray::{Array1, Array2, Axis, Zip, concatenate, s};

use super::mixture::{Mixture, sharpen};
use crate::compute::{Backend, SparseRows};
use crate::data::{Monitor, Stage};
use crate::spatial::SpatialError;
use crate::stats::quantile;

/// Counts that hold a platform factor at 1, and a type's own factor, before the data speak.
const PLATFORM_PRIOR: f32 = 3.0;
const OWN_FACTOR_PRIOR: f32 = 5.0;
/// Counts of the slide's mean profile in each free one.
const FREE_PRIOR: f32 = 100.0;
/// The share of spots that are taken to hold no missing type, when the platform is in doubt.
const PURE_SPOTS: f32 = 0.05;

/// The spots to learn from.
pub struct Evidence<'a> {
    pub counts: &'a SparseRows,
    pub gene_weights: &'a Array1<f32>,
    /// Rather than normalised values.
    pub are_counts: bool,
}

/// Rows of the profiles are genes.
pub struct Lesson<'a> {
    /// Seen through the platform: the types, then any blank profile.
    pub fixed: &'a Array2<f32>,
    pub types: usize,
    /// Where the free profiles and the platform factors start.
    pub free: Array2<f32>,
    pub platform: &'a Array1<f32>,
    pub steps: usize,
    /// How hard the platform factors are drawn towards 1, for each expected count.
    pub pull: f32,
    /// Lets each type depart a little from the reference in its own way.
    pub adapts_types: bool,
    /// The most that may be moved from the missing types, in every spot alike, into the platform.
    pub floor: f32,
    /// The part of the stage's progress that this covers.
    pub progress: [f32; 2],
}

pub struct Learnt {
    /// Genes by components, the fixed ones first.
    pub profiles: Array2<f32>,
    /// Spots by components.
    pub amounts: Array2<f32>,
    pub platform: Array1<f32>,
}

impl Learnt {
    /// Spots by components: shares of RNA.
    pub fn shares(&self) -> Array2<f32> {
        let counts = &self.amounts * &self.profiles.sum_axis(Axis(0));
        &counts / &counts.sum_axis(Axis(1)).insert_axis(Axis(1))
    }
}

impl Evidence<'_> {
    /// Each gene's share of all counts.
    pub fn mean_profile(&self) -> Array1<f32> {
        let mut sums = Array1::from_elem(self.counts.columns(), 1e-3);
        self.counts.iter().flatten().for_each(|at| sums[at.column as usize] += at.value);
        &sums / sums.sum()
    }

    pub async fn learn(
        &self,
        lesson: Lesson<'_>,
        backend: &mut impl Backend,
        monitor: &impl Monitor,
    ) -> Result<Learnt, SpatialError> {
        let Lesson { fixed, types, progress: [from, to], .. } = lesson;
        let (known, weights) = (fixed.ncols(), self.gene_weights.view().insert_axis(Axis(1)));
        let free_prior = (FREE_PRIOR * self.mean_profile()).insert_axis(Axis(1));
        let mut platform = lesson.platform.clone();
        let mut own_factors = Array2::<f32>::ones(fixed.dim());
        let mut profiles =
            concatenate![Axis(1), seen_through(&platform, fixed), lesson.free].as_standard_layout().into_owned();
        let mut mixture = Mixture::new(backend, self.counts, self.gene_weights, &profiles);
        let mut amounts = mixture.warm_up(&profiles).await?;

        for step in 0..lesson.steps {
            monitor.advance(Stage::Learning, from + (to - from) * step as f32 / lesson.steps as f32).await?;
            if lesson.floor > 0.0 && profiles.ncols() > types {
                remove_floor(&mut amounts, types, lesson.floor);
            }
            let seen = mixture.counts_by_gene(&amounts).await?;
            let masses = amounts.sum_axis(Axis(0)).slice_move(s![..known]) + 1e-9;
            let (seen_fixed, expected) = (seen.slice(s![.., ..known]), fixed * &masses * weights);

            let typical = seen_fixed.sum().max(1e-9) / expected.sum();
            Zip::from(&mut platform).and(seen_fixed.rows()).and(expected.rows()).and(own_factors.rows_mut()).for_each(
                |factor, seen, expected, mut own| {
                    let prior = PLATFORM_PRIOR + lesson.pull * expected.sum();
                    *factor = (seen.sum() + prior * typical) / (expected.dot(&own) + prior);
                    if lesson.adapts_types {
                        // The prior grows with the counts, so a type goes at most half way to what it is given.
                        Zip::from(&mut own).and(seen).and(expected).for_each(|own, seen, expected| {
                            let expected = expected * *factor;
                            *own = (seen + expected + OWN_FACTOR_PRIOR) / (2.0 * expected + OWN_FACTOR_PRIOR);
                        });
                    }
                },
            );
            let adapted = fixed * &own_factors * platform.view().insert_axis(Axis(1));
            let scale = adapted.sum_axis(Axis(0)).dot(&masses) / masses.sum();
            platform /= scale;
            amounts.slice_mut(s![.., ..known]).mapv_inplace(|amount| amount * scale);
            profiles.slice_mut(s![.., ..known]).assign(&(adapted / scale));
            let free = &seen.slice(s![.., known..]) / &weights + &free_prior;
            profiles.slice_mut(s![.., known..]).assign(&(&free / &free.sum_axis(Axis(0))));

            mixture.set_profiles(&profiles);
            let mut counts = mixture.counts_by_spot(&amounts).await?;
            Zip::from(counts.rows_mut()).and(&mixture.totals).for_each(|counts, &total| sharpen(counts, total));
            amounts = counts / mixture.yields(&profiles);
        }
        Ok(Learnt { profiles, amounts, platform })
    }
}

/// The profiles times the platform factors, scaled so that their totals average 1.
pub fn seen_through(platform: &Array1<f32>, profiles: &Array2<f32>) -> Array2<f32> {
    let seen = profiles * &platform.view().insert_axis(Axis(1));
    let mean_total = seen.sum() / seen.ncols() as f32;
    seen / mean_total
}

/// What is in every spot alike cannot be told from a difference of platform, so it is handed to
/// the known types. The platform factors then take it up, as far as their prior lets them.
fn remove_floor(amounts: &mut Array2<f32>, types: usize, most: f32) {
    let missing = amounts.slice(s![.., types..]).sum_axis(Axis(1)) / amounts.sum_axis(Axis(1));
    let floor = quantile(missing.iter().copied(), PURE_SPOTS).min(most).min(0.95);
    Zip::from(amounts.rows_mut()).and(&missing).for_each(|amounts, &before| {
        let after = (before - floor).max(0.0) / (1.0 - floor);
        let (mut known, mut missing) = amounts.split_at(Axis(0), types);
        known *= (1.0 - after + 1e-6) / (1.0 - before + 1e-6);
        missing *= after / (before + 1e-9) + 1e-3;
    });
}
