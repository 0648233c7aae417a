//! Bulk samples of known make-up, mixed from single cells.

use ndarray::{Array2, Axis};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::Exp1;
use rayon::prelude::*;

use super::Cells;

const CELLS: usize = 500;
/// With fewer cells of a type, a donor does not supply it alone.
const LEAST_FROM_A_DONOR: usize = 10;

pub struct Pseudobulks {
    /// Samples by genes.
    pub values: Array2<f32>,
    /// Samples by types: shares of the cells.
    pub fractions: Array2<f32>,
}

pub struct Mixer<'a> {
    cells: &'a Cells,
    /// For each type, the groups of its cells from which a sample takes one.
    sources: Vec<Vec<Vec<usize>>>,
}

impl<'a> Mixer<'a> {
    /// `members` are the usable cells of each type. Some type has any.
    pub fn new(cells: &'a Cells, members: &[Vec<usize>]) -> Self {
        let sources = |members: &Vec<usize>| {
            let mut sorted = members.clone();
            sorted.sort_by_key(|&cell| cells.donors[cell]);
            // Pooled cells would average out the differences between donors that real samples have.
            let donors = sorted.chunk_by(|&a, &b| cells.donors[a] == cells.donors[b]);
            let ample = donors.filter(|own| own.len() >= LEAST_FROM_A_DONOR).map(Vec::from);
            ample.chain([members.clone()]).filter(|source| !source.is_empty()).collect()
        };
        Self { cells, sources: members.iter().map(sources).collect() }
    }

    /// The samples with these numbers. All make-ups are equally likely.
    pub fn mix(&self, numbers: std::ops::Range<usize>, seed: u32) -> Pseudobulks {
        let mut values = Array2::zeros((numbers.len(), self.cells.genes().len()));
        let mut fractions = Array2::zeros((numbers.len(), self.sources.len()));
        let samples = (values.axis_iter_mut(Axis(0)), fractions.axis_iter_mut(Axis(0)), numbers);
        samples.into_par_iter().for_each(|(mut values, mut fractions, number)| {
            let rng = &mut ChaCha8Rng::seed_from_u64(seed.into());
            rng.set_stream(1 + number as u64);
            let drawn = self.sources.iter().enumerate();
            let drawn =
                drawn.filter_map(|(kind, sources)| Some((kind, sources.choose(rng)?, rng.sample::<f64, _>(Exp1))));
            let drawn = Vec::from_iter(drawn);
            for _ in 0..CELLS {
                let (kind, source, _) =
                    drawn.choose_weighted(rng, |(.., weight)| *weight).expect("some type has cells");
                let cell = source[rng.random_range(0..source.len() as u32) as usize];
                let (weight, counts) = (self.cells.weight(cell), self.cells.reference.counts.row(cell));
                counts.for_each(|entry| values[entry.gene as usize] += weight * entry.value);
                fractions[*kind] += 1.0 / CELLS as f32;
            }
        });
        Pseudobulks { values, fractions }
    }
}
