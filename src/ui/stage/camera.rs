//! Which part of a map is in view, and what the user points at. Maps that share a camera move together.

use std::sync::Arc;

use leptos::prelude::*;

use crate::plot::map::{Area, Frame, Point, SpotMap, View};

#[derive(Clone, Copy)]
pub struct Camera {
    map: StoredValue<Arc<SpotMap>>,
    view: RwSignal<View>,
    /// Of a large map, in the page's pixels.
    pub size: RwSignal<[f32; 2]>,
    pub hovered: RwSignal<Option<usize>>,
    pub spot_size: RwSignal<f32>,
}

impl Camera {
    pub fn new(map: Arc<SpotMap>) -> Self {
        Self {
            view: RwSignal::new(View::whole(&map)),
            map: StoredValue::new(map),
            size: RwSignal::new([600.0; 2]),
            hovered: RwSignal::default(),
            spot_size: RwSignal::new(1.0),
        }
    }

    pub fn map(self) -> Arc<SpotMap> {
        self.map.get_value()
    }

    pub fn frame(self) -> Frame {
        self.view.get().frame(&self.map(), self.size.get())
    }

    /// The part of the map that shows.
    pub fn area(self) -> Area {
        self.view.get().area(&self.map(), self.size.get())
    }

    pub fn middle(self) -> Point {
        self.size.get().map(|length| length / 2.0)
    }

    /// See [`View::moved`].
    pub fn move_view(self, drag: [Point; 2], factor: f32) {
        self.view.set(self.view.get().moved(&self.map(), self.size.get(), drag, factor));
    }

    pub fn is_whole(self) -> bool {
        self.view.get() == View::whole(&self.map())
    }

    pub fn reset_view(self) {
        self.view.set(View::whole(&self.map()));
    }
}
