//! Finds a gene of the slide by a part of its name.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::model::{GeneState, Viewer};
use crate::data::text;

const MOST_OFFERED: usize = 8;

/// A button that shows the gene's map.
pub fn gene_button(viewer: Viewer, name: String) -> impl IntoView {
    let (gene, own) = (name.clone(), name.clone());
    let is_shown = move || matches!(&*viewer.gene.read(), GeneState::Read(levels) if levels.name == own).to_string();
    let show = move |_| {
        viewer.show_gene(gene.clone());
        viewer.bring_into_view();
    };
    view! { <button class="gene" aria-pressed=is_shown on:click=show>{name}</button> }
}

#[component]
pub fn GeneSearch(viewer: Viewer) -> impl IntoView {
    let query = RwSignal::new(String::new());
    let found = Memo::new(move |_| {
        let (atlas, query) = (viewer.atlas(), query.get());
        let names = match query.trim() {
            "" => atlas.result.others_genes.iter().map(|gene| gene.name.as_str()).collect(),
            query => atlas.find_genes(query),
        };
        (Vec::from_iter(names.iter().take(MOST_OFFERED).map(|&name| name.to_owned())), names.len())
    });
    let take_first = move |event: KeyboardEvent| {
        if let (Some(first), "Enter") = (found.get().0.into_iter().next(), event.key().as_str()) {
            viewer.show_gene(first);
        }
    };
    let remark = move || match (query.read().trim(), found.read().1) {
        ("", 0) => String::new(),
        ("", _) => "Top genes of Others:".into(),
        (query, 0) => format!("This slide has no gene with \"{}\" in its name.", text::excerpt(query)),
        (_, count) => text::count(count, "gene") + if count > MOST_OFFERED { ", such as" } else { ":" },
    };
    let trouble = move || match viewer.gene.get() {
        GeneState::Failed(cause) => Some(view! { <p class="problem">{cause}</p> }.into_any()),
        GeneState::Reading(_) if viewer.state.running.get() => {
            Some(view! { <p class="hint">"The gene will be read once the slide in hand is mapped."</p> }.into_any())
        }
        _ => None,
    };
    let placeholder = format!("Search {}", text::count(viewer.atlas().result.genes.len(), "gene"));
    view! {
        <div class="gene-search" role="search">
            <input type="search" aria-label="Gene" placeholder=placeholder spellcheck="false" autocomplete="off"
                on:input=move |event| query.set(event_target_value(&event)) on:keydown=take_first/>
            <span class="hint" role="status">{remark}</span>
            <For each=move || found.get().0 key=String::clone let:name>{gene_button(viewer, name)}</For>
        </div>
        <div role="alert">{trouble}</div>
    }
}
