//! The evaluations' numbers, against `fixtures/make_evaluations.py` and against their definitions.

use std::collections::BTreeMap;

use ndarray::{Array2, Axis};
use proptest::collection::vec;
use proptest::prelude::{any, prop_assert, prop_assert_eq, proptest};
use serde::Deserialize;
use unblend::data::{Fractions, Region, Silent};
use unblend::evaluate::{AbsentMarkers, Home, Regions, agreement, correlations};
use unblend::formats;
use unblend::stats::{Roc, ranks};

use crate::common::{assert_close, block_on, counts, fixture, input, open, seeded};

#[derive(Deserialize)]
struct Curve {
    area: f32,
    r#false: Vec<f32>,
    r#true: Vec<f32>,
}

#[derive(Deserialize)]
struct Markers {
    genes: Vec<String>,
    log2_folds: Vec<f32>,
    adjusted_p: Vec<f64>,
    spearman: f32,
}

#[derive(Deserialize)]
struct Expected {
    estimate: Vec<[f32; 4]>,
    truth: Vec<[f32; 4]>,
    spearman: Vec<[f32; 4]>,
    aurocs: Vec<[f32; 4]>,
    curves: BTreeMap<String, Curve>,
    means: Vec<[f32; 4]>,
    percentiles: Vec<[[f32; 5]; 4]>,
    markers: Markers,
    agreement: [[f32; 3]; 2],
}

fn expected() -> Expected {
    serde_json::from_slice(&std::fs::read(fixture("evaluation/expected.json")).unwrap()).unwrap()
}

/// With one more spot, which was not fitted and must change nothing.
fn map(rows: &[[f32; 4]], last_type: &str) -> Fractions {
    let types = ["B cell", "Macrophage", "T cell", last_type].map(String::from).into();
    Fractions { types, values: Array2::from([rows, &[[f32::NAN; 4]]].concat()) }
}

fn absent() -> [String; 2] {
    ["T cell", "Tumour"].map(String::from)
}

fn regions(map: &Fractions) -> Regions {
    let file = formats::files_at(&fixture("evaluation/regions.csv")).unwrap().remove(0);
    let labels = formats::read_spot_labels(&file, &open(&input("slide.h5ad")).cells).unwrap().0.remove(0).labels;
    let region = |name: &String| {
        let spots = (0..61).filter(|&spot| labels.name(spot) == Some(name));
        Region { name: name.clone(), spots: spots.chain([61]).collect() }
    };
    Regions::new(labels.names().iter().map(region).collect(), map).unwrap()
}

#[test]
fn correlations_match_scipy() {
    let expected = expected();
    let mut map = map(&expected.estimate, "Others");
    assert_close(&block_on(correlations(&map, &Silent)).unwrap(), expected.spearman.as_flattened(), 1e-6, "rho");
    map.values.column_mut(1).mapv_inplace(|value| 0.0 * value);
    let matrix = block_on(correlations(&map, &Silent)).unwrap();
    assert!(matrix.row(1).iter().all(|rho| rho.is_nan()) && matrix[[0, 2]].is_finite());
}

#[test]
fn aurocs_and_curves_match_scikit_learn() {
    let expected = expected();
    let map = map(&expected.estimate, "Others");
    let regions = regions(&map);
    assert_close(&block_on(regions.aurocs(&map, &Silent)).unwrap(), expected.aurocs.as_flattened(), 1e-6, "AUROC");
    let listed = formats::read_expected(&formats::files_at(&fixture("evaluation/expected_regions.csv")).unwrap()[0]);
    let homes = Home::of(&listed.unwrap(), &map.types, &regions.names(), &mut Vec::new());
    assert_eq!(homes.len(), expected.curves.len());
    for (home, theirs) in homes.iter().zip(expected.curves.values()) {
        let roc = regions.roc(map.values.column(home.cell_type), &home.regions).unwrap();
        let (x, y): (Vec<_>, Vec<_>) = roc.points.iter().map(|at| (at.false_rate as f32, at.true_rate as f32)).unzip();
        assert_close(&[roc.area as f32], &[theirs.area], 1e-6, "area");
        assert_close(x.iter().chain(&y), theirs.r#false.iter().chain(&theirs.r#true), 1e-6, "rates");
    }
}

#[test]
fn fractions_by_region_match_numpy() {
    let expected = expected();
    let map = map(&expected.estimate, "Others");
    let spreads = block_on(regions(&map).spreads(&map, &Silent)).unwrap().concat();
    assert_close(spreads.iter().map(|spread| &spread.mean), expected.means.as_flattened(), 1e-6, "mean");
    let percentiles = spreads.iter().flat_map(|spread| &spread.percentiles);
    assert_close(percentiles, expected.percentiles.as_flattened().as_flattened(), 1e-6, "percentile");
}

#[test]
fn the_absent_types_markers_match_scanpy() {
    let Expected { estimate, markers: theirs, .. } = expected();
    let (reference, slide) = (open(&input("reference.h5ad")), counts(&open(&input("slide.h5ad"))));
    let labels = reference.annotations.labels("cell_type").unwrap();
    let ours = block_on(AbsentMarkers::find(counts(&reference), labels, &absent(), &slide, 20, 0, &Silent)).unwrap();
    assert!(ours.genes.iter().map(|(name, _)| name).eq(&theirs.genes));
    let folds: Vec<_> = ours.genes.iter().map(|(_, marker)| marker.log2_fold as f32).collect();
    assert_close(&folds, &theirs.log2_folds, 1e-5, "fold");
    assert!(
        ours.genes.iter().zip(theirs.adjusted_p).all(|((_, marker), p)| (marker.adjusted_p / p - 1.0).abs() < 1e-4)
    );
    let others = ndarray::Array1::from_iter((0..slide.cells()).map(|row| estimate[slide.origin(row)][3]));
    assert_close(&[AbsentMarkers::correlation(others.view(), &ours.scores).0], &[theirs.spearman], 1e-6, "rho");
}

#[test]
fn agreement_matches_scipy_and_sets_others_against_the_absent_types() {
    let expected = expected();
    let values = map(&expected.estimate, "Others").values.select(Axis(1), &[0, 1, 3]);
    let sorted = Fractions { types: ["B cell", "Renamed", "Others"].map(String::from).into(), values };
    let found = block_on(agreement(&sorted, &map(&expected.truth, "Tumour"), &absent(), &Silent)).unwrap();
    assert!(found.iter().map(|each| each.cell_type).eq([0, 2]));
    let scores: Vec<_> = found.iter().flat_map(|each| [each.spearman, each.pearson, each.rmse]).collect();
    assert_close(&scores, expected.agreement.as_flattened(), 1e-3, "agreement");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_auroc_is_the_share_of_pairs_won(cases in vec((0..12u8, any::<bool>()), 0..60)) {
        let scores = |side: bool| cases.iter().filter(move |case| case.1 == side).map(|case| case.0);
        let wins: Vec<_> = scores(true).flat_map(|a| scores(false).map(move |b| a.cmp(&b) as i8 + 1)).collect();
        let roc = Roc::of(cases.iter().map(|&(score, positive)| (score.into(), positive)));
        prop_assert_eq!(roc.is_none(), wins.is_empty());
        let share = wins.iter().map(|&won| f64::from(won) / 2.0).sum::<f64>() / wins.len() as f64;
        prop_assert!(roc.is_none_or(|roc| (roc.area - share).abs() < 1e-12));
    }

    #[test]
    fn an_outline_stays_close_to_its_curve(cases in vec((0..400u16, any::<bool>()), 200..400)) {
        let roc = Roc::of(cases.iter().map(|&(score, positive)| (score.into(), positive))).unwrap();
        let outline = roc.outline(0.05);
        prop_assert!(outline.len() <= 84 && outline.first() == roc.points.first() && outline.last() == roc.points.last());
        for point in &roc.points {
            prop_assert!(outline.iter().any(|kept| {
                (kept.false_rate - point.false_rate).abs().max((kept.true_rate - point.true_rate).abs()) <= 0.05
            }), "{:?}", point);
        }
    }

    #[test]
    fn a_rank_counts_the_values_below_and_half_the_ties(values in vec(0..8u8, 0..40)) {
        let rank = |value: &u8| values.iter().map(|other| f64::from(value.cmp(other) as i8 + 1) / 2.0).sum::<f64>() + 0.5;
        let widened: Vec<_> = values.iter().map(|&value| f64::from(value)).collect();
        prop_assert_eq!(ranks(&widened), Vec::from_iter(values.iter().map(rank)));
    }

    #[test]
    fn overlapping_regions_get_the_same_auroc_from_ranks_and_from_curves(spots in vec((0..9u8, 0..8u8), 30..60)) {
        let values = Array2::from_shape_fn((spots.len(), 1), |(spot, _)| f32::from(spots[spot].0));
        let map = Fractions { types: vec!["T cell".into()], values };
        let region = |bit: u8| Region {
            name: bit.to_string(),
            spots: (0..spots.len()).filter(|&spot| spots[spot].1 & bit != 0).collect(),
        };
        let regions = Regions::new([1, 2, 4].map(region).into(), &map).unwrap();
        for (place, &auroc) in block_on(regions.aurocs(&map, &Silent)).unwrap().iter().enumerate() {
            prop_assert!((regions.roc(map.values.column(0), &[place]).unwrap().area as f32 - auroc).abs() < 1e-6);
        }
    }
}
