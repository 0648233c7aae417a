//! CSV for people and programs. A user's text stays text in a spreadsheet.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use crate::data::blocks::blocks;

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
    spell(value, &mut ryu::Buffer::new()).into()
}

fn spell(value: f32, buffer: &mut ryu::Buffer) -> &str {
    let text = if value.is_nan() { "" } else { buffer.format(value) };
    text.strip_suffix(".0").unwrap_or(text)
}

/// A table of numbers with named rows and columns, which may have millions of cells.
pub fn table(corner: &str, rows: &[&str], columns: &[String], value: impl Fn(usize, usize) -> f32 + Sync) -> Vec<u8> {
    Vec::from_iter(table_pieces(corner, rows.to_vec(), columns, value)).concat()
}

/// The same, some rows at a time.
pub fn table_pieces<'a, F: Fn(usize, usize) -> f32 + Sync>(
    corner: &str,
    rows: Vec<&'a str>,
    columns: &[String],
    value: F,
) -> impl Iterator<Item = Vec<u8>> + use<'a, F> {
    const CELLS_IN_A_PIECE: usize = 200_000;
    let header = CsvOutput::new([corner].into_iter().chain(columns.iter().map(String::as_str))).finish();
    let (width, height) = (columns.len(), CELLS_IN_A_PIECE.div_ceil(columns.len() + 1));
    let pieces = blocks(rows.len(), height).map(move |piece| {
        let part = |part: Range<usize>| {
            let (mut csv, mut buffer) = (csv::Writer::from_writer(Vec::new()), ryu::Buffer::new());
            for (row, name) in (piece.start + part.start..).zip(&rows[piece.clone()][part]) {
                csv.write_field(as_text(name).as_bytes())?;
                (0..width).try_for_each(|column| csv.write_field(spell(value(row, column), &mut buffer)))?;
                csv.write_record(None::<&[u8]>)?;
            }
            Ok(CsvOutput(csv).finish())
        };
        let parts: csv::Result<Vec<_>> = Vec::from_iter(blocks(piece.len(), 256)).into_par_iter().map(part).collect();
        parts.expect("every row has the header's length").concat()
    });
    [header].into_iter().chain(pieces)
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
