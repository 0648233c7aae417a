//! The slides of a run that has several, each folded to one line.

use leptos::prelude::*;

use super::inputs::{Contents, Zone};
use super::state::State;
use crate::data::text;
use crate::jobs::{Role, Target};
use crate::ui::messages::note_list;

#[component]
pub fn SlideList() -> impl IntoView {
    let state = State::current();
    view! {
        <div class="slide-list">
            <For each=move || 0..state.inputs.preview.read().slides.len() key=|index| *index let:index><Row index/></For>
        </div>
    }
}

#[component]
fn Row(index: usize) -> impl IntoView {
    let state = State::current();
    let slide = Memo::new(move |_| state.inputs.preview.read().slides.get(index).cloned());
    let title = Memo::new(move |_| slide.get().map(|slide| slide.title).unwrap_or_default());
    let obstacle = Memo::new(move |_| slide.get()?.obstacle);
    let facts = move || {
        let overlap = slide.get()?.overlap?;
        Some(format!("{}, {}", text::count(overlap.spots, "spot"), text::count(overlap.shared_genes, "shared gene")))
    };
    let contents = move || {
        let slide = slide.get()?;
        let notes = note_list(slide.overlap.map(|overlap| overlap.notes).unwrap_or_default());
        Some(view! { {slide.summary.map(|summary| view! { <Contents role=Role::Slide index summary/> })} {notes} })
    };
    // Until a check has answered, the list may be older than the setup.
    let is_stale = move || state.inputs.pending.get() > 0;
    let remove =
        move |_| state.inputs.edit_setup(|setup| _ = (index < setup.slides.len()).then(|| setup.slides.remove(index)));
    view! {
        <Zone target=Target::Slide(index) class="slide" label=format!("Slide {}", index + 1)>
            <details>
                <summary><strong>{title}</strong>" "<span class="hint">{facts}</span></summary>
                {contents}
            </details>
            <button class="link" aria-label=move || format!("Remove {}", title.get()) disabled=is_stale on:click=remove>"Remove"</button>
            {move || obstacle.get().map(|text| view! { <p class="left-out">"Will be left out. "{text}</p> })}
        </Zone>
    }
}
