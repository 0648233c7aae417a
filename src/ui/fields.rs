//! The fields of forms: lists, ticks and numbers.

use std::collections::BTreeMap;

use leptos::prelude::*;

use crate::data::{Knob, text};
use crate::jobs::{BackendChoice, Column};

/// The settings whose boxes hold something unusable, with the reasons.
pub type Invalid = RwSignal<BTreeMap<&'static str, String>>;

/// A labelled list, which prompts while nothing is chosen.
#[component]
pub fn Select(title: &'static str, options: Vec<String>, chosen: Option<String>) -> impl IntoView {
    let prompt = chosen.is_none().then(|| view! { <option selected disabled>"Choose…"</option> });
    let unanswered = chosen.is_none();
    let options = options.into_iter().map(|option| {
        let selected = chosen.as_ref() == Some(&option);
        view! { <option value=option.clone() selected=selected prop:selected=selected>{option.clone()}</option> }
    });
    view! {
        <label class="choice" class:unanswered=unanswered>
            <span>{title}</span>
            <select>{prompt}{options.collect_view()}</select>
        </label>
    }
}

/// Each option is a value with its text.
pub fn list_field<T: Clone + PartialEq + Send + Sync + 'static>(
    title: &'static str,
    help: &'static str,
    options: impl IntoIterator<Item = (T, impl Into<String>)>,
    chosen: Signal<T>,
    choose: impl Fn(T) + 'static,
) -> impl IntoView {
    let (values, texts): (Vec<_>, Vec<String>) = options.into_iter().map(|(value, text)| (value, text.into())).unzip();
    let items = values.clone().into_iter().zip(texts).map(|(value, text)| {
        view! { <option prop:selected=move || chosen.get() == value>{text}</option> }
    });
    let change = move |event| {
        let place = event_target::<web_sys::HtmlSelectElement>(&event).selected_index();
        values.get(place as usize).cloned().into_iter().for_each(&choose);
    };
    view! {
        <div class="field">
            <label><span>{title}</span><select on:change=change>{items.collect_view()}</select></label>
            <p class="hint">{help}</p>
        </div>
    }
}

/// For a list of columns. `none` is the text of choosing none, and the chosen one stays even if it is not among them.
pub fn column_options(none: &str, columns: &[Column], chosen: Option<String>) -> Vec<(Option<String>, String)> {
    let mut options = vec![(None, none.to_owned())];
    options.extend(columns.iter().map(|Column { name, groups }| {
        (Some(name.clone()), format!("{} ({})", text::excerpt(name), text::count(groups.len(), "group")))
    }));
    let lacking = chosen.filter(|name| columns.iter().all(|column| column.name != *name));
    options.extend(lacking.map(|name| (Some(name.clone()), text::excerpt(&name))));
    options
}

pub fn backend_field(backend: RwSignal<BackendChoice>) -> impl IntoView {
    let options = [
        (BackendChoice::Auto, "Automatic"),
        (BackendChoice::Gpu, "Graphics card (WebGPU)"),
        (BackendChoice::Cpu, "Processor (CPU)"),
    ];
    let help = "The processor takes over if there is no graphics card.";
    list_field("Compute on", help, options, backend.into(), move |new| backend.set(new))
}

type FlagAccess<S> = (fn(&S) -> bool, fn(&mut S, bool));

pub fn tick_field<S: Send + Sync + 'static>(
    title: &'static str,
    help: &'static str,
    settings: RwSignal<S>,
    (read, store): FlagAccess<S>,
) -> impl IntoView {
    view! {
        <div class="field">
            <label class="tick">
                <input type="checkbox" prop:checked=move || read(&settings.read())
                    on:change=move |event| store(&mut settings.write(), event_target_checked(&event))/>
                {title}
            </label>
            <p class="hint">{help}</p>
        </div>
    }
}

pub fn set_knob<S: Send + Sync + 'static, Scope>(
    knob: &Knob<S, Scope>,
    settings: RwSignal<S>,
    invalid: Invalid,
    value: Option<f64>,
) {
    let outcome = knob.set(&mut settings.write(), value);
    match outcome {
        Ok(()) => invalid.write().remove(knob.name),
        Err(error) => invalid.write().insert(knob.name, error.to_string()),
    };
}

pub fn number_field<S: Send + Sync + 'static, Scope: Sync>(
    knob: &'static Knob<S, Scope>,
    settings: RwSignal<S>,
    invalid: Invalid,
) -> impl IntoView {
    let error = Memo::new(move |_| invalid.read().get(knob.name).cloned());
    let typed = RwSignal::new(String::new());
    // What the user typed stays while it is wrong, or is another spelling of the value.
    Effect::new(move || {
        let value = knob.get(&settings.read());
        if error.read().is_none() && typed.read_untracked().parse().ok() != value {
            typed.set(value.map(|value| value.to_string()).unwrap_or_default());
        }
    });
    let take = move |event| {
        let field: web_sys::HtmlInputElement = event_target(&event);
        // A number box also reads as empty while it holds something that is no number.
        let (text, is_valid) = (field.value(), field.check_validity());
        set_knob(knob, settings, invalid, (!text.is_empty() || !is_valid).then(|| text.parse().unwrap_or(f64::NAN)));
        *typed.write_untracked() = text;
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
