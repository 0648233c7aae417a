//! The viewer's buttons and sliders: what to show, and in what style.

use leptos::prelude::*;

use super::model::{Mode, Viewer};
use crate::ui::stage::{RampChoice, slider, tick};

const MODES: [(Mode, &str); 6] = [
    (Mode::One, "One type"),
    (Mode::Gallery, "All types"),
    (Mode::Dominant, "Dominant type"),
    (Mode::Pies, "Pies"),
    (Mode::Gene, "Gene"),
    (Mode::Fit, "Fit"),
];

#[component]
pub fn Modes(viewer: Viewer) -> impl IntoView {
    let has_fit = !viewer.map_layers().result.fit.is_empty();
    let buttons = MODES.into_iter().filter(|&(mode, _)| mode != Mode::Fit || has_fit).map(|(mode, title)| {
        let is_on = move || (viewer.mode.get() == mode).to_string();
        view! { <button aria-pressed=is_on on:click=move |_| viewer.mode.set(mode)>{title}</button> }
    });
    view! { <div class="modes" role="group" aria-label="What the map shows">{buttons.collect_view()}</div> }
}

#[component]
pub fn Style(viewer: Viewer) -> impl IntoView {
    let map_layers = viewer.map_layers();
    let over_image = map_layers.image().map(|_| {
        let opacity = slider("Spot opacity", viewer.opacity, [0.0, 1.0]);
        view! { {tick("Tissue image", viewer.shows_tissue)}<fieldset disabled=move || !viewer.shows_tissue.get()>{opacity}</fieldset> }
    });
    let set_scale = move |event| viewer.look.write().whole_scale = event_target_checked(&event);
    let truth = map_layers.is_simulated().then(|| {
        view! { <span hidden=move || viewer.mode.get() != Mode::One>{tick("Truth beside it", viewer.shows_truth)}</span> }
    });
    view! {
        <div class="style" role="group" aria-label="Style">
            {over_image}
            {slider("Spot size", viewer.camera.spot_size, [0.4, 2.0])}
            <RampChoice first=viewer.look.read_untracked().ramp choose=move |ramp| viewer.look.write().ramp = ramp
                hidden=move || viewer.shows_mixture()/>
            <label hidden=move || viewer.shows_mixture() || viewer.mode.get() == Mode::Gene>
                <input type="checkbox" prop:checked=move || viewer.look.read().whole_scale on:change=set_scale/>
                {move || if viewer.mode.get() == Mode::Fit { "Scale from 0 to 1" } else { "Scale from 0 to 100%" }}
            </label>
            {truth}
        </div>
    }
}
