//! The clusters of the malignant cells, and the user's word on which of them are stem cells.

use std::collections::BTreeSet;

use leptos::prelude::*;

use super::Scope;
use crate::data::text;
use crate::jobs::{Grouping, PrepareResult};
use crate::prepare::StemCluster;
use crate::ui::cell_map::Levels;
use crate::ui::cell_map::Shown;
use crate::ui::prepare::labels::StemMarkers;
use crate::ui::report::chart;

#[component]
pub fn Stem(scope: Scope) -> impl IntoView {
    let (state, report) = (scope.state, scope.part(|result| result.stem.clone()));
    let levels = Levels::of(scope.map, scope.part(PrepareResult::stem_genes));
    let figure = move || levels.with(|genes| scope.result().stem_figure(genes)).map(chart);
    view! {
        <div class="stem">
            <div>
                <p class="finding">{move || report.read().finding.clone()}</p>
                <Show when=move || !report.read().clusters.is_empty()><Candidates scope/></Show>
            </div>
            <fieldset class="setup" disabled=move || state.is_locked()><StemMarkers/></fieldset>
        </div>
        {levels.trouble()}
        <div aria-busy=move || (!levels.is_current.get()).to_string()>{figure}</div>
    }
}

#[component]
fn Candidates(scope: Scope) -> impl IntoView {
    let (edits, clustering) = (scope.state.edits, scope.part(|result| result.stem.clustering));
    // Without the calls, so that the rows stay as they are while the user ticks them.
    let clusters = scope.part(|result| {
        Vec::from_iter(result.stem.clusters.iter().map(|one| StemCluster { called: false, ..one.clone() }))
    });
    let confirmed = Memo::new(move |_| edits.read().stem.get(&clustering.get()).cloned());
    let called = move || {
        let proposed = || BTreeSet::from_iter(clusters.read().iter().filter(|one| one.proposed).map(|one| one.number));
        confirmed.get().unwrap_or_else(proposed)
    };
    let confirm = move |called| _ = edits.write().stem.insert(clustering.get(), called);
    let row = move |StemCluster { number, cells, mean_score, states, proposed, .. }| {
        let states = states
            .iter()
            .map(|(state, own)| (state, 100.0 * *own as f32 / cells as f32))
            .filter(|(_, share)| *share >= 1.0);
        let states = Vec::from_iter(states.map(|(state, share)| format!("{state} {share:.0}%"))).join(", ");
        let toggle = move |_| confirm(&called() ^ &BTreeSet::from([number]));
        view! {
            <tr>
                <th scope="row">{number}</th>
                <td>{text::number(cells)}</td>
                <td>{format!("{mean_score:.3}")}</td>
                <td class="words">{states}</td>
                <td>{proposed.then(|| view! { <span class="badge">"Proposed"</span> })}</td>
                <td><input type="checkbox" aria-label=format!("Malignant cluster {number} is stem cells") prop:checked=move || called().contains(&number) on:change=toggle/></td>
            </tr>
        }
    };
    let show = move |shown: fn(String) -> Shown, title: &'static str| move |_| scope.map.show(shown(title.into()));
    let has_earlier_choice = move || confirmed.read().is_none() && !edits.read().stem.is_empty();
    view! {
        <p class="hint">
            "The malignant cells were clustered again by themselves. Look at the violins, then tick the clusters that you take for stem cells. "
            "On the UMAP: " <button class="link" on:click=show(Shown::Groups, PrepareResult::STEM_CLUSTER)>"these clusters"</button>
            " · " <button class="link" on:click=show(Shown::Score, PrepareResult::STEM_SCORE)>"the score"</button>
            " · " <button class="link" on:click=show(Shown::Groups, Grouping::POTENCY)>"potency"</button>
        </p>
        <div class="numbers">
            <table aria-label="Malignant clusters">
                <thead><tr>{["Malignant cluster", "Cells", "Mean score", "Potency", "Proposal", "Stem cells"].map(|title| view! { <th scope="col">{title}</th> })}</tr></thead>
                <tbody>{move || clusters.get().into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
        <div class="buttons small start">
            <Show when=move || confirmed.read().is_some() fallback=move || view! {
                <button class="primary" on:click=move |_| confirm(called())>"Confirm the proposal"</button>
                <span class="hint">
                    {move || has_earlier_choice().then_some("Your earlier choice was of other clusters. ")} "Until you decide, the proposal holds."
                </span>
            }>
                <ul class="facts good"><li>"Confirmed by you"</li></ul>
                <button class="link" on:click=move |_| _ = edits.write().stem.remove(&clustering.get())>"Go back to the proposal"</button>
            </Show>
        </div>
    }
}
