//! What was read from one input, and the choices that it leaves.

use leptos::prelude::*;

use super::fields::Select;
use super::messages::note_list;
use crate::formats::{Choice, Topic};
use crate::jobs::{Role, Summary};

pub const FORMATS: &str = "h5ad, 10x h5, Matrix Market, loom, Seurat and SingleCellExperiment files, tables and zips";

#[component]
pub fn Sample(summary: Summary, role: Role, answer: impl Fn(Topic, &str) + Copy + 'static) -> impl IntoView {
    let facts = summary.facts(Some(role)).into_iter().map(|fact| view! { <li>{fact}</li> }).collect_view();
    let choices = summary
        .choices
        .into_iter()
        .filter(|choice| choice.options.len() > 1 && (choice.topic != Topic::Section || role == Role::Slide));
    let choosers = choices.map(|Choice { topic, options, chosen }| {
        view! { <Select title=topic.wording().title options chosen on:change=move |event| answer(topic, &event_target_value(&event))/> }
    });
    view! {
        <p class="file-name">{summary.name}</p>
        <ul class="facts">{facts}</ul>
        {choosers.collect_view()}
        {note_list(summary.notes)}
    }
}
