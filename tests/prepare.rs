//! Prepare through a session and the command: simulated cells first, then real ones.

mod common;

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use common::runs::{Case, assert_says, text_file};
use common::{Recorder, block_on, real_data, seeded};
use proptest::prelude::*;
use unblend::data::Stage;
use unblend::formats::{self, Answers, InputFile};
use unblend::jobs::{
    BackendChoice, CellSetup, Download, Event, JobError, PrepareRequest, PrepareResult, Session, Survey,
};
use unblend::prepare::{ClusterEdits, Example, MALIGNANT, STEM_CELL, Settings, Treatment};
use unblend::stats::Roc;

static EXAMPLE: LazyLock<Example> = LazyLock::new(|| Example::simulate(&common::gene_table()));

type Row = HashMap<String, String>;

struct Bench {
    session: Session,
    request: PrepareRequest,
}

impl Bench {
    fn example() -> Self {
        let request = PrepareRequest { backend: BackendChoice::Cpu, ..PrepareRequest::example() };
        Self { session: Session::default(), request }
    }

    /// Without the doublet step, which most tests do not need.
    fn of(files: Vec<InputFile>) -> Self {
        let mut bench = Self::example();
        bench.request.settings = Settings { find_doublets: false, ..Settings::default() };
        assert_eq!(bench.add(files), [""; 0]);
        bench
    }

    fn add(&mut self, files: Vec<InputFile>) -> Vec<String> {
        let (places, host) = (self.session.add_files(files), Recorder::default());
        block_on(self.session.add_cells(&mut self.request.setup, &places, &Answers::new(), &host)).unwrap()
    }

    fn survey(&mut self) -> Survey {
        block_on(self.session.survey(&self.request.setup, &Recorder::default())).unwrap()
    }

    fn try_run(&mut self) -> Result<PrepareResult, JobError> {
        block_on(self.session.prepare(&self.request, &Recorder::default()))
    }

    fn run(&mut self) -> PrepareResult {
        self.try_run().unwrap()
    }

    fn steps_run(&mut self) -> Vec<Stage> {
        self.run().ran.into_iter().map(|(stage, _)| stage).collect()
    }

    fn file(&mut self, name: &str) -> Vec<u8> {
        let files = block_on(self.session.prepared_files(&self.request, true, &Recorder::default())).unwrap();
        files.into_iter().find(|file: &Download| file.name == name).unwrap().bytes
    }

    fn cells(&mut self) -> BTreeMap<String, Row> {
        rows(&self.file("cells.csv"))
    }
}

/// By the first column.
fn rows(csv: &[u8]) -> BTreeMap<String, Row> {
    let mut reader = csv::Reader::from_reader(csv);
    let first = reader.headers().unwrap()[0].to_owned();
    reader.deserialize().map(Result::<Row, _>::unwrap).map(|row| (row[&first].clone(), row)).collect()
}

/// Some of the example's cells and genes as a table, with the cells under the names that `name` gives.
fn table(path: &str, cells: &[usize], genes: &[usize], name: impl Fn(usize) -> String) -> InputFile {
    let mut text = String::from("gene");
    cells.iter().for_each(|&cell| text += &format!(",{}", name(cell)));
    for &gene in genes {
        text += &format!("\n{}", EXAMPLE.genes[gene]);
        cells.iter().for_each(|&cell| text += &format!(",{}", EXAMPLE.counts[[cell, gene]]));
    }
    text_file(path, text)
}

fn own_name(cell: usize) -> String {
    EXAMPLE.cells[cell].clone()
}

fn every(step: usize, first: usize) -> Vec<usize> {
    (first..EXAMPLE.cells.len()).step_by(step).collect()
}

fn all_genes() -> Vec<usize> {
    (0..EXAMPLE.genes.len()).collect()
}

fn share(cases: impl Iterator<Item = bool>) -> f64 {
    unblend::stats::mean(cases.map(f64::from))
}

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
    assert_eq!((types.name.as_str(), counts.cells()), ("cell_type", result.umap.len()));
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
    bench.request.settings.resolution = 3.0;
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
    assert!(!other.groupings[0].labels.contains(&"=1+1".into()));
    assert_says(&other.notes.join(" "), "made on other clusters");
    bench.request.settings.resolution = plain.request.settings.resolution;
    assert_eq!(bench.run().groupings, edited.groupings);

    bench.request.edits.clusters.get_mut(&plain.clustering).unwrap().malignant.insert(99, true);
    assert_says(&bench.try_run().unwrap_err().to_string(), "There is no cluster 99");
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
    assert!(clash.cells().contains_key("b:cell3") && result.genes.len() == fewer.len());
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
    assert_says(&bench.try_run().unwrap_err().to_string(), "full-length protocols");
    bench.request.settings.drop_most = true;
    assert!(bench.run().umap.len() < genes.len() / 3);
    bench.request.settings.max_genes = 1;
    assert_says(&bench.try_run().unwrap_err().to_string(), "quality control leaves 0");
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
            prop_assert!(result.umap.as_flattened().iter().all(|value| value.is_finite()));
            prop_assert_eq!(bench.cells().len(), cells);
        }
    }
}

/// As the scoreboard runs a pack: its truth, and our rows.
fn pack(name: &str, adjust: impl FnOnce(&mut PrepareRequest)) -> Option<Vec<[Row; 2]>> {
    let folder = real_data(&format!("cells/{name}"))?;
    let mut bench = Bench::of(formats::files_at(&folder.join("cells.h5ad")).unwrap());
    bench.request.setup = CellSetup { samples: bench.request.setup.samples, ..CellSetup::default() };
    bench.request.settings = Settings { min_genes: 0, ..Settings::default() };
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
    let white_clusters = clusters.iter().filter(|cluster| share(cluster.spots.iter().map(is_white)) > 0.8);
    let found = white_clusters.flat_map(|cluster| &cluster.spots).filter(|spot| is_white(spot)).count();
    assert!((4..15).contains(&clusters.len()));
    assert!(found as f64 > 0.7 * truth.values().filter(|row| row["region"] == "WM").count() as f64, "{found}");
}
