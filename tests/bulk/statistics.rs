//! Groups, survival and measured fractions, against lifelines and SciPy, and on tables as users write them.

use std::fs;

use serde_json::Value;
use unblend::formats::InputFile;
use unblend::jobs::{MakeUp, RelateRequest, Relation, Report, Session, SurvivalColumns};

use super::Table;
use crate::common::runs::{assert_says, text_file};
use crate::common::{counts, fixture, open, real_data};

fn text(name: &str) -> String {
    fs::read_to_string(fixture("survival").join(name)).unwrap()
}

fn make_up() -> MakeUp {
    let table = Table::parse(text("fractions.csv").as_bytes());
    let fractions =
        table.columns.iter().flat_map(|kind| table.rows.iter().map(|sample| table.at(sample, kind))).collect();
    MakeUp { samples: table.rows, types: table.columns, fractions }
}

fn relate_to(make_up: MakeUp, data: InputFile, relation: Relation) -> Result<Report, String> {
    let mut session = Session::default();
    let file = session.add_files([data])[0];
    session.relate(&RelateRequest { make_up, file, relation }).map_err(|error| error.to_string())
}

fn relate(data: &str, relation: Relation) -> Result<Report, String> {
    relate_to(make_up(), text_file("trial.csv", data), relation)
}

fn survival(time: &str, event: &str, covariates: &[&str]) -> Relation {
    let covariates = covariates.iter().map(|&name| name.into()).collect();
    Relation::Survival(SurvivalColumns { time: time.into(), event: event.into(), event_value: None, covariates })
}

fn assert_matches(report: &Report, case: &str) {
    let (expected, found) =
        (serde_json::from_str::<Value>(&text("expected.json")).unwrap(), Table::parse(&report.tables[0].bytes));
    for (kind, figures) in expected[case].as_object().unwrap() {
        for (name, expected) in figures.as_object().unwrap() {
            // The last row of a type's curves is the end of its high group's.
            let curves = || Table::among(&report.tables, "survival_curves.csv").at(kind, "survival");
            let (got, expected) =
                (if name == "last_survival" { curves() } else { found.at(kind, name) }, expected.as_f64().unwrap());
            assert!(
                (f64::from(got) - expected).abs() <= 1e-4 * expected,
                "{case}, {kind}, {name}: {got} is not {expected}"
            );
        }
    }
}

#[test]
fn survival_matches_lifelines_and_rank_tests_match_scipy() {
    let trial = text("trial.csv");
    assert_matches(&relate(&trial, survival("months", "death", &[])).unwrap(), "plain");
    let adjusted = relate(&trial, survival("months", "death", &["age", "stage"])).unwrap();
    assert_matches(&adjusted, "adjusted");
    assert_says(&adjusted.finding, "these go with the outcome: A (hazard ratio");
    ["stage", "arm", "pilot"]
        .into_iter()
        .for_each(|name| assert_matches(&relate(&trial, Relation::Groups(name.into())).unwrap(), name));
}

#[test]
fn survival_matches_lifelines_on_a_real_cohort() {
    let Some(pack) = real_data("bulk/aml_tcga_survival") else { return };
    let cohort = open(&pack.join("bulk.csv.gz"));
    let counts = counts(&cohort);
    let (values, column) =
        (unblend::bulk::Cohort::table(&counts), |name| counts.genes().iter().position(|gene| gene == name).unwrap());
    let shares = ["CD34", "MPO"]
        .map(|gene| &values.column(column(gene)) / (&values.column(column(gene)) + &values.column(column("LYZ"))));
    let samples = (0..counts.cells()).map(|row| cohort.cells[counts.origin(row)].clone()).collect();
    let make_up =
        MakeUp { samples, types: vec!["CD34".into(), "MPO".into()], fractions: shares.into_iter().flatten().collect() };
    let data = || super::real::file(&pack.join("survival.csv"));
    assert_matches(&relate_to(make_up.clone(), data(), survival("days", "death", &[])).unwrap(), "real");

    let too_large = relate_to(make_up, data(), survival("days", "death", &["fab"])).unwrap();
    assert_says(Table::parse(&too_large.tables[0].bytes).text("MPO", "cox_p"), "too few events: 11");
}

#[test]
fn a_status_in_words_gives_the_same_and_an_unclear_one_is_asked_about() {
    let recoded = |heading: &str, words: [&str; 2]| {
        let line = |line: &str| {
            let mut fields = Vec::from_iter(line.split(','));
            fields[2] = fields[2].parse::<usize>().map_or(heading, |status| words[status]);
            fields.join(",") + "\n"
        };
        String::from_iter(text("trial.csv").lines().map(line))
    };
    for words in [["Alive", "Dead"], ["0:LIVING", "1:DECEASED"], ["FALSE", "TRUE"], ["0.0", "1.0"]] {
        assert_matches(&relate(&recoded("status", words), survival("months", "status", &[])).unwrap(), "plain");
    }
    for (heading, words) in [("censored", ["1", "0"]), ("status", ["1", "2"]), ("status", ["well", "ill"])] {
        assert_says(
            &relate(&recoded(heading, words), survival("months", heading, &[])).unwrap_err(),
            "unclear which value",
        );
        let event_value = Some(words[1].into());
        let chosen =
            SurvivalColumns { time: "months".into(), event: heading.into(), event_value, covariates: Vec::new() };
        assert_matches(&relate(&recoded(heading, words), Relation::Survival(chosen)).unwrap(), "plain");
    }
}

#[test]
fn a_model_that_cannot_be_fitted_gives_its_reason_in_place_of_a_p_value() {
    let reason = |data: String, covariates: &[&str]| {
        let table = Table::parse(&relate(&data, survival("time", "death", covariates)).unwrap().tables[0].bytes);
        ["cox_p", "log_rank_p"].map(|column| table.text("A", column).to_owned())
    };
    let rows = |row: &dyn Fn(usize) -> String| {
        format!("id,time,death,x\n{}", String::from_iter((0..60).map(|at| format!("p{at},{}\n", row(at)))))
    };
    let few = reason(rows(&|at| format!("{at},{},0", u8::from(at < 4))), &[]);
    assert_eq!(few, ["too few events: 4, and this model needs 5"; 2]);
    assert_says(&reason(rows(&|at| format!("{at},1,7")), &["x"])[0], "does not vary");
    assert_says(&reason(rows(&|at| format!("{at},{0},{0}", u8::from(at < 30))), &["x"])[0], "separates the outcomes");
    assert_says(
        &relate(&rows(&|at| format!("{},1,0", at as i32 - 1)), survival("time", "death", &[])).unwrap_err(),
        "negative for p0",
    );
    assert_says(
        &relate(&rows(&|at| format!("{at}d,1,0")), survival("time", "death", &[])).unwrap_err(),
        "line 2 has \"0d\"",
    );
    assert_says(
        &relate("id,time\nq1,3\nq2,4\n", survival("time", "death", &[])).unwrap_err(),
        "none of its names (q1, q2)",
    );
}

#[test]
fn measured_fractions_may_be_percentages_of_some_types() {
    let scores = |data: &str| Table::parse(&relate(data, Relation::Measured).unwrap().tables[0].bytes);
    assert!(scores(&text("fractions.csv")).mean("ccc") > 0.9999);
    let truth = make_up();
    let rows = truth
        .samples
        .iter()
        .zip(truth.of_type(1))
        .rev()
        .map(|(sample, share)| format!("{sample};{:.2} %;x\n", 100.0 * share + 5.0));
    let shifted = scores(&format!("name;b;remark\n{}", String::from_iter(rows).replace('.', ",")));
    assert!((shifted.at("B", "rmse") - 0.05).abs() < 1e-4 && shifted.at("B", "r") > 0.9999 && shifted.rows.len() == 1);
    assert_says(
        &relate(&text("trial.csv"), Relation::Measured).unwrap_err(),
        "is named as a type of the reference (A, B, C)",
    );
}

#[test]
fn stem_cell_states_are_also_tested_together_and_names_stay_text() {
    let types =
        ["Cancer stem cell (multipotent-like)", "Cancer stem cell (uncertain)", "=<img src=x>"].map(String::from);
    let make_up = MakeUp { types: types.into(), ..make_up() };
    let report =
        relate_to(make_up, text_file("trial.csv", text("trial.csv")), survival("months", "death", &[])).unwrap();
    let table = Table::parse(&report.tables[0].bytes);
    let product = table.at("All cancer stem cells", "hazard_ratio") * table.at("'=<img src=x>", "hazard_ratio");
    assert!((product - 1.0).abs() < 1e-3 && !report.figures[0].svg.contains("<img"));
}
