//! A list of samples: the zone to drop them in, and a card for each.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::jobs::{CellSetup, Reply, Request, Role, Summary};
use crate::ui::dropped::Dropped;
use crate::ui::line::Line;
use crate::ui::messages::problems;
use crate::ui::pickers::{FileButton, FileZone, Picks};
use crate::ui::sample::{FORMATS, Sample};

#[derive(Clone, Copy)]
pub struct SampleList {
    line: Line,
    is_locked: Signal<bool>,
    pub setup: RwSignal<CellSetup>,
    pub summaries: RwSignal<Vec<Summary>>,
    /// Changes whose summaries have not come yet.
    pub pending: RwSignal<usize>,
    problems: RwSignal<Vec<String>>,
}

impl SampleList {
    pub fn new(line: Line, is_locked: Signal<bool>) -> Self {
        let (setup, summaries, pending, problems) = Default::default();
        Self { line, is_locked, setup, summaries, pending, problems }
    }

    pub fn is_ready(self) -> bool {
        self.pending.get() == 0 && !self.setup.read().samples.is_empty()
    }

    fn then_describe(self, work: impl Future<Output = ()> + 'static) {
        *self.pending.write() += 1;
        self.problems.write().clear();
        spawn_local(async move {
            work.await;
            match self.line.ask(|| Request::Describe(self.setup.get_untracked().samples)).await {
                Reply::Described(summaries) => self.summaries.set(summaries),
                reply => {
                    self.summaries.write().clear();
                    self.problems.write().extend(if let Reply::Failed(cause) = reply { Some(cause) } else { None });
                }
            }
            *self.pending.write() -= 1;
        });
    }

    pub fn replace(self, setup: CellSetup) {
        self.setup.set(setup);
        self.then_describe(async {});
    }

    pub fn add_files(self, files: Dropped) {
        if !self.line.accepts(&files, self.is_locked.get_untracked()) {
            return;
        }
        let files = self.line.register(files);
        self.then_describe(async move {
            match self.line.ask(|| Request::AddCells { setup: self.setup.get_untracked(), files }).await {
                Reply::CellsAdded { setup, problems } => {
                    self.setup.set(*setup);
                    self.problems.set(problems);
                }
                Reply::Failed(cause) => self.problems.set(vec![cause]),
                _ => {}
            }
        });
    }

    /// The chosen columns may have been that sample's.
    fn remove(self, index: usize) {
        let mut samples = self.setup.get_untracked().samples;
        _ = (index < samples.len()).then(|| samples.remove(index));
        self.replace(CellSetup { samples, ..CellSetup::default() });
    }
}

/// The children are further buttons.
#[component]
pub fn Samples(
    list: SampleList,
    label: &'static str,
    lead: &'static str,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let (take, count) = (move |files| list.add_files(files), Memo::new(move |_| list.setup.read().samples.len()));
    let card = move |index: usize| {
        let summary = Memo::new(move |_| list.summaries.read().get(index).cloned());
        let answer = move |topic, answer: &str| {
            list.setup.write().answer(index, topic, answer);
            list.then_describe(async {});
        };
        view! {
            <div class="card" role="group" aria-label=format!("File {}", index + 1)>
                <div class="title-row">
                    <h3>"File " {index + 1}<Show when=move || list.setup.read().is_example()><span class="badge">"Simulated"</span></Show></h3>
                    <button class="link" disabled=move || list.pending.get() != 0 on:click=move |_| list.remove(index)>"Remove"</button>
                </div>
                {move || summary.get().map(|summary| view! { <Sample summary role=Role::Reference answer/> })}
            </div>
        }
    };
    view! {
        <FileZone take class="drop-zone" label>
            <p class="lead">{lead}</p>
            <p class="hint">"Cell Ranger folders, " {FORMATS}</p>
            <div class="buttons">
                <FileButton take title="Choose files" picks=Picks::Files/>
                <FileButton take title="Choose a folder" picks=Picks::Folder/>
                {children.map(|children| children())}
            </div>
        </FileZone>
        {problems(move || list.problems.get())}
        <div class="cards samples" class:hidden=move || count.get() == 0>
            <For each=move || 0..count.get() key=|index| *index children=card/>
        </div>
        <Show when=move || { count.get() > 1 }>
            <button class="link" on:click=move |_| list.replace(CellSetup::default())>"Remove all"</button>
        </Show>
    }
}
