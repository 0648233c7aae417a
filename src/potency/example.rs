//! Simulated cells along the path from an embryonic stem cell to blood.
//!
//! Each kind has the bundled model's mean levels with its own programme raised. So they show how to read a result, and
//! say nothing about the model's accuracy.

use ndarray::Array2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{LogNormal, Poisson};

use super::Model;
use crate::data::Labels;

/// Each is the name of a programme.
const KINDS: [&str; 6] = ["Pluripotency", "Blood stem cell", "Myeloid progenitor", "Monocyte", "T cell", "B cell"];
const CELLS_EACH: usize = 100;
const DEPTH: f64 = 4_000.0;
/// Of a raised gene, where the mean gene has about 1.
const RAISED: f64 = 40.0;

pub struct Example {
    pub genes: Vec<String>,
    pub cells: Vec<String>,
    pub counts: Array2<f32>,
    pub truth: Labels,
}

impl Example {
    pub fn simulate(model: &Model) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(2024);
        let (noise, programmes) = (LogNormal::new(0.0, 0.5).expect("the spread is finite"), &model.features.programmes);
        let mut base =
            Vec::from_iter(model.features.components.means.iter().map(|&mean| libm::exp2(mean.into()) - 1.0));
        let markers = programmes.iter().filter(|programme| programme.state.is_some()).flat_map(|one| &one.genes);
        markers.for_each(|&gene| base[gene] = 0.02);

        let mut counts = Array2::zeros((KINDS.len() * CELLS_EACH, base.len()));
        for (kind, name) in KINDS.iter().enumerate() {
            let mut profile = Vec::from_iter(base.iter().map(|level| level * rng.sample(noise)));
            let own = programmes.iter().filter(|programme| programme.name == *name).flat_map(|one| &one.genes);
            own.for_each(|&gene| profile[gene] = RAISED * rng.sample(noise));
            let total: f64 = profile.iter().sum();
            for cell in kind * CELLS_EACH..(kind + 1) * CELLS_EACH {
                let factor = DEPTH * rng.sample(noise) / total;
                for (count, level) in counts.row_mut(cell).iter_mut().zip(&profile) {
                    *count = Poisson::new(level * factor).map_or(0.0, |law| rng.sample(law) as f32);
                }
            }
        }
        let kinds = (0..counts.nrows()).map(|cell| Some(KINDS[cell / CELLS_EACH]));
        Self {
            genes: model.genes.clone(),
            cells: (1..=counts.nrows()).map(|number| format!("cell{number:03}")).collect(),
            truth: Labels::collect(kinds).expect("there are a few labels"),
            counts,
        }
    }
}
