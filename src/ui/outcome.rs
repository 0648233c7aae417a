//! All that a run gave: the comparison of its slides, and one slide's maps and evaluations.

use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;

use super::browser;
use super::evaluation::{Choices, Evaluations};
use super::report::ReportView;
use super::results::Results;
use super::state::State;
use crate::jobs::{compare, zip_slides};

#[component]
pub fn Outcome() -> impl IntoView {
    let state = State::current();
    provide_context(Choices::default());
    let (chosen, top) = (RwSignal::new(None), NodeRef::<Div>::new());
    // A new run stays on the slide that was being looked at, if that has a map.
    let place = Memo::new(move |_| {
        let results = state.results.read();
        let mapped = || (0..results.len()).filter(|&place| results[place].outcome.is_ok());
        mapped().find(|&place| chosen.read().as_ref() == Some(&results[place].title)).or(mapped().next())
    });
    let shown = move || state.results.read().get(place.get()?)?.outcome.clone().ok();
    Effect::new(move || {
        if let Some(top) = top.get_untracked().filter(|_| !state.results.read().is_empty()) {
            request_animation_frame(move || top.scroll_into_view());
        }
        state.results.track();
    });
    let has_several = move || state.results.read().len() > 1;
    let switches = move || {
        let switches = state.results.get().into_iter().enumerate().map(|(index, slide)| {
            let title = slide.title.clone();
            view! {
                <button disabled=slide.outcome.is_err() title=slide.outcome.as_ref().err().cloned()
                    aria-pressed=move || (place.get() == Some(index)).to_string()
                    on:click=move |_| chosen.set(Some(title.clone()))>{slide.title}</button>
            }
        });
        switches.collect_view()
    };
    view! {
        <div node_ref=top>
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

#[component]
fn Comparison() -> impl IntoView {
    let state = State::current();
    let failure = RwSignal::new(None);
    let save = move |_| {
        let saved = zip_slides(&state.results.read()).map_err(|error| error.to_string()).and_then(|bytes| {
            let saved = browser::blob(&bytes, "application/zip").and_then(|blob| browser::save(&blob, "slides.zip"));
            saved.map_err(|error| format!("The browser could not save that: {}.", browser::describe(&error)))
        });
        failure.set(saved.err());
    };
    view! {
        <section aria-labelledby="comparison-title">
            <div class="title-row">
                <h2 id="comparison-title">"Comparison of the slides"</h2>
                <button class="primary" on:click=save>"↓ All slides as a zip"</button>
            </div>
            <div role="alert">{move || failure.get().map(|text: String| view! { <p class="problem">{text}</p> })}</div>
            {move || view! { <ReportView report=Arc::new(compare(&state.results.read())) shows_table=true/> }}
        </section>
    }
}
