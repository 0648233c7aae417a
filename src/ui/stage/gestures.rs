//! What the mouse, fingers and keys do on a large map.

use leptos::ev::{KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};
use leptos::html::Div;
use leptos::prelude::*;

use super::Camera;
use crate::plot::map::{Outline, Point};

/// One press of a zoom button or key.
pub const ZOOM_STEP: f32 = 1.6;
// These are in pixels.
const KEY_STEP: f32 = 40.0;
const LASSO_STEP: f32 = 3.0;
/// A press that moves less is a tap.
const TAP_SLIP: f32 = 6.0;
/// How near the pointer must come to a spot that is too small to hit.
const HOVER_REACH: f32 = 6.0;
/// The wheel's travel that doubles the zoom.
const WHEEL_DOUBLING: f32 = 300.0;

#[derive(Clone, Copy)]
struct Press {
    id: i32,
    start: Point,
    at: Point,
}

/// For a map on which regions can be drawn.
#[derive(Clone, Copy)]
pub struct Lasso {
    /// Whether a drag draws, in place of moving the map. With Shift it always does.
    pub is_on: RwSignal<bool>,
    pub close: Callback<Outline>,
}

#[derive(Clone, Copy)]
pub struct Gestures {
    camera: Camera,
    lasso: Option<Lasso>,
    stage: NodeRef<Div>,
    presses: StoredValue<Vec<Press>>,
    /// The region that is being drawn.
    pub outline: RwSignal<Option<Outline>>,
    /// Where the user points on this map, in frame coordinates.
    pub pointer: RwSignal<Option<Point>>,
}

fn distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

impl Gestures {
    pub fn new(camera: Camera, lasso: Option<Lasso>, stage: NodeRef<Div>) -> Self {
        Self {
            camera,
            lasso,
            stage,
            presses: StoredValue::default(),
            outline: RwSignal::default(),
            pointer: RwSignal::default(),
        }
    }

    fn place(self, event: &MouseEvent) -> Point {
        let Some(bounds) = self.stage.get().map(|stage| stage.get_bounding_client_rect()) else { return [0.0; 2] };
        [f64::from(event.client_x()) - bounds.left(), f64::from(event.client_y()) - bounds.top()].map(|at| at as f32)
    }

    fn point_at(self, at: Point) {
        let (frame, map) = (self.camera.frame(), self.camera.map());
        let spot = map.nearest(frame.to_slide(at), (0.72 * map.spacing).max(HOVER_REACH / frame.zoom));
        self.pointer.set(Some(at));
        if self.camera.hovered.get() != spot {
            self.camera.hovered.set(spot);
        }
    }

    pub fn stop_pointing(self) {
        // The browser also sends this while it removes the map.
        if self.pointer.try_get().flatten().is_some() {
            self.pointer.set(None);
            self.camera.hovered.try_set(None);
        }
    }

    pub fn press(self, event: &PointerEvent) {
        let (Some(stage), 0) = (self.stage.get(), event.button()) else { return };
        _ = stage.set_pointer_capture(event.pointer_id());
        let (at, mut presses) = (self.place(event), self.presses.write_value());
        // A first finger means that any press whose end was missed is over.
        presses.retain(|_| !event.is_primary());
        presses.push(Press { id: event.pointer_id(), start: at, at });
        let draws = presses.len() == 1 && self.lasso.is_some_and(|lasso| lasso.is_on.get() || event.shift_key());
        let start = Outline(vec![self.camera.frame().to_slide(at)]);
        self.outline.set(draws.then_some(start));
    }

    pub fn drag(self, event: &PointerEvent) {
        let (at, mut presses) = (self.place(event), self.presses.write_value());
        let Some(moved) = presses.iter().position(|press| press.id == event.pointer_id()) else {
            return self.point_at(at);
        };
        let before = std::mem::replace(&mut presses[moved].at, at);
        self.stop_pointing();
        if self.outline.read().is_some() {
            self.extend_lasso(at);
        } else if let Some(other) = presses.iter().find(|press| press.id != event.pointer_id()) {
            let between = |at: Point| [0, 1].map(|axis| at[axis].midpoint(other.at[axis]));
            let [was, is] = [before, at].map(|at| distance(at, other.at).max(1.0));
            self.camera.move_view([before, at].map(between), is / was);
        } else if at != before {
            self.camera.move_view([before, at], 1.0);
        }
    }

    fn extend_lasso(self, at: Point) {
        let frame = self.camera.frame();
        if let Some(Outline(points)) = &mut *self.outline.write()
            && points.last().is_none_or(|&last| distance(frame.to_frame(last), at) >= LASSO_STEP)
        {
            points.push(frame.to_slide(at));
        }
    }

    pub fn release(self, event: &PointerEvent) {
        let ended = self.presses.write_value().extract_if(.., |press| press.id == event.pointer_id()).next();
        let Some(Press { start, at, .. }) = ended else { return };
        let outline = self.outline.write().take();
        if let Some((lasso, outline)) = self.lasso.zip(outline) {
            lasso.close.run(outline);
        } else if distance(start, at) < TAP_SLIP && event.is_primary() {
            self.point_at(at);
        }
    }

    pub fn abandon(self) {
        self.presses.try_set_value(Vec::new());
        self.outline.try_set(None);
    }

    /// A finger leaves as it lifts, and what it tapped stays shown.
    pub fn leave(self, event: &PointerEvent) {
        if event.pointer_type() != "touch" {
            self.stop_pointing();
        }
    }

    pub fn wheel(self, event: &WheelEvent) {
        let line = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 33.0 };
        // A pinch on a touchpad comes as small steps of the wheel, with Ctrl.
        let travel = event.delta_y() as f32 * line * if event.ctrl_key() { 3.0 } else { 1.0 };
        // With nothing left to zoom out of, the wheel scrolls the page as usual.
        if travel >= 0.0 && self.camera.is_whole() && !event.ctrl_key() {
            return;
        }
        event.prevent_default();
        self.zoom_at(self.place(event), (-travel / WHEEL_DOUBLING).clamp(-1.0, 1.0).exp2());
    }

    pub fn double_click(self, event: &MouseEvent) {
        self.zoom_at(self.place(event), 2.0);
    }

    fn zoom_at(self, at: Point, factor: f32) {
        self.camera.move_view([at; 2], factor);
        self.point_at(at);
    }

    pub fn key(self, event: &KeyboardEvent) {
        let (camera, middle) = (self.camera, self.camera.middle());
        let step = if event.shift_key() { KEY_STEP / 8.0 } else { KEY_STEP };
        let go = |right: f32, down: f32| camera.move_view([[middle[0] + right, middle[1] + down], middle], 1.0);
        match event.key().as_str() {
            // Such as the browser's own zoom.
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
            "ArrowLeft" => go(-step, 0.0),
            "ArrowRight" => go(step, 0.0),
            "ArrowUp" => go(0.0, -step),
            "ArrowDown" => go(0.0, step),
            "+" | "=" => camera.move_view([middle; 2], ZOOM_STEP),
            "-" | "_" => camera.move_view([middle; 2], 1.0 / ZOOM_STEP),
            "0" | "Home" => camera.reset_view(),
            "Escape" => {
                self.abandon();
                self.lasso.inspect(|lasso| lasso.is_on.set(false));
                return self.stop_pointing();
            }
            _ => return,
        }
        event.prevent_default();
        self.point_at(middle);
    }
}
