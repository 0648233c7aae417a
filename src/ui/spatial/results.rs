//! One slide's result: what its numbers mean, its files, its maps, and what Others is.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::viewer::{Maps, Others, Viewer};
use crate::jobs::MapResult;
use crate::ui::browser;
use crate::ui::messages::{note_list, problems};

#[component]
pub fn Results(result: Arc<MapResult>) -> impl IntoView {
    let viewer = Viewer::new(Arc::clone(&result));
    let downloads = result.file_names().into_iter().enumerate().map(|(index, name)| {
        let (map, file, is_saving) = (Arc::clone(&result), name.to_owned(), RwSignal::new(false));
        let save = move |_| {
            let (map, file) = (Arc::clone(&map), file.clone());
            viewer.failure.0.set(None);
            is_saving.set(true);
            spawn_local(async move {
                viewer.failure.report(browser::save_pieces(map.file_pieces(&file), &file).await);
                is_saving.try_set(false);
            });
        };
        view! { <button class:primary=index == 0 disabled=is_saving on:click=save>"↓ "{name.to_owned()}</button> }
    });
    let warnings = result.warnings.clone();
    let provenance = format!("{} on {}. {}", result.settings.method.title(), result.slide, result.timing());
    view! {
        <section aria-labelledby="results-title">
            <h2 id="results-title">"Result" {result.truth_of(0).map(|_| view! { <span class="badge">"Simulated"</span> })}</h2>
            {problems(move || warnings.clone())}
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
