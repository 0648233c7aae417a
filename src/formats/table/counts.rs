//! Tables of counts, with genes in the rows or in the columns.

use std::collections::HashSet;

use csv::StringRecord;

use super::Table;
use super::layout::{Layout, field, line, width};
use super::numbers::{DecimalMark, Evidence, is_number};
use crate::data::genes::GeneNames;
use crate::data::{Labels, genes, limits, text};
use crate::formats::choices::{Answers, Chooser};
use crate::formats::contents::{Contents, Layer};
use crate::formats::error::{unusable, within};
use crate::formats::matrix::{BLOCK, Block, Blocks, MatrixSource, RowsAre};
use crate::formats::{Annotations, InputFile, Problem, Topic};

/// Columns that describe a row and may look like counts: featureCounts', and usual ones about cells.
const DESCRIBING: &[&str] = &[
    "id",
    "index",
    "no",
    "#",
    "geneid",
    "gene_id",
    "cell_id",
    "unnamed: 0",
    "chr",
    "start",
    "end",
    "strand",
    "length",
    "gene_length",
    "description",
    "entrez",
    "entrezid",
    "entrez_id",
    "entrez_gene_id",
    "cluster",
    "clusters",
    "seurat_clusters",
    "leiden",
    "louvain",
    "batch",
    "label",
    "cell_type",
    "celltype",
    "n_counts",
    "n_genes",
    "total_counts",
    "sample",
];
/// Rows and columns that sum the others, or count what was no gene's.
const TOTALS: [&str; 5] = ["total", "totals", "sum", "grand total", "total counts"];
/// With this many columns of numbers and little else, a table holds counts even if no name is known.
const MANY_COLUMNS: usize = 20;

fn is_total(name: &str) -> bool {
    name.starts_with("__")
        || Annotations::is_measure(name)
        || TOTALS.iter().any(|total| name.eq_ignore_ascii_case(total))
}

/// What each column is for.
struct Columns {
    names: usize,
    values: Vec<usize>,
    /// Labels and positions if the rows are cells, and symbols or IDs if they are genes.
    others: Vec<usize>,
}

impl Columns {
    fn of(layout: &Layout) -> Self {
        let Layout { header, margin, sample, .. } = layout;
        let is_text = |column: usize| {
            let words = layout.column(column).filter(|field| !Labels::is_missing(field) && !is_number(field));
            2 * words.count() > sample.len()
        };
        // A few genes may be listed twice, but labels repeat all the time.
        let is_distinct = |column| 10 * HashSet::<_>::from_iter(layout.column(column)).len() > 9 * sample.len();
        let first_text = (*margin..header.len()).find(|&column| is_text(column));
        let names = first_text.filter(|&column| is_distinct(column)).unwrap_or(*margin);

        let describes =
            |name: &str| Annotations::is_about_place(name) || DESCRIBING.contains(&name.to_ascii_lowercase().as_str());
        // pandas and R put the row's number before its name, under no header.
        let is_unused =
            |column: usize| header[column].is_empty() && (column < names || layout.column(column).all(str::is_empty));
        let (others, values) = (*margin..header.len())
            .filter(|&column| column != names && !is_unused(column) && !is_total(&header[column]))
            .partition(|&column| describes(&header[column]) || is_text(column));
        Self { names, values, others }
    }

    /// Which side is genes, if names on either side show it.
    fn rows_are(&self, layout: &Layout, row_names: &[&str]) -> Option<RowsAre> {
        let column_names: Vec<_> = self.values.iter().map(|&column| layout.header[column].as_str()).collect();
        let verdict = |test: fn(&[&str]) -> bool| match (test(row_names), test(&column_names)) {
            (true, false) => Some(RowsAre::Genes),
            (false, true) => Some(RowsAre::Cells),
            _ => None,
        };
        let corner = layout.header[self.names].to_ascii_lowercase();
        let named = |words: &[&str], rows_are| words.iter().any(|word| corner.starts_with(word)).then_some(rows_are);
        verdict(genes::look_like_genes)
            .or(verdict(look_like_cells).map(RowsAre::flipped))
            .or(named(&["gene", "symbol", "feature"], RowsAre::Genes))
            .or(named(&["cell", "spot", "barcode"], RowsAre::Cells))
    }
}

/// Barcodes, or names such as `10x14` and `cell_7`.
fn look_like_cells(names: &[&str]) -> bool {
    let is_cell = |name: &&&str| {
        let lower = name.to_ascii_lowercase();
        let has_barcode = name.split(|c| !"ACGT".contains(c)).any(|run| run.len() >= 8);
        has_barcode || lower.contains("cell") || lower.contains("spot") || Annotations::position_in_name(name).is_some()
    };
    2 * names.iter().filter(is_cell).count() > names.len()
}

/// Whether a table that came with other files holds counts, and not labels or positions.
pub(in crate::formats) fn holds_counts(file: &InputFile) -> bool {
    let layout = Table::open(file, &mut Chooser::new(&Answers::new())).and_then(|table| Layout::of(&table));
    layout.is_ok_and(|layout| {
        let Columns { names, values, others } = Columns::of(&layout);
        let header: Vec<_> = values.iter().map(|&column| layout.header[column].as_str()).collect();
        let has_genes =
            genes::look_like_genes(&Vec::from_iter(layout.column(names))) || genes::look_like_genes(&header);
        values.len() > 1 && has_genes
            || values.len() >= MANY_COLUMNS
                && others.len() <= 6
                && !layout.header.iter().any(|name| Annotations::is_measure(name))
    })
}

struct Matrix {
    table: Table,
    layout: Layout,
    columns: Vec<usize>,
    /// For each row after the header, whether it holds counts.
    used: Vec<bool>,
    mark: DecimalMark,
    rows_are: RowsAre,
}

impl MatrixSource for Matrix {
    fn blocks(&self) -> Result<Blocks<'_>, Problem> {
        let (mut rows, mut row, mut number) = (self.layout.rows(&self.table, false)?, StringRecord::new(), 0);
        Ok(Box::new(self.used.chunks((4 * BLOCK / self.columns.len()).max(1)).map(move |used| {
            let mut block = Block::default();
            for &used in used {
                if rows.read(&mut row)? && used {
                    for (place, &column) in (0..).zip(&self.columns) {
                        let value = self.mark.parse(row.get(column).unwrap_or_default());
                        block.push(self.rows_are, number, place, value.map_or(f32::NAN, |value| value as f32));
                    }
                    number += 1;
                }
            }
            Ok(Block { done: rows.meter.done(), ..block })
        })))
    }
}

/// What one pass over all the rows finds.
#[derive(Default)]
struct Survey {
    used: Vec<bool>,
    names: Vec<String>,
    /// For each of [`Columns::others`], its fields.
    others: Vec<Vec<String>>,
    /// Rows of text under the header, which label the columns.
    label_rows: Vec<StringRecord>,
    left_out: Vec<String>,
    evidence: Evidence,
}

impl Survey {
    fn of(table: &Table, layout: &Layout, columns: &Columns) -> Result<Self, Problem> {
        let mut survey = Self { others: vec![Vec::new(); columns.others.len()], ..Self::default() };
        let (mut rows, mut row, mut held) = (layout.rows(table, false)?, StringRecord::new(), 0);
        while rows.read(&mut row)? {
            within(survey.used.len() as u64, limits::CELLS, "rows or more")?;
            let used = survey.judge(&row, layout, columns)?;
            survey.used.push(used);
            let kept =
                [columns.names].into_iter().chain(columns.others.iter().copied()).map(|column| field(&row, column));
            held += kept.clone().map(|field| (field.len() + size_of::<String>()) as u64).sum::<u64>();
            within(held, limits::WHOLE_BYTES, "bytes or more of names and labels")?;
            if used {
                let lists = [&mut survey.names].into_iter().chain(&mut survey.others);
                lists.zip(kept).for_each(|(list, field)| list.push(field.to_owned()));
            }
        }
        Ok(survey)
    }

    /// Whether a row holds counts. One that should but cannot is an error.
    fn judge(&mut self, row: &StringRecord, layout: &Layout, columns: &Columns) -> Result<bool, Problem> {
        let (name, line) = (field(row, columns.names), line(row));
        let values = || columns.values.iter().map(|&column| field(row, column));
        if layout.is_header(row) {
            return Ok(false);
        }
        let is_note = values().filter(|field| !field.is_empty()).count() <= 1 && !values().any(is_number);
        if is_total(name) || row[0].starts_with('#') || is_note && (columns.values.len() > 1 || name.contains(' ')) {
            self.left_out.push(format!("line {line} ({})", text::excerpt(name)));
            return Ok(false);
        }
        let is_word = |field: &str| !field.is_empty() && !is_number(field) && !["NA", "NaN", "nan"].contains(&field);
        if self.names.is_empty()
            && self.label_rows.len() < 50
            && 2 * values().filter(|field| is_word(field)).count() > columns.values.len()
        {
            self.label_rows.push(row.clone());
            return Ok(false);
        }
        if row.len() < layout.header.len() || width(row) > layout.header.len() {
            let (found, wanted) = (text::count(width(row), "field"), text::number(layout.header.len()));
            return Err(unusable!(
                "line {line} has {found}, and the header calls for {wanted}. The file may be cut short or damaged."
            ));
        }
        if let Some(&column) = columns.values.iter().find(|&&column| !self.evidence.observe(&row[column], line)) {
            let (value, column) = (text::excerpt(field(row, column)), text::excerpt(&layout.header[column]));
            let value = if value.is_empty() { "nothing".into() } else { format!("\"{value}\"") };
            return Err(unusable!("line {line} has {value} under {column}, where a count should be."));
        }
        if name.is_empty() {
            self.left_out.push(format!("line {line} (no name)"));
        }
        Ok(!name.is_empty())
    }
}

pub(in crate::formats) fn read(file: &InputFile, chooser: &mut Chooser) -> Result<Contents, Problem> {
    let table = Table::open(file, chooser)?;
    let layout = Layout::of(&table)?;
    let columns = Columns::of(&layout);
    let column_names: Vec<_> = columns.values.iter().map(|&column| layout.header[column].clone()).collect();
    check_header(&layout, &column_names)?;
    let Survey { used, names, others, label_rows, left_out, evidence } = Survey::of(&table, &layout, &columns)?;
    let mark = evidence.decide()?;

    let recognised = columns.rows_are(&layout, &Vec::from_iter(names.iter().map(String::as_str)));
    let sides = [RowsAre::Genes, RowsAre::Cells];
    let propose = || Ok(sides.iter().position(|&side| Some(side) == recognised));
    let rows_are = sides[chooser.pick(Topic::GenesIn, vec!["rows".into(), "columns".into()], propose)?];
    let [cells, index] = rows_are.order([names, column_names]);
    let mut contents = Contents { format: table.format, cells, ..Contents::default() };

    let mut others: Vec<_> = columns.others.iter().map(|&column| layout.header[column].as_str()).zip(others).collect();
    let label_row =
        |row| (field(row, columns.names), columns.values.iter().map(|&column| field(row, column).to_owned()).collect());
    let mut label_rows: Vec<_> = label_rows.iter().map(label_row).collect();
    let [of_cells, of_genes] = rows_are.order([&mut others, &mut label_rows]);
    for (name, fields) in of_cells {
        super::side::add_column(&mut contents.annotations, name, fields.iter().map(|field| Some((field.as_str(), 0))))?;
    }
    let genes = GeneNames::from_columns(index, |wanted| {
        Ok::<_, Problem>(
            of_genes.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, fields)| fields.clone()),
        )
    })?;

    let totals = layout.header.iter().filter(|name| is_total(name)).map(|name| format!("the column {name}"));
    let left_out = text::some_of(totals.chain(left_out), 5);
    contents.notes.extend((!left_out.is_empty()).then(|| format!("Left out, as totals or notes: {left_out}.")));
    let matrix = Box::new(Matrix { table, columns: columns.values, used, mark, rows_are, layout });
    contents.layers.push(Layer { name: "table".into(), genes, matrix });
    Ok(contents)
}

fn check_header(layout: &Layout, names: &[String]) -> Result<(), Problem> {
    if names.is_empty() || layout.sample.is_empty() {
        return Err(unusable!(
            "this table has no columns of counts. A table of labels or positions goes with a count matrix."
        ));
    }
    // Numbers can be names, but they do not repeat as counts do.
    let distinct = HashSet::<_>::from_iter(names).len();
    if names.iter().all(|name| is_number(name))
        && (distinct < names.len() || names.iter().any(|name| name.contains('.')))
    {
        return Err(unusable!("its first row holds numbers, so its columns have no names. Add a header row."));
    }
    if names.iter().any(String::is_empty) {
        return Err(unusable!("a column of counts has no name in the header."));
    }
    Ok(())
}
