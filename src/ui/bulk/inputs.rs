//! Step 1: the drop zone, and a card for the reference and for the cohort.

use leptos::prelude::*;

use super::State;
use crate::jobs::Role;
use crate::ui::cell_types::Borrow;
use crate::ui::messages::problems;
use crate::ui::pickers::{FileButton, FileZone, Picks};
use crate::ui::sample::Sample;
use crate::ui::spatial;
use crate::ui::step::Step;

#[component]
pub fn Inputs() -> impl IntoView {
    let state = State::current();
    let take = move |files| state.add_files(files, None);
    let with_data = move || {
        let file = state.sample_data.get().filter(|_| state.result.read().is_none())?;
        Some(
            view! { <p class="hint">{state.line.file_name(file)}" is kept as the table of sample data, for after the run."</p> },
        )
    };
    view! {
        <Step number=1 title="Add your data">
            <FileZone take class="drop-zone" label="Drop zone">
                <p class="lead">"Drop a reference and a table of bulk samples here"</p>
                <p class="hint">"A table of survival or groups may come with them. The example is real blood from three people."</p>
                <div class="buttons">
                    <FileButton take title="Choose files" picks=Picks::Files/>
                    <button on:click=move |_| state.open_example()>"Open an example"</button>
                </div>
            </FileZone>
            {problems(move || state.line.problems.get())}
            <div class="cards">
                <Card role=Role::Reference title="Reference"
                    hint="Single cells, each labelled with its type. Or a signature matrix such as LM22, with a column for each type."/>
                <Card role=Role::Cohort title="Cohort"
                    hint="One table of genes and samples: counts, TPM, FPKM or microarray values, logged or not."/>
            </div>
            {with_data}
        </Step>
    }
}

#[component]
fn Card(role: Role, title: &'static str, hint: &'static str) -> impl IntoView {
    let state = State::current();
    let take = move |files| state.add_files(files, Some(role));
    let summary = Memo::new(move |_| match role {
        Role::Reference => state.inputs.preview.read().reference.clone(),
        Role::Slide | Role::Cohort => state.inputs.preview.read().slides.first()?.summary.clone(),
    });
    let contents = move || {
        match summary.get() {
        Some(summary) => {
            view! { <Sample summary role answer=move |topic, answer| state.inputs.edit_setup(|setup| setup.answer(role, 0, topic, answer))/> }.into_any()
        }
        None => view! { <p class="hint">{hint}</p> }.into_any(),
    }
    };
    view! {
        <FileZone take class="card" label=title>
            <h3>{title}</h3>
            {contents}
            <div class="buttons small">
                <FileButton take title="Choose files" picks=Picks::Files/>
                {(role == Role::Reference).then(|| view! { <Borrow state=state.inputs from=spatial::State::current().inputs.setup title="Use Spatial's"/> })}
                <Show when=move || !state.inputs.setup.read().inputs(role).is_empty()>
                    <button on:click=move |_| state.inputs.edit_setup(|setup| setup.replace(role, None))>"Remove"</button>
                </Show>
            </div>
        </FileZone>
    }
}
