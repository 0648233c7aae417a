//! Potency: the stem-cell state of each cell, and the training of a model for that.

mod outcome;
mod samples;
mod state;
mod training;

use leptos::prelude::*;

use super::fields::{backend_field, column_options, list_field};
use super::file_card::{FileCard, fact_list};
use super::messages::problems;
use super::progress::{FloatingProgress, ProgressBar, ThreadsHint};
use super::step::Step;
use crate::jobs::{CellSetup, PotencyRequest};
use samples::Samples;
pub use state::State;
use state::Work;

#[component]
pub fn Page() -> impl IntoView {
    let state = State::current();
    state.follow_the_model();
    let label = column_field(
        state,
        ["Sum up by", "Clusters alone"],
        "A column of labels, such as cell types. It has no part in the calls.",
        |setup| &mut setup.label,
    );
    let batch = column_field(
        state,
        ["Batch column", "None: align nothing"],
        "The UMAP and the clusters align these groups. The calls do not.",
        |setup| &mut setup.batch,
    );
    let has_columns = move || state.cells.summaries.read().iter().any(|sample| !sample.columns.is_empty());
    let prepare = super::prepare::State::current();
    let of_prepare = move || {
        let CellSetup { samples, batch, label, .. } = Some(prepare.setup.get()).filter(|setup| !setup.is_example())?;
        (!samples.is_empty() && samples != state.cells.setup.read().samples).then(|| CellSetup {
            samples,
            batch,
            label,
            ..CellSetup::default()
        })
    };
    let is_running = move || state.running.get() == Some(Work::Calls);
    view! {
        <fieldset class="setup" disabled=move || state.is_locked()>
            <Step number=1 title="Add your cells">
                <Samples list=state.cells label="Drop zone" lead="Drop single cells or bulk samples here: human or mouse, counts or normalised values">
                    <button on:click=move |_| state.cells.replace(PotencyRequest::example().setup)>"Open an example"</button>
                    {move || of_prepare().map(|setup| view! { <button on:click=move |_| state.cells.replace(setup.clone())>"Use Prepare's cells"</button> })}
                </Samples>
                {problems(move || state.line.problems.get())}
                <div class="fields start" class:hidden=move || !has_columns()>{label}{batch}</div>
            </Step>
            <Step number=2 title="Choose the model"><Models/></Step>
        </fieldset>
        <Step number=3 title="Call their states">
            <Show when=move || !is_running() fallback=|| view! { <ProgressBar/> }>
                <div class="buttons">
                    <button class="primary" disabled=move || !state.can_run() on:click=move |_| state.run()>"Run"</button>
                    <span class="hint">{move || state.cells.setup.read().samples.is_empty().then_some("A run needs cells.")}</span>
                </div>
            </Show>
            <div role="alert">{move || state.ending(Work::Calls).map(|ending| ending.view("run"))}</div>
            <ThreadsHint/>
        </Step>
        <outcome::Outcome/>
        <training::Training/>
        <FloatingProgress when=move || state.is_reading()/>
    }
}

/// The second text is that of choosing none.
fn column_field(
    state: State,
    [title, none]: [&'static str; 2],
    help: &'static str,
    field: fn(&mut CellSetup) -> &mut Option<String>,
) -> AnyView {
    let chosen = Memo::new(move |_| field(&mut state.cells.setup.get()).take());
    let options = Memo::new(move |_| {
        let first = state.cells.summaries.read().first().map(|sample| sample.columns.clone());
        column_options(none, &first.unwrap_or_default(), chosen.get())
    });
    let choose = move |column| *field(&mut state.cells.setup.write()) = column;
    (move || list_field(title, help, options.get(), chosen.into(), choose)).into_any()
}

#[component]
fn Models() -> impl IntoView {
    let state = State::current();
    let is_locked = Signal::derive(move || state.is_locked());
    let facts = Signal::derive(move || state.model.get().unwrap_or_default());
    view! {
        <div class="cards">
            <FileCard title="Model" button="Use your own model" file=state.model_file choose=move |file| state.model_file.set(file) is_locked facts>
                <div class="field"><span>"The bundled model"</span></div>
                {move || fact_list(facts.get())}
                <p class="hint">
                    "It was trained on normal cells, whose potency labels a language model assigned. "
                    "A call says what a cell's genes look like, and only an experiment shows what it can become."
                </p>
            </FileCard>
            <FileCard title="Interaction network" button="Use your own network" file=state.network_file
                choose=move |file| state.network_file.set(file) is_locked facts=Vec::new()>
                <div class="field"><span>"Interaction network"</span></div>
                <p class="hint">
                    "SCENT's entropy rate and CCAT are measured on proteins that bind each other, from STRING. "
                    "They are a second opinion, and change no call. Your own file has a pair of genes in each row."
                </p>
            </FileCard>
        </div>
        {problems(move || state.model.get().err())}
        <details><summary>"All settings"</summary><div class="fields">{backend_field(state.backend)}</div></details>
    }
}
