//! One large map: its canvases, what lies over them, and the redrawing of them.

use leptos::html::{Canvas, Div};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Event, HtmlElement, ResizeObserver};

use super::draw::{Painter, Shot, Tissue};
use super::gestures::Gestures;
use super::{Camera, Lasso, LayerMemo, overlay};
use crate::ui::messages::Failure;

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
pub fn Stage(
    camera: Camera,
    layer: LayerMemo,
    /// What a mark stands for, such as "spot".
    noun: &'static str,
    /// The title while there is no layer.
    untitled: Signal<String>,
    /// The readout of the mark that is pointed at.
    describe: Callback<usize, AnyView>,
    failure: Failure,
    /// The image to draw, and the opacity of the marks over it.
    #[prop(optional)]
    ground: Option<Signal<(Option<Tissue>, f32), LocalStorage>>,
    #[prop(optional_no_strip)] lasso: Option<Lasso>,
    /// SVG in frame coordinates.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let (stage, gl_canvas, flat_canvas) = (NodeRef::<Div>::new(), NodeRef::<Canvas>::new(), NodeRef::<Canvas>::new());
    let (painter, watch) = (StoredValue::new_local(None::<Painter>), StoredValue::new_local(None));
    // `None` until there is a painter.
    let has_gl = RwSignal::new(None);
    Effect::new(move || {
        let (Some(stage), Some(gl), Some(flat)) = (stage.get(), gl_canvas.get(), flat_canvas.get()) else { return };
        failure.report(SizeWatch::new(stage.into(), camera.size).map(|new| watch.set_value(Some(new))));
        let new = Painter::new(camera.map(), gl, flat);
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
        painter.update_value(|painter| failure.report(painter.as_mut().map_or(Ok(()), |painter| painter.draw(shot))));
    };
    Effect::new(move || {
        has_gl.track();
        let (tissue, opacity) = ground.map_or((None, 1.0), |ground| ground.get());
        let shot =
            Shot { layer: layer.get(), frame: camera.frame(), tissue, opacity, spot_size: camera.spot_size.get() };
        if due.write_value().replace(shot).is_none() {
            request_animation_frame(draw_due);
        }
    });

    let title = move || layer.get().map_or_else(|| untitled.get(), |layer| layer.title.clone());
    let keys = format!(
        "Map. Arrow keys move it, plus and minus zoom, and 0 shows it whole. The {noun} in the middle is read out."
    );
    let gestures = Gestures::new(camera, lasso, stage);
    let [width, height] = camera.map().area.size;
    let lacks_gl = move || has_gl.get() == Some(false);
    view! {
        <figure>
            <figcaption>{title}</figcaption>
            <div class="stage" node_ref=stage tabindex="0" role="application" aria-label=keys
                class:lassoing=move || lasso.is_some_and(|lasso| lasso.is_on.get()) class:whole=move || camera.is_whole()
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
                <svg class="outlines" aria-hidden="true">{children.map(|children| children())}{overlay::marks(camera, layer, gestures.outline)}</svg>
                {overlay::readout(camera, gestures.pointer, describe)}
            </div>
            <Show when=lacks_gl><p class="hint centred">"Drawn without WebGL2, so moving the map may be slow."</p></Show>
        </figure>
    }
}
