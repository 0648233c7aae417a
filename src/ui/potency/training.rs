//! Training a model of one's own.

use std::sync::Arc;

use leptos::prelude::*;

use super::State;
use super::samples::Samples;
use super::state::Work;
use crate::jobs::TrainingResult;
use crate::ui::browser;
use crate::ui::fields::tick_field;
use crate::ui::file_card::fact_list;
use crate::ui::messages::{Failure, note_list};
use crate::ui::progress::ProgressBar;
use crate::ui::report::ReportView;

#[component]
pub fn Training() -> impl IntoView {
    let state = State::current();
    let programmes = tick_field(
        "Use gene programmes",
        "Bundled markers of stem and mature cells, which help with tissues that your studies lack.",
        state.settings,
        (|all| all.uses_programmes, |all, on| all.uses_programmes = on),
    );
    let screening = tick_field(
        "Screen cells with SCENT",
        "Leaves out of training the cells whose entropy rate contradicts their label.",
        state.settings,
        (|all| all.screens_cells, |all, on| all.screens_cells = on),
    );
    view! {
        <section aria-label="Train your own model">
            <details>
                <summary>"Train your own model"</summary>
                <p class="hint">
                    "Give three or more studies. Each needs a column that labels its cells pluripotent, multipotent, unipotent or "
                    "differentiated, in its file or in a table beside it. Five kinds of model are compared, on each study held out in turn."
                </p>
                <fieldset class="setup" disabled=move || state.is_locked()>
                    <Samples list=state.studies label="Studies" lead="Drop your labelled studies here, one in each file"/>
                    <div class="fields start">{programmes}{screening}</div>
                </fieldset>
                <div class="start">
                    <Show when=move || state.running.get() != Some(Work::Training) fallback=|| view! { <ProgressBar/> }>
                        <button class="primary" disabled=move || state.is_locked() || !state.studies.is_ready() on:click=move |_| state.train()>"Train"</button>
                    </Show>
                </div>
                <div role="alert">{move || state.ending(Work::Training).map(|ending| ending.view("training"))}</div>
                {move || state.trained.get().map(|result| view! { <Trained result/> })}
            </details>
        </section>
    }
}

#[component]
fn Trained(result: Arc<TrainingResult>) -> impl IntoView {
    let (state, failure, stored) = (State::current(), Failure::default(), StoredValue::new(Arc::clone(&result)));
    let registered = RwSignal::new(None);
    let take_up = move |_| {
        let model = &stored.read_value().downloads[0];
        failure.report(browser::file(&model.bytes, &model.name).map(|file| {
            registered.set(state.line.register(vec![(model.name.clone(), file)]).first().copied());
            state.model_file.set(registered.get_untracked());
        }));
    };
    let is_in_use = move || registered.get().is_some() && registered.get() == state.model_file.get();
    let files = result.downloads.iter().enumerate().map(|(index, file)| {
        view! { <button on:click=move |_| failure.save(&stored.read_value().downloads[index])>"↓ " {file.name.clone()}</button> }
    });
    let [families, studies] = result.reports.clone().map(Arc::new);
    view! {
        <div class="divided">
            <h3>"Your model"</h3>
            {fact_list(result.card.0.clone())}
            <div class="buttons small">
                <button class="primary" disabled=move || is_in_use() || state.is_locked() on:click=take_up>"Use it in step 2"</button>
                {files.collect_view()}
                <span class="hint">{move || is_in_use().then_some("It is in use. ")} "Save the model to keep it, or to use it in Prepare."</span>
            </div>
            {failure.view()}
            {note_list(result.notes.clone())}
            <ReportView report=families shows_table=true/>
            <ReportView report=studies/>
        </div>
    }
}
