//! Step 3: the method, its preset and every parameter.

use leptos::prelude::*;

use super::state::State;
use crate::spatial::{KNOBS, Method, Preset, Settings};
use crate::ui::fields::{backend_field, list_field, number_field, tick_field};

/// The one number that spSeudoMap's users have to think about.
const MAIN_KNOB: &str = "missing_fraction";

#[component]
pub fn SettingsForm() -> impl IntoView {
    let state = State::current();
    let method = Memo::new(move |_| state.settings.read().method);
    let preset = Memo::new(move |_| state.settings.read().preset);
    let rebase = move |method, preset| state.reset_settings(state.settings.get_untracked().rebased(method, preset));
    let knobs = move |main: bool| {
        let shown = KNOBS.iter().filter(|knob| (knob.name == MAIN_KNOB) == main && knob.applies_to(method.get()));
        shown.map(|knob| number_field(knob, state.settings, state.invalid)).collect_view()
    };
    let methods =
        [(Method::Auto, "Automatic (recommended)"), (Method::SpSeudoMap, "spSeudoMap"), (Method::CellDart, "CellDART")];
    let presets = [(Preset::Tumour, "Tumour and other tissue"), (Preset::Brain, "Brain")];
    let help = "Automatic takes seconds, and finds out by itself whether the reference lacks some of the tissue's types. \
        The two published methods take minutes.";
    let method_field = list_field("Method", help, methods, method.into(), move |new| rebase(new, preset.get()));
    let preset_field = move || {
        let help = "The paper's settings for this kind of tissue.";
        let field = || list_field("Preset", help, presets, preset.into(), move |new| rebase(method.get(), new));
        method.get().needs_cells().then(field)
    };
    let rerun_field = move || {
        let help = "As the authors' program does. It takes about half as long again.";
        tick_field(
            "Run the extractor twice a step",
            help,
            state.settings,
            (|all| all.rerun_extractor, |all, on| all.rerun_extractor = on),
        )
    };
    view! {
        <section aria-labelledby="settings-title">
            <h2 id="settings-title"><span class="step">"3"</span>"Check the settings"</h2>
            <div class="fields">
                {method_field}
                {preset_field}
                {move || knobs(true)}
            </div>
            <details>
                <summary>"All settings"</summary>
                <div class="fields">
                    {backend_field(state.backend)}
                    {move || knobs(false)}
                    <Show when=move || method.get().needs_cells()>{rerun_field()}</Show>
                </div>
                <button class="link" on:click=move |_| state.reset_settings(Settings::new(method.get(), preset.get()))>
                    "Reset to the defaults"
                </button>
            </details>
        </section>
    }
}
