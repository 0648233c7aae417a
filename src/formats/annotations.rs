//! What a file says about each cell, sorted into labels, positions and embeddings. The rest is dropped.

use std::collections::BTreeMap;

use super::choices::Chooser;
use super::{Problem, Topic};
use crate::data::{Labels, Positions, text};
use crate::stats;

/// Columns that hold `[x, y]`, in order of preference.
const POSITION_COLUMNS: [[&str; 2]; 11] = [
    ["pxlcolinfullres", "pxlrowinfullres"],
    ["imagecol", "imagerow"],
    ["pixelx", "pixely"],
    ["xcentroid", "ycentroid"],
    ["centerx", "centery"],
    ["spatialx", "spatialy"],
    ["xcoord", "ycoord"],
    ["coordx", "coordy"],
    ["x", "y"],
    ["arraycol", "arrayrow"],
    ["col", "row"],
];
const IN_TISSUE: &str = "intissue";
/// Words in the names of columns of cell types, best first.
const TYPE_WORDS: [&str; 11] = [
    "celltype",
    "annot",
    "subclass",
    "label",
    "cellclass",
    "activeident",
    "clustername",
    "cluster",
    "leiden",
    "louvain",
    "class",
];
/// Columns that tell apart the slides in one file, best first.
const SECTION_COLUMNS: &[&str] = &[
    "libraryid",
    "library",
    "section",
    "sectionid",
    "slide",
    "slideid",
    "slice",
    "capturearea",
    "sampleid",
    "sample",
    "samplename",
    "slidename",
    "origident",
    "patient",
    "donor",
    "batch",
];
const LANE_COLUMNS: &[&str] = &["lane", "laneid", "channel", "libraryid", "library", "gemgroup"];
const BATCH_COLUMNS: &[&str] =
    &["batch", "sampleid", "sample", "samplename", "origident", "patient", "patientid", "donor", "donorid"];
/// Follows the name of a column that contradicts an earlier one.
const RIVAL: &str = " (other table)";
/// The answer that maps the sections of a file as one slide.
pub const ALL_SECTIONS: &str = "all together";
/// A column of whole numbers is offered as labels if it has at most this many values.
const MOST_NUMBERED_GROUPS: usize = 100;

/// A column's name in lower case, with only its letters and digits.
pub(super) fn bare(name: &str) -> String {
    name.to_ascii_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

#[derive(Clone, Debug)]
pub struct LabelColumn {
    pub name: String,
    pub labels: Labels,
}

impl LabelColumn {
    pub fn merge_spellings(&mut self, notes: &mut Vec<String>) {
        let changes = self.labels.merge_spellings().into_iter().map(|[from, into]| format!("\"{from}\" as \"{into}\""));
        let (name, changes) = (text::excerpt(&self.name), text::some_of(changes, 3));
        notes.extend(
            (!changes.is_empty()).then(|| format!("In {name}, other spellings count as one label: {changes}.")),
        );
    }

    /// The column that most likely tells apart the capture lanes of single cells.
    pub fn likely_lanes(columns: &[Self]) -> Option<&Self> {
        Self::first_named(columns, LANE_COLUMNS)
    }

    /// Their patients or batches, or failing those the studies that they were merged from.
    pub fn likely_donors(columns: &[Self]) -> Option<&Self> {
        Self::likely_batches(columns).or_else(|| Self::first_named(columns, &["study", "dataset"]))
    }

    /// The column that most likely tells apart their patients or batches.
    pub fn likely_batches(columns: &[Self]) -> Option<&Self> {
        Self::first_named(columns, BATCH_COLUMNS)
    }

    fn first_named<'a>(columns: &'a [Self], names: &[&str]) -> Option<&'a Self> {
        let split = || columns.iter().filter(|column| column.labels.names().len() > 1);
        names.iter().find_map(|wanted| split().find(|column| bare(&column.name) == *wanted))
    }
}

#[derive(Default)]
pub struct Annotations {
    pub columns: Vec<LabelColumn>,
    /// Such as a UMAP, by name. Only the first two dimensions of those with two or three.
    pub embeddings: BTreeMap<String, Vec<[f32; 2]>>,
    pub(super) positions: Option<Positions>,
    /// Numeric columns about a spot's place, by [`bare`] name.
    places: BTreeMap<String, Vec<f32>>,
    /// Which spots are of the chosen section, once that is settled.
    section: Option<Vec<bool>>,
}

impl Annotations {
    pub(super) fn is_coordinate(name: &str) -> bool {
        POSITION_COLUMNS.as_flattened().contains(&bare(name).as_str())
    }

    pub(super) fn is_about_place(name: &str) -> bool {
        Self::is_coordinate(name) || bare(name) == IN_TISSUE
    }

    /// Seurat's and scanpy's measures of quality, which are neither groups nor genes.
    pub(super) fn is_measure(name: &str) -> bool {
        let starts = ["ncount", "nfeature", "ngene", "totalcounts", "numi", "percent", "pctcounts"];
        starts.iter().any(|start| bare(name).starts_with(start))
    }

    pub(super) fn has_position_pair(names: &[String]) -> bool {
        POSITION_COLUMNS.iter().any(|pair| pair.iter().all(|wanted| names.iter().any(|name| bare(name) == *wanted)))
    }

    /// Lower for a name that more likely heads cell types. Such as `sample` or `batch` never does.
    pub fn label_rank(name: &str) -> Option<usize> {
        let name = bare(name);
        TYPE_WORDS.iter().position(|word| name.contains(word)).or((name == "type").then_some(0))
    }

    /// The first arrays named their spots as `10x14`.
    pub(super) fn position_in_name(name: &str) -> Option<[f32; 2]> {
        let (x, y) = name.trim_start_matches('X').split_once('x')?;
        Some([x.parse().ok()?, y.parse().ok()?])
    }

    pub(super) fn add_text<'a>(&mut self, name: &str, values: impl IntoIterator<Item = Option<&'a str>>) {
        if Self::is_about_place(name) {
            let number = |text: &str| match text.trim().to_ascii_lowercase().as_str() {
                "true" | "yes" => Some(1.0),
                "false" | "no" => Some(0.0),
                text => text.parse().ok(),
            };
            let numbers: Vec<_> = values.into_iter().map(|value| value.and_then(number).unwrap_or(f64::NAN)).collect();
            self.add_numbers(name, &numbers);
        } else if let Some(labels) = Labels::collect(values) {
            self.add_labels(name, labels);
        }
    }

    /// A second column of one name fills the first one's gaps. If the two disagree, both are kept.
    fn add_labels(&mut self, name: &str, labels: Labels) {
        let Some(earlier) = self.columns.iter_mut().find(|column| column.name == name) else {
            return self.columns.push(LabelColumn { name: name.into(), labels });
        };
        let pairs = || earlier.labels.iter().zip(labels.iter());
        let agree = pairs().all(|(one, other)| one.zip(other).is_none_or(|(one, other)| one == other));
        match Labels::collect(pairs().map(|(one, other)| one.or(other))).filter(|_| agree) {
            Some(joined) => earlier.labels = joined,
            None => self.add_labels(&format!("{name}{RIVAL}"), labels),
        }
    }

    /// NaN is a missing value.
    pub(super) fn add_numbers(&mut self, name: &str, values: &[f64]) {
        if Self::is_about_place(name) {
            if values.iter().any(|value| value.is_finite()) {
                self.places.insert(bare(name), values.iter().map(|&value| value as f32).collect());
            }
            return;
        }

        if Self::is_measure(name) {
            return;
        }
        let mut groups = BTreeMap::new();
        for &value in values.iter().filter(|value| !value.is_nan()) {
            groups.entry(value as i64).or_insert_with(|| value.to_string());
            if value.fract() != 0.0 || groups.len() > MOST_NUMBERED_GROUPS {
                return;
            }
        }
        self.add_text(name, values.iter().map(|&value| (!value.is_nan()).then(|| groups[&(value as i64)].as_str())));
    }

    /// One called `spatial` gives the positions.
    pub(super) fn add_embedding(&mut self, name: &str, points: Option<Vec<[f32; 2]>>) {
        match points {
            Some(points) if ["spatial", "xspatial"].contains(&bare(name).as_str()) => self.positions = Some(points),
            Some(points) => drop(self.embeddings.insert(name.into(), points)),
            None => {}
        }
    }

    pub(super) fn merge_spellings(&mut self, notes: &mut Vec<String>) {
        self.columns.iter_mut().for_each(|column| column.merge_spellings(notes));
    }

    pub fn labels(&self, name: &str) -> Option<&Labels> {
        self.columns.iter().find(|column| column.name == name).map(|column| &column.labels)
    }

    pub fn column_names(&self) -> String {
        text::some_of(self.columns.iter().map(|column| &column.name), 20)
    }

    /// The column that most likely holds cell types. Names come before cluster numbers. Between two
    /// that contradict each other, only the user can choose.
    pub fn likely_cell_types(&self) -> Option<&LabelColumn> {
        let rank = |LabelColumn { name, labels }: &LabelColumn| {
            let numbered = labels.names().iter().all(|label| label.parse::<f64>().is_ok());
            // Seurat starts with each cell's sample as its identity.
            let is_sample = name == "active.ident" && self.labels("orig.ident") == Some(labels);
            (labels.names().len() > 1 && !is_sample).then_some((numbered, Self::label_rank(name)?, name.len()))
        };
        let ranked = self.columns.iter().filter_map(|column| Some((rank(column)?, column)));
        let best = ranked.min_by_key(|(rank, _)| *rank).map(|(_, column)| column);
        best.filter(|best| self.labels(&format!("{}{RIVAL}", best.name)).is_none())
    }

    pub fn positions(&self) -> Option<&Positions> {
        self.positions.as_ref()
    }

    /// A spot counts as on the tissue unless the file says that it is not.
    pub fn is_on_tissue(&self, spot: usize) -> bool {
        self.places.get(IN_TISSUE).is_none_or(|flags| flags[spot] != 0.0)
    }

    pub fn is_in_section(&self, spot: usize) -> bool {
        self.section.as_ref().is_none_or(|flags| flags[spot])
    }

    /// Makes positions of the best pair of columns, and says whether there was one.
    pub(super) fn take_positions_from_columns(&mut self) -> bool {
        let pair = POSITION_COLUMNS.iter().find_map(|[x, y]| Some((self.places.get(*x)?, self.places.get(*y)?)));
        let found = pair.map(|(x, y)| x.iter().zip(y).map(|(&x, &y)| [x, y]).collect());
        self.places.retain(|name, _| name == IN_TISSUE);
        found.map(|positions| self.positions = Some(positions)).is_some()
    }

    /// Takes positions from columns unless the file had an array of them.
    pub(super) fn settle_positions(&mut self) {
        let array = self.positions.take();
        self.take_positions_from_columns();
        self.positions = array.or(self.positions.take());
    }

    pub(super) fn place_by_names(&mut self, spots: &[String]) {
        self.positions =
            self.positions.take().or_else(|| spots.iter().map(|name| Self::position_in_name(name)).collect());
    }

    /// Of `count` groups of the spots. A group lies at its spots' centre, and has the label that most of them have.
    pub(super) fn summed(&self, groups: &[Option<u32>], count: usize) -> Self {
        let mut members = vec![Vec::new(); count];
        (0..)
            .zip(groups)
            .filter_map(|(spot, group)| Some((spot, (*group)?)))
            .for_each(|at| members[at.1 as usize].push(at.0));
        let centres = |all: &Positions| {
            let mean = |spots: &[usize], axis: usize| {
                stats::mean(spots.iter().map(|&spot| f64::from(all[spot][axis])).filter(|x| x.is_finite())) as f32
            };
            members.iter().map(|spots| [mean(spots, 0), mean(spots, 1)]).collect()
        };
        let by_majority = |LabelColumn { name, labels }: &LabelColumn| {
            let majority = |spots: &Vec<usize>| {
                let mut names = Vec::from_iter(spots.iter().map(|&spot| labels.name(spot)));
                names.sort_unstable();
                names.chunk_by(|a, b| a == b).find(|same| 2 * same.len() > spots.len())?[0]
            };
            Some(LabelColumn { name: name.clone(), labels: Labels::collect(members.iter().map(majority))? })
        };
        let columns = self.columns.iter().filter_map(by_majority).collect();
        Self { columns, positions: self.positions.as_ref().map(centres), ..Self::default() }
    }

    pub(super) fn set_section(&mut self, in_section: Vec<bool>) {
        self.section = Some(in_section);
    }

    /// Asks which slide to map, if placed spots come from several, and returns its name. `images`
    /// names those that the file has an image for.
    pub(super) fn choose_section(
        &mut self,
        images: &[String],
        chooser: &mut Chooser,
    ) -> Result<Option<String>, Problem> {
        let split = || self.columns.iter().filter(|column| column.labels.names().len() > 1);
        let by_images = split().find(|column| column.labels.names().iter().all(|name| images.contains(name)));
        let by_name = LabelColumn::first_named(&self.columns, SECTION_COLUMNS);
        let column = by_images.or(by_name).filter(|_| self.positions.is_some() && self.section.is_none());
        let Some(LabelColumn { labels, .. }) = column else { return Ok(None) };
        let options = labels.names().iter().cloned().chain([ALL_SECTIONS.into()]).collect();
        let chosen = labels.names().get(chooser.pick(Topic::Section, options, || Ok(None))?).cloned();
        self.section = Some(labels.iter().map(|name| chosen.is_none() || name == chosen.as_deref()).collect());
        Ok(chosen)
    }
}
