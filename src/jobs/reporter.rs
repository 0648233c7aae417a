//! Turns the engine's reports into events with a time left, and keeps a run's notes.

use std::cell::{Cell, RefCell};

use web_time::Instant;

use super::{Asset, Event, Progress};
use crate::data::{Cancelled, LossPoint, Monitor, Stage, Validation};

/// What runs a session: the worker or the command.
pub trait Host {
    fn emit(&self, event: Event);

    /// Lets the host take its messages, and fails if one was to cancel.
    async fn pause(&self) -> Result<(), Cancelled>;

    #[cfg(target_arch = "wasm32")]
    async fn asset(&self, asset: Asset) -> Result<Vec<u8>, String>;

    #[cfg(not(target_arch = "wasm32"))]
    async fn asset(&self, asset: Asset) -> Result<Vec<u8>, String> {
        Ok(asset.built_in().to_vec())
    }
}

/// The time left goes by the rate since a mark about this old, so it follows changes of pace.
const WINDOW_SECONDS: f32 = 8.0;
const LEAST_SECONDS_FOR_A_RATE: f32 = 0.7;

#[derive(Clone, Copy)]
struct Mark {
    stage: Stage,
    done: f32,
    time: Instant,
}

pub(super) struct Reporter<'a, H> {
    pub host: &'a H,
    /// An older and a newer one.
    marks: Cell<Option<[Mark; 2]>>,
    pub notes: RefCell<Vec<String>>,
}

impl<'a, H: Host> Reporter<'a, H> {
    pub fn new(host: &'a H) -> Self {
        Self { host, marks: Cell::default(), notes: RefCell::default() }
    }

    fn seconds_left(&self, now: Mark) -> Option<f32> {
        let continues =
            |mark: Mark| mark.done <= now.done && (mark.stage == now.stage || now.stage == Stage::Adversarial);
        let age = |mark: Mark| (now.time - mark.time).as_secs_f32();
        let [older, newer] = match self.marks.get() {
            Some([_, newer]) if continues(newer) && age(newer) > WINDOW_SECONDS / 2.0 => [newer, now],
            Some(marks) if continues(marks[1]) => marks,
            _ => [now, now],
        };
        self.marks.set(Some([older, newer]));
        let known = age(older) > LEAST_SECONDS_FOR_A_RATE && now.done > older.done;
        known.then(|| age(older) * (1.0 - now.done) / (now.done - older.done))
    }
}

impl<H: Host> Monitor for Reporter<'_, H> {
    async fn advance(&self, stage: Stage, done: f32) -> Result<(), Cancelled> {
        let seconds_left = self.seconds_left(Mark { stage, done, time: Instant::now() });
        self.host.emit(Event::Progress(Progress { stage, done, seconds_left }));
        self.host.pause().await
    }

    fn loss(&self, point: LossPoint) {
        self.host.emit(Event::Loss(point));
    }

    fn validation(&self, point: Validation) {
        self.host.emit(Event::Validation(point));
    }

    fn note(&self, text: String) {
        self.notes.borrow_mut().push(text.clone());
        self.host.emit(Event::Note(text));
    }
}
