//! The profiles with which every spot is fitted: their posterior, given the level's amounts in each pool.
//!
//! The level says how much of each pool each component is. What is left to learn is how each one's profile departs
//! from its prior on this slide. The pools' counts are negative binomial, each departure has a gamma prior, and
//! expectation-maximisation finds their posterior means. The cells of `Others` share a few free profiles.

use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, concatenate, s};

use super::panel::Panel;
use crate::level::{Level, Samples, TUNING};
use crate::stats::vectors::{product, row, squared_distance};
use crate::stats::{best_few, median};

const STEPS: usize = 20;
/// `Others`, or the background, is left out if it has less than this share of every pool.
const NONE: f32 = 0.01;

pub struct Model {
    /// Genes by components: the types, the free profiles, then any background.
    pub profiles: Array2<f32>,
    pub types: usize,
    /// Cells in a unit of each type and free profile.
    cells: Array1<f32>,
    /// For each component: the share of a spot at which half of it is taken for noise.
    pub negligible_shares: Array1<f32>,
}

/// Pools by free profiles: soft clusters of the pools, around some that are far apart and have much of `Others`.
fn memberships(shares: &Array2<f32>, claims: &Array1<f32>) -> Array2<f32> {
    let (roots, pools) = (shares.sqrt(), shares.nrows());
    let mut distances = Array2::<f32>::zeros((pools, 0));
    for _ in 0..TUNING.free_profiles.min(pools) {
        let nearest = distances.fold_axis(Axis(1), f32::MAX, |a, b| a.min(*b));
        let centre = row(&roots, best_few(&(nearest.mapv(|far| far.min(1e6)) * claims).to_vec(), 1)[0]);
        let to_centre = Array1::from_shape_fn(pools, |pool| squared_distance(row(&roots, pool), centre));
        distances.push_column(to_centre.view()).expect("each pool has a distance");
    }
    distances -= &distances.fold_axis(Axis(1), f32::MAX, |a, b| a.min(*b)).insert_axis(Axis(1));
    let typical = median(distances.iter().copied()) + 1e-9;
    let closeness = distances.mapv(|distance| libm::expf(-3.0 * distance / typical) + 0.02);
    &closeness / &closeness.sum_axis(Axis(1)).insert_axis(Axis(1))
}

/// The model before it has seen the pools' counts. Amounts are in cells.
struct Prior {
    /// Pools by components, and components by the panel's columns.
    amounts: Array2<f32>,
    profiles: Array2<f32>,
    free: usize,
}

impl Prior {
    /// `shares` are pools by the panel's columns, weighted.
    fn new(level: &Level, panel: &Panel, weights: &Array1<f32>, shares: &Array2<f32>) -> Self {
        // Another platform captures the types' RNA in other proportions, so their sizes then count for less.
        let sizes = level.cell_sizes(1.0 / (1.0 + (level.mismatch / TUNING.foreign_mismatch).powi(4)));
        let mut amounts = level.amounts.clone();
        let profiles = panel.collapse(&level.gather_tumour(&mut amounts, weights)) * sizes.view().insert_axis(Axis(1));
        let has_background = amounts.rows().into_iter().any(|pool| pool[pool.len() - 1] > NONE * pool.sum());
        amounts = (amounts + 1e-9) / sizes;

        let (types, last) = (panel.types(), amounts.ncols() - 1);
        let others = s![.., types..last];
        let missing = amounts.slice(others).sum_axis(Axis(1));
        let missing_share = &missing / amounts.slice(s![.., ..-1]).sum_axis(Axis(1));
        let mut members = memberships(shares, &(&missing_share * weights.sqrt()));
        if missing_share.iter().all(|&share| share < NONE) {
            members.slice_collapse(s![.., ..0]);
        }
        let mixtures = product(&(&members.t() * weights), &amounts.slice(others).to_owned()) + 1e-20;
        let free = product(
            &(&mixtures / &mixtures.sum_axis(Axis(1)).insert_axis(Axis(1))),
            &profiles.slice(s![types..last, ..]).to_owned(),
        );
        let background = amounts.ncols() - usize::from(has_background)..;
        Self {
            free: free.nrows(),
            amounts: concatenate![
                Axis(1),
                amounts.slice(s![.., ..types]),
                members * missing.insert_axis(Axis(1)),
                amounts.slice(s![.., background.clone()])
            ],
            profiles: concatenate![Axis(0), profiles.slice(s![..types, ..]), free, profiles.slice(s![background, ..])],
        }
    }
}

impl Model {
    pub fn learn(level: &Level, pools: &Samples, panel: &Panel, is_malignant: &[bool]) -> Self {
        let (counts, types) = (panel.collapse(&pools.counts), panel.types());
        let depths = counts.sum_axis(Axis(1)).insert_axis(Axis(1));
        let (in_tissue, weighted) = (counts.sum_axis(Axis(0)) / depths.sum(), &counts * &panel.gene_weights);
        let Prior { amounts, profiles: mut prior, free } =
            Prior::new(level, panel, &pools.weights, &(&weighted / &depths));
        let (mut amounts, free) = (amounts * &depths, types..types + free);
        // A little of the tissue's own profile lets a free one take up a gene that no lineage has.
        for mut profile in prior.slice_mut(s![free.clone(), ..]).rows_mut() {
            let total = profile.sum();
            profile.scaled_add(0.02 * total, &in_tissue);
        }
        let shape = |component: usize| match is_malignant.get(component) {
            Some(false) => TUNING.known_shape,
            Some(true) => TUNING.malignant_shape,
            None if component < free.end => TUNING.free_shape,
            // The background stays flat.
            None => 1e6,
        };
        let shapes = Array1::from_shape_fn(prior.nrows(), shape).insert_axis(Axis(1));
        let platform_shape = 1.0 / TUNING.residual_scale.powi(2);
        // Each count is worth less where the overdispersion outweighs the counting noise.
        let sizes = pools.weights.view().insert_axis(Axis(1));
        let worth = &sizes / (TUNING.pool_overdispersion * &depths * &in_tissue + sizes);

        let (mut profiles, mut departures) = (prior.clone(), Array2::<f32>::ones(prior.dim()));
        for _ in 0..STEPS {
            let by_component = amounts.t().to_owned();
            let seen = product(&by_component, &(&worth * &counts / (product(&amounts, &profiles) + 1e-12))) * &profiles;
            let expected = product(&by_component, &worth) * &prior;
            let platform = (seen.sum_axis(Axis(0)) + platform_shape)
                / ((&expected * &departures).sum_axis(Axis(0)) + platform_shape);
            departures = (seen + &shapes) / (expected * &platform + &shapes);
            profiles = &prior * &departures * platform;

            // The free profiles share out each pool's `Others` anew. Its sum stays as the level has it.
            let ratios = &weighted / (product(&amounts, &profiles) + 1e-12);
            let own = profiles.slice(s![free.clone(), ..]);
            let yields = (&own * &panel.gene_weights).sum_axis(Axis(1)) + 1e-20;
            Zip::from(amounts.slice_mut(s![.., free.clone()]).rows_mut()).and(ratios.rows()).for_each(
                |mut amounts, ratios| {
                    let moved = (&own * &ratios).sum_axis(Axis(1)) / &yields * &amounts + 1e-20;
                    let scale = amounts.sum() / moved.sum();
                    amounts.assign(&(scale * moved));
                },
            );
        }

        // RNA that a free profile has gained beyond its lineages' counts as more cells. Without the atlas its prior has
        // no markers by design, so gaining them adds no cells.
        let growth = (profiles.sum_axis(Axis(1)) / prior.sum_axis(Axis(1))).mapv(libm::logf);
        let masses = amounts.slice(s![.., ..types]).sum_axis(Axis(0));
        let of_types = (&growth.slice(s![..types]) * &masses).sum() / masses.sum();
        let is_grown = |component| component >= types && level.uses_atlas();
        let cells =
            (0..free.end).map(|at| if is_grown(at) { libm::expf(growth[at] - of_types) } else { 1.0 }).collect();

        // A free profile fits noise more easily than a known one. That matters where the level leaves next to nothing
        // to it, or where no atlas gives it a prior.
        let known = masses.sum() / amounts.slice(s![.., ..free.end]).sum();
        let doubt = if level.uses_atlas() { known.powi(16) } else { 1.0 };
        let extra = |component| if free.contains(&component) { TUNING.negligible_free_share * doubt } else { 0.0 };
        let negligible_shares = (0..profiles.nrows()).map(|at| TUNING.negligible_share + extra(at)).collect();
        Self { profiles: profiles.t().as_standard_layout().into_owned(), types, cells, negligible_shares }
    }

    pub fn free_profiles(&self) -> ArrayView2<'_, f32> {
        self.profiles.slice(s![.., self.types..self.cells.len()])
    }

    /// From spots by components, the shares of cells: spots by the types and `Others`, and spots by free profiles.
    pub fn fractions(&self, amounts: &Array2<f32>) -> [Array2<f32>; 2] {
        let mut shares = &amounts.slice(s![.., ..self.cells.len()]) * &self.cells;
        shares /= &shares.sum_axis(Axis(1)).insert_axis(Axis(1));
        let (known, free) = shares.view().split_at(Axis(1), self.types);
        // The second term keeps a spot with no counts without a number, also where there is no free profile.
        let others = free.sum_axis(Axis(1)) + 0.0 * &known.column(0);
        [concatenate![Axis(1), known, others.insert_axis(Axis(1))], free.to_owned()]
    }
}
