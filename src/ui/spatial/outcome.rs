//! All that a run gave: the comparison of its slides, and one slide's maps and evaluations.

use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;

use super::comparison::Comparison;
use super::evaluation::{Choices, Evaluations};
use super::results::Results;
use super::state::State;

#[component]
pub fn Outcome() -> impl IntoView {
    let state = State::current();
    provide_context(Choices::default());
    let (chosen, top) = (RwSignal::new(None), NodeRef::<Div>::new());
    // The page would lose its place if it shrank while the next slide's views are being made.
    let least_height = RwSignal::new(0);
    // A new run stays on the slide that was being looked at, if that has a map.
    let place = Memo::new(move |_| {
        let results = state.results.read();
        let mapped = || (0..results.len()).filter(|&place| results[place].outcome.is_ok());
        mapped().find(|&place| chosen.read().as_ref() == Some(&results[place].title)).or(mapped().next())
    });
    let shown = move || state.results.read().get(place.get()?)?.outcome.clone().ok();
    Effect::new(move || {
        least_height.set(0);
        if let (false, Some(top)) = (state.results.read().is_empty(), top.get_untracked()) {
            request_animation_frame(move || top.scroll_into_view());
        }
    });
    let has_several = move || state.results.read().len() > 1;
    let switches = move || {
        let switches = state.results.get().into_iter().enumerate().map(|(index, slide)| {
            let (title, is_missing, cause) = (slide.title.clone(), slide.outcome.is_err(), slide.outcome.err());
            let choose = move |_| {
                least_height.set(top.get_untracked().map_or(0, |top| top.offset_height()));
                chosen.set(Some(title.clone()));
            };
            view! {
                <button disabled=is_missing title=cause
                    aria-pressed=move || (place.get() == Some(index)).to_string()
                    on:click=choose>{move || state.slide_name(&slide.title)}</button>
            }
        });
        switches.collect_view()
    };
    view! {
        <div node_ref=top style:min-height=move || format!("{}px", least_height.get())>
            <Show when=has_several><Comparison/></Show>
            <div class:switchable=has_several>
                <Show when=has_several>
                    <div class="switcher" role="group" aria-label="Slide to show"><strong>"Slide"</strong>{switches}</div>
                </Show>
                // Keyed, so that a new result gets new elements and no canvas shows the one before.
                <For each=shown key=|result| Arc::as_ptr(result).addr() let:result>
                    <Results result=Arc::clone(&result)/>
                    <Evaluations result/>
                </For>
            </div>
        </div>
    }
}
