//! Small maps: one of every type, and those of the parts of Others.

use leptos::html::Canvas;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use super::model::Viewer;
use crate::jobs::Subject;
use crate::plot::map::{Area, Frame, Legend, Spots};
use crate::ui::browser;
use crate::ui::stage::draw::{flat::Flat, pixel_ratio};
use crate::ui::stage::legend;

/// In the page's pixels.
const SIDE: f32 = 220.0;

/// A button for each subject, which shows it large.
pub fn small_maps(viewer: Viewer, subjects: Vec<Subject>, area: Signal<Area>) -> Vec<impl IntoView> {
    let tile = |subject| (subject, NodeRef::<Canvas>::new(), RwSignal::new(None::<Legend>));
    let tiles: Vec<_> = subjects.into_iter().map(tile).collect();
    let to_draw = tiles.clone();
    Effect::new(move || {
        let (map_layers, tiles, look) = (viewer.map_layers(), to_draw.clone(), viewer.look.get());
        let ((tissue, opacity), spot_size) = (viewer.ground(), viewer.camera.spot_size.get());
        let (frame, ratio) = (Frame::hugging(area.get(), [SIDE; 2]), pixel_ratio().max(1.5));
        // One map at a time, so that a large slide does not hold up the page.
        spawn_local_scoped_with_cancellation(async move {
            for (subject, canvas, legend) in tiles {
                browser::next_task().await;
                let Some(canvas) = canvas.try_get_untracked().flatten() else { continue };
                let layer = map_layers.layer(&subject, &look);
                let spots = Spots::Picture(layer.paint(&map_layers.map, frame, ratio, spot_size).into());
                viewer.failure.report(Flat::new(canvas).draw(
                    frame.scaled(ratio),
                    tissue.as_ref(),
                    Some(spots),
                    opacity,
                ));
                legend.set(Some(layer.legend));
            }
        });
    });
    let button = |(subject, canvas, legend): (Subject, NodeRef<Canvas>, RwSignal<Option<Legend>>)| {
        let name = viewer.map_layers().name(&subject);
        let show = move |_| {
            viewer.show(subject.clone());
            viewer.bring_into_view();
        };
        let shape = move || area.with(|area| (area.size[0] / area.size[1]).max(0.8).to_string());
        view! {
            <button class="small-map" on:click=show>
                <strong>{name}</strong>
                <canvas node_ref=canvas style:aspect-ratio=shape/>
                {move || legend.read().as_ref().and_then(legend::bar)}
            </button>
        }
    };
    tiles.into_iter().map(button).collect()
}

#[component]
pub fn Gallery(viewer: Viewer) -> impl IntoView {
    let area = Memo::new(move |_| viewer.camera.area());
    let maps = small_maps(viewer, viewer.map_layers().types().collect(), area.into());
    view! {
        <div class="tools">
            <span class="hint">
                {move || (!viewer.camera.is_whole()).then_some("This is the part that you zoomed to. ")}
                "Click a map to enlarge it."
            </span>
            <button hidden=move || viewer.camera.is_whole() on:click=move |_| viewer.camera.reset_view()>"Reset view"</button>
        </div>
        <div class="gallery" role="group" aria-label="Every type">{maps}</div>
    }
}
