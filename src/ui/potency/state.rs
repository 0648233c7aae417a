//! Everything that Potency knows.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::samples::SampleList;
use crate::jobs::{
    BackendChoice, CellLayers, CellSetup, PotencyRequest, PotencyResult, PotencyWork, Reply, Request, TrainingRequest,
    TrainingResult,
};
use crate::potency::Settings;
use crate::ui::line::Line;
use crate::ui::messages::Ending;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Calls,
    Training,
}

#[derive(Clone, Copy)]
pub struct State {
    pub line: Line,
    pub cells: SampleList,
    pub studies: SampleList,
    pub model_file: RwSignal<Option<usize>>,
    /// Facts about the chosen model, or why it cannot be used.
    pub model: RwSignal<Result<Vec<String>, String>>,
    pub network_file: RwSignal<Option<usize>>,
    pub backend: RwSignal<BackendChoice>,
    pub settings: RwSignal<Settings>,
    pub running: RwSignal<Option<Work>>,
    halted: RwSignal<Option<(Work, Ending)>>,
    /// The latest results. They outlive the worker, and later runs that fail.
    pub cell_layers: RwSignal<Option<Arc<CellLayers<PotencyResult>>>>,
    pub trained: RwSignal<Option<Arc<TrainingResult>>>,
}

impl State {
    pub fn new(line: Line) -> Self {
        let running = RwSignal::<Option<Work>>::default();
        let is_locked = Signal::derive(move || running.get().is_some());
        Self {
            line,
            cells: SampleList::new(line, is_locked),
            studies: SampleList::new(line, is_locked),
            model_file: RwSignal::default(),
            model: RwSignal::new(Ok(Vec::new())),
            network_file: RwSignal::default(),
            backend: RwSignal::default(),
            settings: RwSignal::default(),
            running,
            halted: RwSignal::default(),
            cell_layers: RwSignal::default(),
            trained: RwSignal::default(),
        }
    }

    pub fn current() -> Self {
        expect_context()
    }

    pub fn work(self) -> PotencyWork {
        let result = self.cell_layers.read().as_ref().map(|cell_layers| Arc::clone(&cell_layers.result));
        PotencyWork {
            request: self.request(),
            result,
            studies: self.studies.setup.get(),
            settings: self.settings.get(),
            trained: self.trained.get(),
        }
    }

    pub fn restore(self, PotencyWork { request, result, studies, settings, trained }: PotencyWork) {
        self.model_file.set(request.setup.model_file);
        self.network_file.set(request.network_file);
        self.backend.set(request.backend);
        self.settings.set(settings);
        self.halted.set(None);
        self.cell_layers.set(result.map(|result| CellLayers::new(result).into()));
        self.trained.set(trained);
        self.cells.replace(request.setup);
        self.studies.replace(studies);
    }

    pub fn is_locked(self) -> bool {
        self.running.get().is_some()
    }

    pub fn is_reading(self) -> bool {
        self.cells.pending.get() + self.studies.pending.get() + self.line.consulting.get() > 0
    }

    pub fn can_run(self) -> bool {
        !self.is_locked() && self.cells.is_ready() && (self.model.read().is_ok() || self.model_file.get().is_none())
    }

    pub fn ending(self, work: Work) -> Option<Ending> {
        self.halted.get().filter(|(halted, _)| *halted == work).map(|(_, ending)| ending)
    }

    pub fn follow_the_model(self) {
        Effect::new(move || {
            self.model_file.track();
            self.model.set(Ok(Vec::new()));
            spawn_local(async move {
                match self.line.ask(|| Request::ModelCard(self.model_file.get_untracked())).await {
                    Reply::ModelCard(card) => self.model.set(Ok(card.0)),
                    Reply::Failed(cause) => self.model.set(Err(cause)),
                    _ => {}
                }
            });
        });
    }

    /// Of all that the page shows now.
    pub fn request(self) -> PotencyRequest {
        let setup = CellSetup { model_file: self.model_file.get(), ..self.cells.setup.get() };
        PotencyRequest {
            setup,
            network_file: self.network_file.get(),
            with_clusters: true,
            seed: 0,
            backend: self.backend.get(),
        }
    }

    pub fn run(self) {
        self.start(Work::Calls, Request::Potency(untrack(|| self.request()).into()));
    }

    pub fn train(self) {
        let request = untrack(|| TrainingRequest {
            inputs: self.studies.setup.get().samples,
            label: None,
            network_file: self.network_file.get(),
            settings: self.settings.get(),
            backend: self.backend.get(),
        });
        self.start(Work::Training, Request::Train(request.into()));
    }

    fn start(self, work: Work, request: Request) {
        self.running.set(Some(work));
        self.halted.set(None);
        self.line.problems.write().clear();
        spawn_local(async move {
            match self.line.ask(|| request).await {
                Reply::Called(result) => {
                    self.cell_layers.set(Some(CellLayers::new(Arc::<PotencyResult>::from(result)).into()))
                }
                Reply::Trained(result) => self.trained.set(Some(result.into())),
                Reply::Failed(cause) => self.halted.set(Some((work, Ending::Failed(cause)))),
                _ => self.halted.set(Some((work, Ending::Cancelled))),
            }
            self.running.set(None);
        });
    }
}
