//! One large map: its canvases, what lies over them, and the redrawing of them.

use leptos::html::{Canvas, Div};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Event, HtmlElement, ResizeObserver};

use super::draw::{Painter, Shot};
use super::gestures::Gestures;
use super::model::{GeneState, LayerMemo, Viewer};
use super::overlay::{Outlines, Readout};
use crate::jobs::Subject;

const KEYS: &str =
    "Map. Arrow keys move it, plus and minus zoom, and 0 shows it whole. The spot in the middle is read out.";

/// Tells of an element's size until it is dropped.
struct SizeWatch {
    observer: ResizeObserver,
    _listener: Closure<dyn Fn()>,
}

impl SizeWatch {
    fn new(element: HtmlElement, size: RwSignal<[f32; 2]>) -> Result<Self, JsValue> {
        let watched = element.clone();
        let measure = move || {
            // A hidden map has no size, and keeps the one that it had.
            if element.client_width() > 0 && element.client_height() > 0 {
                size.try_set([element.client_width() as f32, element.client_height() as f32]);
            }
        };
        let listener = Closure::<dyn Fn()>::new(measure);
        let observer = ResizeObserver::new(listener.as_ref().unchecked_ref())?;
        observer.observe(&watched);
        Ok(Self { observer, _listener: listener })
    }
}

impl Drop for SizeWatch {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

#[component]
pub fn Stage(viewer: Viewer, subject: Memo<Option<Subject>>, layer: LayerMemo) -> impl IntoView {
    let (stage, gl_canvas, flat_canvas) = (NodeRef::<Div>::new(), NodeRef::<Canvas>::new(), NodeRef::<Canvas>::new());
    let (painter, watch) = (StoredValue::new_local(None::<Painter>), StoredValue::new_local(None));
    // `None` until there is a painter.
    let has_gl = RwSignal::new(None);
    Effect::new(move || {
        let (Some(stage), Some(gl), Some(flat)) = (stage.get(), gl_canvas.get(), flat_canvas.get()) else { return };
        viewer.report(SizeWatch::new(stage.into(), viewer.size).map(|new| watch.set_value(Some(new))));
        let new = Painter::new(viewer.atlas(), gl, flat);
        has_gl.set(Some(new.has_gl()));
        painter.set_value(Some(new));
    });
    let context_changed = move |event: Event| {
        // Without this, the browser would never give a lost context back.
        event.prevent_default();
        painter.try_update_value(|painter| {
            let Some(painter) = painter else { return };
            painter.reopen_gl();
            has_gl.set(Some(painter.has_gl()));
        });
    };

    // However many changes come between two frames, only the last is drawn.
    let due = StoredValue::new_local(None::<Shot>);
    let draw_due = move || {
        let Some(shot) = due.try_update_value(Option::take).flatten() else { return };
        painter.update_value(|painter| viewer.report(painter.as_mut().map_or(Ok(()), |painter| painter.draw(shot))));
    };
    Effect::new(move || {
        has_gl.track();
        let (tissue, opacity) = viewer.ground();
        let shot =
            Shot { layer: layer.get(), frame: viewer.frame(), tissue, opacity, spot_size: viewer.spot_size.get() };
        if due.write_value().replace(shot).is_none() {
            request_animation_frame(draw_due);
        }
    });

    let title = move || match (layer.get(), viewer.gene.get()) {
        (Some(layer), _) => layer.title.clone(),
        (None, GeneState::Reading(name)) => format!("Reading {name}…"),
        (None, _) => "Choose a gene".into(),
    };
    let gestures = Gestures::new(viewer, stage);
    let [width, height] = viewer.atlas().map.area.size;
    let lacks_gl = move || has_gl.get() == Some(false);
    view! {
        <figure>
            <figcaption>{title}</figcaption>
            <div class="stage" node_ref=stage tabindex="0" role="application" aria-label=KEYS
                class:lassoing=viewer.is_lassoing class:whole=move || viewer.is_whole()
                style:aspect-ratio=(width / height).clamp(0.8, 2.5).to_string()
                on:pointerdown=move |event| gestures.press(&event) on:pointermove=move |event| gestures.drag(&event)
                on:pointerup=move |event| gestures.release(&event) on:pointercancel=move |_| gestures.abandon()
                on:pointerleave=move |event| gestures.leave(&event) on:wheel=move |event| gestures.wheel(&event)
                on:dblclick=move |event| gestures.double_click(&event) on:keydown=move |event| gestures.key(&event)
                on:blur=move |_| gestures.stop_pointing()>
                <div class="canvases" role="img" aria-label=title>
                    <canvas node_ref=gl_canvas hidden=lacks_gl
                        on:webglcontextlost=context_changed on:webglcontextrestored=context_changed/>
                    <canvas node_ref=flat_canvas hidden=move || !lacks_gl()/>
                </div>
                <Outlines viewer lasso=gestures.lasso/>
                <Readout viewer subject pointer=gestures.pointer/>
            </div>
            <Show when=lacks_gl><p class="hint centred">"Drawn without WebGL2, so moving the map may be slow."</p></Show>
        </figure>
    }
}
