//! The tables that evaluations take: each spot's region, and the regions that each type is expected in.

use super::Table;
use super::side::{Joined, add_column};
use crate::data::{Labels, text};
use crate::evaluate::Expectation;
use crate::formats::annotations::bare;
use crate::formats::choices::Chooser;
use crate::formats::delimited::Rows;
use crate::formats::error::unusable;
use crate::formats::{Annotations, Answers, InputFile, LabelColumn, Problem, ReadError, Topic};

const MOST_EXPECTATIONS: u64 = 100_000;
const TYPE_HEADINGS: [&str; 6] = ["celltype", "type", "cell", "label", "subclass", "population"];
const REGION_HEADINGS: [&str; 7] = ["region", "expectedregion", "expected", "layer", "expectedlayer", "area", "zone"];

/// The label columns of a table that names `spots`, in their order, and what did not match.
pub fn read_spot_labels(file: &InputFile, spots: &[String]) -> Result<(Vec<LabelColumn>, Vec<String>), ReadError> {
    file.read(|file| {
        let joined = Joined::read(file, spots)?;
        if joined.matched() == 0 {
            return Err(unusable!("{}", joined.why_unused(spots)));
        }
        let mut annotations = Annotations::default();
        joined.fields().try_for_each(|(name, fields)| add_column(&mut annotations, name, fields))?;
        if annotations.columns.is_empty() {
            return Err(unusable!("it has no column of regions beside the spots' names."));
        }
        let mut notes = Vec::new();
        annotations.merge_spellings(&mut notes);
        if joined.unmatched > 0 {
            notes.push(format!("{} of {} matched no spot.", text::count(joined.unmatched, "row"), file.name()));
        }
        Ok((annotations.columns, notes))
    })
}

/// Rows of a type and its regions, with `;` between those. A type may have several rows.
pub fn read_expected(file: &InputFile) -> Result<Vec<Expectation>, ReadError> {
    file.read(|file| {
        let mut rows = rows_of_two_columns(file)?;
        let heads = |row: &[String], headings: &[&str]| {
            row.iter().position(|field| headings.contains(&bare(field).trim_end_matches('s')))
        };
        let header = rows.iter().enumerate().find_map(|(index, row)| {
            Some((index, heads(row, &TYPE_HEADINGS)?, heads(row, &REGION_HEADINGS)?, row.len()))
        });
        rows.drain(..header.map_or(0, |(index, ..)| index + 1));
        let expectations = rows.iter().filter_map(|row| {
            let (cell_type, lists) = match header {
                // Where semicolons also separate the fields, a list without quotes runs on past the header.
                Some((_, of_type, of_regions, width)) if of_regions + 1 == width => (of_type, row.get(of_regions..)?),
                Some((_, of_type, of_regions, _)) => (of_type, row.get(of_regions..=of_regions)?),
                None => row.iter().position(|field| !field.is_empty()).map(|first| (first, &row[first + 1..]))?,
            };
            let is_header = heads(row, &TYPE_HEADINGS).is_some() && heads(row, &REGION_HEADINGS).is_some();
            let regions = lists.iter().flat_map(|list| list.split(';')).map(str::trim);
            let regions: Vec<_> = regions.filter(|name| !Labels::is_missing(name)).map(String::from).collect();
            let cell_type = row.get(cell_type).filter(|name| !name.is_empty() && !regions.is_empty() && !is_header)?;
            Some(Expectation { cell_type: cell_type.clone(), regions })
        });
        Some(Vec::from_iter(expectations)).filter(|found| !found.is_empty()).ok_or_else(|| {
            unusable!("it needs rows of a cell type and its regions, such as \"T cell,margin;follicle\".")
        })
    })
}

/// The usual test of a delimiter would take the semicolons within the lists for one.
fn rows_of_two_columns(file: &InputFile) -> Result<Vec<Vec<String>>, Problem> {
    let unanswered = Answers::new();
    let mut chooser = Chooser::new(&unanswered);
    let table = Table::open(file, &mut chooser)?;
    if chooser.asked.iter().any(|choice| choice.topic == Topic::Part && choice.chosen.is_none()) {
        return Err(unusable!("it holds several tables. Save the right sheet by itself."));
    }
    let mut best = Vec::new();
    for delimiter in [b'\t', b',', b';'] {
        let mut rows = Rows::open(&table.text, delimiter)?.collect(MOST_EXPECTATIONS)?;
        rows.iter_mut().for_each(|row| row.truncate(row.iter().rposition(|field| !field.is_empty()).unwrap_or(0) + 1));
        rows.retain(|row| row.iter().filter(|field| !field.is_empty()).count() > 1 && !row[0].starts_with("# "));
        if rows.len() > best.len() {
            best = rows;
        }
    }
    Ok(best)
}
