//! Tables, whether text, Excel or Parquet: of counts, or of labels and positions.

pub(super) mod counts;
mod layout;
pub(super) mod marker_sets;
pub(super) mod network;
mod numbers;
mod parquet;
pub(super) mod regions;
pub(super) mod sample_data;
pub(super) mod side;
mod signature;
mod workbook;

use super::choices::Chooser;
use super::delimited::Rows;
use super::error::within;
use super::{InputFile, Problem};
use crate::data::limits;

pub(super) const ENDINGS: [&str; 8] = [".csv", ".tsv", ".txt", ".tab", ".gct", ".xlsx", ".xlsm", ".parquet"];

/// A table as delimited text, which can be read from the start any number of times.
#[derive(Clone)]
struct Table {
    text: InputFile,
    delimiter: u8,
    format: &'static str,
}

impl Table {
    fn open(file: &InputFile, chooser: &mut Chooser) -> Result<Self, Problem> {
        let (rewritten, format) = match &file.head(4)?[..] {
            b"PK\x03\x04" => (workbook::rewrite(file, chooser)?, "Excel"),
            b"PAR1" => (parquet::rewrite(file)?, "Parquet"),
            _ => return Ok(Self { text: file.clone(), delimiter: Rows::sniff(file, true)?, format: "table" }),
        };
        Ok(Self { text: InputFile::new(file.path.clone(), rewritten.finish()?), delimiter: b'\t', format })
    }

    fn rows(&self) -> Result<Rows, Problem> {
        Rows::open(&self.text, self.delimiter)
    }
}

/// Tab-separated text in the making, so that every kind of table takes one path from here on.
struct Rewritten(csv::Writer<Vec<u8>>);

impl Rewritten {
    fn new() -> Self {
        Self(csv::WriterBuilder::new().delimiter(b'\t').flexible(true).from_writer(Vec::new()))
    }

    fn push(&mut self, row: &[String]) -> Result<(), Problem> {
        let bytes = self.0.get_ref().len() + row.iter().map(String::len).sum::<usize>();
        within(bytes as u64, limits::WHOLE_BYTES, "bytes of text or more")?;
        Ok(self.0.write_record(row)?)
    }

    fn finish(self) -> Result<Vec<u8>, Problem> {
        Ok(self.0.into_inner().map_err(|error| error.into_error())?)
    }
}

/// A stored number as text that no reader could take for one with a thousands separator.
fn spell(number: f64) -> String {
    let text = number.to_string();
    if text.rsplit_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) { text + "0" } else { text }
}
