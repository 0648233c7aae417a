//! Several samples, read as one set of cells.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use crate::data::genes::{self, GeneIndex, GeneTable, Naming};
use crate::data::{Counts, CountsBuilder, Labels, Monitor, Portion, Stage, limits, text};
use crate::formats::{Dataset, LabelColumn};
use crate::jobs::checksums::Checksums;
use crate::jobs::load::{add_counts, no_counts};
use crate::jobs::{Input, JobError};
use crate::prepare::{Key, Measures};

/// Of the shortest gene list. Less suggests that the samples name genes differently.
const LEAST_SHARED_SHARE: f64 = 0.2;

pub struct Sample {
    pub input: Input,
    pub title: String,
    pub dataset: Rc<Dataset>,
}

/// The origins of the counts are places in `names`, which lists the samples' cells one sample after another.
pub struct Pool {
    pub samples: Vec<Sample>,
    /// Distinct.
    pub names: Vec<String>,
    /// Each cell's sample, by its title.
    pub sources: Labels,
    pub columns: Vec<LabelColumn>,
    pub counts: Counts,
    pub genes: GeneIndex,
    pub measures: Measures,
    /// Stands for the counts, whichever files they came from.
    pub key: Key,
    pub notes: Vec<String>,
}

/// The name of the column that tells samples apart, beside these columns.
pub(super) fn sample_column<'a>(taken: impl Iterator<Item = &'a str>) -> String {
    let taken = HashSet::<_>::from_iter(taken);
    let mut candidates = ["sample", "file"].map(String::from).into_iter().chain((2..).map(|n| format!("file {n}")));
    candidates.find(|name| !taken.contains(name.as_str())).expect("the numbers do not end")
}

impl Pool {
    pub(super) async fn read(
        samples: Vec<Sample>,
        table: &GeneTable,
        checksums: &mut Checksums,
        monitor: &impl Monitor,
    ) -> Result<Self, JobError> {
        let cells: u64 = samples.iter().map(|sample| sample.dataset.cells.len() as u64).sum();
        if cells > limits::CELLS {
            let [cells, limit] = [cells, limits::CELLS].map(text::number);
            return Err(JobError::Setup(format!("The samples list {cells} cells, and the limit is {limit}.")));
        }
        let mut notes = Vec::new();
        let names = cell_names(&samples, &mut notes);
        let lists = GeneLists::of(&samples, table, &mut notes)?;
        let shared = lists.shared(&samples, &mut notes)?;

        let mut builder = CountsBuilder::new(&names, 0..names.len(), &lists.all());
        let mut first_cell = 0;
        for (sample, &list) in samples.iter().zip(&lists.of_sample) {
            let end = first_cell + sample.dataset.cells.len();
            let span = [first_cell, end].map(|cell| cell as f32 / names.len() as f32);
            let monitor = Portion { whole: monitor, stage: Stage::ReadingCells, span };
            let (before, first) = (builder.bytes(), [first_cell, lists.start(list)]);
            checksums.start(&sample.input, &sample.dataset).await;
            add_counts(&mut builder, &sample.dataset, first, Stage::ReadingCells, &monitor).await?;
            if builder.bytes() == before {
                return Err(no_counts(&sample.dataset));
            }
            first_cell = end;
        }
        let mut counts = builder.finish();
        refuse_twins(&samples, &counts)?;
        // A cell's quality goes by all of its own genes.
        let mut measures = Measures::of(&counts);
        if let Some(shared) = shared {
            let origins = Vec::from_iter((0..counts.cells()).map(|row| counts.origin(row)));
            counts = counts.with_genes(|name| shared.contains(&genes::key(name)));
            let left = HashSet::<_>::from_iter((0..counts.cells()).map(|row| counts.origin(row)));
            measures.retain(|row| left.contains(&origins[row]));
        }
        match names.len() - counts.cells() {
            0 => {}
            empty => notes.push(format!("Left out {} with no counts.", text::count(empty, "cell"))),
        }
        let each = samples.iter().flat_map(|sample| sample.dataset.cells.iter().map(|_| Some(sample.title.as_str())));
        let sources = Labels::collect(each).ok_or_else(|| JobError::Setup("The samples need other names.".into()))?;
        let (columns, genes) = (columns(&samples, &sources, &mut notes), GeneIndex::new(counts.genes(), table));
        let key = Key::of_counts(&counts);
        Ok(Self { samples, names, sources, columns, counts, genes, measures, key, notes })
    }

    pub fn column(&self, name: &str) -> Result<&Labels, JobError> {
        let found = self.columns.iter().find(|column| column.name == name).map(|column| &column.labels);
        found.ok_or_else(|| {
            let (name, listed) = (text::excerpt(name), text::some_of(self.columns.iter().map(|one| &one.name), 20));
            JobError::Setup(match self.columns.is_empty() {
                true => format!("The cells have no column \"{name}\", nor any other. Add a table of their labels."),
                false => format!("The cells have no column \"{name}\". Their columns are: {listed}."),
            })
        })
    }
}

/// One sample in two files would count double, and pass for two batches.
fn refuse_twins(samples: &[Sample], counts: &Counts) -> Result<(), JobError> {
    let of_cell =
        samples.iter().enumerate().flat_map(|(place, sample)| sample.dataset.cells.iter().map(move |_| place));
    let (of_cell, mut sizes) = (Vec::from_iter(of_cell), vec![(0, 0.0); samples.len()]);
    for row in 0..counts.cells() {
        let (entries, total) = &mut sizes[of_cell[counts.origin(row)]];
        (*entries, *total) = (*entries + counts.row(row).len(), *total + counts.total(row));
    }
    let mut seen = HashMap::new();
    for (Sample { dataset, .. }, (entries, total)) in samples.iter().zip(sizes) {
        if let Some(twin) = seen.insert((entries, total as u64), &dataset.name) {
            return Err(JobError::Setup(format!("{twin} and {} hold the same counts. Remove one.", dataset.name)));
        }
    }
    Ok(())
}

fn cell_names(samples: &[Sample], notes: &mut Vec<String>) -> Vec<String> {
    let given = || samples.iter().flat_map(|sample| sample.dataset.cells.iter().map(move |cell| (sample, cell)));
    let mut seen = HashSet::new();
    if samples.len() == 1 || given().all(|(_, cell)| seen.insert(cell)) {
        return given().map(|(_, cell)| cell.clone()).collect();
    }
    notes.push("Some cell names occur in more than one sample, so each name starts with its sample's.".into());
    given().map(|(sample, cell)| format!("{}:{cell}", sample.title)).collect()
}

/// Columns of one name are joined. A sample without it has no labels there.
fn columns(samples: &[Sample], sources: &Labels, notes: &mut Vec<String>) -> Vec<LabelColumn> {
    let (mut columns, mut seen) = (Vec::new(), HashSet::new());
    let names = samples.iter().flat_map(|sample| &sample.dataset.annotations.columns).map(|column| &column.name);
    for name in names.filter(|name| seen.insert(name.as_str())) {
        let values = samples.iter().flat_map(|Sample { dataset, .. }| {
            let own = dataset.annotations.labels(name);
            (0..dataset.cells.len()).map(move |cell| own?.name(cell))
        });
        columns.extend(Labels::collect(values).map(|labels| LabelColumn { name: name.clone(), labels }));
    }
    if samples.len() > 1 {
        columns.iter_mut().for_each(|column| column.merge_spellings(notes));
        columns.insert(0, LabelColumn { name: sample_column(seen.into_iter()), labels: sources.clone() });
    }
    columns
}

/// The samples' distinct lists of genes, under their current symbols.
struct GeneLists {
    lists: Vec<Naming>,
    of_sample: Vec<usize>,
}

impl GeneLists {
    fn of(samples: &[Sample], table: &GeneTable, notes: &mut Vec<String>) -> Result<Self, JobError> {
        let (mut firsts, mut lists, mut of_sample) = (Vec::<&Dataset>::new(), Vec::new(), Vec::new());
        for Sample { dataset, .. } in samples {
            let earlier = firsts.iter().position(|first| first.genes.names == dataset.genes.names);
            of_sample.push(earlier.unwrap_or(lists.len()));
            if earlier.is_none() {
                lists.push(Naming::new(&dataset.genes, table));
                firsts.push(dataset);
            }
        }
        let mut species = lists.iter().zip(firsts).filter_map(|(list, first)| Some((list.species?, &first.name)));
        let (first, said) = (species.next(), &mut HashSet::new());
        if let Some(((one, name), (other, other_name))) =
            first.zip(species.find(|next| Some(next.0) != first.map(|first| first.0)))
        {
            let [one, other] = [one, other].map(|species| species.name());
            return Err(JobError::Setup(format!(
                "{name} is {one} and {other_name} is {other}. Prepare one at a time."
            )));
        }
        notes.extend(lists.iter().flat_map(|list| &list.notes).filter(|note| said.insert(*note)).take(6).cloned());
        Ok(Self { lists, of_sample })
    }

    /// One list after another.
    fn all(&self) -> Vec<String> {
        self.lists.iter().flat_map(|list| list.names.iter().cloned()).collect()
    }

    fn start(&self, list: usize) -> usize {
        self.lists[..list].iter().map(|list| list.names.len()).sum()
    }

    /// The keys of the genes that every sample lists, unless those are all there are. An unlisted gene was
    /// perhaps not measured, and a zero for it would pass for a difference between the samples.
    fn shared(&self, samples: &[Sample], notes: &mut Vec<String>) -> Result<Option<BTreeSet<String>>, JobError> {
        let keys = |list: &Naming| BTreeSet::from_iter(list.names.iter().map(|name| genes::key(name)));
        let (mut shared, mut all) = (keys(&self.lists[0]), keys(&self.lists[0]));
        let shortest = self.lists.iter().map(|list| list.names.len()).min().unwrap_or_default();
        for (list, own) in self.lists.iter().map(keys).enumerate().skip(1) {
            shared.retain(|key| own.contains(key));
            all.extend(own);
            if (shared.len() as f64) < LEAST_SHARED_SHARE * shortest as f64 {
                let [first, odd] = [0, list].map(|list| {
                    let sample = self.of_sample.iter().position(|&own| own == list).unwrap_or_default();
                    let Dataset { name, genes, .. } = &*samples[sample].dataset;
                    format!("{name} names its genes {}", text::some_of(&genes.names, 4))
                });
                let shared = text::count(shared.len(), "gene");
                return Err(JobError::Setup(format!(
                    "The samples share {shared}, too few for one set. {first}. {odd}."
                )));
            }
        }
        if all.len() as u64 > limits::GENES {
            let [genes, limit] = [all.len() as u64, limits::GENES].map(text::number);
            return Err(JobError::Setup(format!("The samples list {genes} genes, and the limit is {limit}.")));
        }
        let [used, left_out] = [shared.len(), all.len() - shared.len()].map(|genes| text::count(genes, "gene"));
        let differ = shared.len() < all.len();
        notes.extend(differ.then(|| format!("Every sample lists {used}. Left out {left_out} that only some list.")));
        Ok(differ.then_some(shared))
    }
}
