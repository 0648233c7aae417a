//! Everything that Bulk knows.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::bulk::Settings;
use crate::jobs::{BackendChoice, BulkRequest, BulkResult, BulkWork, Reply, Request, Role};
use crate::ui::browser;
use crate::ui::checked::Checked;
use crate::ui::dropped::Dropped;
use crate::ui::fields::Invalid;
use crate::ui::line::Line;
use crate::ui::messages::Ending;

/// In the site's `example` folder.
const EXAMPLE: [&str; 2] = ["example_pbmc_reference.h5ad", "example_pbmc_samples.csv"];

#[derive(Clone, Copy)]
pub struct State {
    pub line: Line,
    pub inputs: Checked,
    pub donor: RwSignal<Option<String>>,
    pub settings: RwSignal<Settings>,
    pub invalid: Invalid,
    pub backend: RwSignal<BackendChoice>,
    /// The tables of sample data and of measured fractions.
    pub sample_data: RwSignal<Option<usize>>,
    pub measured: RwSignal<Option<usize>>,
    pub running: RwSignal<bool>,
    pub ending: RwSignal<Option<Ending>>,
    /// It outlives the worker, and later runs that fail.
    pub result: RwSignal<Option<Arc<BulkResult>>>,
}

impl State {
    pub fn new(line: Line) -> Self {
        Self {
            line,
            inputs: Checked::new(line, Role::Cohort),
            donor: RwSignal::default(),
            settings: RwSignal::default(),
            invalid: RwSignal::default(),
            backend: RwSignal::default(),
            sample_data: RwSignal::default(),
            measured: RwSignal::default(),
            running: RwSignal::default(),
            ending: RwSignal::default(),
            result: RwSignal::default(),
        }
    }

    pub fn current() -> Self {
        expect_context()
    }

    pub fn work(self) -> BulkWork {
        BulkWork {
            request: self.request(),
            sample_data: self.sample_data.get(),
            measured: self.measured.get(),
            result: self.result.get(),
        }
    }

    pub fn restore(self, BulkWork { request, sample_data, measured, result }: BulkWork) {
        self.invalid.write().clear();
        self.donor.set(request.donor);
        self.settings.set(request.settings);
        self.backend.set(request.backend);
        self.sample_data.set(sample_data);
        self.measured.set(measured);
        self.result.set(result);
        self.ending.set(None);
        self.inputs.edit_setup(|setup| *setup = request.setup);
    }

    pub fn add_files(self, files: Dropped, role: Option<Role>) {
        if self.line.accepts(&files, self.running.get_untracked()) {
            self.inputs.then_check(self.take(files, role));
        }
    }

    async fn take(self, files: Dropped, role: Option<Role>) {
        let files = self.line.register(files);
        match self.line.ask(|| Request::AddToBulk { setup: self.inputs.setup.get_untracked(), files, role }).await {
            Reply::AddedToBulk { setup, sample_data, problems } => {
                if setup.reference != self.inputs.setup.read_untracked().reference {
                    self.donor.set(None);
                }
                self.inputs.setup.set(*setup);
                sample_data.into_iter().for_each(|file| self.sample_data.set(Some(file)));
                self.line.problems.write().extend(problems);
            }
            Reply::Failed(cause) => self.line.problems.write().push(cause),
            _ => {}
        }
    }

    pub fn open_example(self) {
        self.line.problems.write().clear();
        [self.sample_data, self.measured].iter().for_each(|table| table.set(None));
        self.inputs.then_check(async move {
            for (name, role) in EXAMPLE.into_iter().zip([Role::Reference, Role::Cohort]) {
                match browser::site_file("example", name).await {
                    Ok(file) => self.take(vec![(name.into(), file)], Some(role)).await,
                    Err(error) => {
                        let cause = browser::describe(&error);
                        return self.line.problems.set(vec![format!("The example could not be loaded: {cause}.")]);
                    }
                }
            }
        });
    }

    /// Of all that the page shows now.
    pub fn request(self) -> BulkRequest {
        BulkRequest {
            setup: self.inputs.setup.get(),
            donor: self.donor.get(),
            settings: self.settings.get(),
            backend: self.backend.get(),
        }
    }

    /// Why no run can start, if none can.
    pub fn obstacle(self) -> Option<String> {
        let Some(sizes) = self
            .inputs
            .preview
            .read()
            .pairing
            .as_ref()
            .map(|pairing| Vec::from_iter(pairing.types.iter().map(|at| at.1)))
        else {
            return Some("A run needs a reference and a cohort that go together.".into());
        };
        let unsuited = self.settings.read().check(&sizes).err().map(|error| error.to_string());
        self.invalid.read().values().next().cloned().or(unsuited)
    }

    pub fn run(self) {
        self.running.set(true);
        self.ending.set(None);
        self.line.problems.write().clear();
        self.line.validations.write().clear();
        let request = untrack(|| self.request());
        spawn_local(async move {
            match self.line.ask(|| Request::Bulk(request.into())).await {
                Reply::Unmixed(result) => {
                    self.line.answers.write().clear();
                    self.result.set(Some(result.into()));
                }
                Reply::Failed(cause) => self.ending.set(Some(Ending::Failed(cause))),
                _ => self.ending.set(Some(Ending::Cancelled)),
            }
            self.running.set(false);
        });
    }
}
