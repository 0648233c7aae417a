//! Decides which cells, spots and genes a run uses, and refuses a setup that cannot make one.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::{Host, Input, JobError, Role, Session, Setup};
use crate::data::genes::Matching;
use crate::data::{Labels, OTHERS, Positions, text};
use crate::formats::{Dataset, LabelColumn, Topic};

/// A larger reference is sampled.
pub(super) const MOST_CELLS: usize = 20_000;
/// Fewer cells than this make a type's markers unreliable.
pub(super) const FEW_CELLS: usize = 10;
/// An unlabelled reference this small is taken for a signature matrix.
const MOST_PROFILES: usize = 50;
/// The label column that a signature matrix's own names make.
const PROFILE_NAMES: &str = "profile names";
const LEAST_SHARED_GENES: usize = 20;
/// Of the shorter gene list. Less suggests that the two name genes differently.
const LEAST_SHARED_SHARE: f64 = 0.05;

/// The part of a run that every slide shares.
pub(super) struct ReferencePlan {
    pub input: Input,
    pub dataset: Rc<Dataset>,
    /// As the file has it.
    pub column: LabelColumn,
    /// After merging and dropping types, in the file's order.
    pub labels: Labels,
    /// The most cells that a type gives.
    cells_per_type: usize,
    pub notes: Vec<String>,
}

pub(super) struct SlidePlan {
    /// The reference, whose genes give the slide's their names, and the slide.
    pub inputs: [Input; 2],
    /// A cohort is planned as a slide whose spots are its samples.
    pub role: Role,
    pub dataset: Rc<Dataset>,
    /// In the file's order.
    pub spots: Vec<usize>,
    pub genes: Rc<Matching>,
    pub notes: Vec<String>,
}

impl Session {
    pub(super) fn plan_reference(&mut self, setup: &Setup) -> Result<ReferencePlan, JobError> {
        let input = setup.pick(Role::Reference, 0)?;
        // A large set of single cells makes way. The results of its steps are small, and stay.
        self.pooled.take_if(|pool| pool.counts.bytes() > super::held::MOST_KEPT_BYTES);
        let dataset = self.ready(&input, Some(Role::Reference))?;
        let mut notes = Vec::new();
        let column = label_column(&dataset, setup)?.into_owned();
        if column.name == PROFILE_NAMES {
            let profiles = text::count(dataset.cells.len(), "profile");
            notes.push(format!("The reference is taken for a signature matrix: each of its {profiles} is a type."));
        }
        let labels = kept_labels(&column.labels, setup, &mut notes)?;
        let cells_per_type = cells_per_type(&labels, &mut notes);
        Ok(ReferencePlan { input, dataset, column, labels, cells_per_type, notes })
    }

    pub(super) async fn plan_slide(&mut self, inputs: [Input; 2], host: &impl Host) -> Result<SlidePlan, JobError> {
        self.plan_mixtures(inputs, Role::Slide, host).await
    }

    pub(super) async fn plan_mixtures(
        &mut self,
        inputs: [Input; 2],
        role: Role,
        host: &impl Host,
    ) -> Result<SlidePlan, JobError> {
        let (reference, slide) = (self.ready(&inputs[0], Some(Role::Reference))?, self.ready(&inputs[1], Some(role))?);
        if inputs[0] == inputs[1] {
            return Err(JobError::Setup(format!("The reference and the {} are the same file.", role.noun())));
        }
        let mut notes = Vec::new();
        let spots =
            if role == Role::Slide { spots_on_tissue(&slide, &mut notes)? } else { (0..slide.cells.len()).collect() };
        let genes = self.match_genes(inputs.clone(), role, host).await?;
        check_overlap(&reference, &slide, role, genes.shared)?;
        notes.extend(genes.notes.iter().cloned());
        Ok(SlidePlan { inputs, role, dataset: slide, spots, genes, notes })
    }

    /// Opens an input that leaves nothing to choose. A sample of Prepare has no role.
    pub(super) fn ready(&mut self, input: &Input, role: Option<Role>) -> Result<Rc<Dataset>, JobError> {
        let dataset = self.open(input)?;
        // A reference uses the cells of all its sections.
        let matters = |topic| topic != Topic::Section || role == Some(Role::Slide);
        if let Some(choice) = dataset.choices.iter().find(|choice| choice.chosen.is_none() && matters(choice.topic)) {
            return Err(JobError::OpenChoice { role, file: dataset.name.clone(), choice: choice.clone() });
        }
        dataset.check_values()?;
        Ok(dataset)
    }
}

impl Setup {
    pub(super) fn pick(&self, role: Role, index: usize) -> Result<Input, JobError> {
        self.inputs(role).get(index).cloned().ok_or_else(|| JobError::Setup(format!("Add a {}.", role.noun())))
    }

    /// The reference and one of the slides.
    pub(super) fn pair(&self, slide: usize) -> Result<[Input; 2], JobError> {
        Ok([self.pick(Role::Reference, 0)?, self.pick(Role::Slide, slide)?])
    }
}

impl ReferencePlan {
    /// The cells to read.
    pub fn cells(&self, seed: u32) -> Vec<usize> {
        sample_cells(&self.dataset, &self.labels, self.cells_per_type, seed)
    }
}

fn spots_on_tissue(slide: &Dataset, notes: &mut Vec<String>) -> Result<Vec<usize>, JobError> {
    let section = || (0..slide.cells.len()).filter(|&spot| slide.annotations.is_in_section(spot));
    let spots: Vec<_> = section().filter(|&spot| slide.annotations.is_on_tissue(spot)).collect();
    match section().count() - spots.len() {
        _ if spots.is_empty() => return Err(JobError::Setup(format!("{}: no spot is on the tissue.", slide.name))),
        0 => {}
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
        let unplaced = text::count(unplaced, "spot");
        notes.push(format!("{unplaced} without a position will get fractions, but no place on the map."));
    }
    Ok(spots)
}

/// Sampling goes by name, so the file's order has no say.
pub(super) fn sample_cells(reference: &Dataset, labels: &Labels, per_type: usize, seed: u32) -> Vec<usize> {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed.into());
    let mut chosen = Vec::new();
    for mut cells in labels.members() {
        cells.sort_by_key(|&cell| &reference.cells[cell]);
        chosen.extend(cells.sample(rng, per_type));
    }
    chosen
}

/// The names of a few profiles, as their types. Barcodes name cells that have lost their labels.
pub(super) fn profile_names(reference: &Dataset) -> Option<LabelColumn> {
    let is_barcode = |name: &String| name.split(|base| !"ACGT".contains(base)).any(|run| run.len() >= 10);
    let fits = reference.cells.len() <= MOST_PROFILES && !reference.cells.iter().any(is_barcode);
    let labels = Labels::collect(fits.then_some(&reference.cells)?.iter().map(|name| Some(name.as_str())))?;
    Some(LabelColumn { name: PROFILE_NAMES.into(), labels })
}

pub(super) fn label_column<'a>(reference: &'a Dataset, setup: &Setup) -> Result<Cow<'a, LabelColumn>, JobError> {
    let annotations = &reference.annotations;
    let found = match &setup.label {
        Some(name) => annotations.columns.iter().find(|column| column.name == *name),
        None => annotations.likely_cell_types(),
    };
    let wants_names = setup.label.as_ref().map_or(annotations.columns.is_empty(), |name| name == PROFILE_NAMES);
    let found = found.map(Cow::Borrowed).or_else(|| profile_names(reference).filter(|_| wants_names).map(Cow::Owned));
    found.ok_or_else(|| {
        let (file, columns) = (&reference.name, annotations.column_names());
        JobError::Setup(match &setup.label {
            _ if annotations.columns.is_empty() && profile_names(reference).is_some() => {
                format!("{file}: it has no label columns. Name none, and each of its profiles is a type.")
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
    let labels = labels.ok_or_else(|| JobError::Setup("No type is kept. Keep at least one.".into()))?;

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
    if !few.is_empty() && all.sizes().iter().any(|&size| size > 1) {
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

fn check_overlap(reference: &Dataset, slide: &Dataset, role: Role, shared: usize) -> Result<(), JobError> {
    let [ours, theirs] = [reference, slide].map(|dataset| &dataset.genes.names);

    if shared < LEAST_SHARED_GENES || (shared as f64) < LEAST_SHARED_SHARE * ours.len().min(theirs.len()) as f64 {
        return Err(JobError::Setup(format!(
            "The reference and the {} share {}, too few for {}. {} names its genes {}. {} names them {}.",
            role.noun(),
            text::count(shared, "gene"),
            if role == Role::Slide { "a map" } else { "a fit" },
            reference.name,
            text::some_of(ours, 4),
            slide.name,
            text::some_of(theirs, 4),
        )));
    }
    Ok(())
}
