//! Finds a gene by a part of its name.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use crate::data::{genes, text};
use crate::jobs::find_genes;

const MOST_OFFERED: usize = 8;

pub fn gene_button(
    name: String,
    is_on: impl Fn(&str) -> bool + Send + 'static,
    choose: impl Fn(String) + 'static,
) -> impl IntoView {
    let (own, chosen) = (name.clone(), name.clone());
    view! { <button class="gene" aria-pressed=move || is_on(&own).to_string() on:click=move |_| choose(chosen.clone())>{name}</button> }
}

#[component]
pub fn GeneSearch(
    names: Vec<String>,
    /// The start of the sentence for a gene that is not among them, such as "This slide has".
    owner: &'static str,
    is_on: impl Fn(&str) -> bool + Copy + Send + Sync + 'static,
    choose: impl Fn(String) + Copy + Send + Sync + 'static,
    /// What is offered while nothing is typed, after its heading.
    #[prop(optional)]
    suggested: (&'static str, Vec<String>),
    /// Whether genes are collected, so that a whole list can be pasted.
    #[prop(optional)]
    takes_lists: bool,
) -> impl IntoView {
    let placeholder = format!("Search {}", text::count(names.len(), "gene"));
    let (names, query, (heading, suggested)) = (StoredValue::new(names), RwSignal::new(String::new()), suggested);
    let found = Memo::new(move |_| {
        let names = names.read_value();
        let found = match query.read().trim() {
            "" => suggested.iter().map(String::as_str).collect(),
            query => find_genes(&names, query),
        };
        (Vec::from_iter(found.iter().take(MOST_OFFERED).map(|&name| name.to_owned())), found.len())
    });
    let words = move || {
        Vec::from_iter(query.read().split([',', ';', ' ', '\t']).filter(|word| !word.is_empty()).map(String::from))
    };
    // What is no gene stays in the box.
    let take_list = move || {
        let (words, names) = (words(), names.get_value());
        let (places, mut left) = (genes::join(&words, &names), Vec::new());
        for (word, place) in words.into_iter().zip(places) {
            place.map_or_else(|| left.push(word), |place| choose(names[place].clone()));
        }
        query.set(left.join(", "));
    };
    let enter = move |event: KeyboardEvent| match (event.key().as_str(), found.get().0.into_iter().next()) {
        ("Enter", Some(first)) => {
            choose(first);
            if takes_lists {
                query.set(String::new());
            }
        }
        ("Enter", None) if takes_lists => take_list(),
        _ => {}
    };
    let remark = move || match (query.get().trim(), found.read().1) {
        ("", 0) => String::new(),
        ("", _) => heading.into(),
        (_, 0) if takes_lists && words().len() > 1 => {
            "Enter takes a list. What is no gene here stays in the box.".into()
        }
        (query, 0) => format!("{owner} no gene with \"{}\" in its name.", text::excerpt(query)),
        (_, count) => text::count(count, "gene") + if count > MOST_OFFERED { ", such as" } else { ":" },
    };
    view! {
        <div class="gene-search" role="search">
            <input type="search" aria-label="Gene" placeholder=placeholder spellcheck="false" autocomplete="off"
                prop:value=query on:input=move |event| query.set(event_target_value(&event)) on:keydown=enter/>
            <span class="hint" role="status">{remark}</span>
            <For each=move || found.get().0 key=String::clone let:name>{gene_button(name, is_on, choose)}</For>
        </div>
    }
}
