//! Step 3: the method, its preset and every parameter.

use leptos::prelude::*;

use super::state::State;
use crate::jobs::BackendChoice;
use crate::spatial::{KNOBS, Knob, Method, Preset, Settings};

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
        shown.map(|knob| view! { <NumberField knob/> }).collect_view()
    };
    let methods =
        [(Method::Auto, "Automatic (recommended)"), (Method::SpSeudoMap, "spSeudoMap"), (Method::CellDart, "CellDART")];
    let presets = [(Preset::Tumour, "Tumour and other tissue"), (Preset::Brain, "Brain")];
    let backends = [
        (BackendChoice::Auto, "Automatic"),
        (BackendChoice::Gpu, "Graphics card (WebGPU)"),
        (BackendChoice::Cpu, "Processor (CPU)"),
    ];
    let help = "Automatic takes seconds, and finds out by itself whether the reference lacks some of the tissue's types. \
        The two published methods take minutes.";
    let method_field = list_field("Method", help, methods, method.into(), move |new| rebase(new, preset.get()));
    let preset_field = move || {
        let help = "The paper's settings for this kind of tissue.";
        let field = || list_field("Preset", help, presets, preset.into(), move |new| rebase(method.get(), new));
        method.get().needs_cells().then(field)
    };
    let help = "The processor takes over if there is no graphics card.";
    let backend_field =
        list_field("Compute on", help, backends, state.backend.into(), move |new| state.backend.set(new));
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
                    {backend_field}
                    {move || knobs(false)}
                    <Show when=move || method.get().needs_cells()><div class="field">
                        <label class="tick">
                            <input type="checkbox" prop:checked=move || state.settings.read().rerun_extractor
                                on:change=move |event| state.settings.write().rerun_extractor = event_target_checked(&event)/>
                            "Run the extractor twice a step"
                        </label>
                        <p class="hint">"As the authors' program does. It takes about half as long again."</p>
                    </div></Show>
                </div>
                <button class="link" on:click=move |_| state.reset_settings(Settings::new(method.get(), preset.get()))>
                    "Reset to the defaults"
                </button>
            </details>
        </section>
    }
}

fn list_field<T: Copy + PartialEq + Send + Sync + 'static, const N: usize>(
    title: &'static str,
    help: &'static str,
    options: [(T, &'static str); N],
    chosen: Signal<T>,
    choose: impl Fn(T) + 'static,
) -> impl IntoView {
    let change = move |event| {
        let text = event_target_value(&event);
        options.iter().filter(|option| option.1 == text).for_each(|option| choose(option.0));
    };
    let items =
        options.map(|(value, text)| view! { <option prop:selected=move || chosen.get() == value>{text}</option> });
    view! {
        <div class="field">
            <label><span>{title}</span><select on:change=change>{items}</select></label>
            <p class="hint">{help}</p>
        </div>
    }
}

#[component]
fn NumberField(knob: &'static Knob) -> impl IntoView {
    let state = State::current();
    let error = Memo::new(move |_| state.invalid.read().get(knob.name).cloned());
    let typed = RwSignal::new(String::new());
    // What the user typed stays while it is wrong, or is another spelling of the value.
    Effect::new(move || {
        let value = knob.get(&state.settings.read());
        if error.read().is_none() && typed.read_untracked().parse().ok() != value {
            typed.set(value.map(|value| value.to_string()).unwrap_or_default());
        }
    });
    let take = move |event| {
        let field: web_sys::HtmlInputElement = event_target(&event);
        // A number box also reads as empty while it holds something that is no number.
        let (text, is_valid) = (field.value(), field.check_validity());
        let value = (!text.is_empty() || !is_valid).then(|| text.parse().unwrap_or(f64::NAN));
        let outcome = knob.set(&mut state.settings.write(), value);
        *typed.write_untracked() = text;
        match outcome {
            Ok(()) => state.invalid.write().remove(knob.name),
            Err(error) => state.invalid.write().insert(knob.name, error.to_string()),
        };
    };
    view! {
        <div class="field">
            <label>
                <span>{knob.title}</span>
                <input type="number" min=knob.least max=knob.most step=if knob.whole { "1" } else { "any" }
                    placeholder=knob.optional.then_some("estimated") prop:value=typed on:input=take aria-invalid=move || error.read().is_some().to_string()/>
            </label>
            <p class="hint" class:wrong=move || error.read().is_some()>{move || error.get().unwrap_or_else(|| knob.help.into())}</p>
        </div>
    }
}
