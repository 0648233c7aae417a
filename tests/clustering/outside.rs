//! Each step against scanpy, harmonypy, igraph, umap-learn or pyucell.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use ndarray::{Array2, s};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use unblend::compute::Device;
use unblend::data::{Counts, Labels, Silent};
use unblend::formats::Dataset;
use unblend::prepare::cluster::*;
use unblend::prepare::ucell;
use unblend::stats::mean_and_sd;

use super::measures::{alike, length, modularity, recall, trustworthiness};
use super::{components, correct, neighbours, pca};
use crate::common::{block_on, counts, fixture, open, real_data};

fn expected<T: DeserializeOwned>(pointer: &str) -> T {
    let all: serde_json::Value =
        serde_json::from_slice(&std::fs::read(fixture("clustering/expected.json")).unwrap()).unwrap();
    T::deserialize(all.pointer(pointer).unwrap()).unwrap()
}

fn matrix(rows: Vec<Vec<f32>>) -> Array2<f32> {
    Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat()).unwrap()
}

/// The folders of the simulated set, and of a real one if it is there.
fn simulated_and(real: &'static str) -> impl Iterator<Item = (&'static str, PathBuf)> {
    let found = real_data(&format!("cells/{real}")).map(|folder| (real, folder));
    [("simulated", fixture("clustering"))].into_iter().chain(found)
}

fn read_cells(folder: &Path) -> (Dataset, Counts) {
    let dataset = open(&folder.join("cells.h5ad"));
    let counts = counts(&dataset);
    (dataset, counts)
}

fn codes(dataset: &Dataset, counts: &Counts, column: &str) -> Vec<u16> {
    let labels = dataset.annotations.labels(column).unwrap();
    (0..counts.cells()).map(|cell| labels.code(counts.origin(cell)).unwrap() as u16).collect()
}

/// With each one's batch.
fn read_points(folder: &Path) -> (Array2<f32>, Vec<u16>) {
    let mut table =
        csv::Reader::from_reader(flate2::read::GzDecoder::new(File::open(folder.join("pcs.csv.gz")).unwrap()));
    let column = |name| table.headers().unwrap().iter().position(|header| header == name).unwrap();
    let [batch, first] = ["dataset", "X1"].map(column);
    let rows: Vec<_> = table.records().map(Result::unwrap).collect();
    let points = rows.iter().map(|row| row.iter().skip(first).map(|value| value.parse().unwrap()).collect());
    let batches = Labels::collect(rows.iter().map(|row| row.get(batch))).unwrap();
    (matrix(points.collect()), (0..rows.len()).map(|cell| batches.code(cell).unwrap() as u16).collect())
}

#[derive(Deserialize)]
struct OfCounts {
    genes: String,
    cells: Vec<String>,
    /// Without regression, and with it.
    components: [Components; 2],
}

#[derive(Deserialize)]
struct Components {
    sds: Vec<f64>,
    scores: Vec<Vec<f32>>,
}

#[test]
fn variable_genes_and_components_match_scanpy() {
    for (name, folder) in simulated_and("pbmc_sorted") {
        let ((dataset, counts), theirs) = (read_cells(&folder), expected::<OfCounts>(&format!("/counts/{name}")));
        let place = |gene| counts.genes().iter().position(|name| name == gene).unwrap();
        let genes: Vec<_> = theirs.genes.split(' ').map(place).collect();
        let ours = block_on(variable_genes(&counts, genes.len(), &Silent)).unwrap();
        let shared = ours.iter().filter(|gene| genes.contains(gene)).count();
        println!("{name}: {shared} of scanpy's {} variable genes", genes.len());
        assert!(shared as f64 >= 0.98 * genes.len() as f64);
        assert!(ours[..20].iter().all(|gene| genes[..25].contains(gene)));

        let row = |name| (0..counts.cells()).find(|&cell| &dataset.cells[counts.origin(cell)] == name).unwrap();
        let rows: Vec<_> = theirs.cells.iter().map(row).collect();
        for (regress, Components { sds, scores }) in [false, true].into_iter().zip(theirs.components) {
            let (ours, scores) = (pca(&counts, &genes, regress, &mut Device::cpu()), matrix(scores));
            let sd = |component| mean_and_sd(&ours.column(component).mapv(f64::from).to_vec()).1;
            let sd_error = sds.iter().enumerate().map(|(at, theirs)| (sd(at) / theirs - 1.0).abs()).fold(0.0, f64::max);
            let error = |component| {
                let (ours, theirs) = (ours.column(component).select(ndarray::Axis(0), &rows), scores.column(component));
                length(&(&ours * ours.dot(&theirs).signum() - theirs)) / length(theirs)
            };
            let error = (0..scores.ncols()).map(error).fold(0.0, f32::max);
            println!("{name}, regression {regress}: scores off by {error:.1e}, spreads by {sd_error:.1e}");
            assert!(error < 1e-3 && sd_error < 1e-3);
        }
    }
}

#[test]
fn harmony_matches_harmonypy() {
    for (name, folder) in simulated_and("cell_lines_pcs") {
        let (points, batches) = read_points(&folder);
        let every: usize = expected(&format!("/points/{name}/every"));
        let between_seeds: f32 = expected(&format!("/points/{name}/between_seeds"));
        let (ours, theirs) = (correct(&points, &batches), matrix(expected(&format!("/points/{name}/corrected"))));
        let [before, after] = [&points, &ours].map(|points| length(&(&points.slice(s![..;every, ..]) - &theirs)));
        let error = after / before;
        println!("{name}: off by {error:.3} of harmonypy's correction; its own seeds differ by {between_seeds}");
        assert!(error < 1.5 * between_seeds);
    }
}

#[test]
fn harmony_mixes_real_batches_and_keeps_cell_types_apart() {
    for name in ["pancreas_five_studies", "pbmc_stim"] {
        let Some(folder) = real_data(&format!("cells/{name}")) else { return };
        let (dataset, counts) = read_cells(&folder);
        let (points, batches) = (components(&counts), codes(&dataset, &counts, "batch"));
        let lists = [neighbours(&points), neighbours(&correct(&points, &batches))];
        for (column, theirs) in expected::<HashMap<String, f64>>(&format!("/batches/{name}")) {
            let labels = codes(&dataset, &counts, &column);
            let [before, after] = lists.each_ref().map(|lists| alike(lists, &labels, 0..labels.len()));
            println!("{name}: neighbours of the same {column}: {before:.3}, then {after:.3}; harmonypy {theirs}");
            if column == "batch" {
                // The batches are equal in size.
                let mixed = 1.0 / f64::from(batches.iter().max().unwrap() + 1);
                assert!(after < theirs + 0.02 && after - mixed < 0.5 * (before - mixed));
            } else {
                assert!(after > theirs - 0.02 && after > before - 0.01);
            }
        }
    }
}

#[derive(Deserialize)]
struct OfGraph {
    links: f64,
    weight: f64,
    modularities: Vec<[f64; 2]>,
    trustworthiness: f64,
}

fn check_graph_and_layout(name: &str, points: &Array2<f32>, theirs: OfGraph) {
    let neighbours = neighbours(points);
    assert!(recall(points, &neighbours, 10) > 0.9999);
    let graph = block_on(shared_neighbours(&neighbours, &Silent)).unwrap();
    let weights: Vec<_> = (0..graph.cells()).flat_map(|cell| graph.links(cell)).map(|link| f64::from(link.1)).collect();
    let [links, weight] = [weights.len() as f64 / 2.0, weights.iter().sum::<f64>() / 2.0];
    println!("{name}: {links} links of weight {weight:.1}; theirs {} and {}", theirs.links, theirs.weight);
    assert!((links / theirs.links - 1.0).abs() < 0.005 && (weight / theirs.weight - 1.0).abs() < 0.005);

    for [resolution, theirs] in theirs.modularities {
        let ours = modularity(&graph, &block_on(louvain(&graph, resolution, 0, &Silent)).unwrap(), resolution);
        println!("{name}: modularity at {resolution}: {ours:.4}; igraph {theirs:.4}");
        assert!(ours > theirs - 0.001 && ours < theirs + 0.02);
    }
    let ours = trustworthiness(points, block_on(umap(&neighbours, points.view(), 0, &Silent)).unwrap());
    println!("{name}: trustworthiness {ours:.4}; umap-learn {}", theirs.trustworthiness);
    assert!((ours - theirs.trustworthiness).abs() < 0.02);
}

#[test]
fn louvain_matches_igraph_and_the_layout_umap_learn() {
    for (name, folder) in simulated_and("cell_lines_pcs") {
        check_graph_and_layout(name, &read_points(&folder).0, expected(&format!("/points/{name}")));
    }
}

#[test]
fn they_also_match_when_each_side_starts_from_the_counts() {
    let Some(folder) = real_data("cells/pbmc_sorted") else { return };
    check_graph_and_layout("pbmc_sorted", &components(&read_cells(&folder).1), expected("/pbmc_sorted"));
}

#[test]
fn markers_match_scanpy() {
    let (dataset, counts) = read_cells(&fixture("clustering"));
    // Odd numbers have no cells.
    let clusters: Vec<_> = codes(&dataset, &counts, "cell_type").iter().map(|code| 2 * code).collect();
    let markers = block_on(cluster_markers(&counts, &clusters, &Silent)).unwrap();
    assert!(markers.len() == 11 && markers.iter().skip(1).step_by(2).all(Vec::is_empty));
    for (ours, theirs) in markers.iter().step_by(2).zip(expected::<Vec<HashMap<String, [f64; 5]>>>("/markers")) {
        for marker in &ours[..theirs.len()] {
            let &ClusterMarker { gene, score, log2_fold, adjusted_p, share_inside, share_outside } = marker;
            let ours = [score, log2_fold, adjusted_p, share_inside.into(), share_outside.into()];
            let theirs = theirs[&counts.genes()[gene]];
            assert!(ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() <= 1e-3 * b), "{ours:?} {theirs:?}");
        }
    }
}

/// Shallow counts with many ties, and deep values that run past the last rank.
#[test]
fn ucell_matches_pyucell() {
    for name in ["aml_van_galen", "oligodendroglioma"] {
        let Some(folder) = real_data(&format!("cells/{name}")) else { return };
        let (dataset, counts) = read_cells(&folder);
        let place = |gene: &String| counts.genes().iter().position(|name| name == gene);
        let genes = Vec::from_iter(expected::<Vec<String>>(&format!("/ucell/{name}/genes")).iter().filter_map(place));
        let theirs: HashMap<String, f32> = expected(&format!("/ucell/{name}/scores"));
        let error =
            |cell| Some((theirs.get(&dataset.cells[counts.origin(cell)])? - ucell(&counts, cell, &genes)).abs());
        let errors = Vec::from_iter((0..counts.cells()).filter_map(error));
        let worst = errors.iter().copied().fold(0.0, f32::max);
        println!("{name}: UCell off by {worst:.1e} at most");
        assert!(errors.len() == theirs.len() && worst < 1e-3);
    }
}
