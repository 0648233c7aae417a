//! When Prepare runs, and whether its result still answers what the page shows.
//!
//! A setting waits for Run, since it may take minutes. An edit, or the choice of stem markers, applies at once.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::State;
use crate::jobs::{CellLayers, PrepareRequest, PrepareResult, Reply, Request};
use crate::ui::messages::Ending;

#[derive(Clone, Copy, PartialEq)]
pub enum Run {
    /// The user asked for it, and the setup is locked meanwhile.
    Whole,
    Edits,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Current,
    /// It lacks only what is about to be applied.
    CatchingUp,
    Stale,
}

impl State {
    /// Of all that the page shows now.
    pub fn request(self) -> PrepareRequest {
        let (setup, settings) = (self.setup.get(), self.settings.get());
        PrepareRequest { setup, settings, edits: self.edits.get(), backend: self.backend.get() }
    }

    pub fn result(self) -> Option<Arc<PrepareResult>> {
        self.cell_layers.read().as_ref().map(|cell_layers| Arc::clone(&cell_layers.result))
    }

    pub fn is_locked(self) -> bool {
        self.running.get() == Some(Run::Whole)
    }

    pub fn is_first_run(self) -> bool {
        self.running.get().is_some() && self.cell_layers.read().is_none()
    }

    /// Why the cells and the settings make no run.
    pub fn hindrance(self) -> Option<String> {
        if let Some(error) = self.invalid.read().values().next() {
            return Some(error.clone());
        }
        if self.survey.read().obstacle.is_some() {
            return Some("A problem above has to be solved first.".into());
        }
        let Some(quality) = self.quality.get() else { return Some("A run needs cells.".into()) };
        let settings = self.settings.read();
        let tally = quality.measures.tally(&settings);
        match tally.objection(&settings) {
            _ if tally.passed == 0 => Some("No cell passes the thresholds in step 2.".into()),
            Some(_) if !settings.drop_most => Some("The thresholds in step 2 would drop most cells.".into()),
            _ => None,
        }
    }

    pub fn can_run(self) -> bool {
        self.running.get().is_none() && self.pending.get() == 0 && self.hindrance().is_none()
    }

    /// How the latest run ended, while the page still asks for the same.
    pub fn ending(self) -> Option<Ending> {
        self.halted.get().filter(|(request, _)| *request == self.request()).map(|(_, ending)| ending)
    }

    /// The result's own request with what applies at once, if that is new and has not just been tried.
    fn catching_up(self) -> Option<PrepareRequest> {
        let (done, wanted) = (self.result()?.request.clone(), self.request());
        let edited = PrepareRequest { edits: wanted.edits.clone(), ..done.clone() };
        let mut with_markers = edited.clone();
        (with_markers.settings.cancer, with_markers.setup.stem_file) =
            (wanted.settings.cancer.clone(), wanted.setup.stem_file);
        let next = if with_markers == wanted && self.survey.read().obstacle.is_none() { wanted } else { edited };
        (next != done && self.halted.read().as_ref().is_none_or(|(tried, _)| *tried != next)).then_some(next)
    }

    pub fn standing(self) -> Standing {
        let wanted = self.request();
        match self.result() {
            _ if !self.invalid.read().is_empty() => Standing::Stale,
            Some(result) if result.request == wanted => Standing::Current,
            _ if self.catching_up() == Some(wanted) => Standing::CatchingUp,
            _ => Standing::Stale,
        }
    }

    pub fn apply_edits_as_they_come(self) {
        Effect::new(move || {
            if let Some(request) =
                self.catching_up().filter(|_| self.running.get().is_none() && self.pending.get() == 0)
            {
                self.start(Run::Edits, request, || {});
            }
        });
    }

    /// Calls `done` if it gives a result.
    pub fn run(self, done: impl FnOnce() + 'static) {
        self.line.problems.write().clear();
        self.start(Run::Whole, untrack(|| self.request()), done);
    }

    fn start(self, run: Run, request: PrepareRequest, done: impl FnOnce() + 'static) {
        self.running.set(Some(run));
        self.halted.set(None);
        self.line.notes.write().clear();
        spawn_local(async move {
            match self.line.ask(|| Request::Prepare(request.clone().into())).await {
                Reply::Prepared(result) => {
                    let result = Arc::new(PrepareResult { request, ..*result });
                    let cell_layers = match self.cell_layers.get_untracked() {
                        Some(earlier) => earlier.followed_by(result),
                        None => CellLayers::new(result),
                    };
                    self.cell_layers.set(Some(cell_layers.into()));
                    done();
                }
                Reply::Failed(cause) => self.halted.set(Some((request, Ending::Failed(cause)))),
                _ => self.halted.set(Some((request, Ending::Cancelled))),
            }
            self.running.set(None);
        });
    }

    /// Gives up the changes of setup and settings since the result was made.
    pub fn go_back(self) {
        let Some(result) = untrack(|| self.result()) else { return };
        self.halted.set(None);
        self.backend.set(result.request.backend);
        self.take_up(result.request.clone());
    }
}
