//! The counts that a session keeps in memory, so that further slides, genes and evaluations need
//! not read them again.

use std::collections::HashSet;
use std::rc::Rc;

use super::load::{no_counts, read_counts};
use super::plan::{MOST_CELLS, ReferencePlan, SlidePlan};
use super::{Input, JobError, Role, Session};
use crate::data::genes::Matching;
use crate::data::{Counts, Labels, Monitor, Reference, Stage, text};

/// A reference of up to this many values, zeros included, is read whole and once, for the check and the run alike.
const FEW_VALUES: u64 = 60_000_000;
/// So is one whose file has up to this many bytes, if it has no more cells than a run takes.
const FEW_BYTES: u64 = 150_000_000;
/// Counts that take more than this are let go after a run.
pub(super) const MOST_KEPT_BYTES: u64 = 480_000_000;

/// Counts of a reference, under the gene names that it has beside some slide.
struct Named<T> {
    input: Input,
    matching: Rc<Matching>,
    counts: T,
}

impl<T> Named<T> {
    fn is_of(&self, plan: &ReferencePlan, matching: &Matching) -> bool {
        self.input == plan.input && self.matching.names[0] == matching.names[0]
    }
}

struct Sampled {
    labels: Labels,
    cells: Vec<usize>,
    reference: Rc<Reference>,
}

#[derive(Default)]
pub(super) struct Held {
    whole: Option<Named<Counts>>,
    sampled: Option<Named<Sampled>>,
    slide: Option<([Input; 2], Rc<Counts>)>,
}

impl Held {
    pub fn release_other_slide(&mut self, inputs: &[Input; 2]) {
        self.slide.take_if(|(held, _)| held != inputs);
    }

    pub fn release_large_slide(&mut self) {
        self.slide.take_if(|(_, counts)| counts.bytes() > MOST_KEPT_BYTES);
    }

    pub fn release_large_reference(&mut self) {
        self.whole.take_if(|held| held.counts.bytes() > MOST_KEPT_BYTES);
        self.sampled.take_if(|held| held.counts.reference.counts.bytes() > MOST_KEPT_BYTES);
    }
}

impl Session {
    pub(super) async fn reference_counts(
        &mut self,
        plan: &ReferencePlan,
        cells: Vec<usize>,
        matching: &Rc<Matching>,
        monitor: &impl Monitor,
    ) -> Result<Counts, JobError> {
        let (dataset, genes) = (&plan.dataset, &matching.names[0]);
        self.held.sampled = None;
        self.checksums.start(&plan.input, dataset).await;
        let is_small = dataset.cells.len() as u64 * genes.len() as u64 <= FEW_VALUES
            || dataset.cells.len() <= MOST_CELLS && dataset.files.iter().all(|file| file.size() <= FEW_BYTES);
        let whole = match self.held.whole.take().filter(|held| held.is_of(plan, matching)) {
            Some(whole) => whole,
            None if !is_small => {
                return read_counts(dataset, cells, genes, Stage::ReadingReference, monitor).await;
            }
            None => {
                let all = (0..dataset.cells.len()).collect();
                let counts = read_counts(dataset, all, genes, Stage::ReadingReference, monitor).await?;
                Named { input: plan.input.clone(), matching: Rc::clone(matching), counts }
            }
        };
        let wanted = HashSet::<_>::from_iter(cells);
        let counts = self.held.whole.insert(whole).counts.subset(|cell| wanted.contains(&cell));
        if counts.cells() == 0 { Err(no_counts(dataset)) } else { Ok(counts) }
    }

    /// The cells that a run uses. Slides that name their genes alike share one reading.
    pub(super) async fn reference(
        &mut self,
        plan: &ReferencePlan,
        matching: &Rc<Matching>,
        seed: u32,
        monitor: &impl Monitor,
    ) -> Result<Rc<Reference>, JobError> {
        monitor.advance(Stage::ReadingReference, 0.0).await?;
        let cells = plan.cells(seed);
        let is_current = |held: &Named<Sampled>| {
            held.is_of(plan, matching) && held.counts.labels == plan.labels && held.counts.cells == cells
        };
        let held = match self.held.sampled.take().filter(is_current) {
            Some(held) => held,
            None => {
                let counts = self.reference_counts(plan, cells.clone(), matching, monitor).await?;
                let reference = Reference::new(counts, &plan.labels).expect("only labelled cells were read");
                let counts = Sampled { labels: plan.labels.clone(), cells, reference: reference.into() };
                Named { input: plan.input.clone(), matching: Rc::clone(matching), counts }
            }
        };
        let Sampled { cells, reference, .. } = &self.held.sampled.insert(held).counts;
        match cells.len() - reference.counts.cells() {
            0 => {}
            empty => monitor.note(format!("Left out {} with no counts.", text::count(empty, "reference cell"))),
        }
        Ok(Rc::clone(reference))
    }

    pub(super) async fn slide(&mut self, plan: &SlidePlan, monitor: &impl Monitor) -> Result<Rc<Counts>, JobError> {
        let stage = if plan.role == Role::Cohort { Stage::ReadingCohort } else { Stage::ReadingSlide };
        monitor.advance(stage, 0.0).await?;
        self.held.release_other_slide(&plan.inputs);
        if let Some((_, counts)) = &self.held.slide {
            return Ok(Rc::clone(counts));
        }
        self.checksums.start(&plan.inputs[1], &plan.dataset).await;
        let (spots, genes) = (plan.spots.clone(), &plan.genes.names[1]);
        let counts = Rc::new(read_counts(&plan.dataset, spots, genes, stage, monitor).await?);
        self.held.slide = Some((plan.inputs.clone(), Rc::clone(&counts)));
        Ok(counts)
    }
}

impl SlidePlan {
    /// For each spot of a result, its row of `counts`. An empty spot has none.
    pub fn rows(&self, counts: &Counts) -> Vec<Option<usize>> {
        let mut row_of = vec![None; self.dataset.cells.len()];
        (0..counts.cells()).for_each(|row| row_of[counts.origin(row)] = Some(row));
        self.spots.iter().map(|&spot| row_of[spot]).collect()
    }
}
