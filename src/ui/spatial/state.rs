//! Everything that Spatial knows, and what the user can do with it.

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::data::Region;
use crate::jobs::{
    BackendChoice, DrawnRegion, Input, MapResult, Reply, Request, Role, Setup, SlideResult, SpatialRequest,
    SpatialWork, Target,
};
use crate::spatial::Settings;
use crate::ui::checked::Checked;
use crate::ui::dropped::Dropped;
use crate::ui::fields::Invalid;
use crate::ui::line::Line;
use crate::ui::messages::Ending;

#[derive(Clone, Copy)]
pub struct State {
    pub line: Line,
    pub inputs: Checked,
    pub settings: RwSignal<Settings>,
    pub invalid: Invalid,
    pub backend: RwSignal<BackendChoice>,
    pub running: RwSignal<bool>,
    /// Requests about a finished map that have no reply yet.
    pub evaluating: RwSignal<usize>,
    /// How the latest run ended, if not with a result.
    pub ending: RwSignal<Option<Ending>>,
    /// The place of the slide that is being mapped.
    pub mapping: RwSignal<usize>,
    /// Outlive the worker, and later runs that fail.
    pub results: RwSignal<Vec<SlideResult>>,
    /// The regions that the user drew, by slide. They outlive a new run on that slide.
    regions: RwSignal<BTreeMap<Input, Vec<DrawnRegion>>>,
    /// The user's names for slides, by the titles that they stand in for. They outlive a new run.
    pub names: RwSignal<BTreeMap<String, String>>,
    /// Counts the projects opened. Choices that name files by their places must not outlive one.
    pub projects: RwSignal<usize>,
}

impl State {
    pub fn new(line: Line) -> Self {
        Self {
            line,
            inputs: Checked::new(line, Role::Slide),
            settings: RwSignal::default(),
            invalid: RwSignal::default(),
            backend: RwSignal::default(),
            running: RwSignal::default(),
            evaluating: RwSignal::default(),
            ending: RwSignal::default(),
            mapping: RwSignal::default(),
            results: RwSignal::default(),
            regions: RwSignal::default(),
            names: RwSignal::default(),
            projects: RwSignal::default(),
        }
    }

    pub fn current() -> Self {
        expect_context()
    }

    pub fn work(self) -> SpatialWork {
        let (setup, results) = (self.inputs.setup.get(), self.results.get());
        // Regions of slides that are gone would keep their files in the project.
        let is_present = |input: &Input| {
            setup.slides.contains(input)
                || results.iter().flat_map(|slide| &slide.outcome).any(|map| map.input() == input)
        };
        let regions = self.regions.get().into_iter().filter(|(input, _)| is_present(input)).collect();
        SpatialWork {
            setup,
            settings: self.settings.get(),
            backend: self.backend.get(),
            results,
            regions,
            names: self.names.get(),
        }
    }

    pub fn restore(self, SpatialWork { setup, settings, backend, results, regions, names }: SpatialWork) {
        self.reset_settings(settings);
        self.backend.set(backend);
        self.regions.set(regions.into_iter().collect());
        self.names.set(names);
        *self.projects.write() += 1;
        self.results.set(results);
        self.ending.set(None);
        self.inputs.edit_setup(|present| *present = setup);
    }

    /// The name to show for the slide with this title.
    pub fn slide_name(self, title: &str) -> String {
        self.names.read().get(title).filter(|name| !name.is_empty()).cloned().unwrap_or_else(|| title.into())
    }

    pub fn is_at_work(self) -> bool {
        self.running.get() || self.evaluating.get() > 0
    }

    pub fn add_files(self, files: Dropped, target: Target) {
        if !self.line.accepts(&files, self.running.get_untracked()) {
            return;
        }
        let files = self.line.register(files);
        self.inputs.then_check(async move {
            let mut had_example = false;
            let request = || {
                let (mut setup, example) = (self.inputs.setup.get_untracked(), Setup::example());
                for role in Role::BOTH
                    .into_iter()
                    .filter(|&role| self.inputs.setup.read_untracked().inputs(role) == example.inputs(role))
                {
                    setup.replace(role, None);
                    had_example = true;
                }
                Request::Add { setup, files, target }
            };
            match self.line.ask(request).await {
                Reply::Added { setup, problems } => {
                    if setup.reference.is_some() || !setup.slides.is_empty() {
                        self.inputs.setup.set(*setup);
                        // The example's short training and missing fraction suit no real slide.
                        if had_example {
                            self.reset_settings(Settings::default());
                        }
                    }
                    self.line.problems.write().extend(problems);
                }
                Reply::Failed(cause) => self.line.problems.write().push(cause),
                _ => {}
            }
        });
    }

    pub fn remove(self, role: Role) {
        if self.is_example() {
            self.reset_settings(Settings::default());
            self.inputs.edit_setup(|setup| *setup = Setup::default());
        } else {
            self.inputs.edit_setup(|setup| setup.replace(role, None));
        }
    }

    pub fn is_example(self) -> bool {
        self.inputs.setup.read().slides == Setup::example().slides
    }

    pub fn open_example(self) {
        self.line.problems.set(Vec::new());
        self.inputs.setup.set(Setup::example());
        self.inputs.then_check(async move {
            if let Reply::Settings(settings) = self.line.ask(|| Request::ExampleSettings).await {
                self.reset_settings(*settings);
            }
        });
    }

    pub fn reset_settings(self, settings: Settings) {
        self.invalid.write().clear();
        self.settings.set(settings);
    }

    /// Why the chosen method cannot use this reference, if it cannot.
    pub fn mismatch(self) -> Option<String> {
        let method = self.settings.read().method;
        self.inputs.preview.read().pairing.as_ref()?.suits(method).err().map(|error| error.to_string())
    }

    pub fn can_run(self) -> bool {
        let is_checked =
            self.inputs.preview.read().pairing.is_some() && self.inputs.pending.get() + self.evaluating.get() == 0;
        is_checked && self.invalid.read().is_empty() && self.mismatch().is_none()
    }

    /// Each slide is a request of its own, so that even a crash on one keeps the others' results.
    pub fn run(self) {
        let (setup, settings, backend) =
            (self.inputs.setup.get_untracked(), self.settings.get_untracked(), self.backend.get_untracked());
        let slides = self.inputs.preview.read_untracked().slides.clone();
        self.running.set(true);
        self.line.cancelled.set_value(false);
        self.ending.set(None);
        self.line.problems.write().clear();
        spawn_local(async move {
            let mut results = Vec::new();
            for (slide, preview) in slides.into_iter().enumerate() {
                let request = SpatialRequest { setup: setup.clone(), slide, settings: settings.clone(), backend };
                let outcome = match preview.obstacle {
                    Some(obstacle) => Err(obstacle),
                    None => self.map(request).await,
                };
                results.push(SlideResult { title: preview.title, outcome });
            }
            if self.line.cancelled.get_value() {
                self.ending.set(Some(Ending::Cancelled));
            }
            if results.iter().any(|result| result.outcome.is_ok()) {
                self.line.answers.write().clear();
                self.results.set(results);
            } else if !self.line.cancelled.get_value() {
                let causes = results.into_iter().filter_map(|result| result.outcome.err());
                self.ending.set(Some(Ending::Failed(Vec::from_iter(causes).join(" "))));
            }
            self.running.set(false);
        });
    }

    async fn map(self, request: SpatialRequest) -> Result<Arc<MapResult>, String> {
        self.mapping.set(request.slide);
        self.line.losses.write().clear();
        self.line.notes.write().clear();
        let request = || Request::Spatial(request.into());
        match if self.line.cancelled.get_value() { Reply::Cancelled } else { self.line.ask(request).await } {
            Reply::Mapped(result) => Ok(result.into()),
            Reply::Failed(cause) => Err(cause),
            _ => Err("The run was cancelled before this slide was mapped.".into()),
        }
    }

    /// Asks about a finished map. No run starts from this call until the reply has come.
    pub fn consult(self, request: Request) -> impl Future<Output = Reply> {
        *self.evaluating.write() += 1;
        async move {
            let reply = self.line.ask(|| request).await;
            *self.evaluating.write() -= 1;
            reply
        }
    }

    /// One of `result.genes` in each spot: scaled to 10,000 counts, then log1p. It waits for a run in hand.
    pub async fn gene_values(self, result: &MapResult, name: &str) -> Result<Vec<f32>, String> {
        match self.line.ask(|| Request::Gene { of: result.request.clone().into(), name: name.into() }).await {
            Reply::Gene(values) => Ok(values),
            Reply::Failed(cause) => Err(cause),
            _ => Err("Reading the gene was cancelled.".into()),
        }
    }

    /// The regions drawn on a result's slide. Tracks their changes.
    pub fn regions(self, result: &MapResult) -> Vec<Region> {
        self.with_drawn_regions(result, |all| all.iter().map(|drawn| drawn.region.clone()).collect())
    }

    pub fn with_drawn_regions<T>(self, result: &MapResult, read: impl FnOnce(&[DrawnRegion]) -> T) -> T {
        read(self.regions.read().get(result.input()).map_or(&[], Vec::as_slice))
    }

    pub fn edit_regions(self, result: &MapResult, edit: impl FnOnce(&mut Vec<DrawnRegion>)) {
        edit(self.regions.write().entry(result.input().clone()).or_default());
    }
}
