//! What the user sees before a run of Bulk, and the reading that the check and the run share.

use std::collections::HashSet;
use std::rc::Rc;

use crate::bulk::{self, Cells, Settings, Units};
use crate::data::genes::{self, Matching};
use crate::data::{Counts, Monitor, Reference, Stage, limits, text};
use crate::formats::{LabelColumn, Problem, ValueKind};
use crate::jobs::plan::{ReferencePlan, SlidePlan};
use crate::jobs::reporter::Reporter;
use crate::jobs::{BulkRequest, Host, JobError, Pairing, Preview, Role, Session, Setup, SlidePreview};

/// The keys of the genes that both inputs have and Bulk uses.
fn shared_keys(matching: &Matching) -> HashSet<String> {
    let [ours, theirs] =
        matching.names.each_ref().map(|names| HashSet::<_>::from_iter(names.iter().map(|name| genes::key(name))));
    ours.into_iter().filter(|key| theirs.contains(key) && bulk::is_used(key)).collect()
}

/// Only those genes, and the rows that have counts in them.
pub(super) fn on_shared_genes(counts: &Counts, matching: &Matching) -> Counts {
    let shared = shared_keys(matching);
    counts.clone().with_genes(|name| shared.contains(&genes::key(name)))
}

impl ReferencePlan {
    pub(super) fn donors(&self, named: Option<&str>) -> Result<Option<&LabelColumn>, JobError> {
        let annotations = &self.dataset.annotations;
        let Some(name) = named else {
            return Ok(
                LabelColumn::likely_donors(&annotations.columns).filter(|column| column.name != self.column.name)
            );
        };
        annotations.columns.iter().find(|column| column.name == name).map(Some).ok_or_else(|| {
            let (file, columns) = (&self.dataset.name, annotations.column_names());
            JobError::Setup(format!("{file}: it has no column \"{name}\". Its columns are: {columns}."))
        })
    }
}

impl Session {
    pub async fn check_bulk(&mut self, setup: &Setup, host: &impl Host) -> Result<Preview, JobError> {
        let monitor = Reporter::new(host);
        monitor.advance(Stage::Opening, 0.0).await?;
        let mut preview = self.preview_reference(setup);
        let summary = setup.slides.first().and_then(|cohort| self.summary(cohort).ok());
        preview.slides.push(SlidePreview { title: String::new(), summary, overlap: None, obstacle: None });
        match self.pair_bulk(setup, &mut preview, &monitor).await {
            Err(JobError::Cancelled(cancelled)) => return Err(cancelled.into()),
            outcome => preview.obstacle = outcome.err().map(|error| error.to_string()),
        }
        Ok(preview)
    }

    async fn pair_bulk(
        &mut self,
        setup: &Setup,
        preview: &mut Preview,
        monitor: &Reporter<'_, impl Host>,
    ) -> Result<(), JobError> {
        if setup.reference.is_none() || setup.slides.is_empty() {
            setup.reference.is_some().then(|| self.plan_reference(setup)).transpose()?;
            return setup.slides.first().map_or(Ok(()), |cohort| self.ready(cohort, Some(Role::Cohort)).map(drop));
        }
        let (reference, cohort) = self.plan_bulk(setup, monitor.host).await?;
        let units = Units::of(&*self.slide(&cohort, monitor).await?);
        if let Some(summary) = &mut preview.slides[0].summary {
            summary.notes.push(format!("The values look like {}.", units.title()));
        }
        let look_alikes = self.look_alikes(&reference, (&cohort.inputs[1], Role::Cohort), monitor).await?;
        preview.pairing = Some(Pairing {
            shared_genes: cohort.genes.shared,
            types: reference.labels.names().iter().cloned().zip(reference.labels.sizes()).collect(),
            spots: cohort.spots.len(),
            slides: 1,
            notes: look_alikes.into_iter().chain(reference.notes).chain(cohort.notes).collect(),
        });
        Ok(())
    }

    pub(super) async fn plan_bulk(
        &mut self,
        setup: &Setup,
        host: &impl Host,
    ) -> Result<(ReferencePlan, SlidePlan), JobError> {
        let reference = self.plan_reference(setup)?;
        Settings::default().check(&reference.labels.sizes())?;
        let cohort =
            self.plan_mixtures([reference.input.clone(), setup.pick(Role::Cohort, 0)?], Role::Cohort, host).await?;
        let samples = cohort.spots.len() as u64;
        let sizes = [
            ("samples", samples, limits::COHORT_SAMPLES as u64),
            ("values in the shared genes", samples * cohort.genes.shared as u64, limits::COHORT_VALUES),
        ];
        match sizes.into_iter().find(|(_, found, limit)| found > limit) {
            Some((what, found, limit)) => Err(cohort.dataset.error(Problem::TooLarge { what, found, limit }).into()),
            None => Ok((reference, cohort)),
        }
    }

    pub(super) async fn bulk_cells(
        &mut self,
        request: &BulkRequest,
        plan: &ReferencePlan,
        matching: &Rc<Matching>,
        is_measured: impl Fn(&str) -> bool,
        monitor: &impl Monitor,
    ) -> Result<Cells, JobError> {
        let donors = plan.donors(request.donor.as_deref())?.map(|column| &column.labels);
        let whole = self.reference(plan, matching, request.settings.seed, monitor).await?;
        self.held.release_large_reference();
        let reference = Reference::new(on_shared_genes(&whole.counts, matching).with_genes(is_measured), &plan.labels);
        let kept = reference.as_ref().map_or(&[][..], Reference::types);
        let lost = text::some_of(plan.labels.names().iter().filter(|name| !kept.contains(name)), 5);
        let reference = reference.filter(|_| lost.is_empty());
        let reference = reference.ok_or_else(|| {
            JobError::Setup(format!("The shared genes have no counts in {lost}. Untick what has none."))
        })?;
        Ok(Cells::new(reference, donors, whole.counts.genes().len(), plan.dataset.values == ValueKind::Counts))
    }
}
