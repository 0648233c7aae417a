//! Lists of marker genes, in the layouts that people keep them in. `docs/labelling.md` shows each.

use std::collections::HashSet;

use super::numbers::is_number;
use super::{Table, signature};
use crate::data::{Labels, MarkerSet, text};
use crate::formats::annotations::bare;
use crate::formats::choices::Chooser;
use crate::formats::delimited::Rows;
use crate::formats::error::{unusable, within};
use crate::formats::{Answers, InputFile, Problem, ReadError, Topic};

const MOST_ROWS: u64 = 200_000;
const MOST_LISTS: u64 = 100;
// Headings are in order of preference, without punctuation or a final s.
const GENE_HEADINGS: &str = "genesymbol officialgenesymbol symbol gene genename marker markergene genesymbolmore1 feature geneid ensemblid name";
const TYPE_HEADINGS: &str = "celltype cellname cluster type group population label geneset set signature gsname term";
const SIGN_HEADINGS: &str =
    "direction sign regulation avglog2fc avglogfc logfoldchange log2foldchange log2fc logfc coefficient coef weight";
/// A table with one of these holds the results of a test, and no levels.
const TEST_HEADINGS: &str = "pval pvalue padj pvaladj adjpval fdr score rank";

type Row = Vec<String>;

/// Lists by name, in the order in which they first appear.
#[derive(Default)]
struct Lists(Vec<MarkerSet>);

impl Lists {
    /// A field may hold several genes.
    fn add(&mut self, name: &str, field: &str, is_low: bool) -> Result<(), Problem> {
        let is_prose =
            |part: &&str| part.contains(' ') && part.split(' ').any(|word| word.starts_with(char::is_lowercase));
        let parts = field.split([',', ';', '|', '\n']).map(str::trim).filter(|part| !is_prose(part));
        let genes = parts.flat_map(str::split_whitespace).filter(|gene| !Labels::is_missing(gene) && !is_number(gene));
        let mut genes = genes.map(|gene| format!("{}{gene}", if is_low { MarkerSet::LOW } else { "" })).peekable();
        let name = Vec::from_iter(name.split_whitespace()).join(" ");
        if genes.peek().is_some() && !Labels::is_missing(&name) {
            let place = self.0.iter().position(|set| set.name.eq_ignore_ascii_case(&name)).unwrap_or(self.0.len());
            if place == self.0.len() {
                within(place as u64 + 1, MOST_LISTS, "lists or more")?;
                self.0.push(MarkerSet { name, genes: Vec::new() });
            }
            self.0[place].genes.extend(genes);
        }
        Ok(())
    }
}

fn column(header: &[String], headings: &str) -> Option<usize> {
    let plain = Vec::from_iter(header.iter().map(|field| bare(field)));
    headings.split(' ').find_map(|heading| plain.iter().position(|field| field.trim_end_matches('s') == heading))
}

/// Whether a field reads as a type's name, and not as a gene's.
fn is_wordy(field: &str) -> bool {
    let field = field.trim_start_matches(MarkerSet::LOW);
    field.contains([' ', '_', '+'])
        || field.matches(char::is_lowercase).count() >= 5 && !field.contains(char::is_numeric)
}

fn is_low(sign: &str) -> Result<bool, Problem> {
    match bare(sign).as_str() {
        word if word.is_empty() || is_number(sign) => Ok(sign.starts_with(['-', '−'])),
        "up" | "upregulated" | "positive" | "pos" | "high" | "na" => Ok(false),
        "down" | "dn" | "downregulated" | "negative" | "neg" | "low" => Ok(true),
        _ => Err(unusable!("\"{}\" is no direction. Write up or down.", text::excerpt(sign))),
    }
}

/// Without comments, titles, a margin, and empty fields at their ends.
fn rows(file: &InputFile, is_gmt: bool) -> Result<Vec<Row>, Problem> {
    let unanswered = Answers::new();
    let mut chooser = Chooser::new(&unanswered);
    let table = Table::open(file, &mut chooser)?;
    if chooser.asked.iter().any(|choice| choice.topic == Topic::Part && choice.chosen.is_none()) {
        return Err(unusable!("it holds several tables. Save the right sheet by itself."));
    }
    // Spaces lie within names and fields, and do not part columns.
    let delimiter = match table.delimiter {
        _ if is_gmt => b'\t',
        b' ' => Rows::sniff(file, false)?,
        delimiter => delimiter,
    };
    let mut rows = Rows::open(&table.text, delimiter)?.collect(MOST_ROWS)?;
    rows.retain(|row| !row[0].starts_with('#'));
    rows.iter_mut().for_each(|row| row.truncate(row.iter().rposition(|field| !field.is_empty()).unwrap_or(0) + 1));
    let is_wide = |row: &Row| row.iter().filter(|field| !field.is_empty()).count() > 1;
    let wide = rows.iter().filter(|row| is_wide(row)).count();
    rows.drain(..rows.iter().position(is_wide).filter(|_| wide > 1).unwrap_or(0));
    let is_unused = |column: &usize| rows.iter().all(|row| row.get(*column).is_some_and(String::is_empty));
    let margin = (0..rows.first().map_or(0, Vec::len)).take_while(is_unused).count();
    rows.iter_mut().for_each(|row| _ = row.drain(..margin));
    Ok(rows)
}

fn field(row: &[String], column: usize) -> &str {
    row.get(column).map_or("", String::as_str)
}

/// A row for each gene, under the headings of the first row.
fn by_headings(rows: &[Row], genes: usize, title: &str, lists: &mut Lists) -> Result<(), Problem> {
    let (header, mut name) = (&rows[0], title);
    let (types, signs) = (column(header, TYPE_HEADINGS), column(header, SIGN_HEADINGS));
    // R writes row names without a heading.
    let shift = usize::from(
        rows[1..].iter().all(|row| row.len() == header.len() + 1) && is_number(field(&rows[rows.len() - 1], 0)),
    );
    for row in rows[1..].iter().filter(|row| *row != header).map(|row| &row[shift..]) {
        // A spreadsheet names a type once, beside its first gene.
        name = types.map(|types| field(row, types)).filter(|name| !name.is_empty()).unwrap_or(name);
        let is_low = signs.map_or(Ok(false), |signs| is_low(field(row, signs)))?;
        let end = if genes + 1 == header.len() { row.len() } else { genes + 1 };
        (genes..end).try_for_each(|column| lists.add(name, field(row, column), is_low))?;
    }
    Ok(())
}

/// Without headings, the names are in the first row or in a column: wherever there are words or repeats.
fn by_shape(rows: &[Row], title: &str, lists: &mut Lists) -> Result<(), Problem> {
    let naming = |fields: Vec<&str>| {
        let mut seen = HashSet::new();
        let names =
            fields.iter().filter(|field| !Labels::is_missing(field) && (is_wordy(field) || !seen.insert(**field)));
        names.count() as f32 / fields.len().max(1) as f32
    };
    let down = |column| naming(rows.iter().skip(1).map(|row| field(row, column)).collect());
    let (first, width) = (&rows[0], rows.iter().map(Vec::len).max().unwrap_or(0));
    let is_weighted = width == 2 && rows.iter().skip(1).all(|row| is_number(field(row, 1)));
    if rows.len() == 1 || width == 1 || is_weighted {
        let name = Some(first[0].as_str()).filter(|name| is_wordy(name) && (rows.len() > 1 || width > 1));
        let mut fields = rows.iter().flatten().skip(usize::from(name.is_some()));
        fields.try_for_each(|field| lists.add(name.unwrap_or(title), field, false))
    } else if down(0) > 0.5 || width > first.len() + 1 {
        rows.iter().try_for_each(|row| row[1..].iter().try_for_each(|field| lists.add(&row[0], field, false)))
    } else if width == 2 && down(1) > 0.5 {
        rows.iter().try_for_each(|row| lists.add(field(row, 1), &row[0], false))
    } else {
        let shift = width - first.len();
        let mut columns = first.iter().zip(shift..);
        columns.try_for_each(|(name, column)| {
            let mut fields = rows[1..].iter().map(|row| field(row, column)).filter(|field| field != name);
            fields.try_for_each(|field| lists.add(name, field, false))
        })
    }
}

/// One list or more, each with genes and none of them twice.
pub fn read_marker_sets(file: &InputFile) -> Result<Vec<MarkerSet>, ReadError> {
    file.read(|file| {
        let (is_gmt, title) = (file.plain_path().ends_with(".gmt"), file.name().split('.').next().unwrap_or_default());
        let (rows, mut lists) = (rows(file, is_gmt)?, Lists::default());
        let is_test = |header: &[String]| column(header, TEST_HEADINGS).or(column(header, SIGN_HEADINGS)).is_some();
        let heading =
            rows.iter().take(20).enumerate().find_map(|(line, row)| Some((line, column(row, GENE_HEADINGS)?)));
        match (signature::header(&rows), heading) {
            _ if is_gmt => rows
                .iter()
                .try_for_each(|row| row.iter().skip(2).try_for_each(|gene| lists.add(&row[0], gene, false)))?,
            (Some(types), _) if !is_test(types) => lists.0 = signature::markers(&rows, types)?,
            (_, Some((line, genes))) => by_headings(&rows[line..], genes, title, &mut lists)?,
            (Some(_), None) => return Err(unusable!("it needs the heading \"gene\" over its column of genes.")),
            _ if rows.is_empty() => {}
            _ => by_shape(&rows, title, &mut lists)?,
        }
        for set in &mut lists.0 {
            let mut seen = HashSet::new();
            set.genes.retain(|gene| seen.insert(gene.to_ascii_uppercase()));
        }
        within(lists.0.len() as u64, MOST_LISTS, "lists")?;
        Some(lists.0).filter(|sets| !sets.is_empty()).ok_or_else(|| {
            unusable!("it has no genes. Give one gene a line, or a column of genes under each cell type's name.")
        })
    })
}
