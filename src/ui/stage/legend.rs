//! Colour bars and keys.

use leptos::prelude::*;

use crate::plot::map::Legend;
use crate::plot::{Rgb, hex};

pub fn bar(legend: &Legend) -> Option<impl IntoView + use<>> {
    let (scale, ramp) = legend.bar?;
    let (stops, [low, high]) = (Vec::from_iter(ramp.stops(21).map(hex)), scale.labels());
    let gradient = format!("linear-gradient(to right, {})", stops.join(", "));
    Some(view! { <span class="legend">{low}<span style:background=gradient></span>{high}</span> })
}

pub fn swatch(colour: Rgb) -> impl IntoView {
    view! { <span class="key-colour" style:background=hex(colour)></span> }
}

pub fn full(legend: &Legend) -> impl IntoView + use<> {
    let keys = legend.keys.iter().map(|key| view! { <span class="key">{swatch(key.colour)}{key.name.clone()}</span> });
    view! {
        <div class="map-legend" role="group" aria-label="Legend">
            <span class="hint">{legend.measure.clone()}</span>
            {bar(legend)}
            {keys.collect_view()}
        </div>
    }
}
