//! The bulk job, from a setup to each sample's fractions and each type's expression.

use std::rc::Rc;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::check::on_shared_genes;
use super::outputs::Record;
use super::{MakeUp, overview};
use crate::bulk::{self, Cells, Cohort, Estimate, Expression, Profiles, Settings, Units};
use crate::data::{Monitor, OTHERS, Stage, Validation, genes, text};
use crate::jobs::backend::open_device;
use crate::jobs::load::no_counts;
use crate::jobs::reporter::Reporter;
use crate::jobs::{BackendChoice, Download, Host, JobError, Report, Session, Setup};
use crate::stats::median;

/// A weaker trend with gene length is not worth a word.
const LEAST_LENGTH_POWER: f32 = 0.2;
/// Nor is a smaller correction, as a ratio, of a type's RNA per cell.
const NOTABLE_RESIZING: f32 = 2.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BulkRequest {
    pub setup: Setup,
    /// The reference's column of donors. `None` takes the likeliest.
    pub donor: Option<String>,
    pub settings: Settings,
    pub backend: BackendChoice,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BulkResult {
    pub request: BulkRequest,
    pub make_up: MakeUp,
    /// That the reference does not fit, or which samples were left out as unlike it.
    pub warning: Option<String>,
    pub overview: Report,
    /// For each type, the number of genes whose expression could be estimated.
    pub estimated_genes: Vec<usize>,
    /// The network's.
    pub validations: Vec<Validation>,
    pub downloads: Vec<Download>,
}

/// A finished fit.
pub(in crate::jobs) struct Fitted {
    pub(super) request: BulkRequest,
    pub(super) genes: Vec<String>,
    /// With Others last.
    pub(super) types: Vec<String>,
    /// In the file's order, each with its row of the estimate. One with no counts has none.
    pub(super) samples: Vec<(String, Option<usize>)>,
    pub(super) cohort: Cohort,
    pub(super) estimate: Estimate,
    pub(super) expression: Expression,
}

impl Fitted {
    /// NaN for a sample with no counts.
    pub(super) fn fraction(&self, sample: usize, kind: usize) -> f32 {
        self.samples[sample].1.map_or(f32::NAN, |row| self.estimate.fractions[[row, kind]])
    }

    pub(super) fn is_sound(&self, sample: usize) -> bool {
        self.samples[sample].1.is_some_and(|row| self.estimate.matches[row].is_sound())
    }

    /// Whether a sample belongs in figures and statistics.
    pub(super) fn counts(&self, sample: usize) -> bool {
        self.samples[sample].1.is_some_and(|row| self.estimate.counts(row))
    }

    fn make_up(&self) -> MakeUp {
        let types = self.types.len() - usize::from(!self.estimate.measures_others);
        let counted = |sample, kind| if self.counts(sample) { self.fraction(sample, kind) } else { f32::NAN };
        MakeUp {
            samples: self.samples.iter().map(|(name, _)| name.clone()).collect(),
            types: self.types[..types].to_vec(),
            fractions: (0..types)
                .flat_map(|kind| (0..self.samples.len()).map(move |sample| counted(sample, kind)))
                .collect(),
        }
    }

    fn remarks(&self, cells: &Cells, profiles: &Profiles) -> Vec<String> {
        let Estimate { matches, measures_others, network, content, tumour_note, unfit, .. } = &self.estimate;
        let named = |is_named: &dyn Fn(Option<usize>) -> bool| {
            Some(text::some_of(self.samples.iter().filter(|(_, row)| is_named(*row)).map(|(name, _)| name), 5))
                .filter(|names| !names.is_empty())
        };
        let (power, cause) = (
            self.cohort.length_power,
            if network.is_some() { "The network does not" } else { "A signature of so few genes cannot" },
        );
        let ratios = Vec::from_iter(profiles.content.iter().zip(content).map(|(counted, believed)| counted / believed));
        let usual = median(ratios.iter().copied());
        let is_resized = |ratio: &f32| (ratio / usual).max(usual / ratio) > NOTABLE_RESIZING && network.is_none();
        let resized =
            text::some_of(self.types.iter().zip(&ratios).filter(|kind| is_resized(kind.1)).map(|kind| kind.0), 5);
        let remarks = [
            named(&|row| *measures_others && unfit.is_none() && row.is_some_and(|row| !matches[row].is_sound())).map(|names| {
                format!(
                    "These hold little that is like the reference, so the split between its types is rough. They stay in the \
                     figures and statistics: {names}."
                )
            }),
            tumour_note.clone(),
            (!resized.is_empty()).then(|| {
                format!(
                    "The reference has far more or fewer counts a cell than is usual for these types, as if they were \
                     sequenced to another depth, so their usual RNA content is assumed: {resized}."
                )
            }),
            named(&|row| row.is_some_and(|row| matches[row].is_poor()))
                .map(|names| format!("These match the reference poorly, so their fractions may be far off: {names}.")),
            named(&|row| row.is_none()).map(|names| format!("With no counts in the shared genes, these have no fractions: {names}.")),
            (power.abs() >= LEAST_LENGTH_POWER).then(|| {
                format!("Beside the reference's, the cohort's values go with gene length to the power {power:.2}. That is corrected.")
            }),
            (!cells.count_molecules()).then(|| "The reference does not count molecules, so all types are taken to hold as much RNA a cell.".into()),
            (!measures_others && matches.iter().any(|found| found.is_sound()))
                .then(|| format!("{cause} measure Others. The fractions are shares of the reference's types alone.")),
        ];
        remarks.into_iter().flatten().collect()
    }

    fn warning(&self) -> Option<String> {
        let unlike =
            self.samples.iter().enumerate().filter(|&(sample, (_, row))| row.is_some() && !self.counts(sample));
        let unlike = Vec::from_iter(unlike.map(|(_, (name, _))| name));
        let (names, is_one) = (text::some_of(&unlike, 5), unlike.len() == 1);
        let [does, its] = if is_one { ["does", "Its"] } else { ["do", "Their"] };
        let left_out = (!unlike.is_empty()).then(|| {
            format!(
                "{names} {does} not match the reference at all. {its} fractions mean nothing, and are left out of the \
                 figures and statistics. Check that the reference is of the same tissue."
            )
        });
        self.estimate.unfit.clone().or(left_out)
    }
}

impl Session {
    pub async fn bulk(&mut self, request: &BulkRequest, host: &impl Host) -> Result<BulkResult, JobError> {
        let monitor = Reporter::new(host);
        monitor.advance(Stage::Opening, 0.0).await?;
        self.fitted = None;
        let (reference, plan) = self.plan_bulk(&request.setup, host).await?;
        request.settings.check(&reference.labels.sizes())?;
        let counts = self.slide(&plan, &monitor).await?;
        self.held.release_large_slide();
        let (units, shared) = (Units::of(&counts), on_shared_genes(&counts, &plan.genes));
        drop(counts);
        if shared.cells() == 0 {
            return Err(no_counts(&plan.dataset));
        }
        // A gene with no count in any sample was not measured, as far as anyone can tell.
        let totals = shared.genes().iter().zip(shared.gene_totals());
        let measured = HashSet::from_iter(totals.filter(|gene| gene.1 > 0.0).map(|gene| genes::key(gene.0)));
        let is_measured = |gene: &str| measured.contains(&genes::key(gene));
        let cells = self.bulk_cells(request, &reference, &plan.genes, is_measured, &monitor).await?;
        let shared = shared.with_genes(is_measured);
        let samples = Vec::from_iter(plan.dataset.cells.iter().cloned().zip(plan.rows(&shared)));
        let genes = shared.genes().to_vec();

        monitor.advance(Stage::Markers, 0.0).await?;
        let profiles = Profiles::of(&cells, &cells.members());
        let cohort =
            Cohort::new(Cohort::table(&shared), units, &profiles, &self.load_gene_table(host).await?.lengths(&genes));
        drop(shared);
        let device = &mut open_device(request.backend, &monitor).await;
        let atlas = self.load_atlas(host).await?;
        let estimate = bulk::estimate(&cells, &profiles, &cohort, &atlas, &request.settings, device, &monitor).await?;
        let expression = Expression::fit(&profiles, &cohort, &estimate, device, &monitor).await?;
        let types = [cells.reference.types(), &[OTHERS.into()]].concat();
        let fitted = Fitted { request: request.clone(), genes, types, samples, cohort, estimate, expression };

        fitted.remarks(&cells, &profiles).into_iter().for_each(|remark| monitor.note(remark));
        let checksums = [
            self.checksums.of(&reference.input, &reference.dataset, &monitor).await?,
            self.checksums.of(&plan.inputs[1], &plan.dataset, &monitor).await?,
        ];
        let (notes, make_up, warning) = (monitor.notes.take(), fitted.make_up(), fitted.warning());
        let donor = reference.donors(request.donor.as_deref())?.map(|column| column.name.as_str());
        let all_notes = [&reference.notes[..], &plan.notes, &notes, warning.as_slice()].concat();
        let (content, computed_on) = (&fitted.estimate.content, device.describe());
        let record = Record {
            reference: &reference,
            plan: &plan,
            donor,
            units,
            content,
            computed_on,
            checksums,
            notes: all_notes,
        };
        let estimated =
            |kind| (0..fitted.genes.len()).filter(|&gene| !fitted.expression.in_cohort(gene, kind).is_nan()).count();
        let result = BulkResult {
            request: request.clone(),
            overview: Report { notes, ..overview::report(&fitted, &make_up) },
            make_up,
            warning,
            estimated_genes: (0..profiles.types()).map(estimated).collect(),
            validations: fitted.estimate.network.iter().flat_map(|trained| trained.validations.clone()).collect(),
            downloads: fitted.files(&record),
        };
        self.fitted = Some(Rc::new(fitted));
        Ok(result)
    }

    /// A file of one type's level of each gene in each sample. A session that lacks the fit repeats it.
    pub async fn sample_expression(
        &mut self,
        request: &BulkRequest,
        kind: usize,
        host: &impl Host,
    ) -> Result<Download, JobError> {
        if self.fitted.as_ref().is_none_or(|fitted| fitted.request != *request) {
            self.bulk(request, host).await?;
        }
        Reporter::new(host).advance(Stage::Writing, 0.0).await?;
        Ok(self.fitted.as_ref().expect("a run leaves its fit").sample_expression(kind))
    }
}
