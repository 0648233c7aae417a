//! Sums similar spots into a few pools, which are deep enough for the logs of their counts to be fitted.
//!
//! The pools are k-means clusters in the principal components of the variable genes. Nothing is random: the spots
//! are taken at even steps across the slide, and the clusters start from repeated halving.

use std::collections::BTreeMap;

use nalgebra::DMatrix;
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::neighbours::Layout;
use super::summary::Summary;
use crate::compute::{NonZero, SparseRows};
use crate::level::{Samples, TUNING};
use crate::stats::best_few;
use crate::stats::vectors::{add_scaled, mean_row, row, row_mut, squared_distance};

const MOST_SPOTS: usize = 4_000;
/// A spot with fewer counts, such as a Visium HD bin, is joined with those around it.
const WANTED_COUNTS: f64 = 200.0;
const MOST_JOINED: usize = 32;
const VARIABLE_GENES: usize = 600;
const COMPONENTS: usize = 12;
const POWER_STEPS: usize = 4;
const MOST_LLOYD_STEPS: usize = 30;

pub struct Pools {
    pub samples: Samples,
    /// The counts in a spot, or in a group of joined bins, on average.
    pub spot_depth: f32,
}

/// Spots with counts, alone or with their nearest. No spot is in two groups, or clusters would follow shared noise.
fn groups(summary: &Summary, layout: &Layout) -> Vec<Vec<u32>> {
    let (mut is_taken, mut groups) = (vec![false; layout.order.len()], Vec::new());
    let has_counts = Vec::from_iter(layout.order.iter().copied().filter(|&spot| summary.depths[spot as usize] > 0.0));
    let seeds = has_counts.len().min(MOST_SPOTS);
    for seed in (0..seeds).map(|step| has_counts[(step as u64 * has_counts.len() as u64 / seeds as u64) as usize]) {
        if is_taken[seed as usize] {
            continue;
        }
        let (mut members, mut total) = (Vec::new(), 0.0);
        // Without positions there is no telling which spots are alike, so none are joined.
        for member in [seed].into_iter().chain(layout.nearest(seed).map(|near| near.0)).take(MOST_JOINED) {
            if !std::mem::replace(&mut is_taken[member as usize], true) {
                members.push(member);
                total += f64::from(summary.depths[member as usize]);
            }
            if total >= WANTED_COUNTS {
                break;
            }
        }
        groups.push(members);
    }
    groups
}

/// Groups by variable genes: the roots of their shares, which have about equal noise, damped for abundant genes.
fn roots(summary: &Summary, groups: &[Vec<u32>], depth: f32) -> SparseRows {
    let variable = best_few(&summary.spots.variation, VARIABLE_GENES);
    let mut columns = vec![None; summary.genes.len()];
    (0..).zip(&variable).for_each(|(column, &gene)| columns[gene] = Some(column));
    let of_group = |members: &Vec<u32>| {
        let (mut sums, mut total) = (vec![0.0; variable.len()], 0.0);
        for (gene, count) in members.iter().flat_map(|&spot| summary.spot(spot as usize)) {
            columns[gene].into_iter().for_each(|column: u32| sums[column as usize] += count);
            total += count;
        }
        let root = |(column, (sum, &gene)): (u32, (f32, &usize))| {
            let damping = 1.0 + super::summary::OVERDISPERSION * depth * summary.spots.profile[gene];
            (sum > 0.0).then(|| NonZero { column, value: (sum / total / damping).sqrt() })
        };
        Vec::from_iter((0..).zip(sums.into_iter().zip(&variable)).filter_map(root))
    };
    SparseRows::new(variable.len(), groups.par_iter().map(of_group).collect::<Vec<_>>())
}

/// Each row's sum of its values times the rows of `dense`.
fn times(sparse: &SparseRows, dense: &Array2<f32>) -> Array2<f32> {
    let mut product = Array2::zeros((sparse.rows(), dense.ncols()));
    product.axis_iter_mut(Axis(0)).into_par_iter().enumerate().for_each(|(index, mut sums)| {
        let sums = sums.as_slice_mut().expect("a new matrix is in row order");
        sparse.row(index).iter().for_each(|at| add_scaled(sums, at.value, row(dense, at.column as usize)));
    });
    product
}

/// Rows by principal components, from subspace iteration.
fn principal_components(values: &SparseRows) -> Array2<f32> {
    let (transposed, genes) = (values.transposed(), values.columns());
    let scores = |loadings: &Array2<f32>| {
        let scores = times(values, loadings);
        &scores - scores.sum_axis(Axis(0)) / scores.nrows() as f32
    };
    // The genes come most variable first, so this start already leans towards the leading components.
    let wanted = COMPONENTS.min(genes);
    let mut loadings = Array2::from_shape_fn((genes, wanted), |(gene, at)| f32::from(gene % wanted == at));
    for _ in 0..POWER_STEPS {
        let image = times(&transposed, &scores(&loadings));
        let basis = DMatrix::from_fn(genes, wanted, |gene, at| f64::from(image[[gene, at]])).qr().q();
        loadings = Array2::from_shape_fn((genes, wanted), |at| basis[at] as f32);
    }
    scores(&loadings)
}

/// Halves the widest cluster along its widest axis until there are enough, then runs Lloyd's algorithm.
fn k_means(points: &Array2<f32>, wanted: usize) -> Vec<Vec<usize>> {
    let widest = |members: &Vec<usize>| {
        let (mean, mut squares) = (mean_row(points, members), vec![0.0; points.ncols()]);
        for &member in members {
            squares
                .iter_mut()
                .zip(row(points, member).iter().zip(&mean))
                .for_each(|(sum, (at, mean))| *sum += (at - mean) * (at - mean));
        }
        let axis = best_few(&squares, 1)[0];
        (squares[axis], axis, mean[axis])
    };
    let mut clusters = vec![Vec::from_iter(0..points.nrows())];
    let mut cuts = vec![widest(&clusters[0])];
    while clusters.len() < wanted {
        let chosen = best_few(&Vec::from_iter(cuts.iter().map(|cut| cut.0)), 1)[0];
        let (_, axis, middle) = cuts[chosen];
        let (low, high): (Vec<_>, Vec<_>) =
            clusters[chosen].iter().partition(|&&member| points[[member, axis]] < middle);
        if low.is_empty() || high.is_empty() {
            break;
        }
        (cuts[chosen], clusters[chosen]) = (widest(&low), low);
        cuts.push(widest(&high));
        clusters.push(high);
    }
    for _ in 0..MOST_LLOYD_STEPS {
        let centres = Vec::from_iter(clusters.iter().map(|members| mean_row(points, members)));
        let nearest = |point: usize| {
            let distances = centres.iter().map(|centre| squared_distance(row(points, point), centre));
            distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |nearest| nearest.0)
        };
        let mut moved = BTreeMap::<_, Vec<_>>::new();
        let labels: Vec<_> = (0..points.nrows()).into_par_iter().map(nearest).collect();
        labels.into_iter().enumerate().for_each(|(point, label)| moved.entry(label).or_default().push(point));
        let before = std::mem::replace(&mut clusters, moved.into_values().collect());
        if before == clusters {
            break;
        }
    }
    clusters
}

impl Pools {
    pub fn new(summary: &Summary, layout: &Layout) -> Self {
        let groups = groups(summary, layout);
        let total: f32 = groups.iter().flatten().map(|&spot| summary.depths[spot as usize]).sum();
        let spot_depth = total / groups.len() as f32;
        let clusters = k_means(&principal_components(&roots(summary, &groups, spot_depth)), TUNING.pools);
        let spots =
            Vec::from_iter(clusters.iter().map(|members| Vec::from_iter(members.iter().flat_map(|&at| &groups[at]))));
        let mut counts = Array2::zeros((clusters.len(), summary.genes.len()));
        for (pool, spots) in spots.iter().enumerate() {
            let sums = row_mut(&mut counts, pool);
            spots.iter().flat_map(|&&spot| summary.spot(spot as usize)).for_each(|(gene, count)| sums[gene] += count);
        }
        let sizes = Array1::from_iter(spots.iter().map(|spots| spots.len() as f32));
        Self { samples: Samples { counts, weights: &sizes / sizes.sum() }, spot_depth }
    }
}
