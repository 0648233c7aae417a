//! The choice of a gene to show on the slide.

use leptos::prelude::*;

use super::model::{GeneState, Viewer};
use crate::ui::gene_search::{self, GeneSearch};

fn is_shown(viewer: Viewer, name: &str) -> bool {
    matches!(&*viewer.gene.read(), GeneState::Read(levels) if levels.name == name)
}

fn show(viewer: Viewer, name: String) {
    viewer.show_gene(name);
    viewer.bring_into_view();
}

/// A button that shows the gene's map.
pub fn gene_button(viewer: Viewer, name: String) -> impl IntoView {
    gene_search::gene_button(name, move |name| is_shown(viewer, name), move |name| show(viewer, name))
}

#[component]
pub fn GeneChoice(viewer: Viewer) -> impl IntoView {
    let result = &viewer.map_layers().result;
    let suggested = ("Top genes of Others:", result.others_genes.iter().map(|gene| gene.name.clone()).collect());
    let names = result.genes.clone();
    let trouble = move || match viewer.gene.get() {
        GeneState::Failed(cause) => Some(view! { <p class="problem">{cause}</p> }.into_any()),
        GeneState::Reading(_) => {
            let mapping = viewer.state.running.get().then(|| "the slide in hand is mapped".into());
            let wait =
                viewer.state.line.waits_for().map(|other| format!("{} has finished", other.title())).or(mapping)?;
            Some(view! { <p class="hint">{format!("The gene will be read once {wait}.")}</p> }.into_any())
        }
        _ => None,
    };
    view! {
        <GeneSearch names suggested owner="This slide has"
            is_on=move |name| is_shown(viewer, name) choose=move |name| show(viewer, name)/>
        <div role="alert">{trouble}</div>
    }
}
