//! Everything that the page knows, and what the user can do with it.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::dropped::Dropped;
use super::engine::Engine;
use crate::data::LossPoint;
use crate::jobs::{
    BackendChoice, Event, FromWorker, MapResult, Preview, Progress, Reply, Request, Role, Setup, SpatialRequest,
};
use crate::spatial::Settings;

#[derive(Clone, Copy)]
pub struct State {
    engine: StoredValue<Option<Rc<Engine>>, LocalStorage>,
    /// `Some(false)` once the worker has said that it has no threads.
    pub threads: RwSignal<Option<bool>>,
    pub setup: RwSignal<Setup>,
    pub preview: RwSignal<Preview>,
    /// Why dropped files were not taken.
    pub problems: RwSignal<Vec<String>>,
    /// Requests to open or check files that have no reply yet.
    pub pending: RwSignal<usize>,
    pub settings: RwSignal<Settings>,
    /// The settings whose boxes hold something unusable, with the reasons.
    pub invalid: RwSignal<BTreeMap<&'static str, String>>,
    pub backend: RwSignal<BackendChoice>,
    pub running: RwSignal<bool>,
    pub progress: RwSignal<Option<Progress>>,
    pub losses: RwSignal<Vec<LossPoint>>,
    pub notes: RwSignal<Vec<String>>,
    /// How the latest run ended, if not with a result.
    pub ending: RwSignal<Option<Ending>>,
    /// Outlives the worker, and later runs that fail.
    pub result: RwSignal<Option<Arc<MapResult>>>,
}

#[derive(Clone, PartialEq)]
pub enum Ending {
    Cancelled,
    Failed(String),
}

impl State {
    pub fn new() -> Self {
        let state = Self {
            engine: StoredValue::new_local(None),
            threads: RwSignal::default(),
            setup: RwSignal::default(),
            preview: RwSignal::default(),
            problems: RwSignal::default(),
            pending: RwSignal::default(),
            settings: RwSignal::default(),
            invalid: RwSignal::default(),
            backend: RwSignal::default(),
            running: RwSignal::default(),
            progress: RwSignal::default(),
            losses: RwSignal::default(),
            notes: RwSignal::default(),
            ending: RwSignal::default(),
            result: RwSignal::default(),
        };
        state.engine.set_value(Some(Rc::new(Engine::start(move |message| state.hear(message)))));
        state
    }

    pub fn current() -> Self {
        expect_context()
    }

    fn engine(self) -> Rc<Engine> {
        self.engine.get_value().expect("the engine starts with the state")
    }

    fn hear(self, message: FromWorker) {
        match message {
            FromWorker::Ready { threads } => self.threads.set(Some(threads)),
            FromWorker::Event(Event::Progress(progress)) => self.progress.set(Some(progress)),
            FromWorker::Event(Event::Note(note)) => self.notes.write().push(note),
            FromWorker::Event(Event::Loss(point)) => self.losses.update(|losses| {
                losses.retain(|earlier| earlier.step < point.step);
                losses.push(point);
            }),
            FromWorker::Reply(_) | FromWorker::Crashed(_) => {}
        }
    }

    /// Runs `work` and then checks the setup. No run starts until both are over.
    fn then_check(self, work: impl Future<Output = ()> + 'static) {
        *self.pending.write() += 1;
        self.progress.set(None);
        spawn_local(async move {
            work.await;
            match self.engine().ask(|| Request::Check(self.setup.get_untracked())).await {
                Reply::Checked(preview) => self.preview.set(*preview),
                other => self.preview.update(|preview| {
                    let obstacle =
                        if let Reply::Failed(cause) = other { cause } else { "The check was cancelled.".into() };
                    (preview.pairing, preview.obstacle) = (None, Some(obstacle));
                }),
            }
            *self.pending.write() -= 1;
        });
    }

    pub fn edit_setup(self, edit: impl FnOnce(&mut Setup)) {
        self.setup.update(edit);
        self.then_check(async {});
    }

    pub fn add_files(self, files: Dropped, role: Option<Role>) {
        if files.is_empty() {
            return;
        }
        if self.running.get_untracked() {
            return self.problems.set(vec!["Files cannot be added during a run. Cancel it, or let it finish.".into()]);
        }
        self.problems.set(Vec::new());
        let files = self.engine().add_files(files);
        self.then_check(async move {
            let mut had_example = false;
            let request = || {
                let (mut setup, example) = (self.setup.get_untracked(), Setup::example());
                for role in Role::BOTH
                    .into_iter()
                    .filter(|&role| self.setup.read_untracked().input(role) == example.input(role))
                {
                    setup.replace(role, None);
                    had_example = true;
                }
                Request::Add { setup, files, role }
            };
            match self.engine().ask(request).await {
                Reply::Added { setup, problems } => {
                    if setup.reference.is_some() || setup.slide.is_some() {
                        self.setup.set(*setup);
                        // The example's short training and missing fraction suit no real slide.
                        if had_example {
                            self.reset_settings(Settings::default());
                        }
                    }
                    self.problems.write().extend(problems);
                }
                Reply::Failed(cause) => self.problems.write().push(cause),
                _ => {}
            }
        });
    }

    pub fn remove(self, role: Role) {
        if self.is_example() {
            self.reset_settings(Settings::default());
            self.edit_setup(|setup| *setup = Setup::default());
        } else {
            self.edit_setup(|setup| setup.replace(role, None));
        }
    }

    pub fn is_example(self) -> bool {
        self.setup.read().slide == Setup::example().slide
    }

    pub fn open_example(self) {
        self.problems.set(Vec::new());
        self.setup.set(Setup::example());
        self.then_check(async move {
            if let Reply::Settings(settings) = self.engine().ask(|| Request::ExampleSettings).await {
                self.reset_settings(*settings);
            }
        });
    }

    pub fn reset_settings(self, settings: Settings) {
        self.invalid.write().clear();
        self.settings.set(settings);
    }

    pub fn can_run(self) -> bool {
        self.preview.read().pairing.is_some() && self.pending.get() == 0 && self.invalid.read().is_empty()
    }

    pub fn run(self) {
        let (setup, settings, backend) =
            (self.setup.get_untracked(), self.settings.get_untracked(), self.backend.get_untracked());
        self.running.set(true);
        self.progress.set(None);
        self.ending.set(None);
        self.problems.write().clear();
        self.losses.write().clear();
        self.notes.write().clear();
        spawn_local(async move {
            match self.engine().ask(|| Request::Spatial(SpatialRequest { setup, settings, backend }.into())).await {
                Reply::Mapped(result) => self.result.set(Some(result.into())),
                Reply::Failed(cause) => self.ending.set(Some(Ending::Failed(cause))),
                _ => self.ending.set(Some(Ending::Cancelled)),
            }
            self.running.set(false);
        });
    }

    pub fn cancel(self) {
        self.engine().cancel();
    }
}
