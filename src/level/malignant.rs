//! A patient's own tumour counts as the reference's malignant type.
//!
//! No two tumours are alike, so the fit explains much of one by cells with no markers, and much of a carcinoma by
//! normal epithelia. Those amounts are handed to the malignant types.

use ndarray::{Array1, Array2, Axis};

use super::Component;
use super::alignment::Alignment;
use crate::atlas::LINEAGES;

pub struct Tumour {
    /// The malignant types.
    pub types: Vec<usize>,
    is_carcinoma: bool,
}

impl Tumour {
    pub fn new(is_malignant: &[bool], alignment: &Alignment) -> Self {
        let types = Vec::from_iter((0..is_malignant.len()).filter(|&kind| is_malignant[kind]));
        let is_carcinoma =
            types.iter().filter_map(|&kind| alignment.closest(kind)).any(|at| LINEAGES[at].is_carcinoma_like);
        Self { types, is_carcinoma }
    }

    /// Moves each sample's tumour to the malignant types. Returns components by components: how much of the second
    /// each of the first now consists of, in the mean sample.
    pub fn gather(&self, components: &[Component], amounts: &mut Array2<f32>, weights: &Array1<f32>) -> Array2<f32> {
        let mean = (&*amounts * &weights.view().insert_axis(Axis(1))).sum_axis(Axis(0)) + 1e-9;
        let mut sources = Array2::from_diag(&mean);
        let is_tumour = |component| match component {
            Component::Known(kind) | Component::Relative(kind) => self.types.contains(&kind),
            Component::Lineage(lineage) => self.is_carcinoma && LINEAGES[lineage].is_carcinoma_like,
            _ => false,
        };
        for (mut amounts, weight) in amounts.rows_mut().into_iter().zip(weights).filter(|_| !self.types.is_empty()) {
            let sum = |is_counted: &dyn Fn(Component) -> bool| {
                components
                    .iter()
                    .zip(&amounts)
                    .filter(|(at, _)| is_counted(**at))
                    .map(|(_, amount)| amount)
                    .sum::<f32>()
            };
            // Unmarked cells are tumour as far as the marked ones beside them are, so healthy tissue keeps its own.
            let tumour = sum(&is_tumour);
            let of_unmarked = tumour / (sum(&|at| is_tumour(at) || matches!(at, Component::Lineage(_))) + 1e-20);
            let moved = Array1::from_iter(components.iter().zip(&amounts).map(|(&at, amount)| match at {
                Component::Lineage(_) | Component::Relative(_) if is_tumour(at) => *amount,
                Component::Unmarked => of_unmarked * amount,
                _ => 0.0,
            }));
            amounts -= &moved;
            // Where a sample shows none of the malignant types, the whole tissue decides between them.
            let claims = Array1::from_iter(self.types.iter().map(|&kind| amounts[kind] + 0.1 * mean[kind]));
            for (&kind, share) in self.types.iter().zip(&claims / claims.sum()) {
                amounts[kind] += share * moved.sum();
                sources.row_mut(kind).scaled_add(weight * share, &moved);
            }
        }
        &sources / &sources.sum_axis(Axis(1)).insert_axis(Axis(1))
    }
}
