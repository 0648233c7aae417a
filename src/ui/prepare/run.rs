//! Step 4: the settings of the clustering, and Run.

use leptos::html::Div;
use leptos::prelude::*;

use super::runs::Standing;
use super::{State, Step, knob_field};
use crate::prepare::{self, KNOBS, Settings};
use crate::ui::fields::{backend_field, tick_field};
use crate::ui::messages::note_list;
use crate::ui::progress::{ProgressBar, ThreadsHint};

/// The one number that most users have to think about.
const MAIN_KNOB: &str = "resolution";

#[component]
pub fn RunStep() -> impl IntoView {
    let (state, below) = (State::current(), NodeRef::<Div>::new());
    let expert = KNOBS.iter().filter(|knob| {
        matches!(knob.scope, prepare::Step::Clusters | prepare::Step::StemCells) && knob.name != MAIN_KNOB
    });
    let help = "Removes each gene's trend with a cell's total count, before the cells are compared.";
    let regress = tick_field(
        "Regress on total counts",
        help,
        state.settings,
        (|all| all.regress_totals, |all, on| all.regress_totals = on),
    );
    let reset = move |_| state.reset_settings(Settings { cancer: state.settings.get().cancer, ..Settings::default() });
    let run = move |_| {
        state.run(move || {
            request_animation_frame(move || _ = below.get_untracked().map(|below| below.scroll_into_view()))
        })
    };
    let remark = move || {
        let of_result = match state.standing() {
            Standing::Current => "The result below is up to date.",
            _ => "Only the steps after a change run again.",
        };
        state.hindrance().or_else(|| state.cell_layers.read().is_some().then(|| of_result.into()))
    };
    // With a result on the page, its banner says this.
    let ending = move || state.ending().filter(|_| state.cell_layers.read().is_none()).map(|ending| ending.view("run"));
    view! {
        <Step number=4 title="Cluster and label">
            <fieldset class="setup" disabled=move || state.is_locked()>
                <div class="fields">{knob_field(state, MAIN_KNOB)}</div>
                <details>
                    <summary>"All settings"</summary>
                    <div class="fields">
                        {expert.map(|knob| knob_field(state, knob.name)).collect_view()}
                        {backend_field(state.backend)}
                        {regress}
                    </div>
                    <button class="link" on:click=reset>"Reset to the defaults"</button>
                </details>
            </fieldset>
            <div class="start">
                <Show when=move || state.is_first_run() fallback=move || view! {
                    <div class="buttons">
                        <button class="primary" disabled=move || !state.can_run() on:click=run>"Run"</button>
                        <span class="hint">{remark}</span>
                    </div>
                }>
                    <ProgressBar/>
                    {move || note_list(state.line.notes.get())}
                </Show>
            </div>
            <div role="alert">{ending}</div>
            <ThreadsHint/>
        </Step>
        <div node_ref=below></div>
    }
}
