//! The workflows share one engine, and each has a line to it. Progress and Cancel concern a line's own requests.

use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;

use super::dropped::Dropped;
use super::engine::Engine;
use super::view::Place;
use crate::data::{LossPoint, Validation};
use crate::formats::project_file;
use crate::jobs::{Event, FromWorker, Progress, Reply, Report, Request};

#[derive(Clone, Copy)]
pub struct Exchange {
    engine: StoredValue<Rc<Engine>, LocalStorage>,
    /// `Some(false)` once the worker has said that it has no threads.
    pub threads: RwSignal<Option<bool>>,
    /// Whose request is in hand.
    pub serving: RwSignal<Option<Place>>,
    /// A project that was dropped, wherever that was.
    pub dropped_project: RwSignal<Option<Dropped>, LocalStorage>,
}

impl Exchange {
    pub fn start() -> Self {
        let engine = StoredValue::new_local(Rc::new(Engine::start()));
        Self {
            engine,
            threads: RwSignal::default(),
            serving: RwSignal::default(),
            dropped_project: RwSignal::new_local(None),
        }
    }

    pub fn line(self, place: Place) -> Line {
        Line {
            exchange: self,
            place,
            progress: RwSignal::default(),
            losses: RwSignal::default(),
            validations: RwSignal::default(),
            notes: RwSignal::default(),
            problems: RwSignal::default(),
            answers: RwSignal::default(),
            consulting: RwSignal::default(),
            cancelled: StoredValue::default(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Line {
    pub exchange: Exchange,
    pub place: Place,
    pub progress: RwSignal<Option<Progress>>,
    pub losses: RwSignal<Vec<LossPoint>>,
    pub validations: RwSignal<Vec<Validation>>,
    pub notes: RwSignal<Vec<String>>,
    /// Why dropped files were not taken.
    pub problems: RwSignal<Vec<String>>,
    /// The latest of each kind about the result in hand, for the project and its report.
    pub answers: RwSignal<Vec<Arc<Report>>>,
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

    pub fn engine(self) -> Rc<Engine> {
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
            self.exchange.serving.set(Some(self.place));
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

    pub fn keep(self, answer: Arc<Report>) {
        self.answers.update(|answers| {
            answers.retain(|earlier| earlier.title != answer.title);
            answers.push(answer);
        });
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
    pub fn waits_for(self) -> Option<Place> {
        self.exchange.serving.get().filter(|&served| served != self.place)
    }

    pub fn cancel(self) {
        self.cancelled.set_value(true);
        if self.exchange.serving.get_untracked() == Some(self.place) {
            self.engine().cancel();
        }
    }

    /// Whether dropped files can be taken. If not, the user is told why. A project goes to be opened.
    pub fn accepts(self, files: &Dropped, is_running: bool) -> bool {
        if matches!(&files[..], [(path, _)] if path.to_lowercase().ends_with(project_file::ENDING)) {
            self.exchange.dropped_project.set(Some(files.clone()));
            return false;
        }
        if !files.is_empty() {
            let refusal = is_running.then(|| "Files cannot be added during a run. Cancel it, or let it finish.".into());
            self.problems.set(Vec::from_iter(refusal));
        }
        !files.is_empty() && !is_running
    }
}
