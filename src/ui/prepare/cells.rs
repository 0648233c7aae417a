//! Step 1: the drop zone, a card for each sample, and the columns that tell batches and lanes apart.

use leptos::prelude::*;

use super::{State, Step};
use crate::data::text;
use crate::jobs::{CellSetup, Role};
use crate::ui::fields::{column_options, list_field};
use crate::ui::messages::{note_list, problems};
use crate::ui::pickers::{FileButton, FileZone, Picks};
use crate::ui::sample::{FORMATS, Sample};

#[component]
pub fn Cells() -> impl IntoView {
    let state = State::current();
    let take = move |files| state.add_files(files);
    let samples = Memo::new(move |_| state.setup.read().samples.len());
    let lead = move || match samples.get() == 0 || state.setup.read().is_example() {
        true => "Drop your single cells here: one sample, or several samples or lanes",
        false => "Drop more samples or lanes here, or a table of labels",
    };
    // Once the cells have been read, what is left to go wrong concerns their labels.
    let obstacle = move || state.survey.read().obstacle.clone().filter(|_| state.quality.read().is_none());
    let batch = column_field(
        state,
        ["Batch column", "None: align nothing"],
        "Usually the patient or the run. Harmony aligns these groups, so that cells cluster by type and not by batch.",
        (|setup| &setup.batch, |setup, column| setup.batch = column),
    );
    let lane = column_field(
        state,
        ["Lane column", "None: go by samples and batches"],
        "The cells that were captured together. Doublets are sought within each lane.",
        (|setup| &setup.lane, |setup, column| setup.lane = column),
    );
    let has_columns = Memo::new(move |_| !state.survey.read().columns.is_empty());
    view! {
        <Step number=1 title="Add your cells">
            <FileZone take class="drop-zone" label="Drop zone">
                <p class="lead">{lead}</p>
                <p class="hint">"Raw counts in Cell Ranger folders, " {FORMATS}</p>
                <div class="buttons">
                    <FileButton take title="Choose files" picks=Picks::Files/>
                    <FileButton take title="Choose a folder" picks=Picks::Folder/>
                    <button on:click=move |_| state.open_example()>"Open an example"</button>
                </div>
            </FileZone>
            {problems(move || state.line.problems.get())}
            <div class="cards samples" class:hidden=move || samples.get() == 0>
                <For each=move || 0..samples.get() key=|index| *index let:index><Card index/></For>
            </div>
            <Show when=move || { samples.get() > 1 }>
                <p class="hint">
                    {move || text::count(samples.get(), "sample")} " load as one set. "
                    <button class="link" on:click=move |_| state.remove_all()>"Remove all"</button>
                </p>
            </Show>
            {move || note_list(state.survey.read().notes.clone())}
            {problems(obstacle)}
            <Show when=move || state.is_unread.get()>
                <div class="buttons small start"><button on:click=move |_| state.edit_setup(|_| {})>"Read them again"</button></div>
            </Show>
            <div class="fields start" class:hidden=move || !has_columns.get()>{batch}{lane}</div>
        </Step>
    }
}

#[component]
fn Card(index: usize) -> impl IntoView {
    let state = State::current();
    let summary = Memo::new(move |_| state.survey.read().samples.get(index).cloned());
    let answer = move |topic, answer: &str| state.edit_setup(|setup| setup.answer(index, topic, answer));
    view! {
        <div class="card" role="group" aria-label=format!("Sample {}", index + 1)>
            <div class="title-row">
                <h3>"Sample " {index + 1}<Show when=move || state.setup.read().is_example()><span class="badge">"Simulated"</span></Show></h3>
                // Until the survey has come, the cards may be older than the setup.
                <button class="link" disabled=move || state.pending.get() != 0 on:click=move |_| state.remove_sample(index)>"Remove"</button>
            </div>
            {move || summary.get().map(|summary| view! { <Sample summary role=Role::Reference answer/> })}
        </div>
    }
}

type ColumnAccess = (fn(&CellSetup) -> &Option<String>, fn(&mut CellSetup, Option<String>));

/// A choice among the cells' columns. The second text is that of choosing none.
pub fn column_field(
    state: State,
    [title, none]: [&'static str; 2],
    help: &'static str,
    (read, store): ColumnAccess,
) -> AnyView {
    let chosen = Memo::new(move |_| read(&state.setup.read()).clone());
    let options = Memo::new(move |_| column_options(none, &state.survey.read().columns, chosen.get()));
    let choose = move |column| state.edit_setup(|setup| store(setup, column));
    (move || list_field(title, help, options.get(), chosen.into(), choose)).into_any()
}
