//! The result: one large map, a gallery of every type, and the downloads.

use std::rc::Rc;
use std::sync::Arc;

use leptos::html::{Canvas, Section};
use leptos::prelude::*;
use leptos::task::{spawn_local, spawn_local_scoped_with_cancellation};
use wasm_bindgen::JsValue;
use web_sys::{HtmlCanvasElement, MouseEvent};

use super::map_canvas::{Painter, percent, scale_stops};
use super::{browser, note_list};
use crate::jobs::MapResult;
use crate::plot::{ColourScale, SpotMap};

const LARGE_SIDE: u32 = 1100;
const SMALL_SIDE: u32 = 380;

/// What the parts of the result's view share.
#[derive(Clone, Copy)]
struct Viewer {
    result: StoredValue<Arc<MapResult>>,
    /// Ready once the image is decoded.
    painter: RwSignal<Option<Rc<Painter>>, LocalStorage>,
    shown: RwSignal<usize>,
    hovered: RwSignal<Option<usize>>,
    opacity: RwSignal<f64>,
    failure: RwSignal<Option<String>>,
}

impl Viewer {
    /// An estimate and its truth share a scale, so that they can be compared.
    fn scale(self, cell_type: usize) -> ColourScale {
        let result = self.result.read_value();
        let truth = result.truth_of(cell_type).unwrap_or_default();
        ColourScale::spanning(result.fractions_of(cell_type).iter().chain(truth).copied())
    }

    fn name(self, cell_type: usize) -> String {
        self.result.read_value().types[cell_type].clone()
    }

    fn report(self, outcome: Result<(), JsValue>) {
        if let Err(error) = outcome {
            self.failure.try_set(Some(format!("The browser could not do that: {}.", browser::describe(&error))));
        }
    }
}

#[component]
pub fn Results(result: Arc<MapResult>) -> impl IntoView {
    let viewer = Viewer {
        result: StoredValue::new(Arc::clone(&result)),
        painter: RwSignal::new_local(None),
        shown: RwSignal::new(0),
        hovered: RwSignal::new(None),
        opacity: RwSignal::new(0.85),
        failure: RwSignal::new(None),
    };
    let map = SpotMap::new(result.positions.clone());
    let has_map = map.is_some();
    if let Some(map) = map {
        let result = Arc::clone(&result);
        spawn_local(async move {
            let painter = Painter::new(map, result.image.as_ref()).await;
            viewer.report(painter.map(|painter| _ = viewer.painter.try_set(Some(Rc::new(painter)))));
        });
    }
    let section = NodeRef::<Section>::new();
    section.on_load(|section| request_animation_frame(move || section.scroll_into_view()));

    let downloads = result.downloads.iter().enumerate().map(|(index, download)| {
        let save = move |_| {
            let file = &viewer.result.read_value().downloads[index];
            viewer.report(
                browser::blob(&file.bytes, "application/octet-stream")
                    .and_then(|blob| browser::save(&blob, &file.name)),
            );
        };
        view! { <button class:primary=index == 0 on:click=save>"↓ "{download.name.clone()}</button> }
    });
    let provenance = format!("{} on {}. {}", result.settings.method.title(), result.slide, result.timing());
    view! {
        <section aria-labelledby="results-title" node_ref=section>
            <h2 id="results-title">"Result" {result.truth_of(0).map(|_| view! { <span class="badge">"Simulated"</span> })}</h2>
            <p class="hint provenance">{provenance}</p>
            {note_list(result.notes.clone())}
            <div class="buttons">{downloads.collect_view()}</div>
            <div role="alert">{move || viewer.failure.get().map(|text| view! { <p class="problem">{text}</p> })}</div>
            <div class="viewer">
                {if has_map {
                    view! { <LargeMaps viewer/> }.into_any()
                } else {
                    view! { <p class="hint">"This slide came without positions, so there is no map to draw."</p> }.into_any()
                }}
                <MakeUp viewer/>
            </div>
            {has_map.then(|| view! { <Gallery viewer/> })}
        </section>
    }
}

fn legend(scale: ColourScale) -> impl IntoView {
    let stops: Vec<_> = scale_stops().map(|(_, colour)| colour).collect();
    let gradient = format!("linear-gradient(to right, {})", stops.join(", "));
    view! { <span class="legend">{percent(scale.low)}<span style:background=gradient></span>{percent(scale.high)}</span> }
}

#[component]
fn LargeMaps(viewer: Viewer) -> impl IntoView {
    let result = viewer.result.get_value();
    let simulated = result.truth_of(0).is_some();
    let scale = Memo::new(move |_| viewer.scale(viewer.shown.get()));
    let save = move |_| {
        let (Some(painter), shown) = (viewer.painter.get(), viewer.shown.get()) else { return };
        let title = viewer.name(shown) + if simulated { " (simulated)" } else { "" };
        let result = viewer.result.read_value();
        viewer.report(painter.save_figure(&title, result.fractions_of(shown), scale.get(), viewer.opacity.get()));
    };
    let opacity = result.image.is_some().then(|| {
        view! {
            <label class="opacity">
                "Spot opacity"
                <input type="range" min="0" max="1" step="0.05" prop:value=viewer.opacity
                    on:input=move |event| viewer.opacity.set(event_target_value(&event).parse().unwrap_or(1.0))/>
            </label>
        }
    });
    view! {
        <div>
            <div class="large-maps">
                <LargeMap viewer scale truth=false/>
                {simulated.then(|| view! { <LargeMap viewer scale truth=true/> })}
            </div>
            <div class="buttons small">
                {move || legend(scale.get())}
                {opacity}
                <button on:click=save>"Save this map as PNG"</button>
            </div>
        </div>
    }
}

#[component]
fn LargeMap(viewer: Viewer, scale: Memo<ColourScale>, truth: bool) -> impl IntoView {
    let canvas = NodeRef::<Canvas>::new();
    Effect::new(move || {
        let (Some(canvas), Some(painter)) = (canvas.get(), viewer.painter.get()) else { return };
        let (result, shown) = (viewer.result.read_value(), viewer.shown.get());
        let values = result.truth_of(shown).filter(|_| truth).unwrap_or(result.fractions_of(shown));
        viewer.report(painter.draw(&canvas, values, scale.get(), LARGE_SIDE, viewer.opacity.get()));
    });
    let hover = move |event: MouseEvent| {
        let canvas: HtmlCanvasElement = event_target(&event);
        let across = event.offset_x() as f32 / canvas.client_width() as f32;
        let down = event.offset_y() as f32 / canvas.client_height() as f32;
        viewer.hovered.set(viewer.painter.get().and_then(|painter| painter.map.spot_at([across, down])));
    };
    let title = move || {
        let shown = viewer.shown.get();
        match viewer.result.read_value().agreement.get(shown) {
            None => viewer.name(shown),
            Some(_) if truth => format!("{}, true", viewer.name(shown)),
            Some(r) => format!("{}, estimated (r = {r:.2})", viewer.name(shown)),
        }
    };
    view! {
        <figure>
            <figcaption>{title}</figcaption>
            <canvas node_ref=canvas role="img" aria-label=title on:mousemove=hover on:mouseleave=move |_| viewer.hovered.set(None)/>
        </figure>
    }
}

/// The fractions of the spot under the pointer, or else their means.
#[component]
fn MakeUp(viewer: Viewer) -> impl IntoView {
    let result = viewer.result.get_value();
    let rows = result.types.iter().zip(result.means.clone()).enumerate().map(|(cell_type, (name, mean))| {
        let value = Memo::new(move |_| viewer.hovered.get().map_or(mean, |spot| viewer.result.read_value().fractions_of(cell_type)[spot]));
        view! {
            <tr class:shown=move || viewer.shown.get() == cell_type>
                <th scope="row"><button class="link" on:click=move |_| viewer.shown.set(cell_type)>{name.clone()}</button></th>
                <td><span class="bar" style:width=move || percent(value.get().max(0.0))></span></td>
                <td>{move || if value.get().is_nan() { "–".into() } else { format!("{:.1}%", 100.0 * value.get()) }}</td>
            </tr>
        }
    });
    let caption = move || {
        let spot =
            viewer.hovered.get().and_then(|spot| viewer.result.read_value().spots.lines().nth(spot).map(String::from));
        spot.unwrap_or_else(|| "Mean over all spots".into())
    };
    let presumed = result.settings.missing_fraction.map(|presumed| {
        let presumed = percent(presumed as f32);
        view! { <p class="hint">"The level of Others follows the missing fraction that was set (" {presumed} "). Its pattern comes from the slide."</p> }
    });
    view! { <div class="make-up"><table><caption>{caption}</caption><tbody>{rows.collect_view()}</tbody></table>{presumed}</div> }
}

#[component]
fn Gallery(viewer: Viewer) -> impl IntoView {
    let types = viewer.result.read_value().types.len();
    let tiles: Vec<_> = (0..types).map(|_| (NodeRef::<Canvas>::new(), RwSignal::new(None))).collect();
    let to_draw = tiles.clone();
    Effect::new(move || {
        let (Some(painter), tiles) = (viewer.painter.get(), to_draw.clone()) else { return };
        // One map at a time, so that a large slide does not hold up the page.
        spawn_local_scoped_with_cancellation(async move {
            for (cell_type, (canvas, shown_scale)) in tiles.into_iter().enumerate() {
                browser::next_task().await;
                let Some(canvas) = canvas.get_untracked() else { continue };
                let (result, scale) = (viewer.result.get_value(), viewer.scale(cell_type));
                viewer.report(painter.draw(&canvas, result.fractions_of(cell_type), scale, SMALL_SIDE, 1.0));
                shown_scale.set(Some(scale));
            }
        });
    });
    let tiles = tiles.into_iter().enumerate().map(|(cell_type, (canvas, scale))| view! {
        <button aria-pressed=move || (viewer.shown.get() == cell_type).to_string() on:click=move |_| viewer.shown.set(cell_type)>
            <strong>{viewer.name(cell_type)}</strong>
            <canvas node_ref=canvas/>
            {move || scale.get().map(legend)}
        </button>
    });
    view! { <div class="gallery" role="group" aria-label="Every type">{tiles.collect_view()}</div> }
}
