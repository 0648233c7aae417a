//! The inputs of Spatial or Bulk, and what the latest check made of them.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::line::Line;
use crate::jobs::{Preview, Reply, Request, Role, Setup};

#[derive(Clone, Copy)]
pub struct Checked {
    line: Line,
    /// Of the input beside the reference.
    pub role: Role,
    pub setup: RwSignal<Setup>,
    pub preview: RwSignal<Preview>,
    /// Requests to open or check files that have no reply yet.
    pub pending: RwSignal<usize>,
}

impl Checked {
    pub fn new(line: Line, role: Role) -> Self {
        Self { line, role, setup: RwSignal::default(), preview: RwSignal::default(), pending: RwSignal::default() }
    }

    pub fn edit_setup(self, edit: impl FnOnce(&mut Setup)) {
        self.setup.update(edit);
        self.then_check(async {});
    }

    /// Runs `work` and then checks the setup. No run starts until both are over.
    pub fn then_check(self, work: impl Future<Output = ()> + 'static) {
        *self.pending.write() += 1;
        spawn_local(async move {
            work.await;
            if self.role == Role::Slide {
                self.split_slides().await;
            }
            let check = if self.role == Role::Slide { Request::Check } else { Request::CheckBulk };
            match self.line.ask(|| check(self.setup.get_untracked())).await {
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

    async fn split_slides(self) {
        let mut given = Vec::new();
        let request = || {
            let setup = self.setup.get_untracked();
            given.clone_from(&setup.slides);
            Request::Split(setup)
        };
        match self.line.ask(request).await {
            // If the user has changed the slides meanwhile, that change brings its own check.
            Reply::Split(slides) if slides != given && self.setup.read_untracked().slides == given => {
                self.setup.write().slides = slides;
            }
            Reply::Failed(cause) => self.line.problems.set(vec![cause]),
            _ => {}
        }
    }
}
