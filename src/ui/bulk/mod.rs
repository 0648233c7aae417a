//! Bulk: the make-up of a cohort's samples, and what it goes with.

mod inputs;
mod outcome;
mod questions;
mod run;
mod state;
mod survival;

use leptos::prelude::*;

use super::cell_types::CellTypes;
use super::progress::FloatingProgress;
pub use state::State;

#[component]
pub fn Page() -> impl IntoView {
    let state = State::current();
    let hint = "Each ticked type gets a fraction. Cells of any other type are reported as Others.";
    view! {
        <fieldset class="setup" disabled=move || state.running.get()>
            <inputs::Inputs/>
            <CellTypes state=state.inputs hint/>
        </fieldset>
        <run::Run/>
        <outcome::Outcome/>
        <FloatingProgress when=move || state.inputs.pending.get() + state.line.consulting.get() != 0/>
    }
}
