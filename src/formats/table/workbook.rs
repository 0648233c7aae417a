//! Excel workbooks.

use std::io::{self, BufReader, Read};

use calamine::{DataRef, Reader, SheetVisible, Xlsx};

use super::{Rewritten, spell};
use crate::data::limits;
use crate::formats::choices::Chooser;
use crate::formats::error::{unusable, within};
use crate::formats::stream::Cursor;
use crate::formats::{InputFile, Problem, Topic, archive};

/// Excel's own limit.
const MOST_COLUMNS: u64 = 16_384;
/// Of the parts that are held in memory: all but the sheets.
const MOST_HELD_BYTES: u64 = 200_000_000;

fn damaged(error: calamine::XlsxError) -> Problem {
    unusable!("this is not a sound Excel workbook ({error}).")
}

/// Measures the parts before the parser inflates them.
fn check_sizes(file: &InputFile) -> Result<(), Problem> {
    let (mut sheets, mut held) = (0, 0);
    for part in archive::zip_members(file)? {
        let (total, limit) = if part.path.contains("/worksheets/") {
            (&mut sheets, limits::WHOLE_BYTES)
        } else {
            (&mut held, MOST_HELD_BYTES)
        };
        *total += io::copy(&mut part.stream()?.take(limit + 1), &mut io::sink())?;
        within(*total, limit, "bytes or more once unpacked")?;
    }
    Ok(())
}

pub(super) fn rewrite(file: &InputFile, chooser: &mut Chooser) -> Result<Rewritten, Problem> {
    check_sizes(file)?;
    let mut workbook = Xlsx::new(BufReader::new(Cursor::new(file.seekable()?))).map_err(damaged)?;
    let visible = workbook.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let names: Vec<_> = visible.map(|sheet| sheet.name.clone()).collect();
    let mut width = |name: &String| {
        let Ok(mut cells) = workbook.worksheet_cells_reader(name) else { return 0 };
        let columns = std::iter::from_fn(|| cells.next_cell().ok()?)
            .take(1_000)
            .filter(|cell| *cell.get_value() != DataRef::Empty);
        columns.map(|cell| cell.get_position().1).collect::<std::collections::BTreeSet<_>>().len()
    };
    let sheets = Vec::from_iter(names.into_iter().map(|name| (width(&name), name)));
    // Beside a table, a sheet of one column holds notes. By itself it is a list.
    let fewest = if sheets.iter().any(|(width, _)| *width > 1) { 2 } else { 1 };
    let names = Vec::from_iter(sheets.into_iter().filter(|(width, _)| *width >= fewest).map(|(_, name)| name));
    if names.is_empty() {
        return Err(Problem::NoTable);
    }
    let name = &names[chooser.pick(Topic::Part, names.clone(), || Ok(None))?];

    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut text, mut row, mut row_number) = (Rewritten::new(), Vec::new(), 0);
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let (down, across) = cell.get_position();
        // Blank rows are kept, so that a message's line is the sheet's row.
        for _ in row_number..down.min(1 << 20) {
            text.push(&std::mem::take(&mut row))?;
        }
        row_number = row_number.max(down);
        let across = within(across.into(), MOST_COLUMNS, "columns")?;
        row.resize(row.len().max(across + 1), String::new());
        row[across] = match cell.get_value() {
            DataRef::Int(number) => number.to_string(),
            DataRef::Float(number) => spell(*number),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
            DataRef::SharedString(text) => (*text).to_owned(),
            DataRef::Bool(flag) => flag.to_string(),
            DataRef::DateTime(time) if (1.0..3e6).contains(&time.as_f64()) => {
                let (year, month, day, ..) = time.to_ymd_hms_milli();
                format!("{year}-{month:02}-{day:02}")
            }
            DataRef::DateTime(_) | DataRef::Error(_) => "#N/A".into(),
            DataRef::Empty => String::new(),
        };
    }
    text.push(&row)?;
    Ok(text)
}
