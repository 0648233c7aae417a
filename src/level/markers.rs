//! Which genes the level rests on, and how much each counts.

use ndarray::{Array1, Array2, ArrayView1, Axis, Zip};
use rayon::prelude::*;

use super::{TUNING, Types};
use crate::stats::best_few;

/// Abundant genes that tie the markers to a sample's whole RNA.
const HOUSEKEEPING_GENES: usize = 600;
/// With very many types each has fewer markers, which bounds the time.
const MOST_MARKERS: usize = 3_000;

/// The pseudocount of a fold change between shares of this many genes.
pub fn pseudocount(genes: usize) -> f32 {
    TUNING.fold_pseudocount / genes as f32
}

/// The genes in which `own` most exceeds `rival`, best first, with their weights. Both hold shares of all genes.
pub fn markers(own: ArrayView1<f32>, rival: ArrayView1<f32>, count: usize) -> Vec<(usize, f32)> {
    let pseudocount = pseudocount(own.len());
    let folds =
        Zip::from(own).and(rival).map_collect(|own, rival| (own + pseudocount) / (rival + pseudocount)).to_vec();
    let weighted = |(rank, gene): (usize, usize)| {
        (gene, libm::logf(folds[gene]).min(1.0) / (1.0 + rank as f32 / TUNING.half_weight_rank))
    };
    best_few(&folds, count).into_iter().enumerate().map(weighted).filter(|marker| marker.1 > 0.0).collect()
}

/// Each gene's highest level in `elsewhere` and in the rows of `profiles` other than `own`.
pub fn rival_of(profiles: &Array2<f32>, own: usize, elsewhere: &Array1<f32>) -> Array1<f32> {
    let mut rival = elsewhere.clone();
    for (_, other) in profiles.rows().into_iter().enumerate().filter(|other| other.0 != own) {
        rival.zip_mut_with(&other, |rival, &level| *rival = rival.max(level));
    }
    rival
}

/// A gene that marks several things keeps its highest weight.
pub fn raise(weights: &mut Array1<f32>, markers: impl IntoIterator<Item = (usize, f32)>) {
    markers.into_iter().for_each(|(gene, weight)| weights[gene] = weights[gene].max(weight));
}

/// The markers of each row of `profiles`, together.
pub fn of_rows(profiles: &Array2<f32>, rival: &Array1<f32>) -> Vec<(usize, f32)> {
    profiles
        .axis_iter(Axis(0))
        .into_par_iter()
        .flat_map_iter(|own| markers(own, rival.view(), TUNING.markers))
        .collect()
}

/// Each type's markers, against the next type and against the mean of the rest, and the housekeeping genes. A marker
/// must also exceed `elsewhere`, a high level among cells that the reference may lack.
pub fn reference_weights(types: &Types, elsewhere: &Array1<f32>, in_tissue: &Array1<f32>) -> Array1<f32> {
    // Each side of a fold change takes the less favourable end of its range.
    let (highs, count) = (&types.shares + &types.errors, types.shares.nrows());
    let tops = highs.fold_axis(Axis(0), [0.0_f32; 3], |&[sum, first, second], &high| {
        [sum + high, first.max(high), second.max(first.min(high))]
    });
    let of_type = |kind: usize| {
        let own = (&types.shares.row(kind) - &types.errors.row(kind)).mapv_into(|level| level.max(0.0));
        let rivals = || Zip::from(&tops).and(highs.row(kind)).and(elsewhere);
        let next =
            rivals().map_collect(|&[_, first, second], &own, high| high.max(if own == first { second } else { first }));
        let rest = rivals().map_collect(|[sum, ..], own, high| high.max((sum - own) / (count - 1).max(1) as f32));
        [next, rest].map(|rival| markers(own.view(), rival.view(), TUNING.markers.min(MOST_MARKERS / count))).concat()
    };
    let mut weights = Array1::zeros(in_tissue.len());
    let abundance = (types.mean() * in_tissue).to_vec();
    raise(
        &mut weights,
        best_few(&abundance, HOUSEKEEPING_GENES).into_iter().map(|gene| (gene, TUNING.housekeeping_weight)),
    );
    raise(&mut weights, (0..count).into_par_iter().flat_map_iter(of_type).collect::<Vec<_>>());
    weights
}
