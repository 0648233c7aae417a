//! A result of Bulk: the samples' make-up, the files, and each type's expression.

use std::sync::Arc;

use leptos::html::Section;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::State;
use super::questions::Questions;
use super::run::Validations;
use crate::data::text;
use crate::jobs::{BulkResult, Download, Reply, Request};
use crate::ui::messages::{Failure, problems};
use crate::ui::report::ReportView;

const EXPRESSION: &str = "expression.csv";

pub type Stored = StoredValue<Arc<BulkResult>>;

#[component]
pub fn Outcome() -> impl IntoView {
    let state = State::current();
    view! { <For each=move || state.result.get() key=|result| Arc::as_ptr(result).addr() let:result><Unmixed result/></For> }
}

fn save_buttons(stored: Stored, failure: Failure, is_wanted: fn(&Download) -> bool) -> impl IntoView {
    let result = stored.get_value();
    let files = result.downloads.iter().enumerate().filter(|(_, file)| is_wanted(file)).map(|(index, file)| {
        view! { <button on:click=move |_| failure.save(&stored.read_value().downloads[index])>"↓ " {file.name.clone()}</button> }
    });
    files.collect_view()
}

#[component]
fn Unmixed(result: Arc<BulkResult>) -> impl IntoView {
    let (state, failure, top) = (State::current(), Failure::default(), NodeRef::<Section>::new());
    let (stored, warning) = (StoredValue::new(Arc::clone(&result)), result.warning.clone());
    let is_stale = move || state.request() != stored.read_value().request;
    top.on_load(|section| request_animation_frame(move || section.scroll_into_view()));
    let validations = (!result.validations.is_empty()).then(
        || view! { <Validations points=result.validations.clone().into() epochs=result.request.settings.epochs/> },
    );
    let has_fractions = result.make_up.fractions.iter().any(|fraction| !fraction.is_nan());
    view! {
        <section aria-labelledby="bulk-title" node_ref=top>
            <h2 id="bulk-title">"Result"</h2>
            <Show when=is_stale><p class="banner" role="status">"This result is of other inputs or settings. Press Run to replace it."</p></Show>
            <div class="buttons small">{save_buttons(stored, failure, |file| file.name != EXPRESSION)}</div>
            {failure.view()}
            {problems(move || warning.clone())}
            <ReportView report=Arc::new(result.overview.clone()) shows_table=true/>
            {validations}
        </section>
        {has_fractions.then(|| view! { <Questions stored/><Expression stored/> })}
    }
}

#[component]
fn Expression(stored: Stored) -> impl IntoView {
    let (line, failure, result) = (State::current().line, Failure::default(), stored.get_value());
    let save = move |cell_type| {
        let of = Box::new(stored.read_value().request.clone());
        spawn_local(async move {
            match line.consult(|| Some(Request::SampleExpression { of, cell_type })).await {
                Reply::Files(files) => files.iter().for_each(|file| failure.save(file)),
                Reply::Failed(cause) => _ = failure.0.try_set(Some(cause)),
                _ => {}
            }
        });
    };
    let types = result.make_up.types.iter().zip(&result.estimated_genes).enumerate().map(|(kind, (name, &genes))| {
        view! {
            <li>
                <button disabled=genes == 0 on:click=move |_| save(kind)>"↓ " {name.clone()}</button>
                <span class="hint">{text::count(genes, "gene")} " in each sample"</span>
            </li>
        }
    });
    view! {
        <section aria-labelledby="expression-title">
            <h2 id="expression-title">"Each type's expression"</h2>
            <p class="hint">
                "It is fitted to your samples, per million. A cell is left empty where the type supplies too little of "
                "a gene for an estimate. More samples, and samples that differ in their make-up, fill more cells."
            </p>
            <ul class="files wide">
                <li>{save_buttons(stored, failure, |file| file.name == EXPRESSION)}<span class="hint">"Every type, over the whole cohort"</span></li>
                {types.collect_view()}
            </ul>
            {failure.view()}
        </section>
    }
}
