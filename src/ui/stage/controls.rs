//! The buttons and sliders that go with a large map.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Camera;
use super::gestures::ZOOM_STEP;
use crate::plot::{Format, Ramp};
use crate::ui::browser;
use crate::ui::messages::Failure;

/// `advice` replaces the usual one.
#[component]
pub fn Tools(camera: Camera, #[prop(optional, into)] advice: MaybeProp<&'static str>) -> impl IntoView {
    let zoom = move |factor| move |_| camera.move_view([camera.middle(); 2], factor);
    view! {
        <div class="tools">
            <span class="hint">{move || advice.get().unwrap_or("Drag to move, scroll to zoom, point to read.")}</span>
            <button aria-label="Zoom in" on:click=zoom(ZOOM_STEP)>"+"</button>
            <button aria-label="Zoom out" on:click=zoom(1.0 / ZOOM_STEP)>"−"</button>
            <button on:click=move |_| camera.reset_view()>"Reset view"</button>
        </div>
    }
}

pub fn slider(title: &'static str, value: RwSignal<f32>, [least, most]: [f32; 2]) -> impl IntoView {
    let set = move |event| value.set(event_target_value(&event).parse().unwrap_or(1.0));
    view! { <label>{title}<input type="range" min=least max=most step="0.05" prop:value=value on:input=set/></label> }
}

pub fn tick(title: &'static str, value: RwSignal<bool>) -> impl IntoView {
    let set = move |event| value.set(event_target_checked(&event));
    view! { <label><input type="checkbox" prop:checked=value on:change=set/>{title}</label> }
}

#[component]
pub fn RampChoice(
    first: Ramp,
    choose: impl Fn(Ramp) + 'static,
    hidden: impl Fn() -> bool + Send + 'static,
) -> impl IntoView {
    let ramps = Ramp::ALL.map(|ramp| view! { <option selected=first == ramp>{ramp.title()}</option> });
    let change = move |event| {
        let title = event_target_value(&event);
        choose(Ramp::ALL.into_iter().find(|ramp| ramp.title() == title).unwrap_or_default());
    };
    view! { <label hidden=hidden>"Colours"<select on:change=change>{ramps}</select></label> }
}

/// `figure` gives the title and the SVG of what is shown.
#[component]
pub fn SaveMap(
    figure: impl Fn() -> Option<(String, String)> + Copy + 'static,
    is_empty: impl Fn() -> bool + Copy + Send + 'static,
    failure: Failure,
) -> impl IntoView {
    let is_busy = RwSignal::new(false);
    let buttons = Format::BOTH.map(|format| {
        let save = move |_| {
            if is_busy.get() {
                return;
            }
            is_busy.set(true);
            spawn_local(async move {
                // A large gallery takes seconds, so the page says so first.
                browser::next_paint().await;
                if let Some((title, svg)) = is_busy.try_get_untracked().and_then(|_| untrack(figure)) {
                    failure.report(browser::save_figure(&svg, &title, format).await);
                }
                is_busy.try_set(false);
            });
        };
        let title = format!("Save this map as {}", format.extension().to_uppercase());
        view! { <button disabled=is_empty on:click=save>{title}</button> }
    });
    view! {
        <div class="buttons small export">
            {buttons}
            <span class="hint" role="status">{move || is_busy.get().then_some("Drawing the figure…")}</span>
        </div>
    }
}
