//! Harmony's soft clusters. A cell leans to the centres near it, and away from those where its batch is in excess.

use std::iter::repeat_n;
use std::ops::Range;

use ndarray::{Array2, ArrayView2, Zip, s};
use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::data::blocks::blocks;
use crate::stats::vectors::{add_scaled, dot, row, row_mut};

/// The width of a cluster, in squared distance between directions.
const SIGMA: f32 = 0.1;
/// The strength of the reward for mixing batches.
const THETA: u8 = 2;
/// Cells are reassigned in this many turns, each of which sees the result of those before.
const TURNS: usize = 20;
/// Many cells are shuffled in runs, since fetching their rows one by one from all over memory is slow.
const LEAST_RUNS: usize = 8192;

pub struct Membership {
    batch_of: Vec<usize>,
    /// Each batch's share of all cells.
    batch_shares: Vec<f64>,
    /// Cells by clusters, from distance alone.
    affinities: Array2<f32>,
    /// Cells by clusters. A row sums to 1.
    shares: Array2<f32>,
    /// Batches by clusters: the sums of `shares`.
    held: Array2<f64>,
}

impl Membership {
    /// For cells that come batch after batch.
    pub fn new(sizes: &[usize], clusters: usize) -> Self {
        let batch_of: Vec<_> = sizes.iter().enumerate().flat_map(|(batch, &size)| repeat_n(batch, size)).collect();
        Self {
            batch_shares: sizes.iter().map(|&size| size as f64 / batch_of.len() as f64).collect(),
            affinities: Array2::zeros((batch_of.len(), clusters)),
            shares: Array2::zeros((batch_of.len(), clusters)),
            held: Array2::zeros((sizes.len(), clusters)),
            batch_of,
        }
    }

    pub fn shares(&self, cells: Range<usize>) -> ArrayView2<'_, f32> {
        self.shares.slice(s![cells, ..])
    }

    pub fn held(&self) -> &Array2<f64> {
        &self.held
    }

    /// Shares out some cells by their cosines with the centres alone. [`Self::count`] must follow.
    pub fn place(&mut self, cells: Range<usize>, cosines: &Array2<f32>) {
        let mut affinities = self.affinities.slice_mut(s![cells.clone(), ..]);
        let mut shares = self.shares.slice_mut(s![cells, ..]);
        let rows = Zip::from(affinities.rows_mut()).and(shares.rows_mut()).and(cosines.rows());
        rows.par_for_each(|mut affinities, mut shares, cosines| {
            affinities.zip_mut_with(&cosines, |affinity, cosine| *affinity = libm::expf((cosine - 1.0) * 2.0 / SIGMA));
            let total: f32 = affinities.iter().sum();
            shares.zip_mut_with(&affinities, |share, affinity| *share = affinity / total);
        });
    }

    pub fn count(&mut self) {
        self.held.fill(0.0);
        Vec::from_iter(0..self.batch_of.len()).chunks(4096).for_each(|cells| self.hold(cells, 1.0));
    }

    /// Reassigns every cell once, in random order.
    pub fn diversify(&mut self, rng: &mut impl Rng) {
        let mut runs = Vec::from_iter(blocks(self.batch_of.len(), (self.batch_of.len() / LEAST_RUNS).max(1)));
        runs.shuffle(rng);
        let mut order = Vec::from_iter(runs.into_iter().flatten());
        for cells in order.chunks_mut(self.batch_of.len().div_ceil(TURNS)) {
            cells.sort_unstable();
            self.hold(cells, -1.0);
            let rewards = self.excess().mapv(|excess| (0..THETA).fold(1.0, |reward, _| reward / excess) as f32);
            for &cell in &*cells {
                let (affinities, rewards) = (row(&self.affinities, cell), row(&rewards, self.batch_of[cell]));
                let scale = 1.0 / dot(affinities, rewards);
                let shares = row_mut(&mut self.shares, cell).iter_mut().zip(affinities).zip(rewards);
                shares.for_each(|((share, affinity), reward)| *share = affinity * reward * scale);
            }
            self.hold(cells, 1.0);
        }
    }

    /// The cells' distances from their centres, less the entropy of their shares, plus the batches' excess.
    pub fn objective(&self) -> f64 {
        let of_cell = |cell| {
            let shares = row(&self.shares, cell).iter().zip(row(&self.affinities, cell)).filter(|at| *at.0 > 1e-6);
            f64::from(shares.map(|(share, affinity)| share * libm::logf(share / affinity)).sum::<f32>())
        };
        let by_cell: Vec<_> = (0..self.batch_of.len()).into_par_iter().map(of_cell).collect();
        let excess: f64 = self.held.iter().zip(&self.excess()).map(|(held, &excess)| held * libm::log(excess)).sum();
        f64::from(SIGMA) * (by_cell.iter().sum::<f64>() + f64::from(THETA) * excess)
    }

    /// Adds the shares of some cells, in rising order, to their batches, or takes them away.
    fn hold(&mut self, cells: &[usize], sign: f64) {
        for cells in cells.chunk_by(|&a, &b| self.batch_of[a] == self.batch_of[b]) {
            let mut sums = vec![0.0; self.shares.ncols()];
            cells.iter().for_each(|&cell| add_scaled(&mut sums, 1.0, row(&self.shares, cell)));
            for (held, sum) in self.held.row_mut(self.batch_of[cells[0]]).iter_mut().zip(sums) {
                *held = (*held + sign * f64::from(sum)).max(0.0);
            }
        }
    }

    /// Batches by clusters. It is 1 where a cluster holds as much of a batch as even mixing would give.
    fn excess(&self) -> Array2<f64> {
        let totals: Vec<f64> = self.held.columns().into_iter().map(|held| held.iter().sum()).collect();
        Array2::from_shape_fn(self.held.dim(), |(batch, cluster)| {
            let expected = totals[cluster] * self.batch_shares[batch];
            (self.held[[batch, cluster]] + expected + 1.0) / (2.0 * expected + 1.0)
        })
    }
}
