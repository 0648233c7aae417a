//! Rows of text, separated by tabs, semicolons, commas or spaces.

use std::io::{self, Read};

use csv::StringRecord;

use super::stream::Meter;
use super::{InputFile, Problem};

/// Enough for a few lines of a table with 100,000 columns.
const SNIFFED_BYTES: u64 = 8 << 20;
const SNIFFED_ROWS: usize = 60;
/// A longer line is no table's, and would otherwise be held whole.
const MOST_LINE_BYTES: u64 = 256_000_000;

/// UTF-8, or UTF-16 where a byte-order mark says so.
fn text(file: &InputFile) -> io::Result<(Box<dyn Read>, Meter)> {
    let stream = file.stream()?;
    let meter = stream.meter.clone();
    Ok((
        Box::new(encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream)),
        meter,
    ))
}

fn parser<R: Read>(delimiter: u8, text: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

/// The first delimiter that splits most rows evenly. Semicolons come before commas, since a table
/// with both has decimal commas.
fn sniff(head: &[u8], allows_spaces: bool) -> u8 {
    let evenness = |delimiter| {
        let rows = parser(delimiter, head).into_byte_records().take(SNIFFED_ROWS).flatten();
        let mut widths: Vec<_> = rows.map(|row| row.len()).collect();
        let rows = widths.len();
        widths.retain(|&width| width > 1);
        widths.sort_unstable();
        let commonest = widths.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0);
        (2 * commonest > rows, commonest)
    };
    let scored = [b'\t', b';', b',', b' '].map(|delimiter| (delimiter, evenness(delimiter)));
    let even = scored.iter().find(|(delimiter, (most, _))| *most && (allows_spaces || *delimiter != b' '));
    let best = scored[..3].iter().rev().max_by_key(|(_, (_, count))| count);
    even.or(best).map_or(b'\t', |(delimiter, _)| *delimiter)
}

/// A list with one name a line.
pub fn read_names(file: &InputFile) -> Result<Vec<String>, super::ReadError> {
    let rows = file.read(|file| Rows::open(file, b'\t')?.collect(crate::data::limits::CELLS))?;
    Ok(rows.into_iter().map(|mut row| row.swap_remove(0)).collect())
}

pub(super) struct Rows {
    reader: csv::Reader<io::Take<Box<dyn Read>>>,

    pub meter: Meter,
}

impl Rows {
    pub fn sniff(file: &InputFile, allows_spaces: bool) -> Result<u8, Problem> {
        let mut head = Vec::new();
        text(file)?.0.take(SNIFFED_BYTES).read_to_end(&mut head)?;
        Ok(sniff(&head, allows_spaces))
    }

    pub fn open(file: &InputFile, delimiter: u8) -> Result<Self, Problem> {
        let (text, meter) = text(file)?;
        Ok(Self { reader: parser(delimiter, text.take(0)), meter })
    }

    /// Reads the next row that is not blank, and says whether there was one.
    pub fn read(&mut self, row: &mut StringRecord) -> Result<bool, Problem> {
        self.reader.get_mut().set_limit(MOST_LINE_BYTES);
        loop {
            let found = self.reader.read_record(row)?;
            if self.reader.get_ref().limit() == 0 {
                return Err(Problem::Unusable("it has a line, or a run of blank lines, over 256 MB long.".into()));
            }
            if !found || row.iter().any(|field| !field.trim().is_empty()) {
                break Ok(found);
            }
        }
    }

    /// All the rows, if there are at most `limit`.
    pub fn collect(mut self, limit: u64) -> Result<Vec<Vec<String>>, Problem> {
        let (mut row, mut rows, mut bytes) = (StringRecord::new(), Vec::new(), 0);
        while self.read(&mut row)? {
            bytes += (row.as_slice().len() + row.len() * size_of::<String>()) as u64;
            super::error::within(rows.len() as u64, limit, "rows or more")?;
            super::error::within(bytes, crate::data::limits::WHOLE_BYTES, "bytes of text or more")?;
            rows.push(row.iter().map(|field| field.trim().to_owned()).collect());
        }
        Ok(rows)
    }
}
