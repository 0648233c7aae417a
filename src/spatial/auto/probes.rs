//! Starting points for the free profiles: the mean profiles of clusters of spots, and that of the
//! worst-fitted spots, where a population too small for a cluster shows.

use ndarray::{Array2, Axis, concatenate, s};
use rand::Rng;

use super::goodness::Goodness;
use super::learning::{Evidence, Learnt};
use crate::compute::{Backend, GpuError, Op, Product, Steps, Transpose};
use crate::stats::best_first;

const CLUSTERS: usize = 8;
/// Clusterings that run side by side, in one product. The tightest is kept.
const TRIES: usize = 8;
const STEPS: usize = 10;
const WORST_SPOTS: usize = 4;

fn to_unit_length(rows: &mut Array2<f32>) {
    rows.rows_mut().into_iter().for_each(|mut row| row /= row.dot(&row).sqrt() + 1e-9);
}

/// Genes by probes. The clustering is spherical k-means on the centred roots of the spots' profiles.
pub async fn probes(
    evidence: &Evidence<'_>,
    known_alone: &Learnt,
    backend: &mut impl Backend,
    rng: &mut impl Rng,
) -> Result<Array2<f32>, GpuError> {
    let mut profiles = Array2::zeros((evidence.counts.rows(), evidence.counts.columns()));
    for (mut profile, (counts, total)) in
        profiles.rows_mut().into_iter().zip(evidence.counts.iter().zip(evidence.counts.totals()))
    {
        counts.iter().for_each(|at| profile[at.column as usize] = at.value / total);
    }
    let mut points = (&profiles * evidence.gene_weights).sqrt();
    to_unit_length(&mut points);
    points -= &(points.sum_axis(Axis(0)) / points.nrows() as f32);
    to_unit_length(&mut points);

    let (spots, count) = (points.nrows(), CLUSTERS.min(points.nrows()));
    let starts: Vec<_> = (0..TRIES).flat_map(|_| rand::seq::index::sample(rng, spots, count)).collect();
    backend.clear();
    let (all, centres) = (backend.upload(points.view()), backend.upload(points.select(Axis(0), &starts).view()));
    let similarities = backend.zeros(spots, starts.len());
    let mut compare = backend.compile(vec![Op::Product(Product {
        transpose: Transpose::Right,
        ..Product::new(all, centres, similarities)
    })]);
    let mut recentre = backend.compile(vec![Op::Product(Product {
        transpose: Transpose::Left,
        sparse_left: true,
        ..Product::new(similarities, all, centres)
    })]);

    let mut memberships = Array2::zeros((0, 0));
    for _ in 0..STEPS {
        backend.run(&mut compare, &Steps::single());
        memberships = backend.download(similarities).await?;
        // A spot counts towards its nearest centre, the more the nearer it is.
        for mut one_try in memberships.exact_chunks_mut((1, count)) {
            let nearest = one_try.fold(0.0, |a: f32, &b| a.max(b));
            one_try.mapv_inplace(|similarity| if similarity == nearest { nearest * nearest } else { 0.0 });
        }
        backend.write(similarities, memberships.view());
        backend.run(&mut recentre, &Steps::single());
        let mut moved = backend.download(centres).await?;
        to_unit_length(&mut moved);
        backend.write(centres, moved.view());
    }
    let tries = (0..TRIES).map(|index| memberships.slice(s![.., index * count..(index + 1) * count]));
    let best = tries.max_by(|a, b| a.sum().total_cmp(&b.sum())).expect("there are tries");
    let fits = Goodness::new(&known_alone.profiles, evidence).of(evidence.counts, &known_alone.amounts);
    let mut worst = Array2::zeros((spots, 1));
    best_first(&fits.to_vec()).into_iter().rev().take(WORST_SPOTS).for_each(|spot| worst[[spot, 0]] = 1.0);
    let sums = profiles.t().dot(&concatenate![Axis(1), best, worst]);
    let mixed = &sums / (sums.sum_axis(Axis(0)) + 1e-9) + 0.05 * evidence.mean_profile().insert_axis(Axis(1));
    Ok(&mixed / mixed.sum_axis(Axis(0)))
}
