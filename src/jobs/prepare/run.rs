//! Runs Prepare's steps on a setup's cells, and keeps what a further request can use.

use std::rc::Rc;

use super::plan::CellPlan;
use super::{PrepareRequest, PrepareResult, summary};
use crate::compute::Device;
use crate::data::{Monitor, text};
use crate::jobs::backend::open_device;
use crate::jobs::reporter::Reporter;
use crate::jobs::{BackendChoice, Host, JobError, Session};
use crate::potency::Model;
use crate::prepare::{CANCERS, Cancer, Inputs, Pipeline, PrepareError, Prepared, Treatment};

/// What a session keeps between the requests of Prepare.
#[derive(Default)]
pub(in crate::jobs) struct Preparing {
    pipeline: Pipeline,
    device: Option<(BackendChoice, Device)>,
}

impl Preparing {
    async fn engine(&mut self, backend: BackendChoice, monitor: &impl Monitor) -> (&mut Pipeline, &mut Device) {
        let device = match self.device.take().filter(|(held, _)| *held == backend) {
            Some(held) => held,
            None => (backend, open_device(backend, monitor).await),
        };
        (&mut self.pipeline, &mut self.device.insert(device).1)
    }
}

/// A request, with all that it names looked up.
pub(super) struct Run<'a> {
    pub request: &'a PrepareRequest,
    pub plan: CellPlan,
    /// Where the stem markers are from, and their places among the genes.
    pub stem_markers: Option<(String, Vec<usize>)>,
    /// Loaded if there are stem markers.
    model: Option<Rc<Model>>,
}

fn cancer(key: &str) -> Result<&'static Cancer, JobError> {
    CANCERS.iter().find(|cancer| cancer.key.eq_ignore_ascii_case(key)).ok_or_else(|| {
        let (key, known) = (text::excerpt(key), text::some_of(CANCERS.iter().map(|cancer| cancer.key), 50));
        JobError::Setup(format!("There are no stem markers for \"{key}\". Give your own, or choose from: {known}."))
    })
}

impl Run<'_> {
    fn given(&self) -> Option<Vec<Option<(&str, Treatment)>>> {
        let (labels, treatments) = self.plan.given.as_ref()?;
        let given = |row| labels.code(row).map(|code| (labels.names()[code].as_str(), treatments[code]));
        Some((0..self.plan.batches.len()).map(given).collect())
    }

    fn inputs<'a>(&'a self, given: Option<&'a [Option<(&'a str, Treatment)>]>) -> Inputs<'a> {
        let (PrepareRequest { settings, edits, backend, .. }, plan) = (self.request, &self.plan);
        Inputs {
            counts: &plan.pool.counts,
            key: plan.pool.key.and(backend),
            measures: &plan.pool.measures,
            genes: &plan.pool.genes,
            lanes: &plan.lanes,
            batches: &plan.batches,
            given,
            marker_lists: plan.marker_lists.as_deref(),
            stem_markers: self.stem_markers.as_ref().map(|(_, genes)| &genes[..]),
            potency: self.model.as_deref().map(|model| (model, self.request.setup.model_file)),
            settings,
            edits,
        }
    }
}

impl Session {
    async fn start<'a>(&mut self, request: &'a PrepareRequest, host: &impl Host) -> Result<Run<'a>, JobError> {
        request.settings.check().map_err(PrepareError::from)?;
        let cancer = request.settings.cancer.as_deref().map(cancer).transpose()?;
        let pool = self.pool(&request.setup, host).await?;
        let plan = self.plan_cells(pool, &request.setup)?;
        let own = plan.stem_markers.as_ref().map(|(file, genes)| (file.clone(), plan.pool.find_genes(genes)));
        let bundled =
            |cancer: &Cancer| (format!("{}: {}", cancer.title, cancer.source), plan.pool.find_genes(cancer.genes()));
        let stem_markers = own.or_else(|| cancer.map(bundled));
        let model =
            if stem_markers.is_some() { Some(self.potency_model(request.setup.model_file, host).await?) } else { None };
        Ok(Run { request, stem_markers, model, plan })
    }

    pub(super) async fn run_steps<'a>(
        &mut self,
        request: &'a PrepareRequest,
        monitor: &Reporter<'_, impl Host>,
    ) -> Result<(Run<'a>, Prepared), JobError> {
        let run = self.start(request, monitor.host).await?;
        let (pipeline, device) = self.preparing.engine(request.backend, monitor).await;
        let prepared = pipeline.run(&run.inputs(run.given().as_deref()), device, monitor).await?;
        Ok((run, prepared))
    }

    pub async fn prepare(&mut self, request: &PrepareRequest, host: &impl Host) -> Result<PrepareResult, JobError> {
        let (run, prepared) = self.run_steps(request, &Reporter::new(host)).await?;
        Ok(summary::of(&run, &prepared))
    }

    /// Gene after gene, in each cell that `request` keeps: scaled to 10,000 counts, then log1p.
    pub async fn cell_genes(
        &mut self,
        request: &PrepareRequest,
        names: &[String],
        host: &impl Host,
    ) -> Result<Vec<f32>, JobError> {
        let (run, monitor) = (self.start(request, host).await?, &Reporter::new(host));
        let (pipeline, device) = self.preparing.engine(request.backend, monitor).await;
        let kept = pipeline.filter(&run.inputs(None), device, monitor).await?.kept;
        run.plan.pool.logged_genes(&run.plan.pool.counts.select(kept), names, monitor).await
    }
}
