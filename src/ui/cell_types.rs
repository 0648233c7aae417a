//! Step 2: the label column, the types to keep or merge, and how the two inputs go together.
//! Spatial and Bulk share it.

use std::collections::BTreeSet;

use leptos::prelude::*;

use crate::data::text;
use crate::jobs::{Column, Role, Setup};
use crate::ui::checked::Checked;
use crate::ui::fields::Select;
use crate::ui::messages::{note_list, problems};
use crate::ui::step::Step;

/// A button that takes another workflow's reference, with the types chosen there, if it has another.
#[component]
pub fn Borrow(state: Checked, from: RwSignal<Setup>, title: &'static str) -> impl IntoView {
    let is_offered = move || {
        from.read().reference.as_ref().is_some_and(|theirs| {
            !theirs.places().is_empty()
                && *state.setup.read() != Setup::example()
                && state.setup.read().reference.as_ref() != Some(theirs)
        })
    };
    let take = move |_| {
        state.edit_setup(|setup| *setup = Setup { slides: std::mem::take(&mut setup.slides), ..from.get_untracked() })
    };
    view! { <Show when=is_offered><button on:click=take>{title}</button></Show> }
}

#[component]
pub fn CellTypes(state: Checked, hint: &'static str) -> impl IntoView {
    let role = state.role;
    let columns = Memo::new(move |_| state.preview.read().reference.as_ref().map(|summary| summary.columns.clone()));
    let label = Memo::new(move |_| state.preview.read().label.clone());
    let chooser = move || {
        let options: Vec<_> = columns.get().into_iter().flatten().map(|column| column.name).collect();
        let choose = move |event| state.edit_setup(|setup| setup.choose_label(Some(event_target_value(&event))));
        (!options.is_empty())
            .then(|| view! { <Select title="Label column" options chosen=label.get() on:change=choose/> })
    };
    let types = move || {
        let column = columns.get()?.into_iter().find(|column| label.read().as_ref() == Some(&column.name))?;
        Some(view! { <Types state column hint/> }.into_any())
    };
    let pairing = move || {
        let pairing = state.preview.read().pairing.clone()?;
        let cells = pairing.types.iter().map(|(_, cells)| cells).sum();
        let (on_slides, at_least) = match state.preview.read().slides.len() {
            1 => (String::new(), ""),
            _ => (format!(" on {}", text::count(pairing.slides, "slide")), "at least "),
        };
        let facts = [
            text::count(pairing.types.len(), "type"),
            text::count(cells, if cells == pairing.types.len() { "profile" } else { "cell" }),
            text::count(pairing.spots, if role == Role::Cohort { "sample" } else { "spot" }) + &on_slides,
            at_least.to_owned() + &text::count(pairing.shared_genes, "shared gene"),
        ];
        Some(view! {
            <ul class="facts good" aria-label="What the run will use">{facts.map(|fact| view! { <li>{fact}</li> })}</ul>
            {note_list(pairing.notes)}
        })
    };
    view! {
        <Step number=2 title="Choose the cell types">
            <Show when=move || columns.read().is_none()>
                <p class="hint">"The reference's types will appear here."</p>
            </Show>
            {chooser}
            {types}
            {pairing}
            {problems(move || state.preview.read().obstacle.clone())}
        </Step>
    }
}

#[component]
fn Types(state: Checked, column: Column, hint: &'static str) -> impl IntoView {
    let names = StoredValue::new(column.groups.iter().map(|(name, _)| name.clone()).collect::<BTreeSet<_>>());
    let rows = column.groups.into_iter().map(|(name, cells)| {
        let name = StoredValue::new(name);
        let is_kept =
            move || state.setup.read().keep_types.as_ref().is_none_or(|kept| kept.contains(&*name.read_value()));
        let toggle = move |event| {
            state.edit_setup(|setup| {
                let kept = setup.keep_types.get_or_insert_with(|| names.get_value());
                _ = if event_target_checked(&event) {
                    kept.insert(name.get_value())
                } else {
                    kept.remove(&*name.read_value())
                };
            });
        };
        let merged = move || state.setup.read().merges.get(&*name.read_value()).map(|into| format!(" → {into}"));
        view! {
            <li>
                <label><input type="checkbox" prop:checked=is_kept on:change=toggle/>{name.get_value()}{merged}</label>
                <span class="hint">{text::number(cells)}</span>
            </li>
        }
    });
    view! {
        <p class="hint">
            {hint}" "
            <button class="link" on:click=move |_| state.edit_setup(|setup| setup.keep_types = None)>"Tick all"</button>
            " · "
            <button class="link" on:click=move |_| state.edit_setup(|setup| setup.keep_types = Some(BTreeSet::new()))>"Tick none"</button>
        </p>
        <ul class="types">{rows.collect_view()}</ul>
        <Merges state names=names.get_value().into_iter().collect()/>
    }
}

#[component]
fn Merges(state: Checked, names: Vec<String>) -> impl IntoView {
    let (from, into) = (RwSignal::new(None::<String>), RwSignal::new(None::<String>));
    let merge = move |_| {
        let Some((from, into)) = from.get().zip(into.get()) else { return };
        state.edit_setup(|setup| setup.merge(from, into));
    };
    view! {
        <details>
            <summary>"Merge types"</summary>
            <div class="buttons small merges">
                <Select title="Count" options=names.clone() chosen=None on:change=move |event| from.set(Some(event_target_value(&event)))/>
                <Select title="as" options=names chosen=None on:change=move |event| into.set(Some(event_target_value(&event)))/>
                <button on:click=merge disabled=move || from.read().is_none() || into.read().is_none()>"Merge"</button>
                <Show when=move || !state.setup.read().merges.is_empty()>
                    <button on:click=move |_| state.edit_setup(|setup| setup.merges.clear())>"Undo all merges"</button>
                </Show>
            </div>
        </details>
    }
}
