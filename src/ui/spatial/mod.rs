//! Spatial: maps a reference's cell types on one slide or several.

mod comparison;
mod evaluation;
mod inputs;
mod outcome;
mod results;
mod run;
mod settings;
mod slide_list;
mod state;
mod viewer;

use leptos::prelude::*;

use super::cell_types::CellTypes;
pub use state::State;

#[component]
pub fn Page() -> impl IntoView {
    let state = State::current();
    provide_context(viewer::Memory::default());
    let hint = "Each ticked type gets a map. All the rest of the tissue is reported as Others, except by CellDART.";
    view! {
        <fieldset class="setup" disabled=move || state.running.get()>
            <inputs::Inputs/>
            <CellTypes state=state.inputs hint/>
            <settings::SettingsForm/>
        </fieldset>
        <run::Run/>
        <For each=move || [state.projects.get()] key=|count| *count children=|_| outcome::Outcome()/>
    }
}
