//! Types, malignant cells and stem cells, against the simulated tumour's truth.

use std::collections::BTreeMap;

use unblend::data::genes::GeneIndex;
use unblend::prepare::{CANCERS, Example, MALIGNANT, STEM_CELL, Treatment, UNKNOWN};

use super::bench::*;
use crate::common::gene_table;
use crate::common::runs::{assert_says, text_file};

fn truth(cell: usize) -> &'static str {
    EXAMPLE.truth.name(cell).unwrap()
}

fn cells_of(types: &[&str]) -> Vec<usize> {
    (0..EXAMPLE.cells.len()).filter(|&cell| types.contains(&truth(cell))).collect()
}

/// The share of a simulated type's kept cells that got `label`.
fn labelled(rows: &BTreeMap<String, Row>, simulated: &str, label: &str) -> f64 {
    let rows = cells_of(&[simulated]).into_iter().filter_map(|cell| rows.get(&own_name(cell)));
    share(rows.filter(|row| row["kept"] == "true").map(|row| row["cell_type"] == label))
}

fn without_doublet_step() -> Bench {
    let mut bench = Bench::example();
    bench.request.settings.find_doublets = false;
    bench
}

#[test]
fn every_simulated_type_is_found_with_no_label_given() {
    let mut bench = without_doublet_step();
    let (result, rows) = (bench.run(), bench.cells());
    let faulty = [Example::DOUBLET, Example::LOW_QUALITY];
    for name in EXAMPLE.truth.names().iter().filter(|name| !faulty.contains(&name.as_str())) {
        let recall = labelled(&rows, name, name);
        assert!(recall >= 0.9, "{name}: {recall}");
    }
    assert_says(&result.malignancy.finding, "Losses are on chromosomes 4, 5, 14");
    let map = result.malignancy.map.unwrap();
    let [rows, columns] = [&map.groups, &map.chromosomes].map(|parts| parts.iter().map(|part| part.1).sum::<usize>());
    assert_eq!(map.values.len(), rows * columns);
}

#[test]
fn normal_tissue_has_no_malignant_cell() {
    let cells = cells_of(&["Epithelial cell", "T cell", "B cell", "Macrophage", "Fibroblast"]);
    let mut bench = Bench::of(vec![table("normal.csv", &cells, &all_genes(), own_name)]);
    assert_says(&bench.run().malignancy.finding, "No gain or loss stands out");
    assert!(bench.cells().values().all(|row| row["malignant"] == "false"));
}

#[test]
fn without_immune_cells_nothing_is_proposed_and_the_reason_is_given() {
    let mut bench = Bench::of(vec![table("a.csv", &cells_of(&[MALIGNANT]), &all_genes(), own_name)]);
    assert_says(&bench.run().malignancy.finding, "measured against T, NK, B or myeloid cells");
    assert!(bench.cells().values().all(|row| row["malignant"] == "false"));
}

#[test]
fn a_tumour_with_no_stem_cluster_has_none_called() {
    let cells = cells_of(&[MALIGNANT, "T cell", "Macrophage"]);
    let mut bench = Bench::of(vec![table("a.csv", &cells, &all_genes(), own_name)]);
    bench.request.settings.cancer = Some(Example::CANCER.into());
    for resolution in [0.3, 1.5] {
        bench.request.settings.stem_resolution = resolution;
        let clusters = bench.run().stem.clusters;
        assert!(clusters.len() > 1 && clusters.iter().all(|cluster| !cluster.called), "{clusters:?}");
    }
}

#[test]
fn a_users_lists_name_the_immune_cells_and_leave_the_rest_unknown() {
    let mut bench = without_doublet_step();
    let lists = "Lymphocyte T,Phagocyte\nCD3D,C1QA\nCD3E,C1QB\nCD3G,CD163\nCD2,MRC1\nNOSUCHGENE,\n";
    bench.request.setup.marker_file = Some(bench.session.add_files([text_file("lists.csv", lists)])[0]);
    assert_eq!(bench.survey().marker_lists, [("Lymphocyte T".into(), 4), ("Phagocyte".into(), 4)]);
    let rows = bench.cells();
    let expected =
        [("T cell", "Lymphocyte T"), ("Macrophage", "Phagocyte"), ("B cell", UNKNOWN), ("Fibroblast", "Fibroblast")];
    for (simulated, label) in expected {
        assert!(labelled(&rows, simulated, label) >= 0.9, "{simulated}");
    }

    bench.request.setup.marker_file = Some(bench.session.add_files([text_file("other.csv", "A,B\nFOO1,BAR1\n")])[0]);
    assert_says(&bench.survey().obstacle.unwrap(), "other.csv: too few of its genes");
}

#[test]
fn a_users_stem_markers_take_the_place_of_the_bundled_ones() {
    let mut bench = without_doublet_step();
    let genes = Vec::from_iter(CANCERS.iter().find(|cancer| cancer.key == Example::CANCER).unwrap().genes());
    bench.request.settings.cancer = Some("aml".into());
    assert!(bench.run().stem.clusters.iter().all(|cluster| !cluster.called));
    bench.request.setup.stem_file = Some(bench.session.add_files([text_file("own.txt", genes.join("\r\n"))])[0]);
    assert_eq!(bench.run().stem.source, "own.txt");
    assert!(labelled(&bench.cells(), STEM_CELL, STEM_CELL) >= 0.9);
}

#[test]
fn the_bundled_stem_markers_are_known_genes() {
    let table = gene_table();
    let index = GeneIndex::new(&Vec::from_iter(table.conserved_symbols().map(String::from)), &table);
    assert!(CANCERS.len() >= 12 && CANCERS.iter().any(|cancer| cancer.key == "aml"));
    for cancer in CANCERS {
        let known = share(cancer.genes().map(|gene| index.find(gene).is_some()));
        assert!(known >= 0.7 && cancer.genes().count() >= 8, "{}: {known}", cancer.key);
    }
}

#[test]
fn given_labels_are_treated_by_their_words() {
    let expected = [
        (Treatment::Malignant, "Malignant|tumour cells|Cancer Epithelial|aneuploid|Adenocarcinoma|AML blasts"),
        (Treatment::Keep, "Fibroblast|Cancer-associated fibroblasts|Endothelial|Fibroblast B|Normal Epithelial"),
        (Treatment::Relabel, "T cell|CD8+ T|B_cells|Tumor-associated macrophage|non-malignant|nonMalignant|normal|7"),
    ];
    for (treatment, labels) in expected {
        labels.split('|').for_each(|label| assert_eq!(Treatment::of(label), treatment, "{label}"));
    }
}
