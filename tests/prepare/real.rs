//! The figures of docs/benchmarks.md, on real cells. With `--nocapture` they are printed.

use unblend::formats;
use unblend::jobs::{CellSetup, PrepareRequest};
use unblend::prepare::Settings;
use unblend::stats::Roc;

use super::bench::*;
use crate::common::runs::{Case, assert_says};
use crate::common::{Recorder, block_on, open, real_data};

/// With the settings of the command, and no lower limit on genes.
fn real(name: &str) -> Option<Bench> {
    let mut bench = Bench::of(formats::files_at(&real_data(&format!("cells/{name}/cells.h5ad"))?).unwrap());
    bench.request.setup = CellSetup { samples: bench.request.setup.samples, ..CellSetup::default() };
    bench.request.settings = Settings { min_genes: 0, ..Settings::default() };
    Some(bench)
}

/// As the scoreboard runs a pack: its truth, and our rows.
fn pack(name: &str, adjust: impl FnOnce(&mut PrepareRequest)) -> Option<Vec<[Row; 2]>> {
    let (mut bench, folder) = (real(name)?, real_data(&format!("cells/{name}"))?);
    adjust(&mut bench.request);
    let (truth, mut ours) = (rows(&std::fs::read(folder.join("truth.csv")).unwrap()), bench.cells());
    assert!(share(ours.values().map(|row| row["kept"] == "true")) >= 0.85);
    Some(truth.into_iter().map(|(name, row)| [row, ours.remove(&name).unwrap()]).collect())
}

#[test]
fn hashed_doublets_score_higher_than_singlets() {
    let Some(cells) = pack("hashed_cell_lines", |_| {}) else { return };
    let called = cells.iter().filter(|[truth, _]| truth["doublet"] != "Negative");
    let cases =
        called.map(|[truth, ours]| (ours["doublet_score"].parse().unwrap_or(0.0), truth["doublet"] == "Doublet"));
    let area = Roc::of(cases).unwrap().area;
    assert!(area >= 0.65, "{area}");
}

#[test]
fn leukaemia_stem_cells_are_found_among_the_given_malignant_cells() {
    let Some(cells) = pack("aml_van_galen", |request| {
        (request.setup.batch, request.setup.label) = (Some("donor".into()), Some("malignant".into()));
        request.settings.cancer = Some("aml".into());
    }) else {
        return;
    };
    let kept = || cells.iter().filter(|[_, ours]| ours["kept"] == "true");
    assert!(kept().all(|[truth, ours]| (truth["malignant"] == "malignant") == (ours["malignant"] == "true")));
    let calls = || kept().map(|[truth, ours]| [truth["stem_state"].starts_with("LSPC"), ours["csc"] == "true"]);
    let f1 = 2.0 * calls().filter(|call| *call == [true; 2]).count() as f64
        / calls().flatten().filter(|&is| is).count() as f64;
    assert!(f1 >= 0.80, "{f1}");
    for [_, ours] in kept().filter(|[_, ours]| ours["csc"] == "true") {
        assert!(ours["cell_type"].starts_with(&format!("Cancer stem cell ({}", ours["potency"])));
    }
    assert!(kept().all(|[_, ours]| ours["potency"].is_empty() == (ours["malignant"] == "false")));
}

#[test]
fn a_slides_spot_clusters_follow_its_layers() {
    let Some(folder) = real_data("spatial/dlpfc_151673") else { return };
    let [reference, slide] =
        ["reference.h5ad", "spatial.h5ad"].map(|name| formats::files_at(&folder.join(name)).unwrap());
    let mut case = Case::new(reference, slide);
    let (result, request) = (case.run_auto(), case.request());
    let clusters = block_on(case.session.cluster_spots(&request, &Recorder::default())).unwrap().columns[0].regions();
    let truth = rows(&std::fs::read(folder.join("regions.csv")).unwrap());
    let names = Vec::from_iter(result.spots.lines());
    let is_white = |&spot: &usize| truth.get(names[spot]).is_some_and(|row| row["region"] == "WM");
    let white_clusters = clusters.iter().filter(|cluster| share(cluster.spots.iter().map(is_white)) > 0.7);
    let found = white_clusters.flat_map(|cluster| &cluster.spots).filter(|spot| is_white(spot)).count();
    assert!((4..15).contains(&clusters.len()));
    assert!(found as f64 > 0.7 * truth.values().filter(|row| row["region"] == "WM").count() as f64, "{found}");
}

#[test]
fn sorted_blood_cells_get_their_own_labels_and_none_is_malignant() {
    let Some(cells) = pack("pbmc_sorted", |_| {}) else { return };
    let kept = || cells.iter().filter(|[_, ours]| ours["kept"] == "true");
    let groups = [("T cell", "T cell"), ("B cell", "B cell"), ("NK cell", "NK cell"), ("CD14+", "Monocyte")];
    let recalls = groups.map(|(sorted, label)| {
        share(kept().filter(|[truth, _]| truth["cell_type"] == sorted).map(|[_, ours]| ours["cell_type"] == label))
    });
    assert!(unblend::stats::mean(recalls) >= 0.95, "{recalls:?}");
    assert!(kept().all(|[_, ours]| ours["malignant"] == "false"));
}

#[test]
fn copy_number_finds_the_malignant_cells_of_a_glioma() {
    let Some(mut bench) = real("oligodendroglioma") else { return };
    bench.request.settings.max_genes = 20_000;
    let (result, ours) = (bench.run(), bench.cells());
    let dataset = open(&real_data("cells/oligodendroglioma/cells.h5ad").unwrap());
    let truth = dataset.annotations.labels("cell_type").unwrap().iter().map(|label| label == Some("Malignant"));
    let cells = Vec::from_iter(dataset.cells.iter().map(|name| &ours[name]).zip(truth));
    let kept = || cells.iter().filter(|(row, _)| row["kept"] == "true");
    let area = Roc::of(kept().map(|(row, is)| (row["copy_number_score"].parse().unwrap(), *is))).unwrap().area;
    let right = share(kept().map(|(row, is)| (row["malignant"] == "true") == *is));
    println!("AUROC {area:.3}, {right:.3} of {} called rightly. {}", kept().count(), result.malignancy.finding);
    assert!(area >= 0.90 && right >= 0.90);
    // The loss of 1p, with that of 19q, defines this tumour.
    assert_says(&result.malignancy.finding, "Losses are on chromosomes 1,");
}
