//! CSV for people and programs. A user's text stays text in a spreadsheet.

use std::borrow::Cow;
use std::fmt::Write;

use rayon::prelude::*;

/// A spreadsheet would run a cell that starts with one of these as a formula. An apostrophe stops it.
fn as_text(text: &str) -> Cow<'_, str> {
    let formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if formula && text.parse::<f64>().is_err() { format!("'{text}").into() } else { text.into() }
}

pub struct CsvOutput(csv::Writer<Vec<u8>>);

impl CsvOutput {
    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut output = Self(csv::Writer::from_writer(Vec::new()));
        output.row(header);
        output
    }

    pub fn row(&mut self, fields: impl IntoIterator<Item = impl AsRef<str>>) {
        let written = fields.into_iter().try_for_each(|field| self.0.write_field(as_text(field.as_ref()).as_bytes()));
        written.and_then(|()| self.0.write_record(None::<&[u8]>)).expect("every row has the header's length");
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.into_inner().expect("writing to memory cannot fail")
    }
}

/// The shortest text that reads back as `value`. NaN is an empty cell.
pub fn number(value: f32) -> String {
    let mut text = String::new();
    spell(value, &mut text);
    text
}

fn spell(value: f32, text: &mut String) {
    let written = match value {
        _ if value.is_nan() => Ok(()),
        _ if value != 0.0 && value.abs() < 1e-5 => write!(text, "{value:e}"),
        _ => write!(text, "{value}"),
    };
    written.expect("writing to memory cannot fail");
}

/// A table of numbers with named rows and columns, which may have millions of cells.
pub fn table(corner: &str, rows: &[&str], columns: &[String], value: impl Fn(usize, usize) -> f32 + Sync) -> Vec<u8> {
    const BLOCK: usize = 512;
    let block = |(index, names): (usize, &[&str])| {
        let (mut csv, mut text) = (csv::Writer::from_writer(Vec::new()), String::new());
        for (row, name) in (index * BLOCK..).zip(names) {
            csv.write_field(as_text(name).as_bytes())?;
            for column in 0..columns.len() {
                text.clear();
                spell(value(row, column), &mut text);
                csv.write_field(&text)?;
            }
            csv.write_record(None::<&[u8]>)?;
        }
        Ok(CsvOutput(csv).finish())
    };
    let mut blocks = vec![CsvOutput::new([corner].into_iter().chain(columns.iter().map(String::as_str))).finish()];
    let body: csv::Result<Vec<_>> = rows.par_chunks(BLOCK).enumerate().map(block).collect();
    blocks.extend(body.expect("every row has the header's length"));
    blocks.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_stay_text_and_numbers_stay_numbers() {
        let mut output = CsvOutput::new(["=SUM(A1)", "a,b", "-3.5", "@x"]);
        output.row([0.25, f32::NAN, 1e-9, 0.0].map(number));
        assert_eq!(String::from_utf8(output.finish()).unwrap(), "'=SUM(A1),\"a,b\",-3.5,'@x\n0.25,,1e-9,0\n");
    }
}
