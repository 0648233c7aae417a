//! The steps of clustering: against the values of `fixtures/make_clustering.py`, and on input that has a known answer.
//! With `--nocapture`, the figures in docs/clustering.md are printed.

mod measures;
mod outside;
mod properties;

use ndarray::Array2;
use unblend::compute::Device;
use unblend::data::{Counts, Silent};
use unblend::prepare::cluster::*;

use crate::common::block_on;

const NEIGHBOURS: usize = 20;

fn pca(counts: &Counts, genes: &[usize], regress_totals: bool, device: &mut Device) -> Array2<f32> {
    block_on(device.run(&Pca { counts, genes, components: 30, regress_totals, seed: 0 }, &Silent)).unwrap()
}

/// With the default settings.
fn components(counts: &Counts) -> Array2<f32> {
    pca(counts, &block_on(variable_genes(counts, 2_000, &Silent)).unwrap(), false, &mut Device::cpu())
}

fn correct(points: &Array2<f32>, batches: &[u16]) -> Array2<f32> {
    block_on(harmony(points.view(), batches, 0, &mut Device::cpu(), &Silent)).unwrap()
}

fn neighbours(points: &Array2<f32>) -> Neighbours {
    block_on(nearest_neighbours(points.view(), NEIGHBOURS, 0, &mut Device::cpu(), &Silent)).unwrap()
}
