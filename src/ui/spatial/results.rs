//! One slide's result: what its numbers mean, its files, its maps, and what Others is.

use std::sync::Arc;

use leptos::prelude::*;

use super::viewer::{Maps, Others, Viewer};
use crate::jobs::MapResult;
use crate::ui::messages::note_list;

#[component]
pub fn Results(result: Arc<MapResult>) -> impl IntoView {
    let viewer = Viewer::new(Arc::clone(&result));
    let downloads = result.downloads.iter().enumerate().map(|(index, download)| {
        let save = move |_| viewer.failure.save(&viewer.atlas().result.downloads[index]);
        view! { <button class:primary=index == 0 on:click=save>"↓ "{download.name.clone()}</button> }
    });
    let provenance = format!("{} on {}. {}", result.settings.method.title(), result.slide, result.timing());
    view! {
        <section aria-labelledby="results-title">
            <h2 id="results-title">"Result" {result.truth_of(0).map(|_| view! { <span class="badge">"Simulated"</span> })}</h2>
            <p class="hint provenance">{provenance}</p>
            {note_list(result.notes.clone())}
            <div class="buttons small downloads">{downloads.collect_view()}</div>
            {viewer.failure.view()}
            <p class="meaning">{result.shares.statement()}</p>
            <Maps viewer/>
            <Others viewer/>
        </section>
    }
}
