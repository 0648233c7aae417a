//! Marker lists from a signature matrix such as LM22, which has a row for each gene and a column for each type.

use std::collections::BTreeMap;

use super::numbers::{Evidence, is_number};
use crate::data::{MarkerSet, text};
use crate::formats::Problem;
use crate::formats::error::unusable;
use crate::stats::mean;

/// A marker is this many times as high as in any other type.
const LEAST_FOLD: f64 = 2.0;
const MOST_MARKERS: usize = 30;
/// A matrix with no higher value holds logarithms, or the 0 and 1 of a table of ticks.
const MOST_LOGGED: f64 = 25.0;

/// LM22's kinds of T cell share most of their genes, so they count as one type, and likewise its other families.
fn family(name: &str) -> &str {
    let families = ["B cells", "T cells", "NK cells", "Macrophages", "Dendritic cells", "Mast cells"];
    families.into_iter().find(|family| name.replace(['.', '_'], " ").starts_with(family)).unwrap_or(name)
}

/// The gene of a row that has two numbers or more after it, and nothing else.
fn gene_of(row: &[String]) -> Option<&str> {
    let (gene, values) = row.split_at(row.iter().position(|field| !field.is_empty() && !is_number(field))? + 1);
    (values.len() >= 2 && values.iter().all(|value| is_number(value))).then(|| gene[gene.len() - 1].as_str())
}

/// The types' names, if most rows are of a gene and its levels.
pub(super) fn header(rows: &[Vec<String>]) -> Option<&[String]> {
    let is_matrix = 2 * rows.iter().filter(|row| gene_of(row).is_some()).count() >= rows.len();
    let first = rows.iter().position(|row| gene_of(row).is_some()).filter(|_| is_matrix)?;
    let types = rows[first].iter().rev().take_while(|value| is_number(value)).count();
    // Counted from the right, since R leaves the genes' column unnamed.
    rows[..first].iter().rev().find_map(|header| Some(&header[header.len().checked_sub(types)?..]))
}

pub(super) fn markers(rows: &[Vec<String>], types: &[String]) -> Result<Vec<MarkerSet>, Problem> {
    let mut evidence = Evidence::default();
    let mut genes = Vec::new();
    for (line, row) in (1..).zip(rows) {
        let Some(gene) = gene_of(row) else { continue };
        if row.iter().rev().take_while(|value| is_number(value)).count() != types.len() {
            return Err(unusable!(
                "the row of {} lacks a value for some type, or has one too many.",
                text::excerpt(gene)
            ));
        }
        let values = &row[row.len() - types.len()..];
        values.iter().for_each(|value| _ = evidence.observe(value, line));
        genes.push((gene, values));
    }
    let mark = evidence.decide()?;
    let level = |value: &String| mark.parse(value).unwrap_or_default();
    let is_logged = genes.iter().flat_map(|gene| gene.1).all(|value| level(value) <= MOST_LOGGED);

    let mut families = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    types.iter().enumerate().for_each(|(column, name)| families.entry(family(name)).or_default().0.push(column));
    for (gene, values) in genes {
        let linear =
            |&column: &usize| if is_logged { libm::exp2(level(&values[column])) } else { level(&values[column]) };
        let mut levels =
            Vec::from_iter(families.values_mut().map(|(columns, found)| (mean(columns.iter().map(linear)), found)));
        levels.sort_by(|a, b| b.0.total_cmp(&a.0));
        if let [(top, found), (next, _), ..] = &mut levels[..]
            && *top > 0.0
            && *top >= LEAST_FOLD * *next
        {
            // Single cells show abundant genes best.
            found.push((*top - *next, gene));
        }
    }
    let set = |(name, (_, mut found)): (&str, (_, Vec<(f64, &str)>))| {
        found.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        MarkerSet { name: name.into(), genes: found.iter().take(MOST_MARKERS).map(|found| found.1.into()).collect() }
    };
    let sets = Vec::from_iter(families.into_iter().map(set).filter(|set| !set.genes.is_empty()));
    Some(sets).filter(|sets| !sets.is_empty()).ok_or_else(|| {
        unusable!("it is a matrix of genes and types, but no gene is twice as high in one type as in the others.")
    })
}
