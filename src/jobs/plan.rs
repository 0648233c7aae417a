//! Decides which cells, spots and genes a run uses, and refuses a setup that cannot make one.

use std::collections::BTreeSet;
use std::rc::Rc;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::{Host, JobError, Role, Session, Setup};
use crate::data::genes::Matching;
use crate::data::{Labels, OTHERS, Positions, text};
use crate::formats::{Dataset, LabelColumn, Topic};

/// A larger reference is sampled.
const MOST_CELLS: usize = 20_000;
/// Fewer cells than this make a type's markers unreliable.
pub(super) const FEW_CELLS: usize = 10;
/// An unlabelled reference this small is probably a signature matrix.
const MOST_PROFILES: usize = 50;
const NEEDS_CELLS: &str = "spSeudoMap and CellDART mix single cells, so they need many labelled cells of each type, \
    and cannot use one profile a type, such as a signature matrix.";
const LEAST_SHARED_GENES: usize = 20;
/// Of the shorter gene list. Less suggests that the two name genes differently.
const LEAST_SHARED_SHARE: f64 = 0.05;

pub(super) struct Plan {
    pub reference: Rc<Dataset>,
    pub slide: Rc<Dataset>,
    pub label_column: String,
    /// After merging and dropping types, in the file's order.
    pub labels: Labels,
    /// The most cells that a type gives.
    cells_per_type: usize,
    /// In the file's order.
    pub spots: Vec<usize>,
    pub genes: Rc<Matching>,
    pub notes: Vec<String>,
}

impl Session {
    pub(super) async fn plan(&mut self, setup: &Setup, host: &impl Host) -> Result<Plan, JobError> {
        let (reference, slide) = (self.ready(setup, Role::Reference)?, self.ready(setup, Role::Slide)?);
        if setup.reference == setup.slide {
            return Err(JobError::Setup("The reference and the slide are the same file.".into()));
        }
        let mut notes = Vec::new();
        let column = label_column(&reference, setup)?;
        let labels = kept_labels(&column.labels, setup, &mut notes)?;
        let cells_per_type = cells_per_type(&labels, &mut notes);

        let section = || (0..slide.cells.len()).filter(|&spot| slide.annotations.is_in_section(spot));
        let spots: Vec<_> = section().filter(|&spot| slide.annotations.is_on_tissue(spot)).collect();
        match section().count() - spots.len() {
            0 => {}
            _ if spots.is_empty() => return Err(JobError::Setup(format!("{}: no spot is on the tissue.", slide.name))),
            off => notes.push(format!(
                "Left out {} off the tissue, which leaves {}.",
                text::count(off, "spot"),
                text::number(spots.len())
            )),
        }
        let is_unplaced = |positions: &Positions, spot: usize| positions[spot].iter().any(|value| !value.is_finite());
        let unplaced =
            slide.annotations.positions().map_or(0, |all| spots.iter().filter(|&&spot| is_unplaced(all, spot)).count());
        if unplaced > 0 {
            notes.push(format!(
                "{} without a position will get fractions, but no place on the map.",
                text::count(unplaced, "spot")
            ));
        }
        let inputs = Role::BOTH.map(|role| setup.input(role).cloned().expect("both inputs were opened"));
        let genes = self.match_genes(inputs, host).await?;
        check_overlap(&reference, &slide, genes.shared)?;
        notes.extend(genes.notes.iter().cloned());
        let label_column = column.name.clone();
        Ok(Plan { reference, slide, label_column, labels, cells_per_type, spots, genes, notes })
    }

    fn ready(&mut self, setup: &Setup, role: Role) -> Result<Rc<Dataset>, JobError> {
        let dataset = self.open(setup.input(role).ok_or_else(|| JobError::Setup(format!("Add a {}.", role.key())))?)?;
        // A reference uses the cells of all its sections.
        let matters = |topic| topic != Topic::Section || role == Role::Slide;
        if let Some(choice) = dataset.choices.iter().find(|choice| choice.chosen.is_none() && matters(choice.topic)) {
            return Err(JobError::OpenChoice { role, file: dataset.name.clone(), choice: choice.clone() });
        }
        dataset.check_values()?;
        Ok(dataset)
    }
}

impl Plan {
    /// The reference's cells to read.
    pub fn cells(&self, seed: u32) -> Vec<usize> {
        sample_cells(&self.reference, &self.labels, self.cells_per_type, seed)
    }
}

/// Sampling goes by name, so the file's order has no say.
pub(super) fn sample_cells(reference: &Dataset, labels: &Labels, per_type: usize, seed: u32) -> Vec<usize> {
    let mut by_type = vec![Vec::new(); labels.names().len()];
    for cell in 0..reference.cells.len() {
        labels.code(cell).into_iter().for_each(|code| by_type[code].push(cell));
    }
    let rng = &mut ChaCha8Rng::seed_from_u64(seed.into());
    let mut chosen = Vec::new();
    for mut cells in by_type {
        cells.sort_by_key(|&cell| &reference.cells[cell]);
        chosen.extend(cells.sample(rng, per_type));
    }
    chosen
}

pub(super) fn label_column<'a>(reference: &'a Dataset, setup: &Setup) -> Result<&'a LabelColumn, JobError> {
    let annotations = &reference.annotations;
    let found = match &setup.label {
        Some(name) => annotations.columns.iter().find(|column| column.name == *name),
        None => annotations.likely_cell_types(),
    };
    found.ok_or_else(|| {
        let (file, columns) = (&reference.name, annotations.column_names());
        JobError::Setup(match &setup.label {
            _ if annotations.columns.is_empty() && reference.cells.len() <= MOST_PROFILES => {
                format!("{file}: it has {} and no labels. {NEEDS_CELLS}", text::count(reference.cells.len(), "profile"))
            }
            _ if annotations.columns.is_empty() => {
                format!("{file}: it has no labels. Add a table with each cell's name and type to the reference.")
            }
            Some(name) => format!("{file}: it has no label column \"{name}\". Its columns are: {columns}."),
            None => format!("{file}: choose the label column that holds the cell types, from: {columns}."),
        })
    })
}

fn kept_labels(all: &Labels, setup: &Setup, notes: &mut Vec<String>) -> Result<Labels, JobError> {
    let named = setup.keep_types.iter().flatten().chain(setup.merges.keys());
    let unknown: BTreeSet<_> = named.filter(|name| !all.names().contains(name)).collect();
    if !unknown.is_empty() {
        let (unknown, known) = (text::some_of(unknown, 5), text::some_of(all.names(), 30));
        return Err(JobError::Setup(format!("The reference has no type called {unknown}. Its types are: {known}.")));
    }

    let mut own_others = format!("{OTHERS} (reference)");
    while all.names().contains(&own_others) {
        own_others.push('*');
    }
    let rename = |name: &'_ String| {
        let kept = setup.keep_types.as_ref().is_none_or(|kept| kept.contains(name));
        let name = setup.merges.get(name).unwrap_or(name);
        kept.then(|| if name == OTHERS { own_others.clone() } else { name.clone() })
    };
    let renamed: Vec<_> = all.names().iter().map(rename).collect();
    let labels = Labels::collect((0..all.iter().len()).map(|cell| renamed[all.code(cell)?].as_deref()));
    let labels = labels.filter(|labels| labels.names().len() > 1);
    let labels =
        labels.ok_or(JobError::Spatial(crate::spatial::SpatialError::OneType(crate::spatial::Method::SpSeudoMap)))?;

    if labels.sizes().iter().all(|&size| size == 1) {
        return Err(JobError::Setup(format!("The reference has one profile a type. {NEEDS_CELLS}")));
    }
    if labels.names().contains(&own_others) {
        notes.push(format!("The reference's own type \"{OTHERS}\" is reported as \"{own_others}\"."));
    }
    match all.iter().filter(Option::is_none).count() {
        0 => {}
        unlabelled => notes.push(format!("Left out {} with no label.", text::count(unlabelled, "cell"))),
    }
    let sizes = labels.names().iter().zip(labels.sizes());
    let few: Vec<_> =
        sizes.filter(|(_, size)| *size < FEW_CELLS).map(|(name, size)| format!("{name} ({size})")).collect();
    if !few.is_empty() {
        let few = text::some_of(few, 10);
        notes.push(format!("Under {FEW_CELLS} cells give unreliable markers. Consider merging or dropping: {few}."));
    }
    Ok(labels)
}

/// The largest cap that keeps the total within [`MOST_CELLS`], so that rare types lose nothing.
fn cells_per_type(labels: &Labels, notes: &mut Vec<String>) -> usize {
    let sizes = labels.sizes();
    let total = |cap: usize| sizes.iter().map(|&size| size.min(cap)).sum::<usize>();
    let cap = Vec::from_iter(1..=MOST_CELLS).partition_point(|&cap| total(cap) <= MOST_CELLS);
    if total(cap) < total(usize::MAX) {
        let [cap, used, all] = [cap, total(cap), total(usize::MAX)].map(text::number);
        notes.push(format!("The reference is sampled to at most {cap} cells a type: {used} of its {all} cells."));
    }
    cap
}

fn check_overlap(reference: &Dataset, slide: &Dataset, shared: usize) -> Result<(), JobError> {
    let [ours, theirs] = [reference, slide].map(|dataset| &dataset.genes.names);

    if shared < LEAST_SHARED_GENES || (shared as f64) < LEAST_SHARED_SHARE * ours.len().min(theirs.len()) as f64 {
        return Err(JobError::Setup(format!(
            "The reference and the slide share {}, too few for a map. {} names its genes {}. {} names them {}.",
            text::count(shared, "gene"),
            reference.name,
            text::some_of(ours, 4),
            slide.name,
            text::some_of(theirs, 4),
        )));
    }
    Ok(())
}
