//! Real cells and artificial doublets, in one space of principal components.

use ndarray::{Array2, ArrayView2, Axis, s};
use rand::rngs::ChaCha8Rng;
use rand::{Rng, RngExt};
use rayon::prelude::*;

use crate::compute::{Device, Halt};
use crate::data::{Cancelled, Counts, Monitor, Portion, Stage};
use crate::prepare::Settings;
use crate::prepare::cluster::{Pca, variable_genes};

const COMPONENTS: usize = 10;
/// Cells scored between two reports of progress.
const BLOCK: usize = 1_024;

/// Making it is the first half of its monitor's progress, and scoring the second.
pub(super) struct Mixture {
    /// Components by points, the real ones first.
    coordinates: Array2<f32>,
    real: usize,
}

impl Mixture {
    /// How many artificial doublets make up a share `pn` of all points.
    pub fn artificial(cells: usize, pn: f64) -> usize {
        (cells as f64 * pn / (1.0 - pn)).round() as usize
    }

    pub async fn new(
        cells: &Counts,
        pn: f64,
        rng: &mut ChaCha8Rng,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Self, Halt> {
        let real = cells.cells();
        let pair = |_| [(); 2].map(|()| rng.random_range(0..real as u32) as usize);
        let counts = &cells.with_sums(&Vec::from_iter((0..Self::artificial(real, pn)).map(pair)));
        let part = |span| Portion { whole: monitor, stage: Stage::Doublets, span };
        let genes = &variable_genes(counts, Settings::default().variable_genes, &part([0.0, 0.1])).await?;
        let pca = Pca { counts, genes, components: COMPONENTS, regress_totals: false, seed: rng.next_u32() };
        let points = device.run(&pca, &part([0.1, 0.5])).await?;
        Ok(Self { coordinates: points.t().as_standard_layout().into_owned(), real })
    }

    pub fn real_points(&self) -> ArrayView2<'_, f32> {
        self.coordinates.slice(s![.., ..self.real]).reversed_axes()
    }

    /// pANN of each real cell, at each of the rising `pks`.
    pub async fn artificial_shares(&self, pks: &[f64], monitor: &impl Monitor) -> Result<Array2<f32>, Cancelled> {
        let points = self.coordinates.ncols();
        let sizes = Vec::from_iter(pks.iter().map(|pk| ((pk * points as f64).round() as usize).max(1)));
        let mut shares = Array2::zeros((self.real, pks.len()));
        for (first, mut shares) in (0..).step_by(BLOCK).zip(shares.axis_chunks_iter_mut(Axis(0), BLOCK)) {
            monitor.advance(Stage::Doublets, 0.5 + 0.5 * first as f32 / self.real as f32).await?;
            shares.outer_iter_mut().into_par_iter().enumerate().for_each(|(cell, mut shares)| {
                let mut keys = self.keys(first + cell);
                // Most keys lie beyond the largest size, so that cut comes first.
                partition(keys.select_nth_unstable(sizes[sizes.len() - 1]).0, &sizes, 0);
                let (mut counted, mut artificial) = (0, 0);
                for (share, &size) in shares.iter_mut().zip(&sizes) {
                    artificial += keys[counted..size].iter().map(|key| key & 1).sum::<u32>();
                    (counted, *share) = (size, artificial as f32 / size as f32);
                }
            });
        }
        Ok(shares)
    }

    /// For each other point, a number that sorts as its distance does, and is odd if it is artificial.
    fn keys(&self, cell: usize) -> Vec<u32> {
        let mut squares = vec![0.0_f32; self.coordinates.ncols()];
        for component in self.coordinates.rows() {
            let (own, others) = (component[cell], component.to_slice().expect("a component is contiguous"));
            squares.iter_mut().zip(others).for_each(|(square, other)| *square += (other - own) * (other - own));
        }
        let mut keys = Vec::from_iter(squares.into_iter().map(|square| square.to_bits() << 1));
        keys[self.real..].iter_mut().for_each(|key| *key |= 1);
        keys.swap_remove(cell);
        keys
    }
}

/// Orders the keys just enough that, for each of the rising `sizes`, so many of the smallest come first.
/// `start` keys lie before these.
fn partition(keys: &mut [u32], sizes: &[usize], start: usize) {
    let pivot = sizes.len() / 2;
    let Some(&size) = sizes.get(pivot) else { return };
    if size - start < keys.len() {
        keys.select_nth_unstable(size - start);
    }
    let (near, far) = keys.split_at_mut(size - start);
    partition(near, &sizes[..pivot], start);
    partition(far, &sizes[pivot + 1..], size);
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::data::Silent;

    #[test]
    fn shares_are_those_of_a_full_sort() {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        let mixture = Mixture { coordinates: Array2::from_shape_simple_fn((3, 200), || rng.random()), real: 150 };
        let pks = [0.001, 0.005, 0.02, 0.021, 0.1, 0.3];
        let shares = pollster::block_on(mixture.artificial_shares(&pks, &Silent)).unwrap();
        for (cell, shares) in shares.rows().into_iter().enumerate().step_by(37) {
            let distance =
                |other| (&mixture.coordinates.column(other) - &mixture.coordinates.column(cell)).pow2().sum();
            let mut others = Vec::from_iter((0..200).filter(|&other| other != cell));
            others.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            let share = |size| others[..size].iter().filter(|&&other| other >= 150).count() as f32 / size as f32;
            assert_eq!(shares.to_vec(), [1, 1, 4, 4, 20, 60].map(share));
        }
    }
}
