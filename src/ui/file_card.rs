//! A card whose own choices give way to one file of the user's.

use leptos::prelude::*;

use super::dropped::Dropped;
use super::line::Line;
use super::pickers::{FileButton, FileZone, Picks};

#[component]
pub fn FileCard(
    title: &'static str,
    button: &'static str,
    /// Its place among the registered files.
    #[prop(into)]
    file: Signal<Option<usize>>,
    #[prop(into)] choose: Callback<Option<usize>>,
    #[prop(into)] is_locked: Signal<bool>,
    /// What was found in the file.
    #[prop(into)]
    facts: Signal<Vec<String>>,
    children: ChildrenFn,
) -> impl IntoView {
    let (line, file) = (Line::current(), Memo::new(move |_| file.get()));
    let take = move |files: Dropped| {
        if line.accepts(&files, is_locked.get_untracked()) {
            choose.run(line.register(files).first().copied());
        }
    };
    let of_file = move |place| {
        view! {
            <div class="field"><span>{title}</span></div>
            <p class="file-name">{line.file_name(place)}</p>
            {move || fact_list(facts.get())}
        }
    };
    view! {
        <FileZone take class="card" label=title>
            {move || file.get().map_or_else(|| untrack(|| children()), |place| of_file(place).into_any())}
            <div class="buttons small">
                <FileButton take title=button picks=Picks::OneFile/>
                <Show when=move || file.get().is_some()><button on:click=move |_| choose.run(None)>"Remove"</button></Show>
            </div>
        </FileZone>
    }
}

pub fn fact_list(facts: Vec<String>) -> impl IntoView {
    view! { <ul class="facts">{facts.into_iter().map(|fact| view! { <li>{fact}</li> }).collect_view()}</ul> }
}
