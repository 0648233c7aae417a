//! What must hold on simulated input, however odd, on any back end and any number of threads.

use std::cell::Cell;

use ndarray::{Array2, Axis};
use proptest::prelude::{any, proptest};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{Poisson, StandardNormal};
use unblend::compute::{Device, Halt};
use unblend::data::{Cancelled, Counts, Monitor, Silent, Stage};
use unblend::prepare::cluster::*;

use super::measures::{alike, length, recall, squared_distance};
use super::{NEIGHBOURS, correct, neighbours, pca};
use crate::common::{block_on, gpu, seeded};

fn normal(rows: usize, columns: usize, seed: u64) -> Array2<f32> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || rng.sample(StandardNormal))
}

/// For each label, one random row of so many standard deviations.
fn shifts(labels: &[u16], columns: usize, size: f32, seed: u64) -> Array2<f32> {
    normal(50, columns, seed).select(Axis(0), &Vec::from_iter(labels.iter().map(|&label| label.into()))) * size
}

/// Round clouds in 30 dimensions, which is the hardest shape for a search.
fn clouds(types: &[u16]) -> Array2<f32> {
    normal(types.len(), 30, 1) + shifts(types, 30, 2.0, 2)
}

fn cycle(cells: usize, labels: usize) -> Vec<u16> {
    (0..cells).map(|cell| (cell % labels) as u16).collect()
}

fn counts_of(values: &Array2<f32>) -> Counts {
    let names = |count: usize| Vec::from_iter((0..count).map(|number| format!("n{number:05}")));
    Counts::from_dense(&names(values.nrows()), &names(values.ncols()), values.view())
}

fn tissue(types: &[u16], genes: usize) -> Counts {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    counts_of(&shifts(types, genes, 1.0, 4).mapv(|level| rng.sample(Poisson::new(level.exp()).unwrap())))
}

#[derive(Debug, PartialEq)]
struct Outcome {
    genes: Vec<usize>,
    points: Array2<f32>,
    neighbours: Neighbours,
    graph: Graph,
    clusters: Vec<u16>,
    layout: Vec<[f32; 2]>,
    markers: Vec<Vec<ClusterMarker>>,
}

async fn every_step(
    counts: &Counts,
    batches: &[u16],
    (components, k, resolution, regress_totals): (usize, usize, f64, bool),
    monitor: &impl Monitor,
) -> Result<Outcome, Halt> {
    let (device, seed) = (&mut Device::cpu(), 7);
    let genes = variable_genes(counts, 50, monitor).await?;
    let scores = device.run(&Pca { counts, genes: &genes, components, regress_totals, seed }, monitor).await?;
    let points = harmony(scores.view(), batches, seed, device, monitor).await?;
    let neighbours = nearest_neighbours(points.view(), k, seed, device, monitor).await?;
    let graph = shared_neighbours(&neighbours, monitor).await?;
    let clusters = louvain(&graph, resolution, seed, monitor).await?;
    let layout = umap(&neighbours, points.view(), seed, monitor).await?;
    let markers = cluster_markers(counts, &clusters, monitor).await?;
    Ok(Outcome { genes, points, neighbours, graph, clusters, layout, markers })
}

#[test]
fn the_approximate_search_finds_nearly_all_neighbours() {
    for (name, types) in [("one cloud", 1), ("eight clouds", 8)] {
        let points = clouds(&cycle(30_000, types));
        let recall = recall(&points, &neighbours(&points), 100);
        println!("{name} of 30,000 simulated points in all: recall {recall:.4}");
        assert!(recall >= 0.95);
    }
}

#[test]
fn any_number_of_threads_gives_the_same_clusters_which_are_the_types() {
    // Too many cells for the exact search.
    let types = cycle(10_001, 5);
    let (counts, batches) = (tissue(&types, 60), cycle(types.len(), 3));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| block_on(every_step(&counts, &batches, (10, NEIGHBOURS, 0.3, true), &Silent)).unwrap())
    });
    assert!(one == three);
    let astray = one.clusters.iter().zip(&types).filter(|&(&cluster, &at)| cluster != one.clusters[usize::from(at)]);
    let (astray, clusters) = (astray.count(), one.markers.len());
    assert!(astray < 100 && clusters == 5, "{astray} {clusters}");
    let alike = alike(&neighbours(&Array2::from(one.layout)), &types, 0..types.len());
    println!("neighbours on the UMAP that are of one type: {alike}");
    assert!(alike > 0.98);
}

#[test]
fn the_gpu_agrees_with_the_cpu() {
    let Some(gpu) = gpu() else { return };
    let device = &mut Device { gpu: Some(gpu), ..Device::cpu() };
    // More than one piece of the components, and more than one run of the search.
    let types = cycle(4_200, 40);
    let (counts, genes, batches) = (tissue(&types, 60), Vec::from_iter(0..60), cycle(types.len(), 3));
    let scores = pca(&counts, &genes, true, &mut Device::cpu());
    assert!(length(&(pca(&counts, &genes, true, device) - &scores)) < 1e-3 * length(&scores));

    let points = scores + shifts(&batches, 30, 0.3, 5);
    let corrected = correct(&points, &batches);
    let on_gpu = block_on(harmony(points.view(), &batches, 0, device, &Silent)).unwrap();
    assert!(length(&(on_gpu - &corrected)) < 0.01 * length(&(&points - &corrected)));

    let on_gpu = block_on(nearest_neighbours(corrected.view(), NEIGHBOURS, 0, device, &Silent)).unwrap();
    assert!(recall(&corrected, &on_gpu, 7) > 0.9995);
    assert!(device.gpu.is_some(), "the CPU had to take over");
}

#[test]
fn harmony_leaves_batches_alone_that_do_not_differ() {
    let (types, batches) = (cycle(3_000, 5), cycle(3_000, 3));
    let points = clouds(&types);
    let corrected = correct(&points, &batches);
    let moved = length(&(&corrected - &points)) / length(&normal(3_000, 30, 1));
    println!("with no batch effect, cells move by {moved:.3} of their distance from their type's centre");
    assert!(moved < 0.1);
    assert_eq!(alike(&neighbours(&corrected), &types, 0..3_000), 1.0);
    assert_eq!(correct(&points, &[4; 3_000]), points);
}

#[test]
fn harmony_keeps_a_population_that_one_batch_alone_has() {
    let batches = cycle(3_000, 3);
    let is_private = |cell: usize| batches[cell] == 0 && cell < 900;
    let types: Vec<_> = (0..3_000).map(|cell| if is_private(cell) { 4 } else { cell as u16 % 4 }).collect();
    let points = clouds(&types) + shifts(&batches, 30, 0.7, 6);
    let [before, after] = [neighbours(&points), neighbours(&correct(&points, &batches))];
    let shares = [&before, &after].map(|lists| alike(lists, &batches, 900..3_000));
    assert!(shares[0] > 0.8 && shares[1] < 0.4, "{shares:?}");
    assert_eq!(alike(&after, &types, 0..3_000), 1.0);
}

#[test]
fn harmony_mixes_many_cells_that_come_type_after_type() {
    const CELLS: usize = 27_000;
    let (batches, types) = (cycle(CELLS, 3), Vec::from_iter((0..CELLS).map(|cell| (4 * cell / CELLS) as u16)));
    let points = clouds(&types) + shifts(&batches, 30, 0.7, 6);
    let [before, after] = [neighbours(&points), neighbours(&correct(&points, &batches))];
    let shares = [&before, &after].map(|lists| alike(lists, &batches, 0..CELLS));
    assert!(shares[0] > 0.8 && shares[1] < 0.4, "{shares:?}");
    assert!(alike(&after, &types, 0..CELLS) > 0.999);
}

#[test]
fn a_cell_that_shares_no_neighbours_joins_its_nearest() {
    let mut points = clouds(&cycle(200, 2));
    points.row_mut(1).mapv_inplace(|value| 3.0 * value);
    for k in [2, 5, NEIGHBOURS] {
        let neighbours = block_on(nearest_neighbours(points.view(), k, 0, &mut Device::cpu(), &Silent)).unwrap();
        let graph = block_on(shared_neighbours(&neighbours, &Silent)).unwrap();
        for resolution in [0.5, 10.0] {
            let clusters = block_on(louvain(&graph, resolution, 0, &Silent)).unwrap();
            let mates: Vec<_> = (0..200).filter(|&cell| clusters[cell] == clusters[1]).collect();
            assert!(mates.len() > 1 && mates.iter().all(|cell| cell % 2 == 1), "{k} {resolution}: {mates:?}");
        }
    }
}

#[test]
fn degenerate_input_gives_a_well_formed_result() {
    let settings = (1..40usize, 1..30usize, 0.01..10.0, any::<bool>());
    proptest!(seeded(150), |(shape in [0..7u32, 0..7, 0..8, 0..7], settings in settings, seed in any::<u64>())| {
        // Sizes from 1 up, small ones most often. Cells repeat a few kinds, and are spread over many batches.
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let [cells, genes, kinds, batches] = shape.map(|bits| rng.random_range(1..=1usize << bits));
        let scale = [1.0, 0.37, 1e6][seed as usize % 3];
        let mut kinds = normal(kinds, genes, seed).mapv(|level| (level.exp().floor() * scale).max(0.0));
        kinds.column_mut(0).mapv_inplace(|count| count + 1.0);
        let counts = counts_of(&kinds.select(Axis(0), &Vec::from_iter((0..cells).map(|cell| cell % kinds.nrows()))));
        let batches: Vec<_> = (0..cells).map(|_| rng.random_range(0..batches as u16)).collect();
        let Outcome { points, neighbours, graph, clusters, layout, markers, .. } =
            block_on(every_step(&counts, &batches, settings, &Silent)).unwrap();

        assert_eq!(points.dim(), (cells, settings.0));
        assert!(points.iter().chain(layout.as_flattened()).all(|value| value.abs() < 1e3));
        assert_eq!([neighbours.cells(), graph.cells(), clusters.len(), layout.len()], [cells; 4]);
        for cell in 0..cells {
            let (mut others, distances) = (neighbours.of(cell).to_vec(), neighbours.distances(cell));
            assert!(others[0] as usize == cell && distances.is_sorted());
            let truly = |&other: &u32| squared_distance(points.row(cell), points.row(other as usize)).sqrt();
            crate::common::assert_close(distances, &Vec::from_iter(others.iter().map(truly)), 1e-5, "distances");
            others.sort_unstable();
            others.dedup();
            assert_eq!(others.len(), settings.1.min(cells));
            assert!(graph.links(cell).all(|(to, weight)| to != cell && graph.links(to).any(|at| at == (cell, weight))));
        }
        let sizes = Vec::from_iter((0..markers.len()).map(|at| clusters.iter().filter(|&&of| at == usize::from(of)).count()));
        assert!(sizes.is_sorted_by(|a, b| a >= b) && sizes.iter().all(|&size| size >= cells.min(settings.1).min(2)));
        assert!(markers.iter().flatten().all(|marker| marker.log2_fold.is_finite() && marker.adjusted_p <= 1.0));
    });
}

#[test]
fn thousands_of_identical_cells_stay_cheap_to_link() {
    let graph = block_on(shared_neighbours(&neighbours(&Array2::zeros((9_000, 2))), &Silent)).unwrap();
    assert!((0..9_000).all(|cell| (1..200).contains(&graph.links(cell).count())));
}

/// Cancels at the first report of one stage, and checks that the others are in range.
struct StopAt(Stage, Cell<bool>);

impl Monitor for StopAt {
    async fn advance(&self, stage: Stage, done: f32) -> Result<(), Cancelled> {
        assert!((0.0..=1.0).contains(&done) && !self.1.replace(stage == self.0));
        if stage == self.0 { Err(Cancelled) } else { Ok(()) }
    }
}

#[test]
fn every_step_can_be_cancelled() {
    let (counts, batches) = (tissue(&cycle(100, 3), 30), cycle(100, 2));
    use Stage::*;
    for stage in [VariableGenes, Components, Harmony, Neighbours, Clustering, Layout, Markers] {
        let outcome = block_on(every_step(&counts, &batches, (5, 10, 0.5, false), &StopAt(stage, Cell::new(false))));
        assert!(matches!(outcome, Err(Halt::Cancelled(_))), "{stage:?}");
    }
}
