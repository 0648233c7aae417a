//! Sorts points so that each run of 64 lies close together, by splitting them in two again and again.

use ndarray::{Array2, ArrayView2};
use rand::RngExt;
use rayon::prelude::*;

use crate::compute::Nearest;
use crate::data::blocks::blocks;
use crate::prepare::cluster::{Stream, generator};
use crate::stats::vectors::{add_scaled, dot, mean_row, row, squared_distance};

const GROUP: usize = Nearest::GROUP;
/// Points from which the two centres of a split are learnt, and the rounds of 2-means on them.
const SAMPLE: usize = 256;
const ROUNDS: usize = 4;

pub fn order(points: ArrayView2<f32>, seed: u32) -> Vec<usize> {
    let mut order = Vec::from_iter(0..points.nrows());
    split(&points.as_standard_layout().into_owned(), &mut order, seed);
    order
}

fn split(points: &Array2<f32>, part: &mut [usize], seed: u32) {
    if part.len() <= GROUP {
        return;
    }
    let mut rng = generator(seed, Stream::Neighbours, part[0]);
    let sample: Vec<_> = (0..SAMPLE.min(part.len())).map(|_| part[rng.random_range(0..part.len())]).collect();
    let mut boundary = Boundary::between(row(points, sample[0]), row(points, sample[1]));
    for _ in 0..ROUNDS {
        let (near, far): (Vec<_>, Vec<_>) = sample.iter().partition(|&&point| boundary.side(row(points, point)) < 0.0);
        if !near.is_empty() && !far.is_empty() {
            boundary = Boundary::between(&mean_row(points, &near), &mean_row(points, &far));
        }
    }

    let mut sides: Vec<_> = part.iter().map(|&point| (boundary.side(row(points, point)), point)).collect();
    // The cut is the one between whole groups that is nearest to the boundary, unless it is very lopsided.
    let (near, groups) = (sides.iter().filter(|(side, _)| *side < 0.0).count(), part.len().div_ceil(GROUP));
    let cut = GROUP * ((near + GROUP / 2) / GROUP).clamp(groups.div_ceil(8), groups - groups.div_ceil(8));
    sides.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    part.iter_mut().zip(sides).for_each(|(slot, (_, point))| *slot = point);
    let (near, far) = part.split_at_mut(cut);
    rayon::join(|| split(points, near, seed), || split(points, far, seed));
}

/// The plane half way between two centres.
struct Boundary {
    normal: Vec<f32>,
    level: f32,
}

impl Boundary {
    fn between(near: &[f32], far: &[f32]) -> Self {
        let mut normal = far.to_vec();
        add_scaled(&mut normal, -1.0, near);
        Self { level: dot(&normal, near).midpoint(dot(&normal, far)), normal }
    }

    /// Negative on the near side.
    fn side(&self, point: &[f32]) -> f32 {
        dot(&self.normal, point) - self.level
    }
}

/// For each group of the sorted points, up to `count` groups by the distance between their means, itself first.
pub fn nearest(points: &Array2<f32>, count: usize) -> Vec<Vec<u32>> {
    let means: Vec<_> = blocks(points.nrows(), GROUP).map(|group| mean_row(points, &Vec::from_iter(group))).collect();
    let probes = |(group, mean): (usize, &Vec<f32>)| {
        // Among equals, near places come first, or identical cells would all choose the same few neighbours.
        let rank = |other: usize| (squared_distance(mean, &means[other]).to_bits(), other.abs_diff(group), other);
        let mut ranked: Vec<_> = (0..means.len()).map(rank).collect();
        if count < ranked.len() {
            ranked.select_nth_unstable(count);
            ranked.truncate(count);
        }
        ranked.sort_unstable();
        ranked.iter().map(|&(.., other)| other as u32).collect()
    };
    means.par_iter().enumerate().map(probes).collect()
}
