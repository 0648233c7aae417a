//! What lies over a large map: the lasso, the names of groups, and the values of the spot pointed at.

use leptos::prelude::*;

use super::{Camera, LayerMemo};
use crate::plot::map::{Outline, PlaceName, Point};

/// Twice, first as a white rim, so that it shows on any colour.
pub fn polygon(points: String) -> impl IntoView {
    view! { <polygon class="rim" points=points.clone()/><polygon points=points/> }
}

pub fn marks(camera: Camera, layer: LayerMemo, outline: RwSignal<Option<Outline>>) -> impl IntoView {
    let names = move || {
        let layer = layer.get().filter(|layer| !layer.names.is_empty())?;
        let names = PlaceName::lay_out(&layer.names, camera.frame()).into_iter();
        Some(names.map(|(name, [x, y])| view! { <text x=x y=y>{name.to_owned()}</text> }).collect_view())
    };
    let lasso = move || outline.read().as_ref().map(|outline| polygon(outline.svg_points(camera.frame())));
    let ring = move || {
        let (spot, frame, map) = (camera.hovered.get()?, camera.frame(), camera.map());
        let ([x, y], r) = (frame.to_frame(map.position(spot)), map.radius(frame.zoom, camera.spot_size.get()) + 2.0);
        Some(view! { <circle class="rim" cx=x cy=y r=r/><circle cx=x cy=y r=r/> })
    };
    view! { {names}<g class="drawing">{lasso}</g>{ring} }
}

pub fn readout(camera: Camera, pointer: RwSignal<Option<Point>>, describe: Callback<usize, AnyView>) -> impl IntoView {
    let spot = Memo::new(move |_| pointer.get().and(camera.hovered.get()));
    // It slides from the pointer's right to its left as that crosses the map, and so stays inside.
    let place = move || {
        let ([x, y], [width, height]) = (pointer.get().unwrap_or_default(), camera.size.get());
        let down = if y < height / 2.0 { format!("{y}px + 1.3rem") } else { format!("{y}px - 100% - 1rem") };
        format!("translate(calc({x}px - {}%), calc({down}))", 100.0 * x / width)
    };
    view! {
        <div class="readout" role="status" class:shown=move || spot.get().is_some() style:transform=place>
            {move || spot.get().map(|spot| describe.run(spot))}
        </div>
    }
}
