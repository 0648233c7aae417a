//! What an evaluation or a comparison gives: a finding, tables and figures.

use serde::{Deserialize, Serialize};

use super::Download;
use crate::data::text;
use crate::formats::csv_output::{CsvOutput, number};
use crate::plot::charts::{self, Bars, MOST_TYPES};
use crate::plot::type_colours;
use crate::stats::Spread;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub title: String,
    /// What was found, in a sentence or two.
    pub finding: String,
    /// How to read it.
    pub reading: String,
    pub notes: Vec<String>,
    /// The header and the rows of the first table, rounded for reading.
    pub shown: Vec<Vec<String>>,
    /// CSV files.
    pub tables: Vec<Download>,
    pub figures: Vec<Figure>,
}

impl Report {
    /// Titled to stand among those of other slides.
    pub fn of_slide(self, slide: &str) -> Self {
        Self { title: format!("{} of {slide}", self.title), ..self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figure {
    /// A file's name without its ending. It holds no text of the user's.
    pub name: String,
    pub title: String,
    pub svg: String,
}

pub(super) enum Cell {
    Text(String),
    Count(usize),
    Number(f32),
    /// Shown as a percentage.
    Fraction(f32),
    P(f64),
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl Cell {
    fn exact(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Count(count) => count.to_string(),
            Self::Number(value) | Self::Fraction(value) => number(*value),
            Self::P(value) => number(*value as f32),
        }
    }

    fn rounded(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Count(count) => text::number(*count),
            Self::Number(value) | Self::Fraction(value) if value.is_nan() => "–".into(),
            Self::Number(value) => format!("{value:.3}"),
            Self::Fraction(value) => format!("{:.1}%", 100.0 * value),
            Self::P(value) => p_value(*value),
        }
    }
}

/// A score within a sentence.
pub(super) fn score(value: f32) -> String {
    if value.is_nan() { "undefined".into() } else { format!("{value:.2}") }
}

pub(super) fn p_value(value: f64) -> String {
    match value {
        _ if value.is_nan() => "–".into(),
        ..0.001 => format!("{value:.1e}"),
        _ => format!("{value:.3}"),
    }
}

/// Our headings, then a user's names.
pub(super) fn header<'a>(ours: &[&str], names: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    ours.iter().map(|&heading| heading.into()).chain(names.into_iter().cloned()).collect()
}

impl Report {
    pub(super) fn new(title: &str, finding: String, reading: &str) -> Self {
        Self { title: title.into(), finding, reading: reading.into(), ..Self::default() }
    }

    pub(super) fn add_table(&mut self, name: &str, header: Vec<String>, rows: impl IntoIterator<Item = Vec<Cell>>) {
        let (mut csv, is_shown) = (CsvOutput::new(&header), self.tables.is_empty());
        self.shown.extend(is_shown.then_some(header));
        for row in rows {
            csv.row(row.iter().map(Cell::exact));
            self.shown.extend(is_shown.then(|| row.iter().map(Cell::rounded).collect()));
        }
        self.tables.push(Download::new(format!("{name}.csv"), csv.finish()));
    }

    pub(super) fn add_figure(&mut self, name: &str, title: &str, draw: impl FnOnce(&str) -> String) {
        self.figures.push(Figure { name: name.into(), title: title.into(), svg: draw(title) });
    }

    pub(super) fn mark_as_simulated(&mut self) {
        self.figures.iter_mut().for_each(|figure| charts::mark_as_simulated(&mut figure.svg));
    }

    /// Says so if a chart of this many types leaves some out.
    pub(super) fn note_undrawn(&mut self, types: usize) {
        if types > MOST_TYPES {
            self.notes.push(format!("The figure shows the first {MOST_TYPES} of {types}. The table has them all."));
        }
    }

    /// The table of spreads and the two figures that compare groups, such as each `region`, of a `unit` such as a spot.
    pub(super) fn add_spreads(
        &mut self,
        name: &str,
        [kind, unit]: [&str; 2],
        names: [&[String]; 2],
        spreads: &[Vec<Spread>],
    ) {
        let [groups, types] = names;
        let percents = Spread::PERCENTS.map(|percent| format!("percentile_{percent}"));
        let rows = groups.iter().zip(spreads).flat_map(|(group, spreads)| {
            types.iter().zip(spreads).map(move |(cell_type, Spread { count, mean, sd, percentiles })| {
                let numbers = [mean, sd].into_iter().chain(percentiles).map(|&value| Cell::Fraction(value));
                [group.into(), cell_type.into(), Cell::Count(*count)].into_iter().chain(numbers).collect()
            })
        });
        let spread = format!("{name}_spread");
        self.add_table(&spread, header(&[kind, "cell_type", &format!("{unit}s"), "mean", "sd"], &percents), rows);
        let titles = [format!("Mean make-up of each {kind}"), format!("Each type's fraction by {kind}")];
        let shares = &Vec::from_iter(spreads.iter().map(|own| own.iter().map(|spread| spread.mean).collect()));
        let measure = &format!("Mean fraction of a {unit}");
        let bars = Bars { measure, groups, parts: types, colours: &type_colours(types), shares };
        self.add_figure(name, &titles[0], |title| charts::stacked_bars(title, &bars));
        self.add_figure(&spread, &titles[1], |title| charts::box_plots(title, unit, groups, types, spreads));
        self.note_undrawn(types.len());
    }
}

/// Names the type whose mean differs most between groups.
pub(super) fn largest_difference([groups, types]: [&[String]; 2], spreads: &[Vec<Spread>]) -> Option<String> {
    let ends = |cell_type: usize| {
        let means = || spreads.iter().map(|of_group| of_group[cell_type].mean).zip(groups).filter(|at| !at.0.is_nan());
        Some((cell_type, means().min_by(|a, b| a.0.total_cmp(&b.0))?, means().max_by(|a, b| a.0.total_cmp(&b.0))?))
    };
    let widest = (0..types.len()).filter_map(ends).max_by(|a, b| (a.2.0 - a.1.0).total_cmp(&(b.2.0 - b.1.0)));
    let (cell_type, (least, poorest), (most, richest)) = widest.filter(|(_, least, most)| least.0 < most.0)?;
    let (name, least, most) = (&types[cell_type], 100.0 * least, 100.0 * most);
    Some(format!("{name} differs most, from {least:.1}% in {poorest} to {most:.1}% in {richest}."))
}
