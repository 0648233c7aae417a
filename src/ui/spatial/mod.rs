//! Spatial: maps a reference's cell types on one slide or several.

mod cell_types;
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

pub use state::State;

#[component]
pub fn Page() -> impl IntoView {
    let state = State::current();
    provide_context(viewer::Memory::default());
    view! {
        <fieldset class="setup" disabled=move || state.running.get()>
            <inputs::Inputs/>
            <cell_types::CellTypes/>
            <settings::SettingsForm/>
        </fieldset>
        <run::Run/>
        <outcome::Outcome/>
    }
}
