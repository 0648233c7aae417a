//! Tells the probes that stand for missing types from those that stand for states of known ones.
//!
//! A free profile always improves the fit, so the gain proves nothing. The signs of a missing type
//! are that it and its spots fall short of the known types' markers, and that it has genes of its own.

use ndarray::{Array1, Array2, Axis};

use super::gauge::Gauge;
use super::learning::{Evidence, Learnt, seen_through};
use super::panel::Panel;
use super::platform::Platform;
use crate::compute::SparseRows;
use crate::stats::quantile;

/// Spots at this quantile of marker content are taken to hold known types alone.
const FULL: f32 = 0.9;
/// Their content is never taken to be below this: on the reference's own platform, and on another.
const LEAST_FULL_CONTENT: [f32; 2] = [0.8, 0.3];
/// A gene is a probe's own above this multiple of its level in every known type.
const NOVEL_FOLD: f32 = 3.0;
/// What a share of counts in such genes is worth beside a shortfall of markers.
const NOVELTY_WEIGHT: f32 = 3.5;
/// The shortfall that a probe's own profile must show, and the one that its spots must show.
const MOSTLY: f32 = 0.5;
const THRESHOLD: f32 = 0.55;
/// Below this mismatch of platforms, markers are read more exactly and the threshold falls.
const USUAL_MISMATCH: f32 = 0.3;
/// Below this share of the slide, a probe may be a few odd cells and the threshold rises.
const USUAL_MASS: f32 = 0.1;
/// The few spots of a probe below this share are extreme by choice, however alike the platforms are.
const RARE_MASS: f32 = 0.025;
const RARE_THRESHOLD: f32 = 0.7;
/// In a probe of fewer counts, noise looks like a shortfall: [`NOISE`] of one at half as many, and so on.
const AMPLE_COUNTS: f32 = 45_000.0;
const NOISE: f32 = 0.06;

pub struct Verdict<'a> {
    probed: &'a Learnt,
    /// Spots by components.
    shares: Array2<f32>,
    /// Components by types.
    readings: Array2<f32>,
    /// Each spot's content of known types by their markers, read from its fit, which is less noisy than its counts.
    contents: Array1<f32>,
    pub full_content: f32,
}

impl<'a> Verdict<'a> {
    pub fn new(probed: &'a Learnt, gauge: &Gauge, platform: &Platform) -> Self {
        let (shares, readings) = (probed.shares(), gauge.read(probed.profiles.view()));
        let contents = shares.dot(&readings.sum_axis(Axis(1)));
        let [own, foreign] = LEAST_FULL_CONTENT;
        let full_content = quantile(contents.iter().copied(), FULL).max(own + (foreign - own) * platform.foreignness);
        Self { probed, shares, readings, contents, full_content }
    }

    /// The spots that show the platform with the least of anything missing.
    pub fn fullest_spots(&self, counts: &SparseRows) -> SparseRows {
        let least = quantile(self.contents.iter().copied(), FULL);
        let fullest = counts.iter().zip(&self.contents).filter(|spot| *spot.1 >= least);
        SparseRows::new(counts.columns(), fullest.map(|spot| spot.0.iter().copied()))
    }

    /// The probes that stand for missing types, less the known types that they hold, and their
    /// share of the slide. `factors` are those of the fullest spots.
    pub fn missing(
        &self,
        evidence: &Evidence,
        panel: &Panel,
        factors: &Array1<f32>,
        platform: &Platform,
    ) -> (Array2<f32>, f32) {
        let known = seen_through(factors, &panel.profiles);
        let ceiling = (&known / &known.sum_axis(Axis(0))).fold_axis(Axis(1), 0.0, |a: &f32, b| a.max(NOVEL_FOLD * b));
        let depths = Array1::from_iter(evidence.counts.totals());
        let is_missing = |&probe: &usize| {
            let (shares, profile) = (self.shares.column(probe), self.probed.profiles.column(probe));
            let mass = shares.sum() / shares.len() as f32;
            let excess = (&profile - &ceiling).mapv(|excess| excess.max(0.0));
            let novelty = NOVELTY_WEIGHT * excess.dot(evidence.gene_weights) / profile.dot(evidence.gene_weights);
            let own_shortfall = 1.0 - self.readings.row(probe).sum() / self.full_content;
            // The traces of a rare probe in all the other spots would outweigh its own few.
            let emphasis = if mass < RARE_MASS { shares.pow2() } else { shares.to_owned() };
            let spots_shortfall = 1.0 - emphasis.dot(&self.contents) / emphasis.sum() / self.full_content;
            let noise = NOISE * (AMPLE_COUNTS / shares.dot(&depths) - 1.0).max(0.0);
            own_shortfall + novelty > MOSTLY + noise
                && spots_shortfall + novelty > threshold(mass, platform.mismatch) + noise
        };
        let missing = Vec::from_iter((panel.types()..self.shares.ncols()).filter(is_missing));
        let held = seen_through(&platform.factors, &panel.profiles).dot(&self.readings.select(Axis(0), &missing).t());
        let mut profiles = self.probed.profiles.select(Axis(1), &missing);
        // A tenth stays, since a multiplicative update cannot raise a gene from zero.
        profiles.zip_mut_with(&held, |level, held| *level = (*level - held).max(0.1 * *level));
        let mass = self.shares.select(Axis(1), &missing).sum() / self.shares.nrows() as f32;
        (&profiles / &profiles.sum_axis(Axis(0)), mass)
    }
}

fn threshold(mass: f32, mismatch: f32) -> f32 {
    let for_platform = (mismatch / USUAL_MISMATCH).clamp(0.4, 1.0);
    let for_mass = (USUAL_MASS / mass).sqrt().clamp(1.0, 2.3);
    (THRESHOLD * for_platform * for_mass).max(if mass < RARE_MASS { RARE_THRESHOLD } else { 0.0 })
}
