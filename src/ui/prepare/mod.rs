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

/// A numbered step of the workflow.
#[component]
fn Step(number: u8, title: &'static str, children: Children) -> impl IntoView {
    let id = format!("prepare-step-{number}");
    view! {
        <section aria-labelledby=id.clone()>
            <h2><span class="step">{number}</span><span id=id.clone()>{title}</span></h2>
            {children()}
        </section>
    }
}
