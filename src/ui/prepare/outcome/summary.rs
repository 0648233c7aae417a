//! What a run kept and found, which steps it took, and each lane's doublets.

use leptos::prelude::*;

use super::Scope;
use crate::data::text;
use crate::jobs::PrepareResult;
use crate::prepare::LaneDoublets;
use crate::ui::messages::note_list;
use crate::ui::prepare::quality::losses;
use crate::ui::report::{chart, table};

fn steps_taken(result: &PrepareResult) -> String {
    let steps = Vec::from_iter(result.ran.iter().map(|(stage, seconds)| format!("{} ({seconds:.1} s)", stage.title())));
    if steps.is_empty() { "No step had to run again.".into() } else { format!("The latest run: {}.", steps.join(", ")) }
}

fn facts(result: &PrepareResult) -> impl IntoView + use<> {
    let types = result.cells.grouping(PrepareResult::CELL_TYPE).map_or(0, |types| types.labels.len());
    let kept =
        format!("{} of {} kept", text::number(result.cells.umap.len()), text::count(result.tally.cells(), "cell"));
    let found = [kept, text::count(result.clusters.len(), "cluster"), text::count(types, "cell type")];
    let doublets =
        result.lanes.iter().map(|lane| lane.called).reduce(|a, b| a + b).map(|called| text::count(called, "doublet"));
    let lost = losses(result.tally).chain(doublets).map(|loss| view! { <li class="loss-of-cells">{loss}</li> });
    view! { <ul class="facts good" aria-label="What the run kept">{found.map(|fact| view! { <li>{fact}</li> })}{lost.collect_view()}</ul> }
}

fn lane_table(lanes: &[LaneDoublets]) -> impl IntoView + use<> {
    let header = ["Lane", "Cells", "Expected rate", "Of like cells", "pK", "Removed"].map(String::from).to_vec();
    let rows = lanes.iter().map(|LaneDoublets { name, cells, rate, homotypic, chosen_pk, called, .. }| {
        let [rate, homotypic] = [rate, homotypic].map(|share| format!("{:.1}%", 100.0 * share));
        let pk = chosen_pk.map_or("too few cells".into(), |pk| pk.to_string());
        vec![text::excerpt(name), text::number(*cells), rate, homotypic, pk, text::number(*called)]
    });
    table("Doublets by lane", &Vec::from_iter([header].into_iter().chain(rows)))
}

#[component]
pub fn Summary(scope: Scope, children: Children) -> impl IntoView {
    let lanes = scope.part(|result| result.lanes.clone());
    let doublets = move || {
        view! { {lane_table(&lanes.read())} {untrack(|| scope.result()).doublet_figure().map(chart)} }
    };
    view! {
        <section aria-labelledby="prepared-title">
            <h2 id="prepared-title">"Result" {untrack(|| scope.result()).is_simulated().then(|| view! { <span class="badge">"Simulated"</span> })}</h2>
            {move || facts(&scope.result())}
            {move || note_list(scope.result().notes.clone())}
            {children()}
            <Show when=move || !lanes.read().is_empty()>
                <details>
                    <summary>"Doublets in each lane"</summary>
                    <p class="hint">
                        "Doublets of two like cells cannot be seen, so fewer are removed than are expected. "
                        "The pK with the highest peak separates doublets from single cells best."
                    </p>
                    {doublets}
                </details>
            </Show>
            <p class="hint steps-taken start">{move || steps_taken(&scope.result())}</p>
        </section>
    }
}
