//! How much of each known type a profile holds, going by that type's own markers alone.
//!
//! The mixture must explain every count, so it hands a missing type to whichever known type is
//! least unlike it. This reading need not add up to 1, and its shortfall shows what is missing.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip};
use rayon::prelude::*;

use super::panel::Panel;
use crate::stats::{best_first, median};

const MARKERS_PER_TYPE: usize = 15;
const REWEIGHTINGS: usize = 6;
const SWEEPS: usize = 8;
/// A marker this far above its fit, on the log scale, counts half: something else may express it too.
const OUTLIER: f32 = 0.7;

/// Levels are relative to each marker's level in its own type.
pub struct Gauge {
    genes: Vec<usize>,
    own_levels: Array1<f32>,
    /// What a cell of any other type shows.
    background: Array1<f32>,
    /// Types by markers: the level above the background.
    rises: Array2<f32>,
    weights: Array1<f32>,
}

/// A type's best markers, with weights that sum to 1: specific, seen on the slide, and steady between its cells.
fn markers(panel: &Panel, cell_type: usize, on_slide: &Array1<f32>) -> Vec<(usize, f32)> {
    let noise = 5.0 / panel.type_totals[cell_type];
    let score = |gene: usize| {
        let (levels, own) = (panel.profiles.row(gene), panel.profiles[[gene, cell_type]]);
        let rival = others(levels, cell_type).reduce(f32::max).unwrap_or(on_slide[gene]);
        let unsteadiness = 1.0 + panel.variances[[gene, cell_type]] / (own * own + 1e-12);
        libm::logf((own + noise) / (rival + noise)) * own.min(20.0 * on_slide[gene]).sqrt().sqrt() / unsteadiness
    };
    let scores = Vec::from_iter((0..panel.genes.len()).map(score));
    let best = best_first(&scores).into_iter().take(MARKERS_PER_TYPE).map(|gene| (gene, scores[gene].max(1e-9)));
    let total: f32 = best.clone().map(|marker| marker.1).sum();
    best.map(|(gene, score)| (gene, score / total)).collect()
}

fn others(levels: ArrayView1<f32>, cell_type: usize) -> impl Iterator<Item = f32> {
    levels.into_iter().enumerate().filter(move |other| other.0 != cell_type).map(|other| *other.1)
}

impl Gauge {
    /// `expected` holds the types' profiles as the slide should show them.
    pub fn new(panel: &Panel, expected: &Array2<f32>, on_slide: &Array1<f32>) -> Self {
        let of_type = |cell_type| {
            markers(panel, cell_type, on_slide).into_iter().map(move |(gene, weight)| (gene, cell_type, weight))
        };
        let all = Vec::from_iter((0..panel.types()).flat_map(of_type));
        let genes = Vec::from_iter(all.iter().map(|marker| marker.0));
        let own_levels = Array1::from_iter(all.iter().map(|&(gene, cell_type, _)| expected[[gene, cell_type]]));
        let background = all.iter().map(|&(gene, cell_type, _)| match panel.types() {
            1 => 0.1,
            _ => median(others(expected.row(gene), cell_type)) / expected[[gene, cell_type]],
        });
        let background = Array1::from_iter(background);
        let rises = &expected.select(Axis(0), &genes).t() / &own_levels - &background;
        let weights = all.iter().map(|marker| marker.2).collect();
        Self { genes, own_levels, background, rises: rises.as_standard_layout().into_owned(), weights }
    }

    pub fn types(&self) -> usize {
        self.rises.nrows()
    }

    /// Profiles by types, for profiles in the columns of `profiles`.
    pub fn read(&self, profiles: ArrayView2<f32>) -> Array2<f32> {
        let mut readings = Array2::zeros((profiles.ncols(), self.types()));
        let pairs = readings.axis_iter_mut(Axis(0)).into_par_iter().zip(profiles.axis_iter(Axis(1)));
        pairs.for_each(|(mut reading, profile)| reading.assign(&self.read_one(profile)));
        readings
    }

    /// Non-negative least squares by coordinate descent, reweighted for relative error and outliers.
    fn read_one(&self, profile: ArrayView1<f32>) -> Array1<f32> {
        let levels = profile.select(Axis(0), &self.genes) / (profile.sum() + 1e-20) / &self.own_levels;
        let mut shares = Array1::<f32>::zeros(self.types());
        let (mut residuals, mut weights) = (&levels - &self.background, self.weights.clone());
        for _ in 0..REWEIGHTINGS {
            let weighted = &self.rises * &weights;
            let curvatures = Zip::from(weighted.rows()).and(self.rises.rows()).map_collect(|a, b| a.dot(&b) + 1e-12);
            for cell_type in (0..SWEEPS).flat_map(|_| 0..self.types()) {
                let change = (weighted.row(cell_type).dot(&residuals) / curvatures[cell_type]).max(-shares[cell_type]);
                shares[cell_type] += change;
                residuals.scaled_add(-change, &self.rises.row(cell_type));
            }
            weights = Zip::from(&self.weights).and(&levels).and(&residuals).map_collect(|weight, level, residual| {
                let fit = (level - residual).max(0.02) + 0.05;
                let excess = libm::logf((level + 0.05) / fit).max(0.0) / OUTLIER;
                weight / (fit * fit * (1.0 + excess * excess))
            });
        }
        shares
    }
}
