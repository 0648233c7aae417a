//! The bulk job, from a setup to each sample's fractions and each type's expression.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::check::on_shared_genes;
use super::outputs::Record;
use super::{MakeUp, overview};
use crate::bulk::{self, Cells, Cohort, Estimate, Expression, Profiles, Settings, Units};
use crate::data::{Monitor, OTHERS, Stage, Validation, text};
use crate::jobs::backend::open_device;
use crate::jobs::load::no_counts;
use crate::jobs::reporter::Reporter;
use crate::jobs::{BackendChoice, Download, Host, JobError, Report, Session, Setup};

/// A weaker trend with gene length is not worth a word.
const LEAST_LENGTH_POWER: f32 = 0.2;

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
    /// The samples that are unlike the reference, as a whole sentence.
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

    fn make_up(&self) -> MakeUp {
        let types = self.types.len() - usize::from(!self.estimate.measures_others);
        let sound = |sample, kind| if self.is_sound(sample) { self.fraction(sample, kind) } else { f32::NAN };
        MakeUp {
            samples: self.samples.iter().map(|(name, _)| name.clone()).collect(),
            types: self.types[..types].to_vec(),
            fractions: (0..types)
                .flat_map(|kind| (0..self.samples.len()).map(move |sample| sound(sample, kind)))
                .collect(),
        }
    }

    fn remarks(&self, cells: &Cells) -> Vec<String> {
        let Estimate { matches, measures_others, network, .. } = &self.estimate;
        let named = |is_named: &dyn Fn(Option<usize>) -> bool| {
            Some(text::some_of(self.samples.iter().filter(|(_, row)| is_named(*row)).map(|(name, _)| name), 5))
                .filter(|names| !names.is_empty())
        };
        let (power, cause) = (
            self.cohort.length_power,
            if network.is_some() { "The network does not" } else { "So few shared genes cannot" },
        );
        let remarks = [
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
            self.samples.iter().enumerate().filter(|&(sample, (_, row))| row.is_some() && !self.is_sound(sample));
        let unlike = Vec::from_iter(unlike.map(|(_, (name, _))| name));
        let (names, is_one) = (text::some_of(&unlike, 5), unlike.len() == 1);
        let [does, its] = if is_one { ["does", "Its"] } else { ["do", "Their"] };
        (!unlike.is_empty()).then(|| {
            format!(
                "{names} {does} not match the reference at all. {its} fractions mean nothing, and are left out of the \
                 figures and statistics. Check that the reference is of the same tissue."
            )
        })
    }
}

impl Session {
    pub async fn bulk(&mut self, request: &BulkRequest, host: &impl Host) -> Result<BulkResult, JobError> {
        let monitor = Reporter::new(host);
        monitor.advance(Stage::Opening, 0.0).await?;
        self.fitted = None;
        let (reference, plan) = self.plan_bulk(&request.setup, host).await?;
        request.settings.check(&reference.labels.sizes())?;
        let cells = self.bulk_cells(request, &reference, &plan.genes, &monitor).await?;
        let counts = self.slide(&plan, &monitor).await?;
        self.held.release_large_slide();
        let (units, shared) = (Units::of(&counts), on_shared_genes(&counts, &plan.genes));
        drop(counts);
        if shared.cells() == 0 {
            return Err(no_counts(&plan.dataset));
        }
        let samples = Vec::from_iter(plan.dataset.cells.iter().cloned().zip(plan.rows(&shared)));
        let genes = shared.genes().to_vec();

        monitor.advance(Stage::Markers, 0.0).await?;
        let profiles = Profiles::of(&cells, &cells.members());
        let cohort = Cohort::new(Cohort::table(&shared), &profiles, &self.load_gene_table(host).await?.lengths(&genes));
        drop(shared);
        let device = &mut open_device(request.backend, &monitor).await;
        let estimate = bulk::estimate(&cells, &profiles, &cohort, &request.settings, device, &monitor).await?;
        let sound = Vec::from_iter((0..cohort.samples()).filter(|&row| estimate.matches[row].is_sound()));
        let expression =
            Expression::fit(&profiles, &cohort, estimate.fractions.view(), &sound, device, &monitor).await?;
        let types = [cells.reference.types(), &[OTHERS.into()]].concat();
        let fitted = Fitted { request: request.clone(), genes, types, samples, cohort, estimate, expression };

        fitted.remarks(&cells).into_iter().for_each(|remark| monitor.note(remark));
        let checksums = [
            self.checksums.of(&reference.input, &reference.dataset, &monitor).await?,
            self.checksums.of(&plan.inputs[1], &plan.dataset, &monitor).await?,
        ];
        let (notes, make_up, warning) = (monitor.notes.take(), fitted.make_up(), fitted.warning());
        let donor = reference.donors(request.donor.as_deref())?.map(|column| column.name.as_str());
        let all_notes = [&reference.notes[..], &plan.notes, &notes, warning.as_slice()].concat();
        let (content, computed_on) = (&profiles.content, device.describe());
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
