//! Everything that Prepare knows, and how the user's cells get into it.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::runs::Run;
use crate::jobs::{
    BackendChoice, CellLayers, CellSetup, PrepareRequest, PrepareResult, PrepareWork, QualityPlots, Reply, Request,
    Survey,
};
use crate::prepare::{Edits, Settings};
use crate::ui::dropped::Dropped;
use crate::ui::fields::Invalid;
use crate::ui::line::Line;
use crate::ui::messages::Ending;

#[derive(Clone, Copy)]
pub struct State {
    pub line: Line,
    pub setup: RwSignal<CellSetup>,
    /// Without its measures, which `quality` has.
    pub survey: RwSignal<Survey>,
    /// `None` until cells have been read.
    pub quality: RwSignal<Option<Arc<QualityPlots>>>,
    /// Whether the latest survey broke off, and so is worth another try.
    pub is_unread: RwSignal<bool>,
    /// Changes of the setup whose survey has not come yet.
    pub pending: RwSignal<usize>,
    pub settings: RwSignal<Settings>,
    pub invalid: Invalid,
    pub backend: RwSignal<BackendChoice>,
    pub edits: RwSignal<Edits>,
    pub running: RwSignal<Option<Run>>,
    /// The latest run, if it gave no result, and how it ended.
    pub halted: RwSignal<Option<(PrepareRequest, Ending)>>,
    /// The latest result. It outlives the worker, and later runs that fail.
    pub cell_layers: RwSignal<Option<Arc<CellLayers<PrepareResult>>>>,
}

impl State {
    pub fn new(line: Line) -> Self {
        Self {
            line,
            setup: RwSignal::default(),
            survey: RwSignal::default(),
            quality: RwSignal::default(),
            is_unread: RwSignal::default(),
            pending: RwSignal::default(),
            settings: RwSignal::default(),
            invalid: RwSignal::default(),
            backend: RwSignal::default(),
            edits: RwSignal::default(),
            running: RwSignal::default(),
            halted: RwSignal::default(),
            cell_layers: RwSignal::default(),
        }
    }

    pub fn current() -> Self {
        expect_context()
    }

    pub fn is_at_work(self) -> bool {
        self.running.get().is_some() || self.pending.get() + self.line.consulting.get() > 0
    }

    pub fn work(self) -> PrepareWork {
        PrepareWork { request: self.request(), result: self.result() }
    }

    pub fn restore(self, PrepareWork { request, result }: PrepareWork) {
        self.reset_settings(request.settings);
        self.edits.set(request.edits);
        self.backend.set(request.backend);
        self.halted.set(None);
        self.cell_layers.set(result.map(|result| CellLayers::new(result).into()));
        self.edit_setup(|setup| *setup = request.setup);
    }

    /// Runs `work` and then surveys the setup. No run starts until both are over.
    fn then_survey(self, work: impl Future<Output = ()> + 'static) {
        *self.pending.write() += 1;
        spawn_local(async move {
            work.await;
            self.read_cells().await;
            *self.pending.write() -= 1;
        });
    }

    async fn read_cells(self) {
        let is_empty = move || self.setup.read_untracked().samples.is_empty();
        let reply = self.line.ask(|| (!is_empty()).then(|| Request::Survey(self.setup.get_untracked()))).await;
        let unread = |cause| (Survey { obstacle: Some(cause), ..Survey::default() }, true);
        let (mut survey, is_unread) = match reply {
            _ if is_empty() => (Survey::default(), false),
            Reply::Surveyed(survey) => (*survey, false),
            Reply::Failed(cause) => unread(cause),
            _ => unread("Reading the cells was cancelled.".into()),
        };
        let measures = Some(std::mem::take(&mut survey.measures)).filter(|measures| !measures.genes.is_empty());
        if self.quality.read_untracked().as_ref().map(|quality| &quality.measures) != measures.as_ref() {
            self.quality.set(measures.map(|measures| QualityPlots::new(measures).into()));
        }
        self.survey.set(survey);
        self.is_unread.set(is_unread);
    }

    pub fn edit_setup(self, edit: impl FnOnce(&mut CellSetup)) {
        self.setup.update(edit);
        self.then_survey(async {});
    }

    /// Leave to drop most cells holds for one set of cells, and the example's settings suit no other.
    fn change_cells(self, setup: CellSetup) {
        if self.setup.read_untracked().is_example() {
            self.reset_settings(Settings::default());
        }
        self.settings.write().drop_most = false;
        self.setup.set(setup);
    }

    pub fn add_files(self, files: Dropped) {
        if !self.line.accepts(&files, untrack(|| self.is_locked())) {
            return;
        }
        let files = self.line.register(files);
        self.then_survey(async move {
            let mut given = CellSetup::default();
            let request = || {
                given = Some(self.setup.get_untracked()).filter(|setup| !setup.is_example()).unwrap_or_default();
                Request::AddCells { setup: given.clone(), files }
            };
            match self.line.ask(request).await {
                Reply::CellsAdded { setup, problems } => {
                    if *setup != given {
                        self.change_cells(*setup);
                    }
                    self.line.problems.write().extend(problems);
                }
                Reply::Failed(cause) => self.line.problems.write().push(cause),
                _ => {}
            }
        });
    }

    /// Also forgets the choice of any column or label that goes with the sample.
    pub fn remove_sample(self, index: usize) {
        let mut setup = self.setup.get_untracked();
        if setup.samples.len() <= 1 || setup.is_example() {
            return self.remove_all();
        }
        _ = (index < setup.samples.len()).then(|| setup.samples.remove(index));
        self.change_cells(setup);
        self.then_survey(async move {
            self.read_cells().await;
            let (survey, mut setup) = (self.survey.read_untracked(), self.setup.write());
            let is_gone = |name: &mut String| survey.columns.iter().all(|column| column.name != *name);
            if !self.is_unread.get_untracked() {
                setup.batch.take_if(is_gone);
                setup.lane.take_if(is_gone);
                setup.label.take_if(is_gone);
                setup.treatments.retain(|label, _| survey.labels.iter().any(|(present, ..)| present == label));
            }
        });
    }

    pub fn remove_all(self) {
        self.line.problems.write().clear();
        self.change_cells(CellSetup::default());
        self.then_survey(async {});
    }

    pub fn open_example(self) {
        self.take_up(PrepareRequest::example());
    }

    /// Takes a request's setup and settings as the user's. The edits stay as they are.
    pub fn take_up(self, PrepareRequest { setup, settings, .. }: PrepareRequest) {
        self.line.problems.write().clear();
        self.reset_settings(settings);
        if *self.setup.read_untracked() != setup {
            self.edit_setup(|current| *current = setup);
        }
    }

    pub fn reset_settings(self, settings: Settings) {
        self.invalid.write().clear();
        self.settings.set(settings);
    }
}
