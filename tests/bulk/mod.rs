//! Bulk through a session: simulated tissue first, then real cohorts.

mod real;
mod simulated;
mod statistics;
mod tissue;

use std::collections::HashMap;

use ndarray::ArrayView2;
use unblend::formats::InputFile;
use unblend::jobs::{BackendChoice, BulkRequest, BulkResult, Download, Input, Session, Setup, Source};

use crate::common::{Recorder, block_on};

struct Case {
    session: Session,
    request: BulkRequest,
}

impl Case {
    fn new(reference: Vec<InputFile>, cohort: InputFile) -> Self {
        let mut session = Session::default();
        let [reference, cohort] =
            [reference, vec![cohort]].map(|files| Input::from(Source::Files(session.add_files(files))));
        let setup = Setup { reference: Some(reference), slides: vec![cohort], ..Setup::default() };
        Self { session, request: BulkRequest { setup, backend: BackendChoice::Cpu, ..BulkRequest::default() } }
    }

    fn try_run(&mut self) -> Result<BulkResult, String> {
        block_on(self.session.bulk(&self.request, &Recorder::default())).map_err(|error| error.to_string())
    }

    fn run(&mut self) -> BulkResult {
        self.try_run().unwrap()
    }

    /// All that the check says of the cohort, as one text.
    fn remarks(&mut self) -> String {
        let preview = block_on(self.session.check_bulk(&self.request.setup, &Recorder::default())).unwrap();
        let notes = preview.slides.into_iter().filter_map(|cohort| cohort.summary).flat_map(|summary| summary.notes);
        Vec::from_iter(
            notes.chain(preview.pairing.into_iter().flat_map(|pairing| pairing.notes)).chain(preview.obstacle),
        )
        .join("\n")
    }
}

/// A CSV whose first column names its rows.
struct Table {
    rows: Vec<String>,
    columns: Vec<String>,
    places: HashMap<String, usize>,
    fields: Vec<Vec<String>>,
}

impl Table {
    fn parse(bytes: &[u8]) -> Self {
        let mut lines = csv::ReaderBuilder::new()
            .has_headers(false)
            .from_reader(bytes)
            .into_deserialize::<Vec<String>>()
            .map(Result::unwrap);
        let columns = lines.next().unwrap().split_off(1);
        let (rows, fields): (Vec<_>, Vec<_>) = lines.map(|mut line| (line.remove(0), line)).unzip();
        Self { places: rows.iter().cloned().zip(0..).collect(), rows, columns, fields }
    }

    fn among(files: &[Download], name: &str) -> Self {
        Self::parse(&files.iter().find(|file| file.name == name).unwrap().bytes)
    }

    fn fractions(result: &BulkResult) -> Self {
        Self::among(&result.downloads, "fractions.csv")
    }

    fn text(&self, row: &str, column: &str) -> &str {
        &self.fields[self.places[row]][self.columns.iter().position(|name| name == column).unwrap()]
    }

    /// NaN for an empty field.
    fn at(&self, row: &str, column: &str) -> f32 {
        Some(self.text(row, column)).filter(|text| !text.is_empty()).map_or(f32::NAN, |text| text.parse().unwrap())
    }

    fn mean(&self, column: &str) -> f32 {
        self.rows.iter().map(|row| self.at(row, column)).sum::<f32>() / self.rows.len() as f32
    }

    fn values(&self) -> Vec<f32> {
        self.rows.iter().flat_map(|row| self.columns.iter().map(|column| self.at(row, column))).collect()
    }
}

/// `values` has a row for each name. In the file, genes are in the rows.
fn table(path: &str, names: &[String], genes: &[String], values: ArrayView2<f32>) -> InputFile {
    let mut text = format!("gene,{}", names.join(","));
    for (gene, values) in genes.iter().zip(values.columns()) {
        text += &format!("\n{gene}");
        // Three decimals alone could be a thousands separator.
        text.extend(
            values.iter().map(|value| if value.fract() == 0.0 { format!(",{value}") } else { format!(",{value:.5}") }),
        );
    }
    InputFile::new(path, text.into_bytes())
}
