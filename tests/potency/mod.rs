//! Potency through a session: simulated cells first, then real ones.

mod files;
mod real;
mod simulated;

use std::collections::HashMap;

use ndarray::ArrayView2;
use unblend::formats::{self, Answers, InputFile};
use unblend::jobs::{Asset, BackendChoice, CellSetup, Host, PotencyRequest, PotencyResult, Session};
use unblend::jobs::{TrainingRequest, TrainingResult};
use unblend::potency::Model;

use crate::common::{Recorder, block_on};

type Row = HashMap<String, String>;

fn bundled_file() -> Vec<u8> {
    block_on(Recorder::default().asset(Asset::PotencyModel)).unwrap()
}

fn bundled() -> Model {
    formats::read_model(&InputFile::new("model.json", bundled_file())).unwrap()
}

fn with_samples(files: Vec<InputFile>) -> (Session, CellSetup) {
    let (mut session, mut setup) = (Session::default(), CellSetup::default());
    let places = session.add_files(files);
    let problems = block_on(session.add_cells(&mut setup, &places, &Answers::new(), &Recorder::default())).unwrap();
    assert_eq!(problems, [""; 0]);
    (session, setup)
}

fn try_call(
    files: Vec<InputFile>,
    adjust: impl FnOnce(&mut Session, &mut PotencyRequest),
) -> Result<PotencyResult, String> {
    let (mut session, setup) = with_samples(files);
    let mut request = PotencyRequest { setup, backend: BackendChoice::Cpu, ..PotencyRequest::default() };
    adjust(&mut session, &mut request);
    block_on(session.potency(&request, &Recorder::default())).map_err(|error| error.to_string())
}

fn call(files: Vec<InputFile>) -> Vec<Row> {
    rows(&try_call(files, |_, _| {}).unwrap().downloads[0].bytes)
}

fn train(files: Vec<InputFile>) -> Result<TrainingResult, String> {
    let (mut session, setup) = with_samples(files);
    let request = TrainingRequest { inputs: setup.samples, backend: BackendChoice::Cpu, ..TrainingRequest::default() };
    block_on(session.train_potency(&request, &Recorder::default())).map_err(|error| error.to_string())
}

fn rows(csv: &[u8]) -> Vec<Row> {
    csv::Reader::from_reader(csv).deserialize().map(Result::unwrap).collect()
}

/// `values` has a row for each cell. The cells are named after the file.
fn table(name: &str, genes: &[String], values: ArrayView2<f32>) -> InputFile {
    let mut text =
        String::from_iter(["gene".into()].into_iter().chain((0..values.nrows()).map(|cell| format!(",{name}{cell}"))));
    for (gene, values) in genes.iter().zip(values.columns()) {
        text += &format!("\n{gene}");
        text.extend(values.iter().map(|value| format!(",{value}")));
    }
    InputFile::new(format!("{name}/{name}.csv"), text.into_bytes())
}

fn share(cases: impl Iterator<Item = bool>) -> f64 {
    unblend::stats::mean(cases.map(f64::from))
}
