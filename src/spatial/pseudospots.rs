//! The network's training data: pseudospots of known make-up, and a sample of the real spots.

use std::sync::Arc;

use ndarray::{Array2, ArrayViewMut1, ArrayViewMut2, Axis, s};
use rand::distr::OpenClosed01;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rayon::prelude::*;

use super::panel::PanelCounts;
use super::{Panel, Settings, SpatialError, Stream, generator};
use crate::data::{Monitor, Reference, Stage, limits};

/// A larger slide is sampled for training. Every spot is still estimated.
const MOST_TRAINING_SPOTS: usize = 20_000;
/// Pseudospots mixed between two chances to cancel.
const CHUNK: usize = 2_000;

pub struct TrainingSet {
    pub pseudospots: Arc<Array2<f32>>,
    /// The pseudospots' make-up: the known types, then `Others` for spSeudoMap.
    pub fractions: Arc<Array2<f32>>,
    pub spots: Arc<Array2<f32>>,
}

/// What goes into one pseudospot.
struct Recipe {
    cells: Vec<(usize, f32)>,
    /// A real spot, and the share that it contributes.
    spot: Option<(usize, f32)>,
}

impl Recipe {
    fn draw(cells: usize, spots: &[usize], presumed: Option<&[f32]>, mixed: usize, rng: &mut impl Rng) -> Self {
        let spot = presumed.and_then(|presumed| spots.choose(rng).map(|&spot| (spot, presumed[spot])));
        let mut cells: Vec<(_, f32)> =
            (0..mixed).map(|_| (rng.random_range(0..cells), rng.sample(OpenClosed01))).collect();
        let known_share = 1.0 - spot.map_or(0.0, |(_, share)| share);
        let total: f32 = cells.iter().map(|(_, weight)| weight).sum();
        cells.iter_mut().for_each(|(_, weight)| *weight *= known_share / total);
        Self { cells, spot }
    }

    fn write_fractions(&self, reference: &Reference, mut fractions: ArrayViewMut1<f32>) {
        self.cells.iter().for_each(|&(cell, weight)| fractions[reference.type_of(cell)] += weight);
        if let Some((_, share)) = self.spot {
            fractions[reference.types().len()] = share;
        }
    }

    /// The real spot contributes only from column `known` on, to the markers of `Others`.
    fn write_expression(&self, cells: &PanelCounts, spots: &PanelCounts, known: usize, row: &mut ArrayViewMut1<f32>) {
        for &(cell, weight) in &self.cells {
            cells.row(cell).for_each(|(column, value)| row[column] += weight * value);
        }
        if let Some((spot, share)) = self.spot {
            let markers = spots.row(spot).filter(|&(column, _)| column >= known);
            markers.for_each(|(column, value)| row[column] += share * value);
        }
    }
}

impl TrainingSet {
    pub async fn mix(
        reference: &Reference,
        slide: &PanelCounts,
        panel: &Panel,
        presumed: Option<&[f32]>,
        settings: &Settings,
        monitor: &impl Monitor,
    ) -> Result<Self, SpatialError> {
        let rng = &mut generator(settings, Stream::Pseudospots);
        let sampled: Vec<_> = slide.non_empty().sample(rng, MOST_TRAINING_SPOTS).copied().collect();
        let (count, genes) = (settings.pseudospots, panel.genes.len());
        let types = reference.types().len() + usize::from(presumed.is_some());
        let rows = count + sampled.len();
        if rows as u64 * (genes + types) as u64 > limits::TRAINING_VALUES {
            return Err(SpatialError::TooLarge { rows, genes });
        }

        let cells = panel.in_reference(reference);
        let (mut pseudospots, mut fractions) = (Array2::zeros((count, genes)), Array2::zeros((count, types)));
        for start in (0..count).step_by(CHUNK) {
            monitor.advance(Stage::Pseudospots, start as f32 / count as f32).await?;
            let chunk = start..count.min(start + CHUNK);
            let draw = |_| Recipe::draw(cells.cells(), &sampled, presumed, settings.cells_per_pseudospot, rng);
            let recipes: Vec<_> = chunk.clone().map(draw).collect();
            for (row, recipe) in chunk.clone().zip(&recipes) {
                recipe.write_fractions(reference, fractions.row_mut(row));
            }
            let mut rows = pseudospots.slice_mut(s![chunk, ..]);
            rows.axis_iter_mut(Axis(0)).into_par_iter().zip(&recipes).for_each(|(mut row, recipe)| {
                recipe.write_expression(&cells, slide, panel.known, &mut row);
                to_network_input(row);
            });
        }

        let mut spots = Array2::zeros((sampled.len(), genes));
        write_spots(slide, &sampled, spots.view_mut());
        Ok(Self { pseudospots: pseudospots.into(), fractions: fractions.into(), spots: spots.into() })
    }
}

/// Writes the network's input for `spots` into the first rows.
pub fn write_spots(slide: &PanelCounts, spots: &[usize], mut rows: ArrayViewMut2<f32>) {
    rows.axis_iter_mut(Axis(0)).into_par_iter().zip(spots).for_each(|(mut row, &spot)| {
        row.fill(0.0);
        slide.row(spot).for_each(|(column, value)| row[column] = value);
        to_network_input(row);
    });
}

/// log1p, then min-max scaling.
fn to_network_input(mut row: ArrayViewMut1<f32>) {
    row.mapv_inplace(libm::log1pf);
    let (least, most) = row.fold((f32::MAX, f32::MIN), |(least, most), &x| (least.min(x), most.max(x)));
    row.mapv_inplace(|x| if most > least { (x - least) / (most - least) } else { 0.0 });
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use rand::SeedableRng;

    use super::*;
    use crate::data::Silent;
    use crate::spatial::Example;

    #[test]
    fn input_is_logged_then_scaled_within_the_row() {
        let mut row = array![1.0, 3.0, 15.0];
        to_network_input(row.view_mut());
        assert!((row - array![0.0, 1.0 / 3.0, 1.0]).iter().all(|error: &f32| error.abs() < 1e-6));
    }

    #[test]
    fn a_real_spot_adds_only_to_the_markers_of_others() {
        let example = Example::simulate();
        let (reference, slide, settings) = (example.reference(), example.slide(), example.settings());
        let panel = pollster::block_on(Panel::choose(&reference, &slide, &settings, &Silent)).unwrap();
        let (cells, spots) = (panel.in_reference(&reference), panel.on_slide(&slide));
        let rng = &mut rand::rngs::ChaCha8Rng::seed_from_u64(3);
        let recipe = Recipe::draw(cells.cells(), &[1], Some(&[0.0, 0.25]), 1, rng);

        let mut fractions = ndarray::Array1::zeros(reference.types().len() + 1);
        recipe.write_fractions(&reference, fractions.view_mut());
        let cell = recipe.cells[0].0;
        assert!((fractions[reference.type_of(cell)] - 0.75).abs() < 1e-6);
        assert_eq!(fractions[reference.types().len()], 0.25);

        let mut mixed = ndarray::Array1::zeros(panel.genes.len());
        recipe.write_expression(&cells, &spots, panel.known, &mut mixed.view_mut());
        let value = |counts: &PanelCounts, row, column| counts.row(row).find(|x| x.0 == column).map_or(0.0, |x| x.1);
        for (column, mixed) in mixed.into_iter().enumerate() {
            let from_spot = if column < panel.known { 0.0 } else { 0.25 * value(&spots, 1, column) };
            assert!((mixed - 0.75 * value(&cells, cell, column) - from_spot).abs() < 1e-3);
        }
    }
}
