//! Marker z-scores and module scores, against `fixtures/make_scanpy.py`.

use std::collections::HashMap;
use std::path::Path;

use rand::SeedableRng;
use serde::Deserialize;
use unblend::data::{Reference, Silent, genes};
use unblend::stats::{module_score, pearson, rank_sum_scores};

use crate::common::{block_on, counts, fixture, input, open, real_data};

#[derive(Deserialize)]
struct Module {
    genes: Vec<String>,
    scores: HashMap<String, f64>,
}

#[derive(Deserialize)]
struct Expected {
    z_scores: HashMap<String, HashMap<String, f64>>,
    module: Module,
}

fn expected(case: &str) -> Expected {
    let mut cases: HashMap<String, _> =
        serde_json::from_slice(&std::fs::read(fixture("scanpy.json")).unwrap()).unwrap();
    cases.remove(case).unwrap()
}

fn check_z_scores(path: &Path, expected: &Expected) {
    let dataset = open(path);
    let reference = Reference::new(counts(&dataset), dataset.annotations.labels("cell_type").unwrap()).unwrap();
    let scores = block_on(rank_sum_scores(&reference, &Silent)).unwrap();
    assert_eq!(reference.types().len(), expected.z_scores.len());
    for (column, name) in reference.types().iter().enumerate() {
        for (gene, theirs) in &expected.z_scores[name] {
            let ours = scores[[reference.counts.genes().iter().position(|name| name == gene).unwrap(), column]];
            assert!((ours - theirs).abs() < 1e-4, "{gene} in {name}: {ours} is not {theirs}");
        }
    }
}

/// Ours and scanpy's, spot by spot.
fn module_scores(path: &Path, module: &Module) -> (Vec<f64>, Vec<f64>) {
    let dataset = open(path);
    let slide = counts(&dataset);
    let genes: Vec<_> = genes::join(&module.genes, slide.genes()).into_iter().map(Option::unwrap).collect();
    let ours = module_score(&slide, &genes, &mut rand::rngs::ChaCha8Rng::seed_from_u64(0));
    let theirs = |spot| module.scores.get(&dataset.cells[slide.origin(spot)]);
    let pairs: (Vec<_>, Vec<_>) = (0..slide.cells()).filter_map(|spot| Some((ours[spot], *theirs(spot)?))).unzip();
    assert_eq!(pairs.0.len(), module.scores.len());
    pairs
}

#[test]
fn simulated_scores_match_exactly() {
    let expected = expected("simulated");
    check_z_scores(&input("reference.h5ad"), &expected);
    let (ours, theirs) = module_scores(&input("slide.h5ad"), &expected.module);
    assert!(ours.iter().zip(&theirs).all(|(ours, theirs)| (ours - theirs).abs() < 1e-5), "{ours:?} {theirs:?}");
}

#[test]
fn real_scores_match_but_for_the_draw_of_controls() {
    let Some(pack) = real_data("spatial/dlpfc_151673") else { return };
    let expected = expected("real");
    check_z_scores(&pack.join("reference.h5ad"), &expected);
    let (ours, theirs) = module_scores(&pack.join("spatial.h5ad"), &expected.module);
    assert!(pearson(&ours, &theirs).unwrap() > 0.98);
}
