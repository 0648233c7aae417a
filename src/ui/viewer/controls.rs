//! The viewer's buttons and sliders: what to show, where, and in what style.

use leptos::prelude::*;

use super::gestures::ZOOM_STEP;
use super::model::{Mode, Viewer};
use crate::plot::Ramp;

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
    let has_fit = !viewer.atlas().result.fit.is_empty();
    let buttons = MODES.into_iter().filter(|&(mode, _)| mode != Mode::Fit || has_fit).map(|(mode, title)| {
        let is_on = move || (viewer.mode.get() == mode).to_string();
        view! { <button aria-pressed=is_on on:click=move |_| viewer.mode.set(mode)>{title}</button> }
    });
    view! { <div class="modes" role="group" aria-label="What the map shows">{buttons.collect_view()}</div> }
}

#[component]
pub fn Tools(viewer: Viewer) -> impl IntoView {
    let zoom = move |factor| move |_| viewer.move_view([viewer.middle(); 2], factor);
    let advice = move || match (viewer.is_lassoing.get(), viewer.mode.get()) {
        (true, _) => "Drag around the spots that you want.",
        (_, Mode::Fit) => "A patch of low fit may hold cells that no type describes.",
        _ => "Drag to move, scroll to zoom, point to read.",
    };
    view! {
        <div class="tools">
            <span class="hint">{advice}</span>
            <button aria-label="Zoom in" on:click=zoom(ZOOM_STEP)>"+"</button>
            <button aria-label="Zoom out" on:click=zoom(1.0 / ZOOM_STEP)>"−"</button>
            <button on:click=move |_| viewer.reset_view()>"Reset view"</button>
        </div>
    }
}

fn slider(title: &'static str, value: RwSignal<f32>, [least, most]: [f32; 2]) -> impl IntoView {
    let set = move |event| value.set(event_target_value(&event).parse().unwrap_or(1.0));
    view! { <label>{title}<input type="range" min=least max=most step="0.05" prop:value=value on:input=set/></label> }
}

fn tick(title: &'static str, value: RwSignal<bool>) -> impl IntoView {
    let set = move |event| value.set(event_target_checked(&event));
    view! { <label><input type="checkbox" prop:checked=value on:change=set/>{title}</label> }
}

#[component]
pub fn Style(viewer: Viewer) -> impl IntoView {
    let atlas = viewer.atlas();
    let over_image = atlas.image().map(|_| {
        let opacity = slider("Spot opacity", viewer.opacity, [0.0, 1.0]);
        view! { {tick("Tissue image", viewer.shows_tissue)}<fieldset disabled=move || !viewer.shows_tissue.get()>{opacity}</fieldset> }
    });
    let ramps = Ramp::ALL
        .map(|ramp| view! { <option selected=viewer.look.read_untracked().ramp == ramp>{ramp.title()}</option> });
    let set_ramp = move |event| {
        let title = event_target_value(&event);
        viewer.look.write().ramp = Ramp::ALL.into_iter().find(|ramp| ramp.title() == title).unwrap_or_default();
    };
    let set_scale = move |event| viewer.look.write().whole_scale = event_target_checked(&event);
    let truth = atlas.is_simulated().then(|| {
        view! { <span hidden=move || viewer.mode.get() != Mode::One>{tick("Truth beside it", viewer.shows_truth)}</span> }
    });
    view! {
        <div class="style" role="group" aria-label="Style">
            {over_image}
            {slider("Spot size", viewer.spot_size, [0.4, 2.0])}
            <label hidden=move || viewer.shows_mixture()>"Colours"<select on:change=set_ramp>{ramps}</select></label>
            <label hidden=move || viewer.shows_mixture() || viewer.mode.get() == Mode::Gene>
                <input type="checkbox" prop:checked=move || viewer.look.read().whole_scale on:change=set_scale/>
                {move || if viewer.mode.get() == Mode::Fit { "Scale from 0 to 1" } else { "Scale from 0 to 100%" }}
            </label>
            {truth}
        </div>
    }
}
