//! Bulk samples on the reference's scale.
//!
//! Both corrections go by the *housekeeping* genes, which all the types express alike, so that neither depends on what a
//! sample is made of.

use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::profiles::MILLION;
use super::{Profiles, Units};
use crate::data::Counts;
use crate::stats::{best_first, mean, median};

/// Per million. Fainter genes are too noisy to set a scale by.
const WELL_EXPRESSED: f32 = 20.0;
/// With fewer genes of known length, no trend is taken out.
const LEAST_FOR_A_TREND: usize = 50;

pub struct Cohort {
    /// Samples by genes.
    pub(super) values: Array2<f32>,
    /// Values were divided by each gene's length to this power. Read counts grow with it, and molecules do not.
    pub length_power: f32,
    /// Whether the values are surely counts or shares of reads, which have no background as intensities do.
    pub(super) is_sequenced: bool,
}

impl Cohort {
    /// Samples by genes.
    pub fn table(samples: &Counts) -> Array2<f32> {
        let mut values = Array2::zeros((samples.cells(), samples.genes().len()));
        for (sample, mut row) in values.rows_mut().into_iter().enumerate() {
            samples.row(sample).for_each(|entry| row[entry.gene as usize] = entry.value);
        }
        values
    }

    /// `values` has the profiles' genes, in any unit, and no empty sample.
    pub fn new(mut values: Array2<f32>, units: Units, profiles: &Profiles, lengths: &[Option<u16>]) -> Self {
        for mut sample in values.rows_mut() {
            let total: f64 = sample.iter().map(|&value| f64::from(value)).sum();
            sample.mapv_inplace(|value| (f64::from(value) / total) as f32 * MILLION);
        }
        let (ours, theirs) = (profiles.means(), values.sum_axis(Axis(0)) / values.nrows() as f32);
        let housekeeping_genes = housekeeping_genes(profiles, |gene| ours[gene] > WELL_EXPRESSED && theirs[gene] > 0.0);

        let logged = Vec::from_iter(lengths.iter().map(|length| length.map(|length| libm::log(length.into()))));
        let points = housekeeping_genes
            .iter()
            .filter_map(|&gene| Some([logged[gene]?, libm::log((theirs[gene] / ours[gene]).into())]));
        let (length_power, usual) = (slope(&Vec::from_iter(points)), mean(logged.iter().flatten().copied()));
        let factor =
            |logged: &Option<f64>| logged.map_or(1.0, |logged| libm::exp(length_power * (usual - logged)) as f32);
        values *= &Array1::from_iter(logged.iter().map(factor));

        values.axis_iter_mut(Axis(0)).into_par_iter().for_each(|mut sample| {
            let level = median(housekeeping_genes.iter().map(|&gene| sample[gene] / ours[gene]));
            // A sample that lacks most of them stays per million.
            if level > 0.0 {
                sample /= level;
            }
        });
        Self {
            values,
            length_power: length_power as f32,
            is_sequenced: matches!(units, Units::Counts | Units::PerMillion),
        }
    }

    pub fn samples(&self) -> usize {
        self.values.nrows()
    }
}

/// The more even half of the usable genes.
fn housekeeping_genes(profiles: &Profiles, is_usable: impl Fn(usize) -> bool) -> Vec<usize> {
    let usable = Vec::from_iter((0..profiles.levels.nrows()).filter(|&gene| is_usable(gene)));
    let evenness = |&gene: &usize| {
        let levels = profiles.levels.row(gene);
        (levels.fold(f32::MAX, |a, &b| a.min(b)) + 1.0) / (levels.fold(0.0, |a: f32, &b| a.max(b)) + 1.0)
    };
    let ranked = best_first(&Vec::from_iter(usable.iter().map(evenness)));
    let mut even = Vec::from_iter(ranked[..ranked.len().div_ceil(2)].iter().map(|&place| usable[place]));
    even.sort_unstable();
    even
}

/// Least squares, within what gene length can do.
fn slope(points: &[[f64; 2]]) -> f64 {
    let middle = mean(points.iter().map(|[x, _]| *x));
    let variance = mean(points.iter().map(|[x, _]| (x - middle).powi(2)));
    let slope = mean(points.iter().map(|[x, y]| (x - middle) * y)) / variance;
    if points.len() < LEAST_FOR_A_TREND || !slope.is_finite() { 0.0 } else { slope.clamp(-1.2, 1.2) }
}
