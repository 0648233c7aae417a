//! Trains a model on labelled studies, and reports how it does on each when that is held out.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::ModelCard;
use super::studies::{self, Listed};
use crate::data::genes::{GeneIndex, Naming};
use crate::data::{Counts, CountsBuilder, Monitor, Portion, Stage};
use crate::formats;
use crate::jobs::backend::open_device;
use crate::jobs::download::POTENCY_MODEL;
use crate::jobs::load::read_counts;
use crate::jobs::outputs::describe_input;
use crate::jobs::report::Cell;
use crate::jobs::reporter::Reporter;
use crate::jobs::{BackendChoice, Download, Host, Input, JobError, Report, Session, Workflow};
use crate::potency::{
    Family, HeldOut, LabelledCells, Settings, Signalling, State, Study, Syllabus, Trained, Training, UNCERTAIN,
    mean_recalls, overall,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrainingRequest {
    /// Each is a study, or has a column "study".
    pub inputs: Vec<Input>,
    /// The column of states. `None` finds it by its labels.
    pub label: Option<String>,
    /// A place among the session's files, in place of the bundled network.
    pub network_file: Option<usize>,
    pub settings: Settings,
    pub backend: BackendChoice,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrainingResult {
    pub card: ModelCard,
    /// By family, and by study.
    pub reports: [Report; 2],
    pub notes: Vec<String>,
    /// The model comes first. The reports have their own tables.
    pub downloads: Vec<Download>,
}

impl Session {
    pub async fn train_potency(
        &mut self,
        request: &TrainingRequest,
        host: &impl Host,
    ) -> Result<TrainingResult, JobError> {
        let (TrainingRequest { settings, .. }, monitor, mut notes) = (request, &Reporter::new(host), Vec::new());
        // The memory of both would not fit.
        (self.pooled, self.held) = Default::default();
        let summaries = self.describe(&request.inputs, host).await?;
        let (table, network) = (self.load_gene_table(host).await?, self.network(request.network_file, host).await?);
        let inputs = Vec::from_iter(request.inputs.iter().map(|input| self.with_any_base(input)));
        let (mut listed, mut genes, mut records) = (Vec::<Listed>::new(), Vec::new(), Vec::new());
        for (place, title) in self.sample_titles(&inputs, &summaries).iter().enumerate() {
            let part = Portion {
                whole: monitor,
                stage: Stage::Opening,
                span: [place, place + 1].map(|at| at as f32 / inputs.len() as f32),
            };
            let dataset = self.ready(&inputs[place], None)?;
            listed.extend(studies::list(&dataset, (place, title), request.label.as_deref(), &mut notes)?);
            records.push(describe_input(&dataset, &self.checksums.of(&inputs[place], &dataset, &part).await?));
            let names = Naming::new(&dataset.genes, &table).names;
            let sorted: Counts = CountsBuilder::new(&[], [], &names).finish();
            genes.push((names, Syllabus::listed(&GeneIndex::new(sorted.genes(), &table), &table)));
        }
        studies::settle(&mut listed, &mut notes)?;
        Training::check(&Vec::from_iter(listed.iter().map(Listed::states)))?;
        let syllabus = &Syllabus::new(&Vec::from_iter(listed.iter().map(|study| &genes[study.input].1)), settings)?;

        let mut studies = Vec::new();
        for (place, study) in listed.iter().enumerate() {
            let part = |span: [f32; 2]| Portion {
                whole: monitor,
                stage: Stage::ReadingCells,
                span: span.map(|at| (place as f32 + at) / listed.len() as f32),
            };
            let dataset = self.ready(&inputs[study.input], None)?;
            let counts =
                &read_counts(&dataset, study.cells(), &genes[study.input].0, Stage::ReadingCells, &part([0.0, 0.5]))
                    .await?;
            let index = &GeneIndex::new(counts.genes(), &table);
            let signalling = Signalling::new(&network, counts, index, &dataset.genes.names);
            let signalling =
                self.checked_network(signalling, &network, request.network_file)?.filter(|_| settings.screens_cells);
            let (states, is_doubtful) = (0..counts.cells()).map(|row| study.label(counts.origin(row))).unzip();
            let cells = LabelledCells {
                name: study.name.clone(),
                counts,
                genes: index,
                states,
                is_doubtful,
                signalling: signalling.as_ref(),
            };
            studies.push(Study::new(cells, syllabus, settings.seed, &part([0.5, 1.0])).await?);
        }
        let device = &mut open_device(request.backend, monitor).await;
        let trained = Training { syllabus, studies: &studies, seed: settings.seed }.run(device, monitor).await?;

        monitor.advance(Stage::Writing, 0.0).await?;
        notes.extend(monitor.notes.take());
        let record = Workflow::PotencyTraining.record(json!({
            "seed": settings.seed,
            "settings": settings,
            "inputs": records,
            "label": request.label,
            "network_file": request.network_file.map(|place| self.files[place].name()),
            "family": trained.model.family,
            "studies": trained.model.studies,
            "notes": notes,
        }));
        Ok(TrainingResult {
            card: ModelCard::of(&trained.model),
            reports: [by_family(&trained), by_study(&trained)],
            notes,
            downloads: vec![Download::new(POTENCY_MODEL, formats::write_model(&trained.model)), record],
        })
    }
}

fn by_family(Trained { model, held_out }: &Trained) -> Report {
    let recalls = |family| mean_recalls(held_out.iter().map(move |study| study.confusion(family)));
    let row = |family: Option<Family>| {
        let numbers =
            [overall(recalls(family))].into_iter().chain(recalls(family)).map(|recall| Cell::Number(recall as f32));
        [family.map_or("chosen without the tested study", Family::title).into()].into_iter().chain(numbers).collect()
    };
    let finding = format!(
        "The model uses {}, which did best. On a study that it has not met, expect a mean recall of about {}.",
        model.family.title(),
        crate::jobs::report::score(overall(recalls(None)) as f32)
    );
    let reading = "Each study was called by models that were trained on the others. A recall is the share of a state's cells that \
                   were called that state, averaged over the studies. Uncertain counts as wrong, and doubtful labels are left out.";
    let mut report = Report::new("Model families", finding, reading);
    let header = ["family", "mean"].into_iter().chain(State::ALL.map(State::key)).map(String::from).collect();
    report.add_table("families", header, Family::ALL.map(Some).into_iter().chain([None]).map(row));
    report
}

fn by_study(Trained { model, held_out }: &Trained) -> Report {
    let rows = held_out.iter().flat_map(|study: &HeldOut| {
        let confusion = study.confusion(None);
        State::ALL.into_iter().filter_map(move |state| {
            let mut row =
                vec![(&study.study).into(), state.key().into(), Cell::Fraction(confusion.recall(state)? as f32)];
            row.extend(confusion.0[state as usize].map(Cell::Count));
            row.push(study.chosen.title().into());
            Some(row)
        })
    });
    let screened: usize = model.studies.iter().map(|study| study.screened_out).sum();
    let finding = format!(
        "SCENT kept {} out of training. No cell was kept out of a test.",
        crate::data::text::count(screened, "cell")
    );
    let mut report =
        Report::new("Held-out studies", finding, "Each row has the cells of one label, and what they were called.");
    let header =
        ["study", "label", "recall"].into_iter().chain(State::ALL.map(State::key)).chain([UNCERTAIN, "family"]);
    report.add_table("held_out", header.map(String::from).collect(), rows);
    report
}
