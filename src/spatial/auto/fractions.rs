//! From the amounts of the model's components to fractions.

use ndarray::{Array1, Array2, Axis, Zip, s};

use super::model::Model;
use super::panel::Panel;
use crate::stats::median;

/// Sizes are held this near to the median type's, or the noise in a tiny type's RNA would count as many cells.
const MOST_FOLD: f32 = 4.0;

pub struct Converter<'a> {
    model: &'a Model,
    /// Cells in a unit of each component. A missing cell is taken to be of typical size.
    cells: Array1<f32>,
}

impl<'a> Converter<'a> {
    pub fn new(model: &'a Model, panel: &Panel) -> Self {
        // Another platform captures the types' RNA in other proportions, so sizes then count half.
        let power = 1.0 - 0.5 * model.foreignness;
        let middle = median(panel.cell_sizes.iter().copied());
        let logs = panel.cell_sizes.mapv(|size| -power * libm::logf((size / middle).clamp(1.0 / MOST_FOLD, MOST_FOLD)));
        let typical = logs.sum() / logs.len() as f32;
        let cells = |component| libm::expf(logs.get(component).map_or(0.0, |log| log - typical));
        Self { model, cells: (0..model.profiles.ncols()).map(cells).collect() }
    }

    /// Spots by types, then `Others`. NaN for a spot with no counts.
    pub fn fractions(&self, amounts: &Array2<f32>) -> Array2<f32> {
        let Model { types, presence, .. } = self.model;
        let mut fractions = Array2::zeros((amounts.nrows(), types + 1));
        Zip::from(fractions.rows_mut()).and(amounts.rows()).par_for_each(|mut fractions, amounts| {
            let total = amounts.sum();
            for (component, (amount, cells)) in amounts.iter().zip(&self.cells).enumerate() {
                fractions[component.min(*types)] += amount * cells * presence.factor(component, amount / total);
            }
            fractions /= fractions.sum();
        });
        fractions
    }

    /// Spots by missing populations: `Others` split among them. They share the blank's part.
    pub fn populations(&self, amounts: &Array2<f32>, fractions: &Array2<f32>) -> Array2<f32> {
        let own = self.model.of_populations(amounts);
        &own / &own.sum_axis(Axis(1)).insert_axis(Axis(1)) * fractions.slice(s![.., self.model.types..])
    }
}
