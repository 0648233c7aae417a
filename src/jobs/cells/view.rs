//! A result's cells as the page shows them: their places, groups and scores.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Pool;
use crate::data::{packed, text};
use crate::plot::charts::Groups;
use crate::plot::{Rgb, palette};
use crate::potency::{Assessment, State, UNCERTAIN};
use crate::prepare::UNKNOWN;

const NO_CALL: Rgb = [128, 128, 128];

/// Lists by cell are all in one order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellView {
    /// Each is followed by a line break.
    pub names: String,
    #[serde(with = "packed")]
    pub umap: Vec<[f32; 2]>,
    /// The result's own come first, the main one at their head. The file's columns come last.
    pub groupings: Vec<Grouping>,
    pub scores: Vec<Score>,
    pub genes: Vec<String>,
    pub is_simulated: bool,
}

/// A way of sorting the cells into groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grouping {
    pub title: String,
    /// In the order to show them. Each has cells.
    pub labels: Vec<String>,
    pub colours: Vec<Rgb>,
    /// A place among the labels for each cell, or [`Self::NONE`].
    #[serde(with = "packed")]
    pub codes: Vec<u16>,
    /// Whether each group lies in a place of its own, where its name can stand. Batches, say, should not.
    pub has_places: bool,
}

/// A number for each cell, or NaN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub title: String,
    #[serde(with = "packed")]
    pub values: Vec<f32>,
}

impl CellView {
    /// Of these rows of the pool. It leaves out the scores that no cell has.
    pub(in crate::jobs) fn new(
        pool: &Pool,
        rows: &[usize],
        umap: Vec<[f32; 2]>,
        own: impl IntoIterator<Item = Option<Grouping>>,
        scores: impl IntoIterator<Item = (&'static str, Vec<f32>)>,
    ) -> Self {
        let mut groupings = Vec::from_iter(own.into_iter().flatten());
        for column in &pool.columns {
            let is_taken = groupings.iter().any(|own| own.title == column.name);
            let title = if is_taken { format!("{} (given)", column.name) } else { column.name.clone() };
            groupings
                .extend(Grouping::named(&title, rows.iter().map(|&row| column.labels.name(pool.counts.origin(row)))));
        }
        let known = scores.into_iter().filter(|(_, values)| values.iter().any(|value| !value.is_nan()));
        Self {
            names: rows.iter().map(|&row| pool.names[pool.counts.origin(row)].replace('\n', " ") + "\n").collect(),
            umap,
            groupings,
            scores: known.map(|(title, values)| Score { title: title.into(), values }).collect(),
            genes: pool.counts.genes().to_vec(),
            is_simulated: pool.samples.iter().any(|sample| sample.dataset.files.is_empty()),
        }
    }

    pub fn grouping(&self, title: &str) -> Option<&Grouping> {
        self.groupings.iter().find(|grouping| grouping.title == title)
    }

    pub fn score(&self, title: &str) -> Option<&Score> {
        self.scores.iter().find(|score| score.title == title)
    }
}

impl Grouping {
    pub const NONE: u16 = u16::MAX;
    pub const CLUSTER: &str = "Cluster";
    pub const POTENCY: &str = "Potency";

    /// Numbers within labels are sorted by value. `None` if no cell has a label.
    pub(in crate::jobs) fn named<'a>(
        title: &str,
        values: impl Iterator<Item = Option<&'a str>> + Clone,
    ) -> Option<Self> {
        let present = Vec::from_iter(BTreeSet::from_iter(values.clone().flatten()));
        let mut order = Vec::from_iter(0..present.len());
        order.sort_by_cached_key(|&place| text::natural_order(present[place]));
        let mut code_at = vec![0; present.len()];
        (0..).zip(&order).for_each(|(code, &place)| code_at[place] = code);
        let code = |value: &str| code_at[present.partition_point(|&other| other < value)];
        let key = |(place, colour): (usize, Rgb)| {
            (present[place].into(), if present[place] == UNKNOWN { NO_CALL } else { colour })
        };
        Self::among(title, order.into_iter().zip(palette(present.len())).map(key), values.map(|value| value.map(code)))
    }

    /// Clusters. Each one's colour goes by its number, so that a merge changes no other's.
    pub(in crate::jobs) fn numbered(title: &str, numbers: impl Iterator<Item = Option<u16>> + Clone) -> Option<Self> {
        let colours = palette(usize::from(numbers.clone().flatten().max()?) + 1);
        let keys = colours.into_iter().enumerate().map(|(number, colour)| (number.to_string(), colour));
        Self::among(title, keys, numbers).map(Self::with_places)
    }

    /// The four states and then the uncertain cells, each always in one colour.
    pub(in crate::jobs) fn of_potency(cells: impl Iterator<Item = Option<Assessment>>) -> Option<Self> {
        let code = |cell: Assessment| cell.chances.call().map_or(State::ALL.len() as u16, |state| state as u16);
        Self::among(Self::POTENCY, Self::potency_keys(), cells.map(|cell| cell.map(code)))
    }

    pub(in crate::jobs) fn potency_keys() -> impl Iterator<Item = (String, Rgb)> {
        let colours = [[136, 34, 85], [213, 94, 0], [230, 180, 40], [86, 160, 213], NO_CALL];
        State::ALL.map(State::key).into_iter().chain([UNCERTAIN]).map(String::from).zip(colours)
    }

    pub(in crate::jobs) fn with_places(self) -> Self {
        Self { has_places: true, ..self }
    }

    /// Keeps the keys that some cell has.
    fn among(
        title: &str,
        keys: impl Iterator<Item = (String, Rgb)>,
        places: impl Iterator<Item = Option<u16>>,
    ) -> Option<Self> {
        let places = Vec::from_iter(places);
        let used = Vec::from_iter(BTreeSet::from_iter(places.iter().flatten().copied()));
        let kept = (0..=u16::MAX).zip(keys).filter(|(place, _)| used.binary_search(place).is_ok());
        let (labels, colours) = kept.map(|(_, key)| key).unzip();
        let code =
            |place: Option<u16>| place.map_or(Self::NONE, |own| used.partition_point(|&other| other < own) as u16);
        let codes = places.into_iter().map(code).collect();
        (!used.is_empty()).then(|| Self { title: title.into(), labels, colours, codes, has_places: false })
    }

    pub fn groups(&self) -> Groups<'_> {
        Groups { names: &self.labels, codes: &self.codes }
    }
}
