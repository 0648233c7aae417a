//! Dot plots and violin plots of any genes, by any grouping.

use leptos::prelude::*;

use super::Scope;
use crate::jobs::{GenePlot, PrepareResult};
use crate::ui::cell_map::Levels;
use crate::ui::fields::Select;
use crate::ui::gene_search::GeneSearch;
use crate::ui::report::chart;

const MOST_GENES: usize = 60;

/// They outlive a new run.
#[derive(Clone, Copy, Default)]
pub struct PlotChoices {
    plot: RwSignal<GenePlot>,
    /// `None` is the clusters.
    grouping: RwSignal<Option<String>>,
    /// With none, the clusters' markers are drawn.
    genes: RwSignal<Vec<String>>,
}

#[component]
pub fn GenePlots(scope: Scope) -> impl IntoView {
    let PlotChoices { plot, grouping, genes } = scope.plots;
    let own = scope
        .part(move |result| Vec::from_iter(genes.get().into_iter().filter(|gene| result.cells.genes.contains(gene))));
    let drawn =
        scope.part(move |result| if own.read().is_empty() { result.marker_genes(plot.get()) } else { own.get() });
    let titles =
        scope.part(|result| Vec::from_iter(result.cells.groupings.iter().map(|grouping| grouping.title.clone())));
    let by = Memo::new(move |_| {
        grouping.get().filter(|title| titles.read().contains(title)).unwrap_or_else(|| PrepareResult::CLUSTER.into())
    });
    let groups = scope.part(move |result| result.cells.grouping(&by.read()).cloned());
    let levels = Levels::of(scope.map, drawn);
    let figure = move || {
        groups.track();
        levels.with(|genes| untrack(|| scope.result()).gene_figure(plot.get(), &by.read(), genes)).map(chart)
    };
    let kinds = GenePlot::BOTH.map(|kind| {
        view! { <button aria-pressed=move || (plot.get() == kind).to_string() on:click=move |_| plot.set(kind)>{kind.title()}</button> }
    });
    let add = move |name: String| {
        if !own.read().contains(&name) && own.read().len() < MOST_GENES {
            genes.write().push(name);
        }
    };
    let chip = move |name: String| {
        let removed = name.clone();
        view! {
            <button class="gene" aria-label=format!("Remove {name}") on:click=move |_| genes.write().retain(|gene| *gene != removed)>{name.clone()} " ×"</button>
        }
    };
    let names = untrack(|| scope.result()).cells.genes.clone();
    view! {
        <div class="viewer wide gene-plots" role="group" aria-label="Genes by group">
            <div class="modes" role="group" aria-label="Kind of plot">{kinds}</div>
            <div class="colouring">
                {move || view! {
                    <Select title="Group by" options=titles.get() chosen=Some(by.get()) on:change=move |event| grouping.set(Some(event_target_value(&event)))/>
                }}
                <GeneSearch names owner="These cells have" takes_lists=true choose=add is_on=move |name| own.read().iter().any(|gene| gene == name)/>
            </div>
            <div class="gene-list">
                <For each=move || own.get() key=String::clone children=chip/>
                <Show when=move || !own.read().is_empty()
                    fallback=|| view! { <span class="hint">"These are the clusters' top markers. Search for genes, or paste a list, to draw your own."</span> }>
                    <button class="link" on:click=move |_| genes.write().clear()>"Back to the clusters' markers"</button>
                    <span class="hint">{move || (own.read().len() == MOST_GENES).then(|| format!("A plot holds {MOST_GENES} genes at most."))}</span>
                </Show>
            </div>
            {levels.trouble()}
            <div aria-busy=move || (!levels.is_current.get()).to_string()>{figure}</div>
        </div>
    }
}
