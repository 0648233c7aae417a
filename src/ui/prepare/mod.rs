//! Prepare: from raw cells to a labelled reference, with its cancer stem cells.

mod cells;
mod labels;
mod outcome;
mod quality;
mod run;
mod runs;
mod state;
mod thresholds;

use leptos::prelude::*;

use super::fields::number_field;
use super::progress::FloatingProgress;
use super::step::Step;
use crate::prepare::{KNOBS, Knob};
pub use state::State;

#[component]
pub fn Page() -> impl IntoView {
    let state = State::current();
    state.apply_edits_as_they_come();
    view! {
        <fieldset class="setup" disabled=move || state.is_locked()>
            <cells::Cells/>
            <quality::Quality/>
            <labels::Labels/>
        </fieldset>
        <run::RunStep/>
        <outcome::Outcome/>
        <FloatingProgress when=move || state.is_at_work() && !state.is_first_run()/>
    }
}

fn knob(name: &str) -> &'static Knob {
    KNOBS.iter().find(|knob| knob.name == name).expect("the page names only knobs that exist")
}

fn knob_field(state: State, name: &str) -> AnyView {
    number_field(knob(name), state.settings, state.invalid).into_any()
}
