//! Puts a map on a canvas: with WebGL2 where that works, and otherwise with the 2D canvas.

pub mod flat;
mod gl;

use std::sync::Arc;

use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{HtmlCanvasElement, ImageBitmap};

use crate::data::TissueImage;
use crate::plot::map::{Area, Frame, Layer, Scene, SpotMap, Spots};
use crate::ui::browser;
use flat::Flat;
use gl::Gl;

/// The decoded tissue image.
#[derive(Clone)]
pub struct Tissue {
    bitmap: ImageBitmap,
    area: Area,
}

impl Tissue {
    pub async fn decode(image: &TissueImage) -> Result<Self, JsValue> {
        let decoding = window().create_image_bitmap_with_blob(&browser::blob(&image.png, "image/png")?)?;
        let area =
            Area { corner: [0.0; 2], size: [image.width, image.height].map(|pixels| pixels as f32 / image.scale) };
        Ok(Self { bitmap: JsFuture::from(decoding).await?.unchecked_into(), area })
    }
}

/// The screen's pixels for each of the page's. More than two would cost much and show little.
pub fn pixel_ratio() -> f32 {
    (window().device_pixel_ratio() as f32).clamp(1.0, 2.0)
}

/// What one frame shows.
pub struct Shot {
    pub layer: Option<Arc<Layer>>,
    /// In the page's pixels.
    pub frame: Frame,
    pub tissue: Option<Tissue>,
    pub opacity: f32,
    pub spot_size: f32,
}

/// Owns two canvases, since one that has had a WebGL context can never have a 2D one.
pub struct Painter {
    map: Arc<SpotMap>,
    gl_canvas: HtmlCanvasElement,
    gl: Option<Gl>,
    flat: Flat,
    scene: Option<Scene>,
}

impl Painter {
    pub fn new(map: Arc<SpotMap>, gl_canvas: HtmlCanvasElement, flat_canvas: HtmlCanvasElement) -> Self {
        Self { map, gl: Gl::open(&gl_canvas), gl_canvas, flat: Flat::new(flat_canvas), scene: None }
    }

    pub fn has_gl(&self) -> bool {
        self.gl.is_some()
    }

    /// For when the browser has taken the context away, or given it back.
    pub fn reopen_gl(&mut self) {
        self.gl = None;
        self.gl = Gl::open(&self.gl_canvas);
    }

    pub fn draw(&mut self, Shot { layer, frame, tissue, opacity, spot_size }: Shot) -> Result<(), JsValue> {
        let is_current = |scene: &Scene, layer| Arc::ptr_eq(&scene.layer, layer) && scene.spot_size == spot_size;
        self.scene.take_if(|scene| !layer.as_ref().is_some_and(|layer| is_current(scene, layer)));
        let scene = layer.map(|layer| self.scene.get_or_insert_with(|| Scene::new(layer, spot_size)));
        let ratio = pixel_ratio();
        let spots = scene.map(|scene| match scene.spots(&self.map, frame) {
            Spots::Marks(marks, radius) => Spots::Marks(marks, radius * ratio),
            picture => picture,
        });
        match &mut self.gl {
            Some(gl) => gl.draw(frame.scaled(ratio), tissue.as_ref(), spots, opacity),
            None => self.flat.draw(frame.scaled(ratio), tissue.as_ref(), spots, opacity),
        }
    }
}
