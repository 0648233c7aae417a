//! Step 3: the method, its settings, and Run.

use leptos::prelude::*;

use super::State;
use crate::bulk::{KNOBS, Method};
use crate::data::Validation;
use crate::plot::validation_curve;
use crate::ui::curve::Curve;
use crate::ui::fields::{backend_field, column_options, list_field, number_field};
use crate::ui::progress::{ProgressBar, ThreadsHint};
use crate::ui::step::Step;

#[component]
pub fn Run() -> impl IntoView {
    let state = State::current();
    let cannot_run = move || state.obstacle().is_some() || state.inputs.pending.get() > 0;
    let is_training = Memo::new(move |_| state.running.get() && !state.line.validations.read().is_empty());
    view! {
        <Step number=3 title="Estimate the fractions">
            <fieldset class="setup" disabled=move || state.running.get()><SettingsForm/></fieldset>
            <div class="start">
                <Show when=move || !state.running.get() fallback=|| view! { <ProgressBar/> }>
                    <div class="buttons">
                        <button class="primary" disabled=cannot_run on:click=move |_| state.run()>"Run"</button>
                        <span class="hint">{move || state.obstacle()}</span>
                    </div>
                </Show>
            </div>
            <div role="alert">{move || state.ending.get().map(|ending| ending.view("run"))}</div>
            <Show when=move || is_training.get()>
                <Validations points=state.line.validations.into() epochs=state.settings.read_untracked().epochs/>
            </Show>
            <ThreadsHint/>
        </Step>
    }
}

#[component]
fn SettingsForm() -> impl IntoView {
    let state = State::current();
    let method = Memo::new(move |_| state.settings.read().method);
    let methods = [(Method::Auto, "Automatic (recommended)"), (Method::Acscend, "ACSCeND's network")];
    let help =
        "The automatic method takes seconds, and is the more accurate. The network is the paper's, and takes minutes.";
    let choose = move |method| {
        state.invalid.write().clear();
        state.settings.write().method = method;
    };
    let columns = Memo::new(move |_| {
        state.inputs.preview.read().reference.as_ref().map(|summary| summary.columns.clone()).unwrap_or_default()
    });
    let donors = move || {
        let options = column_options("The likeliest", &columns.read(), state.donor.get_untracked());
        let help = "The reference's column of patients. Genes that differ between them count for less.";
        list_field("Donor column", help, options, state.donor.into(), move |column| state.donor.set(column))
    };
    let knobs = move || {
        let own = KNOBS.iter().filter(|knob| knob.scope.is_none_or(|scope| scope == method.get()));
        own.map(|knob| number_field(knob, state.settings, state.invalid)).collect_view()
    };
    view! {
        <div class="fields">{list_field("Method", help, methods, method.into(), choose)}</div>
        <details><summary>"All settings"</summary><div class="fields">{donors}{knobs}{backend_field(state.backend)}</div></details>
    }
}

#[component]
pub fn Validations(points: Signal<Vec<Validation>>, epochs: usize) -> impl IntoView {
    let meanings = [
        "CCC on pseudobulks that the network does not learn from. It should rise towards 1.",
        "RMSE of their fractions. It should fall. Real samples do worse than pseudobulks.",
    ];
    let latest = move || {
        points.read().last().map(|at| format!("Epoch {} of {epochs}: CCC {:.3}, RMSE {:.3}", at.epoch, at.ccc, at.rmse))
    };
    view! {
        <p class="finding">{latest}</p>
        <Curve title="Validation curve" svg=Signal::derive(move || validation_curve(&points.read(), epochs)) meanings/>
    }
}
