//! A threshold over a histogram, which the pointer or the arrow keys move.

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::html::Div;
use leptos::prelude::*;

use super::State;
use crate::plot::charts::HistogramScale;
use crate::prepare::Knob;
use crate::ui::fields::set_knob;

/// Where cells are dropped.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Below,
    Above,
}

/// Its parent spans the histogram's axis.
#[component]
pub fn Threshold(knob: &'static Knob, side: Side, scale: HistogramScale) -> impl IntoView {
    let (state, handle) = (State::current(), NodeRef::<Div>::new());
    let value = Memo::new(move |_| knob.get(&state.settings.read()).unwrap_or_default());
    // A disabled fieldset stops only real form controls.
    let set = move |new: f64| {
        if !state.is_locked() {
            set_knob(knob, state.settings, state.invalid, Some(new.clamp(knob.least, knob.most)));
        }
    };
    let press =
        move |event: PointerEvent| _ = handle.get().map(|handle| handle.set_pointer_capture(event.pointer_id()));
    let drag = move |event: PointerEvent| {
        let held = handle.get().filter(|handle| handle.has_pointer_capture(event.pointer_id()));
        let Some(axis) = held.and_then(|handle| handle.parent_element()).map(|axis| axis.get_bounding_client_rect())
        else {
            return;
        };
        set(scale.value_at((f64::from(event.client_x()) - axis.left()) / axis.width()));
    };
    let key = move |event: KeyboardEvent| {
        let now = value.get();
        let (up, down) = (scale.step_at(now), scale.step_at(now - 1.0));
        set(match event.key().as_str() {
            "ArrowRight" | "ArrowUp" => now + up,
            "ArrowLeft" | "ArrowDown" => now - down,
            "PageUp" => now + 10.0 * up,
            "PageDown" => now - 5.0 * down,
            "Home" => scale.value_at(0.0),
            "End" => scale.value_at(1.0),
            _ => return,
        });
        event.prevent_default();
    };
    let percent = |share: f64| format!("{}%", 100.0 * share);
    let dropped = move || percent((f64::from(side == Side::Above) - scale.share(value.get())).abs());
    view! {
        <div class="dropped" class:above=side == Side::Above style:width=dropped></div>
        <div class="threshold" node_ref=handle role="slider" tabindex="0" aria-label=knob.title
            aria-valuemin=knob.least aria-valuemax=knob.most aria-valuenow=value style:left=move || percent(scale.share(value.get()))
            on:pointerdown=press on:pointermove=drag on:keydown=key></div>
    }
}
