//! Calls the state of each cell of a set.

use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{groups, outputs};
use crate::data::blocks::each;
use crate::data::{Portion, Stage, text};
use crate::jobs::backend::open_device;
use crate::jobs::cells::{Pool, SIMULATED_AS};
use crate::jobs::reporter::Reporter;
use crate::jobs::{
    BackendChoice, CellLayers, CellSetup, CellView, Colouring, Download, Figure, GeneLevels, Grouping, HasCells, Host,
    JobError, Report, Session, Source,
};
use crate::potency::{Assessment, Model, Network, Predictor, Signalling};

const SCORE: &str = "Potency score";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PotencyRequest {
    /// Its label column only sorts the result into groups.
    pub setup: CellSetup,
    /// A place among the session's files, in place of the bundled network.
    pub network_file: Option<usize>,
    /// Whether to cluster the cells and lay out their UMAP, which takes longer than the calls.
    pub with_clusters: bool,
    pub seed: u32,
    pub backend: BackendChoice,
}

impl PotencyRequest {
    pub fn example() -> Self {
        let (samples, label) = (vec![Source::ExampleStemCells.into()], Some(SIMULATED_AS.into()));
        Self { setup: CellSetup { samples, label, ..CellSetup::default() }, with_clusters: true, ..Self::default() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PotencyResult {
    pub request: PotencyRequest,
    /// Without clusters, its UMAP is empty.
    pub cells: CellView,
    pub model: ModelCard,
    /// By state, and then by any clusters and labels.
    pub reports: Vec<Report>,
    pub notes: Vec<String>,
    /// All but the reports' tables.
    pub downloads: Vec<Download>,
}

impl PotencyResult {
    /// The main UMAPs, one for each of `genes`, and the reports' charts.
    pub fn figures(&self, genes: impl Iterator<Item = GeneLevels>) -> Vec<Figure> {
        let own = [
            ("potency".into(), Colouring::Groups(Grouping::POTENCY.into())),
            ("cluster".into(), Colouring::Groups(Grouping::CLUSTER.into())),
            ("score".into(), Colouring::Score(SCORE.into())),
        ];
        let all =
            own.into_iter().chain(genes.map(|gene| (format!("gene_{}", gene.name), Colouring::Gene(gene.into()))));
        let cell_layers = CellLayers::new(Arc::new(self.cells.clone()));
        let umaps = all.filter_map(|(name, colouring)| cell_layers.plain_figure(&format!("umap_{name}"), &colouring));
        umaps.chain(self.reports.iter().flat_map(|report| &report.figures).cloned()).collect()
    }
}

impl HasCells for PotencyResult {
    fn cells(&self) -> &CellView {
        &self.cells
    }
}

/// A few words each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelCard(pub Vec<String>);

impl ModelCard {
    pub(super) fn of(model: &Model) -> Self {
        let cells = model.studies.iter().flat_map(|study| study.cells).fold(0, usize::saturating_add);
        let taught = format!("{} of {} studies", text::count(cells, "cell"), model.studies.len());
        let recall = model.held_out_recall.map(|recall| format!("recall {recall:.2} on held-out studies"));
        Self(
            [model.family.title().into(), taught, text::count(model.genes.len(), "gene")]
                .into_iter()
                .chain(recall)
                .collect(),
        )
    }
}

/// Lists by cell follow the rows of the pool's counts.
pub(super) struct Calls<'a> {
    pub pool: &'a Pool,
    pub model: &'a Model,
    pub assessments: Vec<Assessment>,
    /// SCENT's entropy rate, and CCAT.
    pub entropies: Vec<[f32; 2]>,
    /// Both are empty if no clusters were asked for.
    pub clusters: Vec<u16>,
    pub umap: Vec<[f32; 2]>,
}

impl Session {
    pub async fn model_card(&mut self, file: Option<usize>, host: &impl Host) -> Result<ModelCard, JobError> {
        Ok(ModelCard::of(&*self.potency_model(file, host).await?))
    }

    async fn ranked_pool(&mut self, setup: &CellSetup, host: &impl Host) -> Result<Rc<Pool>, JobError> {
        self.describe(&setup.samples, host).await?;
        let samples = setup.samples.iter().map(|input| self.with_any_base(input)).collect();
        self.pool(&CellSetup { samples, ..setup.clone() }, host).await
    }

    /// Gene after gene, in each cell of a result of Potency.
    pub async fn potency_genes(
        &mut self,
        setup: &CellSetup,
        names: &[String],
        host: &impl Host,
    ) -> Result<Vec<f32>, JobError> {
        let pool = self.ranked_pool(setup, host).await?;
        pool.logged_genes(&pool.counts, names, &Reporter::new(host)).await
    }

    pub async fn potency(&mut self, request: &PotencyRequest, host: &impl Host) -> Result<PotencyResult, JobError> {
        let (PotencyRequest { setup, seed, backend, .. }, monitor) = (request, &Reporter::new(host));
        let model = &*self.potency_model(setup.model_file, host).await?;
        let network = self.network(request.network_file, host).await?;
        let pool = &*self.ranked_pool(setup, host).await?;
        let (counts, mut notes) = (&pool.counts, pool.notes.clone());
        let batches = pool.batches(setup.batch.as_deref(), &mut notes)?;
        let labels = setup.label.as_deref().map(|name| Ok::<_, JobError>((name, pool.column(name)?))).transpose()?;
        let predictor = Predictor::new(model, counts, &pool.genes)?;
        let [measured, all] = [predictor.measured_genes(), model.genes.len()].map(text::number);
        notes.push(format!(
            "The cells have {measured} of the model's {all} genes. Any others are left out of the ranks."
        ));

        let signalling = Signalling::new(&network, counts, &pool.genes, &pool.samples[0].dataset.genes.names);
        let signalling = self.checked_network(signalling, &network, request.network_file)?;
        let scores = |cell| {
            signalling.as_ref().map_or([f32::NAN; 2], |at| [at.entropy_rate(counts, cell), at.ccat(counts, cell)])
        };
        let entropies =
            each(counts.cells(), 256, scores, &Portion { whole: monitor, stage: Stage::Entropy, span: [0.0, 1.0] })
                .await?;
        let device = &mut open_device(*backend, monitor).await;
        let assessments = predictor.assess(counts, device, monitor).await?;
        match assessments.iter().filter(|cell| cell.chances.score().is_nan()).count() {
            0 => {}
            faint => {
                notes.push(format!("Left {} with under 100 of those genes uncertain.", text::count(faint, "cell")))
            }
        }
        let (clusters, umap) = match request.with_clusters {
            true => self.layout.of(counts, pool.key.and(backend), &batches, *seed, device, monitor).await?,
            false => Default::default(),
        };

        let calls = &Calls { pool, model, assessments, entropies, clusters, umap };
        let cells = calls.view();
        let given = labels.and_then(|(name, labels)| {
            Grouping::named(name, (0..counts.cells()).map(|row| labels.name(counts.origin(row))))
        });
        let clustered = cells.grouping(Grouping::CLUSTER).filter(|_| request.with_clusters);
        let mut reports = Vec::new();
        for (name, grouping) in [("state", cells.groupings.first()), ("cluster", clustered), ("label", given.as_ref())]
        {
            if let Some(grouping) = grouping {
                reports.push(groups::report(calls, name, grouping, &predictor, device, monitor).await?);
            }
        }
        reports.iter_mut().filter(|_| cells.is_simulated).for_each(Report::mark_as_simulated);
        notes.extend(monitor.notes.take());
        let samples = self.record_samples(pool, monitor).await?;
        let files = [setup.model_file, request.network_file].map(|place| place.map(|place| self.files[place].name()));
        let downloads = vec![outputs::potency_csv(calls), outputs::run_json(request, calls, samples, files, &notes)];
        Ok(PotencyResult { request: request.clone(), cells, model: ModelCard::of(model), reports, notes, downloads })
    }

    /// A user's network that fits none of the cells' genes is a mistake.
    pub(super) fn checked_network(
        &self,
        signalling: Option<Signalling>,
        network: &Network,
        file: Option<usize>,
    ) -> Result<Option<Signalling>, JobError> {
        let Some(place) = file.filter(|_| signalling.is_none()) else { return Ok(signalling) };
        let (name, genes) = (self.files[place].name(), text::some_of(&network.genes, 4));
        Err(JobError::Setup(format!(
            "{name}: too few of its genes ({genes}) are among the cells'. Name them by symbol."
        )))
    }
}

impl Calls<'_> {
    pub fn programme(&self, cell: usize) -> Option<&str> {
        self.assessments[cell].programme.map(|place| self.model.programme(place))
    }

    fn view(&self) -> CellView {
        let cells = 0..self.assessments.len();
        let groupings = [
            Grouping::of_potency(self.assessments.iter().copied().map(Some)),
            Grouping::numbered(Grouping::CLUSTER, self.clusters.iter().copied().map(Some)),
            Grouping::named("Nearest programme", cells.clone().map(|cell| self.programme(cell)))
                .map(Grouping::with_places),
        ];
        let chance = |state: usize| self.assessments.iter().map(|cell| cell.chances.0[state]).collect();
        let entropy = |which: usize| self.entropies.iter().map(|both| both[which]).collect();
        let scores = [
            (SCORE, self.assessments.iter().map(|cell| cell.chances.score()).collect()),
            ("Probability: pluripotent", chance(0)),
            ("Probability: multipotent", chance(1)),
            ("Probability: unipotent", chance(2)),
            ("Probability: differentiated", chance(3)),
            ("Entropy rate (SCENT)", entropy(0)),
            ("CCAT", entropy(1)),
            ("Genes", self.pool.measures.genes.clone()),
        ];
        CellView::new(self.pool, &Vec::from_iter(cells), self.umap.clone(), groupings, scores)
    }
}
