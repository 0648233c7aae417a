//! Step 4: Run, Cancel, progress and the loss curve.

use leptos::prelude::*;

use super::state::State;
use crate::plot::loss_curve;
use crate::ui::curve::Curve;
use crate::ui::messages::note_list;
use crate::ui::progress::{ProgressBar, ThreadsHint};

#[component]
pub fn Run() -> impl IntoView {
    let state = State::current();
    let why_not = move || match state.invalid.read().values().next() {
        Some(error) => Some(error.clone()),
        None if state.evaluating.get() > 0 => Some("An evaluation is under way.".into()),
        None => state
            .inputs
            .preview
            .read()
            .pairing
            .is_none()
            .then(|| "A run needs a reference and a slide that go together.".into()),
    };
    let ending = move || state.ending.get().map(|ending| ending.view("run"));
    let slides = Memo::new(move |_| state.inputs.preview.read().slides.len());
    let place = move || {
        let (place, slides) = (state.mapping.get(), slides.get());
        let title = state.inputs.preview.read().slides.get(place).filter(|_| slides > 1)?.title.clone();
        Some(view! { <p class="hint">{format!("Slide {} of {slides}: {title}", place + 1)}</p> })
    };
    let is_training = Memo::new(move |_| state.running.get() && !state.line.losses.read().is_empty());
    view! {
        <section aria-labelledby="run-title">
            <h2 id="run-title"><span class="step">"4"</span>{move || if slides.get() > 1 { "Map the slides" } else { "Map the slide" }}</h2>
            <Show when=move || state.running.get() fallback=move || view! {
                <div class="buttons">
                    <button class="primary" disabled=move || !state.can_run() on:click=move |_| state.run()>"Run"</button>
                    <span class="hint">{why_not}</span>
                </div>
            }>
                {place}
                <ProgressBar/>
                {move || note_list(state.line.notes.get())}
            </Show>
            <div role="alert">{move || state.mismatch().map(|text| view! { <p class="problem">{text}</p> })} {ending}</div>
            <Show when=move || is_training.get()><LossCurve/></Show>
            <ThreadsHint/>
        </section>
    }
}

#[component]
fn LossCurve() -> impl IntoView {
    let state = State::current();
    let steps = state.settings.with_untracked(|settings| settings.pretraining_steps() + settings.iterations);
    let meanings = [
        "Error in the pseudospots' fractions. It should fall, then level off.",
        "Error in telling spots from pseudospots. At 0.69 the two look alike, which is the aim.",
    ];
    view! { <Curve title="Loss curve" svg=Signal::derive(move || loss_curve(&state.line.losses.read(), steps)) meanings/> }
}
