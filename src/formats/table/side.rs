//! Tables of labels or positions that come beside a matrix. They are joined by name, never by order.

use std::cell::OnceCell;

use csv::StringRecord;
use foldhash::{HashMap, HashSet};

use super::Table;
use super::layout::{Layout, field, heads_names, line, width};
use super::numbers::{Evidence, is_number};
use crate::data::{Labels, limits, text};
use crate::formats::choices::{Answers, Chooser};
use crate::formats::contents::Contents;
use crate::formats::error::{unusable, within};
use crate::formats::{Annotations, InputFile, Problem, Topic};

/// Space Ranger 1 writes these without a header.
const VISIUM_COLUMNS: [&str; 6] =
    ["barcode", "in_tissue", "array_row", "array_col", "pxl_row_in_fullres", "pxl_col_in_fullres"];

/// Finds cells by the names that other programs rewrite them to.
struct CellIndex<'a> {
    exact: HashMap<&'a str, usize>,
    /// `None` where two cells have one loose name.
    loose: OnceCell<HashMap<String, Option<usize>>>,
    cells: &'a [String],
}

/// R turns `-` and spaces into `.` and puts `X` before a digit, and some tools drop the `-1`.
fn loosen(name: &str) -> String {
    let name = name.strip_prefix('X').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(name);
    let name = name.to_uppercase().replace(|c: char| !c.is_alphanumeric() && c != '_', ".");
    name.strip_suffix(".1").filter(|barcode| barcode.len() >= 8).unwrap_or(&name).to_owned()
}

impl<'a> CellIndex<'a> {
    fn new(cells: &'a [String]) -> Self {
        Self { exact: cells.iter().map(String::as_str).zip(0..).collect(), loose: OnceCell::new(), cells }
    }

    fn find(&self, name: &str) -> Option<usize> {
        let index_loosely = || {
            let mut loose = HashMap::default();
            for (cell, name) in self.cells.iter().enumerate() {
                loose.entry(loosen(name)).and_modify(|found| *found = None).or_insert(Some(cell));
            }
            loose
        };
        self.exact.get(name).copied().or_else(|| *self.loose.get_or_init(index_loosely).get(&loosen(name))?)
    }
}

/// Where a cell's row starts among a table's fields, and its line in the file.
#[derive(Clone, Copy)]
struct Row {
    start: usize,
    line: u64,
}

/// A table's rows, in the order of the cells.
pub(in crate::formats) struct Joined {
    header: Vec<String>,
    key: usize,
    /// Of all the rows, one after another: a record for each of a million bins would take thrice the memory.
    fields: StringRecord,
    rows: Vec<Option<Row>>,
    pub unmatched: usize,
    /// Of Space Ranger's rows: those on the tissue that name no spot, and those off it that name one.
    misfits: [usize; 2],
    first_names: String,
}

impl Joined {
    /// Of a workbook, the one sheet that names these cells.
    pub fn read(file: &InputFile, cells: &[String]) -> Result<Self, Problem> {
        let (index, unanswered) = (CellIndex::new(cells), Answers::new());
        let mut chooser = Chooser::new(&unanswered);
        let mut joined = Self::join(&Table::open(file, &mut chooser)?, &index, cells)?;
        for sheet in chooser.asked.iter().flat_map(|choice| &choice.options[1..]) {
            let answers = [(Topic::Part, sheet.clone())].into();
            match Self::join(&Table::open(file, &mut Chooser::new(&answers))?, &index, cells) {
                Ok(other) if other.matched() > 0 && joined.matched() > 0 => {
                    return Err(unusable!(
                        "more than one of its sheets names the cells. Save the right one by itself."
                    ));
                }
                Ok(other) if other.matched() > 0 => joined = other,
                Ok(_) | Err(Problem::NoTable) => {}
                Err(problem) => return Err(problem),
            }
        }
        Ok(joined)
    }

    fn join(table: &Table, index: &CellIndex, cells: &[String]) -> Result<Self, Problem> {
        let layout = Layout::of(table)?;
        // Where cells are numbered, row numbers match them too. A column headed as IDs goes first.
        let fit = |column: usize| {
            let matches = HashSet::<_>::from_iter(layout.column(column).filter_map(|name| index.find(name))).len();
            (heads_names(&layout.header[column]) && 2 * matches > layout.sample.len(), matches)
        };
        let key = (layout.margin..layout.header.len()).rev().max_by_key(|&column| fit(column)).unwrap_or(0);

        let mut others = (layout.margin..layout.header.len()).filter(|&column| column != key);
        let first_row_is_numbers = others.all(|column| is_number(&layout.header[column]));
        let headless = index.find(&layout.header[key]).is_some()
            || first_row_is_numbers && layout.header.len() > 2 && !layout.header[key].is_empty();
        let header = match layout.header.len() {
            // R heads a lone vector with x.
            _ if layout.header == ["", "x"] => vec![String::new(), "label".into()],
            _ if !headless => layout.header.clone(),
            6 if key == 0 && first_row_is_numbers => VISIUM_COLUMNS.map(String::from).to_vec(),
            3 if key == 0 && first_row_is_numbers => ["spot", "x", "y"].map(String::from).to_vec(),
            2 => vec!["label".into(); 2],
            columns => (1..=columns).map(|number| format!("column {number}")).collect(),
        };
        let first_names = text::some_of(layout.column(key).take(2), 2);
        let (fields, rows) = (StringRecord::new(), vec![None; cells.len()]);
        let mut joined = Self { header, key, fields, rows, unmatched: 0, misfits: [0; 2], first_names };
        let columns = Vec::from_iter(joined.columns().map(|(column, _)| column));
        let in_tissue = joined.header.iter().position(|name| name == VISIUM_COLUMNS[1]);

        let (mut rows, mut row) = (layout.rows(table, headless)?, StringRecord::new());
        while rows.read(&mut row)? {
            let (cell, flag) = (index.find(field(&row, key)), in_tissue.map(|column| field(&row, column)));
            joined.misfits[0] += usize::from(cell.is_none() && flag == Some("1"));
            joined.misfits[1] += usize::from(cell.is_some() && flag == Some("0"));
            let Some(cell) = cell else {
                joined.unmatched += usize::from(width(&row) > 1 && !layout.is_header(&row));
                within(joined.unmatched as u64, limits::CELLS, "rows or more")?;
                continue;
            };
            let held = joined.fields.as_slice().len() + joined.fields.len() * size_of::<usize>();
            within(held as u64, limits::WHOLE_BYTES, "bytes or more of labels and positions")?;
            if width(&row) > joined.header.len() {
                return Err(unusable!(
                    "line {} has more fields than the header. A comma inside a label needs quotes.",
                    line(&row)
                ));
            }
            let fields = columns.iter().map(|&column| field(&row, column));
            match joined.rows[cell] {
                None => {
                    joined.rows[cell] = Some(Row { start: joined.fields.len(), line: line(&row) });
                    joined.fields.extend(fields);
                }
                Some(earlier) if (earlier.start..).zip(fields).all(|(at, text)| joined.fields[at] == *text) => {}
                Some(earlier) => {
                    let name = text::excerpt(&cells[cell]);
                    return Err(unusable!(
                        "lines {} and {} say different things about {name}.",
                        earlier.line,
                        line(&row)
                    ));
                }
            }
        }
        Ok(joined)
    }

    /// Without the names, and without row numbers, which have no header.
    fn columns(&self) -> impl Iterator<Item = (usize, &String)> {
        self.header.iter().enumerate().filter(|&(column, name)| column != self.key && !name.is_empty())
    }

    /// Each column's name, and for each cell its text and line.
    pub fn fields(&self) -> impl Iterator<Item = (&String, impl Iterator<Item = Option<(&str, u64)>> + Clone)> {
        self.columns().enumerate().map(move |(place, (_, name))| {
            (name, self.rows.iter().map(move |row| row.map(|row| (&self.fields[row.start + place], row.line))))
        })
    }

    pub fn matched(&self) -> usize {
        self.rows.iter().flatten().count()
    }

    /// Visium slides share their barcodes. But a slide's own matrix has all of its spots on the tissue, or no others.
    pub fn is_of_another_slide(&self) -> bool {
        self.misfits.iter().all(|&misfits| misfits > self.matched() / 50)
    }

    pub fn why_unused(&self, cells: &[String]) -> String {
        let theirs = text::some_of(cells.iter().take(2), 2);
        format!("none of its names ({}) is among the matrix's ({theirs}).", self.first_names)
    }

    pub fn has_positions(&self) -> bool {
        let numeric = self.fields().filter(|(_, fields)| is_mostly_numeric(fields.clone().flatten().map(|at| at.0)));
        Annotations::has_position_pair(&Vec::from_iter(numeric.map(|(name, _)| name.clone())))
    }

    pub fn add_to(&self, contents: &mut Contents, file: &InputFile) -> Result<(), Problem> {
        self.fields().try_for_each(|(name, fields)| add_column(&mut contents.annotations, name, fields))?;
        let is_visium = self.header.iter().any(|name| name == VISIUM_COLUMNS[1]);
        if self.has_positions() {
            if !contents.annotations.take_positions_from_columns() {
                return Err(unusable!("a column of its positions is empty."));
            }
        } else if self.columns().all(|(_, name)| Annotations::is_coordinate(name)) {
            return Err(unusable!("it needs two columns of positions, such as x and y."));
        }
        let (file_name, lacking) = (file.name(), self.rows.len() - self.matched());
        if lacking > 0 {
            let [lacking, all] = [lacking, self.rows.len()].map(text::number);
            contents.notes.push(format!("{file_name} has no row for {lacking} of the matrix's {all} cells or spots."));
        }
        // Space Ranger lists the whole capture area, so its spare rows are no news.
        if self.unmatched > 0 && !is_visium {
            contents
                .notes
                .push(format!("{} of {file_name} matched no cell or spot.", text::count(self.unmatched, "row")));
        }
        contents.companions.push(file.clone());
        Ok(())
    }
}

/// Unlike a plate's rows A to H, which are no positions whatever their header.
fn is_mostly_numeric<'a>(fields: impl Iterator<Item = &'a str>) -> bool {
    let first = fields.filter(|field| !Labels::is_missing(field)).take(1_000);
    first.map(|field| if is_number(field) { 1 } else { -1 }).sum::<i32>() >= 0
}

/// Adds fields of text, each with its line, as positions, numbered groups or labels.
pub(super) fn add_column<'a>(
    annotations: &mut Annotations,
    name: &str,
    fields: impl Iterator<Item = Option<(&'a str, u64)>> + Clone,
) -> Result<(), Problem> {
    let fields = fields.map(|field| field.filter(|(text, _)| !Labels::is_missing(text)));
    let mut evidence = Evidence::default();
    let word = fields.clone().flatten().find(|&(text, line)| !evidence.observe(text, line));
    let texts = fields.map(|field| field.map(|(text, _)| text));
    let mark = match word {
        Some((word, line)) if Annotations::is_coordinate(name) && is_mostly_numeric(texts.clone().flatten()) => {
            return Err(unusable!(
                "line {line} has \"{}\" under {name}, where a position should be.",
                text::excerpt(word)
            ));
        }
        None if Annotations::is_about_place(name) => Some(evidence.decide()?),
        // Labels such as 1.1 and 1.10 stay text, where a column's name says that it holds labels.
        None if Annotations::label_rank(name).is_none() => evidence.decide().ok(),
        _ => None,
    };
    match mark {
        Some(mark) => annotations.add_numbers(
            name,
            &Vec::from_iter(texts.map(|text| text.and_then(|text| mark.parse(text)).unwrap_or(f64::NAN))),
        ),
        None => annotations.add_text(name, texts),
    }
    Ok(())
}
