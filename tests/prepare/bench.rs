//! A session of Prepare, and tables cut from the simulated tumour.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use unblend::data::Stage;
use unblend::formats::{Answers, InputFile};
use unblend::jobs::{BackendChoice, Download, PrepareRequest, PrepareResult, Session, Survey};
use unblend::prepare::{Example, Settings};

use crate::common::runs::text_file;
use crate::common::{self, Recorder, block_on};

pub static EXAMPLE: LazyLock<Example> = LazyLock::new(|| Example::simulate(&common::gene_table()));

pub type Row = HashMap<String, String>;

pub struct Bench {
    pub session: Session,
    pub request: PrepareRequest,
}

impl Bench {
    pub fn example() -> Self {
        let request = PrepareRequest { backend: BackendChoice::Cpu, ..PrepareRequest::example() };
        Self { session: Session::default(), request }
    }

    /// Without the doublet step, which most tests do not need.
    pub fn of(files: Vec<InputFile>) -> Self {
        let mut bench = Self::example();
        bench.request.settings = Settings { find_doublets: false, ..Settings::default() };
        assert_eq!(bench.add(files), [""; 0]);
        bench
    }

    pub fn add(&mut self, files: Vec<InputFile>) -> Vec<String> {
        let (places, host) = (self.session.add_files(files), Recorder::default());
        block_on(self.session.add_cells(&mut self.request.setup, &places, &Answers::new(), &host)).unwrap()
    }

    pub fn survey(&mut self) -> Survey {
        block_on(self.session.survey(&self.request.setup, &Recorder::default())).unwrap()
    }

    pub fn try_run(&mut self) -> Result<PrepareResult, String> {
        block_on(self.session.prepare(&self.request, &Recorder::default())).map_err(|error| error.to_string())
    }

    pub fn run(&mut self) -> PrepareResult {
        self.try_run().unwrap()
    }

    pub fn steps_run(&mut self) -> Vec<Stage> {
        self.run().ran.into_iter().map(|(stage, _)| stage).collect()
    }

    pub fn file(&mut self, name: &str) -> Vec<u8> {
        let files = block_on(self.session.prepared_files(&self.request, true, &Recorder::default())).unwrap();
        files.into_iter().find(|file: &Download| file.name == name).unwrap().bytes
    }

    pub fn cells(&mut self) -> BTreeMap<String, Row> {
        rows(&self.file("cells.csv"))
    }
}

/// By the first column.
pub fn rows(csv: &[u8]) -> BTreeMap<String, Row> {
    let mut reader = csv::Reader::from_reader(csv);
    let first = reader.headers().unwrap()[0].to_owned();
    reader.deserialize().map(Result::<Row, _>::unwrap).map(|row| (row[&first].clone(), row)).collect()
}

/// Some of the example's cells and genes as a table, with the cells under the names that `name` gives.
pub fn table(path: &str, cells: &[usize], genes: &[usize], name: impl Fn(usize) -> String) -> InputFile {
    let mut text = String::from("gene");
    cells.iter().for_each(|&cell| text += &format!(",{}", name(cell)));
    for &gene in genes {
        text += &format!("\n{}", EXAMPLE.genes[gene]);
        cells.iter().for_each(|&cell| text += &format!(",{}", EXAMPLE.counts[[cell, gene]]));
    }
    text_file(path, text)
}

pub fn own_name(cell: usize) -> String {
    EXAMPLE.cells[cell].clone()
}

pub fn every(step: usize, first: usize) -> Vec<usize> {
    (first..EXAMPLE.cells.len()).step_by(step).collect()
}

pub fn all_genes() -> Vec<usize> {
    (0..EXAMPLE.genes.len()).collect()
}

pub fn share(cases: impl Iterator<Item = bool>) -> f64 {
    unblend::stats::mean(cases.map(f64::from))
}
