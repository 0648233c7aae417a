//! All that a run gave: the comparison of its slides, and one slide's maps and evaluations.

use std::sync::Arc;

use leptos::prelude::*;

use super::results::Results;
use super::state::State;

#[component]
pub fn Outcome() -> impl IntoView {
    let state = State::current();
    let chosen = RwSignal::new(0);
    let shown = move || {
        let results = state.results.read();
        results.iter().skip(chosen.get()).chain(results.iter()).find_map(|result| result.outcome.clone().ok())
    };
    let switcher = move || {
        let results = state.results.get();
        let buttons = results.iter().enumerate().filter(|_| results.len() > 1).map(|(index, result)| {
            view! { <button disabled=result.outcome.is_err() on:click=move |_| chosen.set(index)>{result.title.clone()}</button> }
        });
        buttons.collect_view()
    };
    view! {
        <div class="buttons">{switcher}</div>
        // Keyed, so that a new result gets new elements and no canvas shows the one before.
        <For each=shown key=|result| Arc::as_ptr(result).addr() let:result>
            <Results result/>
        </For>
    }
}
