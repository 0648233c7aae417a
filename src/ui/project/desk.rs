//! All the workflows' work as one project.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::store;
use crate::data::text;
use crate::jobs::{Download, DrawnRegion, Input, Opened, Project, Reply, Request, Stamp, Workflow};
use crate::ui::dropped::Dropped;
use crate::ui::line::{Exchange, Line};
use crate::ui::messages::Failure;
use crate::ui::view::Place;
use crate::ui::{browser, bulk, potency, prepare, spatial};

#[derive(Clone, Copy)]
pub struct Desk {
    pub line: Line,
    pub spatial: spatial::State,
    pub bulk: bulk::State,
    pub prepare: prepare::State,
    pub potency: potency::State,
    /// Of the inputs of the project that was opened, and those of them that are absent.
    stamps: RwSignal<BTreeMap<usize, Stamp>>,
    pub missing: RwSignal<Vec<(usize, Stamp)>>,
    saved: RwSignal<Mark>,
    pub is_kept: RwSignal<bool>,
    /// What was last done.
    pub news: RwSignal<Option<String>>,
    pub failure: Failure,
}

/// What would take work to make again. An example's result takes none.
#[derive(Default)]
struct Mark {
    results: Vec<(Place, Weak<dyn Any + Send + Sync>)>,
    regions: Vec<(Input, Vec<DrawnRegion>)>,
}

impl Mark {
    fn of(Project { spatial, bulk, prepare, potency, .. }: &Project) -> Self {
        let mut results = Vec::new();
        let mut add = |place, result: Arc<dyn Any + Send + Sync>, inputs: &[Input]| {
            results.extend(
                inputs.iter().any(|input| !input.places().is_empty()).then(|| (place, Arc::downgrade(&result))),
            );
        };
        spatial
            .results
            .iter()
            .flat_map(|slide| &slide.outcome)
            .for_each(|map| add(Place::Spatial, map.clone(), &map.request.setup.slides));
        bulk.result.iter().for_each(|made| add(Place::Bulk, made.clone(), &made.request.setup.slides));
        prepare.result.iter().for_each(|made| add(Place::Prepare, made.clone(), &made.request.setup.samples));
        potency.result.iter().for_each(|made| add(Place::Potency, made.clone(), &made.request.setup.samples));
        potency.trained.iter().for_each(|made| add(Place::Potency, made.clone(), &potency.studies.samples));
        Self {
            results,
            regions: spatial
                .regions
                .iter()
                .filter(|(input, drawn)| !input.places().is_empty() && !drawn.is_empty())
                .cloned()
                .collect(),
        }
    }
}

impl Desk {
    pub fn new(exchange: Exchange) -> Self {
        let desk = Self {
            line: exchange.line(Place::Project),
            spatial: spatial::State::new(exchange.line(Place::Spatial)),
            bulk: bulk::State::new(exchange.line(Place::Bulk)),
            prepare: prepare::State::new(exchange.line(Place::Prepare)),
            potency: potency::State::new(exchange.line(Place::Potency)),
            stamps: RwSignal::default(),
            missing: RwSignal::default(),
            saved: RwSignal::default(),
            is_kept: RwSignal::default(),
            news: RwSignal::default(),
            failure: Failure::default(),
        };
        Effect::new(move || {
            if let Some(files) = exchange.dropped_project.get() {
                exchange.dropped_project.set(None);
                untrack(|| desk.open(files));
            }
        });
        spawn_local(async move { desk.is_kept.set(store::is_kept().await.unwrap_or(false)) });
        desk
    }

    pub fn current() -> Self {
        expect_context()
    }

    pub fn project(self) -> Project {
        let answers = [(Workflow::Spatial, self.spatial.line), (Workflow::Bulk, self.bulk.line)].into_iter();
        Project {
            inputs: self.stamps.get(),
            spatial: self.spatial.work(),
            bulk: self.bulk.work(),
            prepare: self.prepare.work(),
            potency: self.potency.work(),
            answers: answers
                .flat_map(|(of, line)| line.answers.get().into_iter().map(move |report| (of, report)))
                .collect(),
        }
    }

    pub fn input_bytes(self) -> u64 {
        self.missing.track();
        self.project()
            .places()
            .into_iter()
            .filter_map(|place| self.line.engine().file(place))
            .map(|file| file.size() as u64)
            .sum()
    }

    pub fn is_at_work(self) -> bool {
        self.spatial.is_at_work()
            || self.bulk.running.get()
            || self.prepare.running.get().is_some()
            || self.potency.is_locked()
    }

    pub fn is_unsaved(self) -> bool {
        self.has_unsaved(None)
    }

    /// In one workflow, or in any.
    fn has_unsaved(self, within: Option<Place>) -> bool {
        let (now, saved, counts) =
            (Mark::of(&self.project()), self.saved.read(), |place| within.is_none_or(|only| only == place));
        let is_new = |(place, result): &(Place, Weak<_>)| {
            counts(*place) && !saved.results.iter().any(|(_, kept)| kept.ptr_eq(result))
        };
        now.results.iter().any(is_new) || counts(Place::Spatial) && now.regions != saved.regions
    }

    /// Asks the user if that would lose anything.
    pub fn may_replace(self, within: Option<Place>) -> bool {
        let question = "This replaces results that you have not saved. Go on?";
        !self.has_unsaved(within) || window().confirm_with_message(question).unwrap_or(false)
    }

    async fn ask(self, request: Request) -> Reply {
        self.line.problems.write().clear();
        self.news.set(None);
        let reply = self.line.consult(|| Some(request)).await;
        if let Reply::Failed(cause) = &reply {
            self.line.problems.set(vec![cause.clone()]);
        }
        reply
    }

    pub async fn make(self, request: Request) -> Option<Download> {
        if let Reply::Files(mut files) = self.ask(request).await { files.pop() } else { None }
    }

    pub fn save(self, with_inputs: bool, in_browser: bool) {
        let project = untrack(|| self.project());
        let mark = Mark::of(&project);
        spawn_local(async move {
            let Some(file) = self.make(Request::SaveProject { project: project.into(), with_inputs }).await else {
                return;
            };
            let saving = async {
                let blob = browser::blob(&file.bytes, "application/octet-stream")?;
                if in_browser {
                    store::keep(&blob).await.map(|()| self.is_kept.set(true))
                } else {
                    browser::save(&blob, &file.name)
                }
            };
            self.failure.report(saving.await.map(|()| self.saved.set(mark)));
        });
    }

    pub fn open_kept(self) {
        spawn_local(async move {
            self.failure.report(store::kept().await.map(|file| untrack(|| self.open(vec![(store::NAME.into(), file)]))))
        });
    }

    pub fn erase(self) {
        spawn_local(async move {
            self.failure.report(store::erase().await.map(|()| {
                // The kept project may have been the only copy.
                if self.is_kept.get_untracked() {
                    self.saved.set(Mark::default());
                }
                self.is_kept.set(false);
            }));
        });
    }

    /// A project, or the inputs that the open one lacks.
    pub fn take(self, files: Dropped) {
        Place::Project.show();
        if !self.line.accepts(&files, untrack(|| self.is_at_work())) {
            return;
        }
        let wanted = self.missing.get_untracked();
        if wanted.is_empty() {
            let advice = "This is no project, whose name ends in .unblend. To analyse data, choose a workflow above and drop it there.";
            return self.line.problems.set(vec![advice.into()]);
        }
        let files = self.line.register(files);
        spawn_local(async move {
            let Reply::Recognised(pairs) = self.ask(Request::Recognise { wanted, files }).await else { return };
            if pairs.is_empty() {
                return self
                    .line
                    .problems
                    .set(vec!["None of these files is one that the project was made from.".into()]);
            }
            self.line
                .engine()
                .change_files(|slots| {
                    pairs.iter().for_each(|&[absent, found]| slots[absent].1 = slots[found].1.clone())
                })
                .await;
            self.missing.write().retain(|(place, _)| pairs.iter().all(|[filled, _]| filled != place));
            self.news.set(Some(format!("Found {}.", text::count(pairs.len(), "input file"))));
            self.take_up(untrack(|| self.project()));
        });
    }

    fn open(self, files: Dropped) {
        Place::Project.show();
        if self.is_at_work() {
            return self
                .line
                .problems
                .set(vec!["A project cannot be opened during a run. Cancel it, or let it finish.".into()]);
        }
        let file = self.line.register(files)[0];
        spawn_local(async move {
            let Reply::Opened(opened) = self.ask(Request::OpenProject(file)).await else { return };
            let Opened { project, files } = *opened;
            if !untrack(|| !self.is_at_work() && self.may_replace(None)) {
                return;
            }
            let mut slots = vec![(String::new(), None); project.inputs.keys().last().map_or(0, |last| last + 1)];
            project.inputs.iter().for_each(|(&place, stamp)| slots[place].0.clone_from(&stamp.path));
            for (place, bytes) in files {
                slots[place].1 = browser::file(&bytes, project.inputs[&place].name()).ok();
            }
            self.missing
                .set(project.inputs.clone().into_iter().filter(|(place, _)| slots[*place].1.is_none()).collect());
            self.line.engine().change_files(|present| *present = slots).await;
            self.saved.set(Mark::of(&project));
            let Project { spatial, bulk, prepare, potency, .. } = &project;
            let made = [
                !spatial.results.is_empty(),
                bulk.result.is_some(),
                prepare.result.is_some(),
                potency.result.is_some(),
            ];
            let places = [Place::Spatial, Place::Bulk, Place::Prepare, Place::Potency].into_iter().zip(made);
            let places = text::some_of(places.filter(|(_, is_made)| *is_made).map(|(place, _)| place.title()), 4);
            self.news.set(Some(if places.is_empty() {
                "The project is open.".into()
            } else {
                format!("The project is open, with results in {places}.")
            }));
            self.take_up(project);
        });
    }

    fn take_up(self, Project { inputs, spatial, bulk, prepare, potency, answers }: Project) {
        self.stamps.set(inputs);
        self.spatial.restore(spatial);
        self.bulk.restore(bulk);
        self.prepare.restore(prepare);
        self.potency.restore(potency);
        for (workflow, line) in [(Workflow::Spatial, self.spatial.line), (Workflow::Bulk, self.bulk.line)] {
            line.answers
                .set(answers.iter().filter(|(of, _)| *of == workflow).map(|(_, report)| Arc::clone(report)).collect());
        }
    }
}
