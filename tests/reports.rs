//! Evaluations through a session: the tables that they read, and the reports that they give.

use proptest::prelude::{prop_assert, proptest};
use unblend::data::{Region, Stage};
use unblend::evaluate::{Regions, Sweep};
use unblend::formats::{self, InputFile};
use unblend::jobs::{
    Event, ExpectedRegions, FullReference, MapResult, Question, Reply, Report, Request, Session, Source, SpotTable,
};

use crate::common::runs::{Case, assert_says, fixture_text, text_file};
use crate::common::{self, Recorder, block_on, files, fixture, seeded};

/// The simulated slide, and a reference without its tumour cells.
fn sorted_case() -> Case {
    let mut case = Case::new(files(&["reference.h5ad"]), files(&["slide.h5ad"]));
    case.setup.keep_types = Some(["B cell", "Macrophage", "T cell"].map(String::from).into());
    case
}

fn table_text(name: &str) -> String {
    std::fs::read_to_string(fixture("evaluation").join(name)).unwrap()
}

fn spot_table(case: &mut Case, text: &str) -> Result<SpotTable, String> {
    let (request, place) = (case.request(), case.session.add_files([text_file("regions.csv", text)])[0]);
    block_on(case.session.spot_table(&request, place, &Recorder::default())).map_err(|error| error.to_string())
}

fn expected_regions(case: &mut Case, expected: &str) -> ExpectedRegions {
    let regions = spot_table(case, &table_text("regions.csv")).unwrap().columns[0].regions();
    ExpectedRegions { regions, expected: formats::read_expected(&text_file("expected.csv", expected)).unwrap() }
}

fn ask(session: &mut Session, result: &MapResult, question: Question) -> Result<Report, String> {
    block_on(session.evaluate(result.evaluation(question), &Recorder::default())).map_err(|error| error.to_string())
}

fn column(report: &Report, file: &str, name: &str) -> Vec<String> {
    let bytes = &report.tables.iter().find(|table| table.name == file).unwrap().bytes;
    let mut reader = csv::Reader::from_reader(&bytes[..]);
    let place = reader.headers().unwrap().iter().position(|title| title == name).unwrap();
    reader.records().map(|row| row.unwrap()[place].to_owned()).collect()
}

fn numbers(report: &Report, file: &str, name: &str) -> Vec<f32> {
    column(report, file, name).iter().map(|text| text.parse().unwrap_or(f32::NAN)).collect()
}

#[test]
fn regions_come_from_a_table_in_any_order_or_from_a_column_of_the_slide() {
    let mut case = sorted_case();
    let text = table_text("regions.csv");
    let table = spot_table(&mut case, &text).unwrap();
    assert_eq!(table.columns[0].labels, ["arm", "bend", "corner", "foot"]);
    let reversed = Vec::from_iter(text.lines().skip(1).collect::<Vec<_>>().into_iter().rev()).join("\n");
    let other =
        spot_table(&mut case, &format!("barcode;region\n{}\nstranger;arm", reversed.replace(',', ";"))).unwrap();
    assert_eq!(
        (&other.columns, &other.notes[..]),
        (&table.columns, &["1 row of regions.csv matched no spot.".into()][..])
    );

    let slide = [files(&["slide.h5ad"]), vec![text_file("regions.csv", text.clone())]].concat();
    assert_eq!(Case::new(files(&["reference.h5ad"]), slide).run_auto().columns, table.columns);

    let numbered = text.replace(",arm", ",10").replace(",bend", ",9").replace(",corner", ",NA").replace(",foot", ",");
    assert_eq!(spot_table(&mut case, &numbered).unwrap().columns[0].labels, ["9", "10"]);
    let lone = spot_table(&mut case, &numbered.replace(",9", ",")).unwrap().columns[0].regions();
    assert_eq!((lone[1].name.as_str(), lone[0].spots.len() + lone[1].spots.len()), (Regions::REST, 61));

    assert_says(&spot_table(&mut case, "spot,region\na,L1\nb,L2\n").unwrap_err(), "none of its names (a, b) is among");
    assert_says(&spot_table(&mut case, &fixture_text("truth.csv")).unwrap_err(), "it has no column of regions");
}

#[test]
fn expected_regions_read_alike_however_they_are_saved() {
    let read = |text: &str| formats::read_expected(&text_file("expected.csv", text)).map_err(|error| error.to_string());
    let pairs = |text: &str| {
        let rows = read(text).unwrap().into_iter();
        Vec::from_iter(
            rows.flat_map(|row| row.regions.into_iter().map(move |region| format!("{}>{region}", row.cell_type))),
        )
    };
    for text in [
        "cell_type,regions\nA,L2;L3\nB,L5;L6\n",
        "A,L2;L3\nB,L5;L6",
        "\u{feff}Cell type;Regions\r\nA;\"L2;L3\"\r\n;\r\nB;L5;L6\r\n",
        "My list, from 2020\n\nregion\tcell type\tnote\nL2\tA\tsure\nL3\tA\t\nL5; L6\tB\tless so\nNA\tC\t\n",
        ",cell_type,regions\n0,A,L2;L3\n1,B,L5;L6\n",
    ] {
        assert_eq!(pairs(text), ["A>L2", "A>L3", "B>L5", "B>L6"], "{text}");
    }
    for text in ["", "A\nB\n", "cell_type,regions\n"] {
        assert_says(&read(text).unwrap_err(), "expected.csv: it needs rows of a cell type and its regions");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_text_makes_the_readers_panic(text in "(cell_type|regions?|spot|s1|s2|NA|x|[,;\t\n\"# 1é]){0,30}") {
        let file = InputFile::new("table.csv", text.into_bytes());
        prop_assert!(formats::read_expected(&file).iter().flatten().all(|row| !row.regions.is_empty()));
        let read = formats::read_spot_labels(&file, &["s1".into(), "s2".into()]);
        prop_assert!(read.iter().flat_map(|(columns, _)| columns).all(|column| column.labels.iter().len() == 2));
    }
}

#[test]
fn reports_by_region_say_what_they_left_out_and_need_no_memory_of_the_run() {
    let mut case = sorted_case();
    let result = case.run_auto();
    let listed = "B cell,arm;leg\nNK cell,arm\nT cell,arm;bend;corner;foot\n";
    let expected = expected_regions(&mut case, listed);
    let fresh = &mut Session::default();
    let roc = ask(fresh, &result, Question::RocCurves(expected.clone())).unwrap();
    for note in ["the map lacks: NK cell", "the slide lacks: leg", "everywhere: T cell", "7 spots in no region"] {
        assert_says(&roc.notes.join("\n"), note);
    }
    let every_pair = ask(fresh, &result, Question::Aurocs(expected.regions.clone())).unwrap();
    assert_eq!(numbers(&roc, "roc.csv", "auroc"), numbers(&every_pair, "auroc_by_region.csv", "arm")[..1]);

    let fractions = ask(fresh, &result, Question::FractionsByRegion(expected.regions.clone())).unwrap();
    let arm = &expected.regions[0].spots;
    let mean = arm.iter().map(|&spot| result.fractions_of(0)[spot]).sum::<f32>() / arm.len() as f32;
    assert!((numbers(&fractions, "fractions_by_region.csv", "B cell")[0] - mean).abs() < 1e-6);
    assert_eq!(fractions.shown[1][..3], ["arm".into(), arm.len().to_string(), format!("{:.1}%", 100.0 * mean)]);

    let strangers = expected_regions(&mut case, "NK cell,arm");
    assert_says(&ask(fresh, &result, Question::RocCurves(strangers)).unwrap_err(), "No type can be scored");
    let alone = vec![expected.regions[0].clone(), Region { name: "beyond".into(), spots: vec![999] }];
    assert_says(&ask(fresh, &result, Question::Aurocs(alone)).unwrap_err(), "and there is one.");
}

#[test]
fn users_names_stay_text_in_tables_and_figures() {
    let result = sorted_case().run_auto();
    let names = ["=1+1", "</text><script>\u{0}&", &"γ細".repeat(300)];
    let regions =
        (0..3).map(|place| Region { name: names[place].into(), spots: (20 * place..20 * place + 25).collect() });
    for question in [Question::FractionsByRegion, Question::Aurocs] {
        let report = ask(&mut Session::default(), &result, question(regions.clone().collect())).unwrap();
        assert_says(&String::from_utf8_lossy(&report.tables[0].bytes), "'=1+1,");
        for figure in &report.figures {
            assert_says(&figure.svg, "&lt;/text&gt;&lt;script&gt; &amp;");
            assert!(unblend::plot::svg_to_png(&figure.svg).unwrap().starts_with(b"\x89PNG"));
        }
    }
}

#[test]
fn the_full_reference_is_the_maps_own_or_another_file() {
    let mut case = sorted_case();
    let result = case.run_auto();
    let input = Some(Source::Files(case.session.add_files(files(&["r/sce.rds"]))).into());
    let (own, separate) = (FullReference::default(), FullReference { input, ..FullReference::default() });
    let [markers, again] = [&own, &separate]
        .map(|full| ask(&mut case.session, &result, Question::AbsentMarkers { full: full.clone(), most: 10 }).unwrap());
    assert_eq!(markers.shown, again.shown);
    assert_eq!(markers.shown[1][1..], ["61", "10", "Tumour"]);
    // The simulation gave the tumour these.
    assert!(
        column(&markers, "absent_markers_genes.csv", "gene")
            .iter()
            .all(|gene| ("G045".."G060").contains(&gene.as_str()))
    );
    assert_eq!(numbers(&markers, "absent_markers_spots.csv", "Others"), result.fractions_of(3));

    let agreement = ask(&mut case.session, &result, Question::Agreement(separate.clone())).unwrap();
    assert_eq!(column(&agreement, "agreement.csv", "cell_type"), result.types);
    case.setup.keep_types = None;
    let whole = case.run_auto();
    assert_eq!(numbers(&agreement, "agreement_full_fractions.csv", "Tumour"), whole.fractions_of(3));
    let stood_for = numbers(&agreement, "agreement.csv", "mean_with_full_reference")[3];
    assert!((stood_for - whole.means[3] - whole.means[4]).abs() < 1e-5);

    let mut refusal = |result, full| ask(&mut case.session, result, Question::Agreement(full)).unwrap_err();
    assert_says(&refusal(&whole, own.clone()), "No type of the full reference counts as absent");
    assert_says(
        &refusal(&result, FullReference { label: Some("donor".into()), ..separate }),
        "All the full reference's",
    );
    assert_says(
        &refusal(&result, FullReference { absent: Some(["B cell".into()].into()), ..own }),
        "lacks are: Tumour.",
    );
}

#[test]
fn spseudomap_is_set_against_celldart_and_its_own_number_of_markers() {
    let mut case = sorted_case();
    let result = case.run();
    let listed = common::runs::download(&result, "genes.csv");
    assert_eq!(result.markers_to_score, listed.lines().filter(|line| line.ends_with(",Others")).count());
    let report = ask(&mut case.session, &result, Question::Agreement(FullReference::default())).unwrap();
    assert_says(&report.finding, "the map that CellDART makes from all 4 types");
}

#[test]
fn a_sweep_starts_from_the_maps_settings_and_scores_every_run() {
    let mut case = sorted_case();
    let result = case.run();
    let expected = expected_regions(&mut case, &table_text("expected_regions.csv"));
    let sweep = Sweep { values: [vec![5.0, 15.0], vec![], vec![0.8], vec![]], every_combination: false };
    let question = Question::Sweep { sweep, iterations: 5, expected: Some(expected.clone()) };
    let host = Recorder::default();
    let report = block_on(case.session.evaluate(result.evaluation(question), &host)).unwrap();
    assert_eq!(
        [column(&report, "sweep.csv", "n"), column(&report, "sweep.csv", "M")],
        [["15", "5", "15"], ["0.25", "0.25", "0.8"]]
    );
    assert_eq!(numbers(&report, "sweep.csv", "median_spearman")[0], 1.0);
    let roc = ask(&mut case.session, &result, Question::RocCurves(expected)).unwrap();
    assert_eq!(numbers(&report, "sweep.csv", "T cell auroc")[0], numbers(&roc, "roc.csv", "auroc")[2]);
    let others = numbers(&report, "sweep.csv", "mean_of_others");
    assert!(others[0] == result.means[3] && others[2] != others[0]);

    let events = host.events.take();
    let done = events.iter().filter_map(|event| if let Event::Progress(at) = event { Some(at.done) } else { None });
    assert!(done.clone().is_sorted() && done.fold(0.0, f32::max) > 0.9);
}

#[test]
fn a_long_evaluation_can_be_cancelled() {
    let mut case = sorted_case();
    let result = case.run();
    for (question, stage) in [
        (Question::Correlation, Stage::Evaluating),
        (Question::AbsentMarkers { full: FullReference::default(), most: 10 }, Stage::Markers),
        (Question::Agreement(FullReference::default()), Stage::Adversarial),
        (Question::Sweep { sweep: Sweep::default(), iterations: 1_000_000, expected: None }, Stage::Sweeping),
    ] {
        let cancel_on = Box::new(move |event: &Event| matches!(event, Event::Progress(at) if at.stage == stage));
        let (request, host) =
            (Request::Evaluate(result.evaluation(question).into()), Recorder { cancel_on, ..Recorder::default() });
        assert!(matches!(block_on(case.session.answer(request, &host)), Reply::Cancelled), "{stage:?}");
    }
}
