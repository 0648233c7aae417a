//! The slides of a run side by side, under names that the user can change.

use std::sync::Arc;

use leptos::prelude::*;

use super::state::State;
use crate::jobs::{Download, SlideResult, compare, zip_slides};
use crate::ui::messages::Failure;
use crate::ui::report::ReportView;

#[component]
pub fn Comparison() -> impl IntoView {
    let (state, failure) = (State::current(), Failure::default());
    let slides = move || {
        let renamed =
            state.results.get().into_iter().map(|slide| SlideResult { title: state.slide_name(&slide.title), ..slide });
        Vec::from_iter(renamed)
    };
    let save = move |_| match zip_slides(&slides()) {
        Ok(bytes) => failure.save(&Download::new("slides.zip", bytes)),
        Err(error) => failure.0.set(Some(error.to_string())),
    };
    let fields = move || {
        let fields = state.results.get().into_iter().map(|SlideResult { title, .. }| {
            let (label, name) = (title.clone(), untrack(|| state.slide_name(&title)));
            let rename = move |event| _ = state.names.write().insert(title.clone(), event_target_value(&event).trim().into());
            view! {
                <div class="field">
                    <label><span>{label}</span><input type="text" maxlength="80" prop:value=name on:change=rename/></label>
                </div>
            }
        });
        fields.collect_view()
    };
    view! {
        <section aria-labelledby="comparison-title">
            <div class="title-row">
                <h2 id="comparison-title">"Comparison of the slides"</h2>
                <button class="primary" on:click=save>"↓ All slides as a zip"</button>
            </div>
            {failure.view()}
            {move || view! { <ReportView report=Arc::new(compare(&slides())) shows_table=true/> }}
            <details><summary>"Rename the slides"</summary><div class="fields">{fields}</div></details>
        </section>
    }
}
