//! The steps together, on simulated cells: inputs, reruns, edits and files.

use proptest::prelude::*;
use unblend::data::Stage;
use unblend::formats::{self, Answers, InputFile};
use unblend::jobs::{CellSetup, Event, JobError, Session};
use unblend::prepare::{ClusterEdits, MALIGNANT, STEM_CELL, Settings, Treatment};
use unblend::stats::Roc;

use super::bench::*;
use crate::common::runs::{Case, assert_says, text_file};
use crate::common::{self, Recorder, block_on, seeded};

#[test]
fn the_simulated_tumour_becomes_a_reference_that_spatial_reads() {
    let mut bench = Bench::example();
    let (result, cells) = (bench.run(), bench.cells());
    assert_eq!((cells.len(), result.lanes.len()), (EXAMPLE.cells.len(), 2));
    let row = |cell: usize| &cells[&EXAMPLE.cells[cell]];
    let scores =
        (0..cells.len()).filter_map(|cell| Some((row(cell)["doublet_score"].parse().ok()?, EXAMPLE.doublets[cell])));
    assert!(Roc::of(scores).unwrap().area > 0.8);
    let called = (0..cells.len()).filter(|&cell| row(cell)["dropped_because"] == "doublet");
    assert!(share(called.map(|cell| EXAMPLE.doublets[cell])) > 0.8);
    for lane in &result.lanes {
        assert_eq!(lane.called, (lane.cells as f64 * lane.rate * (1.0 - lane.homotypic)).round() as usize);
        assert!((lane.rate - 8e-6 * lane.cells as f64).abs() < 1e-12 && (0.1..0.6).contains(&lane.homotypic));
    }
    assert!(cells.values().all(|row| (row["csc"] == "true") == (row["cell_type"] == STEM_CELL)));
    assert!(cells.values().all(|row| (row["kept"] == "true") == row["dropped_because"].is_empty()));

    let reference = InputFile::new("reference.h5ad", bench.file("reference.h5ad"));
    let read = formats::open(std::slice::from_ref(&reference), &Answers::new()).unwrap();
    let (counts, types) = (common::counts(&read), read.annotations.likely_cell_types().unwrap());
    assert_eq!((types.name.as_str(), counts.cells()), ("cell_type", result.cells.umap.len()));
    for cell in 0..counts.cells() {
        let row = &cells[&read.cells[counts.origin(cell)]];
        assert_eq!(types.labels.name(counts.origin(cell)).unwrap_or("unknown"), row["cell_type"]);
        assert_eq!(counts.total(cell).to_string(), row["counts"]);
    }
    let slide = table("slide.csv", &every(10, 0), &all_genes(), own_name);
    let mapped = Case::new(vec![reference], vec![slide]).run_auto().types;
    assert!([MALIGNANT, STEM_CELL].iter().all(|name| mapped.contains(&name.to_string())), "{mapped:?}");
}

#[test]
fn a_changed_setting_reruns_only_the_steps_after_it() {
    use Stage::*;
    let mut bench = Bench::example();
    let first = bench.steps_run();
    assert_eq!(first[..4], [Doublets, VariableGenes, Components, Harmony]);
    assert_eq!(bench.steps_run(), []);
    bench.request.settings.stem_resolution = 0.6;
    assert_eq!(bench.steps_run(), [StemCells]);
    bench.request.settings.resolution = 4.0;
    assert_eq!(bench.steps_run()[..3], [Clustering, Labelling, Markers]);
    bench.request.settings.neighbours = 15;
    assert_eq!(bench.steps_run()[..3], [Neighbours, Clustering, Layout]);
    bench.request.settings.max_genes += 1;
    assert_eq!(bench.steps_run(), [], "the same cells pass");
    bench.request.settings.doublet_rate = Some(5.0);
    assert_eq!(bench.steps_run()[..2], [VariableGenes, Components]);

    let mut fresh = Bench { session: Session::default(), request: bench.request.clone() };
    let cancels = Recorder {
        cancel_on: Box::new(|event| matches!(event, Event::Progress(progress) if progress.stage == Layout)),
        ..Recorder::default()
    };
    assert!(matches!(block_on(fresh.session.prepare(&fresh.request, &cancels)), Err(JobError::Cancelled(_))));
    assert_eq!(fresh.steps_run()[0], Layout);
    assert_eq!(fresh.cells(), bench.cells());
}

#[test]
fn edits_hold_only_for_the_clusters_that_they_were_made_on() {
    let mut bench = Bench::example();
    bench.request.settings.find_doublets = false;
    let plain = bench.run();
    let normal = Vec::from_iter(plain.clusters.iter().filter(|cluster| !cluster.proposed_malignant));
    let mut edits = ClusterEdits::default();
    edits.merge(normal[1].number, normal[0].number);
    edits.names.insert(normal[0].number, "=1+1".into());
    bench.request.edits.clusters.insert(plain.clustering, edits);
    bench.request.edits.stem.insert(plain.stem.clustering, Default::default());
    let edited = bench.run();
    let joined = edited.clusters.iter().find(|cluster| cluster.number == normal[0].number).unwrap();
    assert_eq!(joined.types, [("=1+1".to_owned(), normal[0].cells + normal[1].cells)]);
    assert_eq!(edited.clusters.len(), plain.clusters.len() - 1);
    assert!(bench.cells().values().all(|row| row["csc"] == "false" && !row["cell_type"].starts_with('=')));

    bench.request.settings.resolution = 4.0;
    let other = bench.run();
    assert!(!other.cells.groupings[0].labels.contains(&"=1+1".into()));
    assert_says(&other.notes.join(" "), "made on other clusters");
    bench.request.settings.resolution = plain.request.settings.resolution;
    assert_eq!(bench.run().cells.groupings, edited.cells.groupings);

    bench.request.edits.clusters.get_mut(&plain.clustering).unwrap().malignant.insert(99, true);
    assert_says(&bench.try_run().unwrap_err(), "There is no cluster 99");
}

#[test]
fn several_files_load_as_one_set_in_any_order() {
    let (genes, halves) = (all_genes(), [every(6, 0), every(6, 1)]);
    let reversed = |list: &[usize]| Vec::from_iter(list.iter().rev().copied());
    let mut one =
        Bench::of(vec![table("a.csv", &halves[0], &genes, own_name), table("b.csv", &halves[1], &genes, own_name)]);
    let mut other = Bench::of(vec![table("b.csv", &reversed(&halves[1]), &reversed(&genes), own_name)]);
    other.add(vec![table("a.csv", &reversed(&halves[0]), &genes, own_name)]);
    assert_eq!(other.request.setup.batch.as_deref(), Some("sample"));
    assert_eq!(one.cells(), other.cells());

    let numbered = |cell| format!("cell{}", cell / 6);
    let fewer = Vec::from_iter(genes.iter().copied().filter(|gene| gene % 10 != 0));
    let mut clash =
        Bench::of(vec![table("a.csv", &halves[0], &genes, numbered), table("b.csv", &halves[1], &fewer, numbered)]);
    let result = clash.run();
    assert!(clash.cells().contains_key("b:cell3") && result.cells.genes.len() == fewer.len());
    assert_says(&result.notes.join(" "), "that only some list");

    one.add(vec![table("copy.csv", &halves[0], &genes, own_name)]);
    assert_says(&one.survey().obstacle.unwrap(), "a.csv and copy.csv hold the same counts");
}

#[test]
fn a_table_of_labels_joins_its_sample_and_is_treated_by_name() {
    let cells = every(4, 0);
    let mut bench = Bench::of(vec![table("a.csv", &cells, &all_genes(), own_name)]);
    let label = |cell: usize| ["Tumour cells", "Fibroblast", "normal"][cell % 3];
    let lines = cells.iter().map(|&cell| format!("{},{}\n", own_name(cell), label(cell)));
    assert_eq!(
        bench.add(vec![text_file("labels.csv", format!("cell,CellType\n{}", String::from_iter(lines)))]),
        [""; 0]
    );
    assert_eq!((bench.request.setup.samples.len(), bench.request.setup.label.as_deref()), (1, Some("CellType")));
    let treatments = Vec::from_iter(bench.survey().labels.into_iter().map(|(.., treatment)| treatment));
    assert_eq!(treatments, [Treatment::Keep, Treatment::Malignant, Treatment::Relabel]);
    let rows = bench.cells();
    for (cell, row) in cells.iter().map(|&cell| (cell, &rows[&own_name(cell)])).filter(|(_, row)| row["kept"] == "true")
    {
        assert_eq!(row["cell_type"] == label(cell), cell % 3 < 2 || row["cell_type"] == "normal");
        assert_eq!(row["malignant"] == "true", cell % 3 == 0);
    }
    let reference = formats::open(&[InputFile::new("r.h5ad", bench.file("reference.h5ad"))], &Answers::new()).unwrap();
    assert_eq!(reference.annotations.likely_cell_types().unwrap().name, "cell_type");
    assert!(reference.annotations.labels("given_CellType").is_some());

    bench.request.setup.treatments.insert("Tumor cells".into(), Treatment::Malignant);
    assert_says(&bench.survey().obstacle.unwrap(), "No cell is labelled \"Tumor cells\"");
    bench.request.setup = CellSetup { batch: Some("donor".into()), treatments: [].into(), ..bench.request.setup };
    assert_says(&bench.survey().obstacle.unwrap(), "no column \"donor\". Their columns are: CellType");
}

#[test]
fn thresholds_that_would_drop_most_cells_stop_the_run() {
    let mut bench = Bench::example();
    let mut genes = bench.survey().measures.genes;
    genes.sort_by(f32::total_cmp);
    bench.request.settings =
        Settings { max_genes: genes[genes.len() / 4] as usize, find_doublets: false, ..Settings::default() };
    assert_says(&bench.try_run().unwrap_err(), "full-length protocols");
    bench.request.settings.drop_most = true;
    assert!(bench.run().cells.umap.len() < genes.len() / 3);
    bench.request.settings.max_genes = 1;
    assert_says(&bench.try_run().unwrap_err(), "quality control leaves 0");
}

proptest! {
    #![proptest_config(seeded(24))]

    /// Few genes, ties and copies of cells, with every step switched on.
    #[test]
    fn any_small_table_gives_a_row_for_each_cell_or_a_reason(
        cells in prop_oneof![1..30_usize, 100..130_usize],
        genes in 1..12_usize,
        values in prop::collection::vec(0..4_u8, 1..200),
    ) {
        let names = ["CD3E", "MS4A1", "MT-CO1", "CD34", "LYZ", "EPCAM", "NKG7", "COL1A1", "CD44", "ACTB", "CD99"];
        let line = |gene: usize| String::from_iter((0..cells).map(|cell| format!(",{}", values[(cell * genes + gene) % values.len()])));
        let header = String::from_iter((0..cells).map(|cell| format!(",c{cell}")));
        let body = String::from_iter((0..genes).map(|gene| format!("\n{}{}", names[gene], line(gene))));
        let labels = String::from_iter((0..cells).map(|cell| format!("\nc{cell},{},{}", ["tumour", "x"][cell % 2], cell % 3)));
        let mut bench = Bench::example();
        bench.add(vec![text_file("t.csv", format!("gene{header}{body}")), text_file("l.csv", format!("cell,cell_type,batch{labels}"))]);
        bench.request.settings = Settings { min_genes: 0, max_mitochondrial: 100.0, cancer: Some("aml".into()), ..Settings::default() };
        if !bench.request.setup.is_example() && let Ok(result) = bench.try_run() {
            prop_assert!(result.cells.umap.as_flattened().iter().all(|value| value.is_finite()));
            prop_assert_eq!(bench.cells().len(), cells);
        }
    }
}
