//! A result of Potency: the UMAP, the calls by group, and the files.

use std::sync::Arc;

use leptos::html::Section;
use leptos::prelude::*;

use super::State;
use crate::jobs::{CellLayers, PotencyResult, Request};
use crate::ui::cell_map::{CellMap, MapChoices, Umap};
use crate::ui::messages::{Failure, note_list};
use crate::ui::report::ReportView;

#[component]
pub fn Outcome() -> impl IntoView {
    let (state, choices) = (State::current(), MapChoices::default());
    view! {
        <For each=move || state.cell_layers.get() key=|cell_layers| Arc::as_ptr(cell_layers).addr() let:cell_layers><Called cell_layers choices/></For>
    }
}

#[component]
fn Called(cell_layers: Arc<CellLayers<PotencyResult>>, choices: MapChoices) -> impl IntoView {
    let (state, failure, top) = (State::current(), Failure::default(), NodeRef::<Section>::new());
    let (result, stored) = (Arc::clone(&cell_layers.result), StoredValue::new(Arc::clone(&cell_layers.result)));
    let request_genes =
        move |names| Some(Request::PotencyGenes { of: stored.try_read_value()?.request.setup.clone().into(), names });
    let map = CellMap::new(move || cell_layers.of_any_workflow(), choices, request_genes);
    let is_stale = move || state.request() != stored.read_value().request;
    top.on_load(|section| request_animation_frame(move || section.scroll_into_view()));

    let reports = result.reports.iter().map(|report| {
        view! {
            <section class="worded" aria-label=report.title.clone()>
                <h2>{report.title.clone()}</h2>
                <ReportView report=Arc::new(report.clone()) shows_table=true/>
            </section>
        }
    });
    let files = result.downloads.iter().enumerate().map(|(index, file)| {
        view! { <button on:click=move |_| failure.save(&stored.read_value().downloads[index])>"↓ " {file.name.clone()}</button> }
    });
    view! {
        <section aria-labelledby="potency-title" node_ref=top>
            <h2 id="potency-title">"Result" {result.cells.is_simulated.then(|| view! { <span class="badge">"Simulated"</span> })}</h2>
            <Show when=is_stale><p class="banner" role="status">"This result is of other cells or settings. Press Run to replace it."</p></Show>
            <div class="buttons small">{files.collect_view()}</div>
            {failure.view()}
            {note_list(result.notes.clone())}
            <Umap map/>
        </section>
        {reports.collect_view()}
    }
}
