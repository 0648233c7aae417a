//! The workflows share one engine, and each has a line to it. Progress and Cancel concern a line's own requests.

use std::rc::Rc;

use leptos::prelude::*;

use super::dropped::Dropped;
use super::engine::Engine;
use super::workflow::Workflow;
use crate::data::{LossPoint, Validation};
use crate::jobs::{Event, FromWorker, Progress, Reply, Request};

#[derive(Clone, Copy)]
pub struct Exchange {
    engine: StoredValue<Rc<Engine>, LocalStorage>,
    /// `Some(false)` once the worker has said that it has no threads.
    pub threads: RwSignal<Option<bool>>,
    /// Whose request is in hand.
    pub serving: RwSignal<Option<Workflow>>,
}

impl Exchange {
    pub fn start() -> Self {
        let engine = StoredValue::new_local(Rc::new(Engine::start()));
        Self { engine, threads: RwSignal::default(), serving: RwSignal::default() }
    }

    pub fn line(self, workflow: Workflow) -> Line {
        Line {
            exchange: self,
            workflow,
            progress: RwSignal::default(),
            losses: RwSignal::default(),
            validations: RwSignal::default(),
            notes: RwSignal::default(),
            problems: RwSignal::default(),
            consulting: RwSignal::default(),
            cancelled: StoredValue::default(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Line {
    pub exchange: Exchange,
    pub workflow: Workflow,
    pub progress: RwSignal<Option<Progress>>,
    pub losses: RwSignal<Vec<LossPoint>>,
    pub validations: RwSignal<Vec<Validation>>,
    pub notes: RwSignal<Vec<String>>,
    /// Why dropped files were not taken.
    pub problems: RwSignal<Vec<String>>,
    /// Requests about a finished result that have no reply yet.
    pub consulting: RwSignal<usize>,
    /// Set by Cancel, for work of several requests. Such work clears it as it starts.
    pub cancelled: StoredValue<bool>,
}

impl Line {
    /// That of the workflow which the caller is part of.
    pub fn current() -> Self {
        expect_context()
    }

    fn engine(self) -> Rc<Engine> {
        self.exchange.engine.get_value()
    }

    /// Returns the places by which requests name these files.
    pub fn register(self, files: Dropped) -> Vec<usize> {
        self.engine().add_files(files)
    }

    pub fn file_name(self, place: usize) -> String {
        self.engine().file_name(place)
    }

    /// The request is made when its turn comes, from the state of the page then. `None` withdraws it.
    pub async fn ask<R: Into<Option<Request>>>(self, request: impl FnOnce() -> R) -> Reply {
        let start = || {
            self.exchange.serving.set(Some(self.workflow));
            request().into()
        };
        let reply = self.engine().ask(start, &|message| self.hear(message)).await;
        self.exchange.serving.set(None);
        self.progress.set(None);
        reply
    }

    /// Asks about a finished result.
    pub async fn consult(self, request: impl FnOnce() -> Option<Request>) -> Reply {
        *self.consulting.write() += 1;
        let reply = self.ask(request).await;
        *self.consulting.write() -= 1;
        reply
    }

    fn hear(self, message: FromWorker) {
        match message {
            FromWorker::Ready { threads } => self.exchange.threads.set(Some(threads)),
            FromWorker::Event(Event::Progress(progress)) => self.progress.set(Some(progress)),
            FromWorker::Event(Event::Note(note)) => self.notes.write().push(note),
            FromWorker::Event(Event::Loss(point)) => self.losses.update(|losses| {
                losses.retain(|earlier| earlier.step < point.step);
                losses.push(point);
            }),
            FromWorker::Event(Event::Validation(point)) => self.validations.update(|points| {
                points.retain(|earlier| earlier.epoch < point.epoch);
                points.push(point);
            }),
            FromWorker::Reply(_) | FromWorker::Crashed(_) => {}
        }
    }

    /// The other workflow that has the engine, if one has.
    pub fn waits_for(self) -> Option<Workflow> {
        self.exchange.serving.get().filter(|&served| served != self.workflow)
    }

    pub fn cancel(self) {
        self.cancelled.set_value(true);
        if self.exchange.serving.get_untracked() == Some(self.workflow) {
            self.engine().cancel();
        }
    }

    /// Whether dropped files can be taken. If not, the user is told why.
    pub fn accepts(self, files: &Dropped, is_running: bool) -> bool {
        if !files.is_empty() {
            let refusal = is_running.then(|| "Files cannot be added during a run. Cancel it, or let it finish.".into());
            self.problems.set(Vec::from_iter(refusal));
        }
        !files.is_empty() && !is_running
    }
}
