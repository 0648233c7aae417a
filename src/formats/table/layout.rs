//! Finds a table's header among titles, comments and margins.

use csv::StringRecord;

use super::Table;
use crate::formats::Problem;
use crate::formats::annotations::bare;
use crate::formats::delimited::Rows;

const SAMPLED_ROWS: usize = 200;
const SAMPLED_BYTES: usize = 16 << 20;

pub(super) struct Layout {
    /// A name for each column. If the table turns out to have no header, this is its first row.
    pub header: Vec<String>,
    /// The first column that is in use.
    pub margin: usize,
    /// The first rows after the header.
    pub sample: Vec<StringRecord>,
    /// Rows that are not blank, before the header.
    preamble: usize,
}

fn filled(row: &StringRecord) -> usize {
    row.iter().filter(|field| !field.trim().is_empty()).count()
}

/// Without empty fields at the end.
pub(super) fn width(row: &StringRecord) -> usize {
    (0..row.len()).rfind(|&column| !row[column].trim().is_empty()).map_or(0, |last| last + 1)
}

pub(super) fn field(row: &StringRecord, column: usize) -> &str {
    row.get(column).unwrap_or_default().trim()
}

pub(super) fn line(row: &StringRecord) -> u64 {
    row.position().map_or(0, csv::Position::line)
}

/// Whether a header is one that people put over the names of cells or genes.
pub(super) fn heads_names(header: &str) -> bool {
    let header = bare(header);
    let noun =
        ["id", "name", "names", "symbol", "barcode"].iter().find_map(|end| header.strip_suffix(end)).unwrap_or(&header);
    !header.is_empty() && ["", "cell", "spot", "barcode", "barcodes", "entity", "gene", "feature"].contains(&noun)
}

fn median(mut values: Vec<usize>) -> usize {
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or(0)
}

impl Layout {
    pub fn of(table: &Table) -> Result<Self, Problem> {
        let (mut reader, mut row, mut rows, mut bytes) = (table.rows()?, StringRecord::new(), Vec::new(), 0);
        while rows.len() < SAMPLED_ROWS && (bytes < SAMPLED_BYTES || rows.len() < 5) && reader.read(&mut row)? {
            bytes += row.as_slice().len() + row.len() * size_of::<usize>();
            rows.push(row.clone());
        }
        let usual = median(rows.iter().map(filled).filter(|&filled| filled > 1).collect());
        // GCT's first two lines give its version and its size.
        let skipped = if rows.first().is_some_and(|row| field(row, 0).starts_with("#1.")) { 2 } else { 0 };
        let is_header = |index: &usize| {
            let row = &rows[*index];
            let is_comment = row[0].starts_with('#') && (filled(row) != usual || row[0].starts_with("# "));
            // A header may leave the names' column unnamed, but a title fills one field of a row.
            let unnamed_corner = field(row, 0).is_empty() || row.len() + 1 == usual && usual > 2;
            !is_comment && (filled(row) >= usual || filled(row) + 1 == usual && (unnamed_corner || usual > 3))
        };
        let preamble = (skipped..rows.len()).find(is_header).filter(|_| usual > 1);
        let preamble = preamble.ok_or(Problem::NoTable)?;
        let sample = rows.split_off(preamble + 1);

        let first = &rows[preamble];
        let mut header: Vec<_> = (0..width(first)).map(|column| field(first, column).to_owned()).collect();
        // R leaves out the header's first field. Rows that merely end in a delimiter look the same,
        // unless the last column has a value somewhere.
        let is_short = first.len() + 1 == median(sample.iter().map(StringRecord::len).collect());
        let fills_last = sample.iter().any(|row| width(row) == first.len() + 1);
        if is_short && (fills_last || !(header[0].is_empty() || heads_names(&header[0]))) {
            header.insert(0, String::new());
        }
        let is_unused =
            |column: &usize| header[*column].is_empty() && sample.iter().all(|row| field(row, *column).is_empty());
        let margin = (0..header.len()).take_while(is_unused).count();
        Ok(Self { header, margin, sample, preamble })
    }

    /// The rows from the header on, or from after it.
    pub fn rows(&self, table: &Table, with_header: bool) -> Result<Rows, Problem> {
        let (mut rows, mut row) = (table.rows()?, StringRecord::new());
        for _ in 0..self.preamble + usize::from(!with_header) {
            rows.read(&mut row)?;
        }
        Ok(rows)
    }

    /// Whether a row is the header again, as in tables pasted together.
    pub fn is_header(&self, row: &StringRecord) -> bool {
        let fields = (0..width(row)).rev().map(|column| field(row, column));
        width(row) + 1 >= self.header.len() && fields.zip(self.header.iter().rev()).all(|(field, name)| field == name)
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.sample.iter().map(move |row| field(row, column))
    }
}
