//! A result of Prepare: its UMAP, and the steps in which the user checks it and takes it away.

mod clusters;
mod files;
mod gene_plots;
mod stem;
mod summary;

use std::sync::Arc;

use leptos::prelude::*;

use super::runs::Standing;
use super::{State, Step};
use crate::jobs::{CellLayers, GenePlot, PrepareResult, Request};
use crate::ui::cell_map::{CellMap, MapChoices, Umap};
use crate::ui::report::chart;

type Layers = Arc<CellLayers<PrepareResult>>;

/// What the views of one UMAP share. Edits and later steps give new results of the same cells, which keep it.
#[derive(Clone, Copy)]
struct Scope {
    state: State,
    cell_layers: Memo<Layers>,
    map: CellMap,
    plots: gene_plots::PlotChoices,
}

impl Scope {
    fn result(self) -> Arc<PrepareResult> {
        Arc::clone(&self.cell_layers.read().result)
    }

    /// A part of the result, which tells of a change only when that part changes.
    fn part<T: PartialEq + Send + Sync + 'static>(
        self,
        read: impl Fn(&PrepareResult) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        Memo::new(move |_| read(&self.result()))
    }
}

#[component]
pub fn Outcome() -> impl IntoView {
    let (state, choices, plots) = (State::current(), MapChoices::default(), gene_plots::PlotChoices::default());
    let standing = Memo::new(move |_| state.standing());
    let is_stale = move || standing.get() == Standing::Stale && state.cell_layers.read().is_some();
    let views = move |first: Layers| {
        let own_map = Arc::clone(&first.map);
        let latest = move |held: Option<&Layers>| {
            let of_these_cells = state.cell_layers.get().filter(|new| Arc::ptr_eq(&new.map, &first.map));
            of_these_cells.unwrap_or_else(|| Arc::clone(held.unwrap_or(&first)))
        };
        let cell_layers = Memo::new_with_compare(latest, |old, new| old.map(Arc::as_ptr) != new.map(Arc::as_ptr));
        // The engine keeps the steps of the latest result alone.
        let request_genes = move |names| {
            let latest = state.cell_layers.get_untracked().filter(|latest| Arc::ptr_eq(&latest.map, &own_map))?;
            Some(Request::CellGenes { of: latest.result.request.clone().into(), names })
        };
        let map = CellMap::new(move || cell_layers.read().of_any_workflow(), choices, request_genes);
        let scope = Scope { state, cell_layers, map, plots };
        let markers = untrack(|| scope.result()).marker_genes(GenePlot::Violins);
        view! {
            <summary::Summary scope><Umap map markers/></summary::Summary>
            <Step number=5 title="Check the clusters"><clusters::Clusters scope/><gene_plots::GenePlots scope/></Step>
            <Step number=6 title="Check the malignant cells"><Malignant scope/></Step>
            <Step number=7 title="Confirm the cancer stem cells"><stem::Stem scope/></Step>
            <Step number=8 title="Use the reference"><files::Files scope standing/></Step>
        }
    };
    view! {
        <div class="prepared" class:stale=is_stale aria-busy=move || (standing.get() == Standing::CatchingUp).to_string()>
            <Show when=is_stale><Banner/></Show>
            <For each=move || state.cell_layers.get() key=|cell_layers| Arc::as_ptr(&cell_layers.map).addr() children=views/>
        </div>
    }
}

/// Stays in view over a result that no longer answers what the page shows.
#[component]
fn Banner() -> impl IntoView {
    let state = State::current();
    let advice = move || match state.is_locked() {
        true => "A new one is on its way.".into(),
        false => state.hindrance().unwrap_or_else(|| "It lacks your latest changes.".into()),
    };
    view! {
        <div class="banner" role="group" aria-label="Out of date">
            <div class="buttons small">
                <p role="status"><strong>"This result is out of date. "</strong>{advice}</p>
                <button class="primary" disabled=move || !state.can_run() on:click=move |_| state.run(|| {})>"Update it"</button>
                <button disabled=move || state.is_locked() on:click=move |_| state.go_back()>"Go back to its settings"</button>
            </div>
            <div role="alert">{move || state.ending().map(|ending| ending.view("run"))}</div>
        </div>
    }
}

#[component]
fn Malignant(scope: Scope) -> impl IntoView {
    let malignancy = scope.part(|result| result.malignancy.clone());
    let figure = move || {
        malignancy.track();
        let figure = untrack(|| scope.result()).copy_number_figure()?;
        Some(view! {
            <p class="hint">
                "Each row is a cell or a few like cells, set against those at the top. "
                "Long red stretches are gains of a chromosome's part, and long blue ones losses."
            </p>
            {chart(figure)}
        })
    };
    view! {
        <p class="finding">{move || malignancy.read().finding.clone()}</p>
        <p class="hint">"To overrule this, tick or untick Malignant in the table of clusters."</p>
        {figure}
    }
}
