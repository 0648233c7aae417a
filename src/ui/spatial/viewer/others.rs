//! What Others is: how much there is, its top genes, and its parts with their proposed names.

use leptos::prelude::*;

use super::gallery::small_maps;
use super::genes::gene_button;
use super::model::Viewer;
use crate::data::text;
use crate::jobs::OthersLevel;
use crate::plot::Unit;
use crate::spatial::{Likeness, OthersGene};

const GENES_OF_ALL: usize = 20;
const GENES_OF_A_PART: usize = 10;

fn gene_list(viewer: Viewer, of: &str, genes: &[OthersGene], most: usize) -> impl IntoView + use<> {
    let items = genes.iter().take(most).map(|OthersGene { name, fold }| {
        let fold = if *fold < 10.0 { format!("{fold:.1}×") } else { text::number(fold.round() as u64) + "×" };
        view! { <li>{gene_button(viewer, name.clone())}<span class="hint">{fold}</span></li> }
    });
    view! { <ul class="genes" aria-label=format!("Top genes of {of}")>{items.collect_view()}</ul> }
}

/// `subject` starts the sentence.
fn proposed_name(viewer: Viewer, subject: &str, likeness: Option<&Likeness>) -> impl IntoView + use<> {
    let Some(Likeness { lineage, genes }) = likeness else {
        let sentence =
            format!("{subject} is unnamed: it has the markers of no normal cell type in the built-in atlas.");
        return view! { <p class="likeness">{sentence}</p> }.into_any();
    };
    let items = genes.iter().take(GENES_OF_A_PART).map(|gene| view! { <li>{gene_button(viewer, gene.clone())}</li> });
    view! {
        <p class="likeness">{subject.to_owned()} " is " <strong>"like " {lineage.clone()}</strong> ", going by these markers:"</p>
        <ul class="genes" aria-label=format!("Markers of {lineage}")>{items.collect_view()}</ul>
    }
    .into_any()
}

fn parts(viewer: Viewer) -> Option<impl IntoView> {
    let map_layers = viewer.map_layers();
    let count = map_layers.parts().count();
    let maps = small_maps(viewer, map_layers.parts().collect(), map_layers.map.area.into());
    let cards = maps.into_iter().zip(map_layers.parts()).zip(&map_layers.result.parts).map(|((map, subject), part)| {
        let share = Unit::Percent.show(map_layers.mean(&subject, 0..map_layers.result.spot_count()));
        let genes = gene_list(viewer, &part.name, &part.genes, GENES_OF_A_PART);
        let name = proposed_name(viewer, "It", part.likeness.as_ref());
        view! {
            <li>{map}<div>
                <p><strong>{share}</strong> " of the average spot"</p>
                {name}
                <p class="hint">"Its top genes:"</p>
                {genes}
            </div></li>
        }
    });
    (count > 0).then(|| view! {
        <h4>"Its " {count} " parts"</h4>
        <p class="hint">"Each has its own genes and its own places, and may be a cell type or a state. Together they make up Others. "
            "A name is a proposal from the Human Protein Atlas, and tumour cells can be like the tissue that they came from."</p>
        <ul class="parts">{cards.collect_view()}</ul>
    })
}

#[component]
pub fn Others(viewer: Viewer) -> impl IntoView {
    let map_layers = viewer.map_layers();
    let (OthersLevel { is_near_zero, statement }, result) = (map_layers.others_level()?, &map_layers.result);
    let detail = (!result.others_genes.is_empty()).then(|| {
        let lone_part =
            (result.parts.len() == 1).then(|| proposed_name(viewer, "Others", result.parts[0].likeness.as_ref()));
        let detail = view! {
            {lone_part}
            <h4>"Its top genes"</h4>
            <p class="hint">
                "Each is shown with how many times higher it is in Others than in any type of the reference. "
                "Click one for its map."
            </p>
            {gene_list(viewer, "Others", &result.others_genes, GENES_OF_ALL)}
            {parts(viewer)}
        };
        if is_near_zero {
            view! { <details><summary>"What little there is"</summary>{detail}</details> }.into_any()
        } else {
            detail.into_any()
        }
    });
    let advice = result.missing_fraction.map(|_| "Run the auto method to see its genes and its parts.");
    Some(view! {
        <div class="others" role="group" aria-labelledby="others-title">
            <h3 id="others-title">"What is Others?"</h3>
            <p>{statement} " " {advice}</p>
            {detail}
        </div>
    })
}
