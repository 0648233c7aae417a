//! The last step: the reference goes to Spatial or Bulk, and the result's files to the user.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Scope;
use crate::data::text;
use crate::jobs::{Download, PrepareResult, Reply, Request, Role, Target};
use crate::ui::messages::{Failure, note_list};
use crate::ui::prepare::runs::Standing;
use crate::ui::view::Place;
use crate::ui::{browser, bulk, spatial};

const REFERENCE: &str = "reference.h5ad";
const FILES: [(&str, &str); 5] = [
    (REFERENCE, "The kept cells with their counts and labels, for Unblend, scanpy or Seurat"),
    ("cells.csv", "Every cell: whether it was kept, its cluster, its type and its scores"),
    ("markers.csv", "Each cluster's marker genes, with their statistics"),
    ("clusters.csv", "Each cluster's size and name"),
    ("run.json", "The inputs, settings and edits that made this result"),
];

#[component]
pub fn Files(scope: Scope, standing: Memo<Standing>) -> impl IntoView {
    let (state, spatial, failure) = (scope.state, spatial::State::current(), Failure::default());
    let bulk = bulk::State::current();
    let (is_writing, notes) = (RwSignal::new(false), RwSignal::new(Vec::new()));
    let fetch = move |name: &'static str, take: Box<dyn FnOnce(Download)>| {
        let of = Box::new(scope.result().request.clone());
        is_writing.set(true);
        failure.0.set(None);
        spawn_local(async move {
            let request = || {
                state.line.notes.write().clear();
                Some(Request::PreparedFiles { of, with_reference: name == REFERENCE })
            };
            let reply = state.line.consult(request).await;
            notes.try_set(state.line.notes.get_untracked());
            match reply {
                Reply::Files(files) => files.into_iter().find(|file| file.name == name).map_or((), take),
                Reply::Failed(cause) => _ = failure.0.try_set(Some(cause)),
                _ => {}
            }
            is_writing.try_set(false);
        });
    };
    let send = move |place: Place| {
        // A reference is shown by its file's name.
        let name = if scope.result().is_simulated() { format!("simulated_{REFERENCE}") } else { REFERENCE.into() };
        let hand_over = move |reference: Download| {
            failure.report(browser::file(&reference.bytes, &name).map(|file| {
                let line = if place == Place::Bulk {
                    bulk.add_files(vec![(name, file)], Some(Role::Reference));
                    bulk.line
                } else {
                    spatial.add_files(vec![(name, file)], Target::Reference);
                    spatial.line
                };
                // Such as that a very large reference was thinned, which the user would not see from there.
                line.problems.write().extend(state.line.notes.get_untracked());
                place.show();
            }));
        };
        fetch(REFERENCE, Box::new(hand_over));
    };
    let is_held = move || standing.get() != Standing::Current || is_writing.get();
    let remark = move || match (standing.get(), spatial.running.get()) {
        (Standing::Stale, _) => "The result is out of date. Update it, or go back to its settings.".into(),
        (_, true) => "Spatial takes a new reference once its run is over.".into(),
        _ => {
            let (result, types) = (scope.result(), PrepareResult::CELL_TYPE);
            let types = text::count(result.cells.grouping(types).map_or(0, |types| types.labels.len()), "type");
            format!("{} of {types} become the reference there.", text::count(result.cells.umap.len(), "cell"))
        }
    };
    let files = FILES.map(|(name, contents)| view! {
        <li>
            <button disabled=is_held on:click=move |_| fetch(name, Box::new(move |file| failure.save(&file)))>"↓ " {name}</button>
            <span class="hint">{contents}</span>
        </li>
    });
    view! {
        <div class="buttons">
            <button class="primary" disabled=move || is_held() || spatial.running.get() on:click=move |_| send(Place::Spatial)>"Send to Spatial"</button>
            <button class="primary" disabled=move || is_held() || bulk.running.get() on:click=move |_| send(Place::Bulk)>"Send to Bulk"</button>
            <span class="hint">{remark}</span>
        </div>
        <ul class="files">{files}</ul>
        {move || note_list(notes.get())}
        {failure.view()}
    }
}
