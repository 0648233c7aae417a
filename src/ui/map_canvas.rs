//! Draws maps onto canvases: the tissue image, the spots over it, and for a figure a legend.

use wasm_bindgen::Clamped;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{HtmlCanvasElement, ImageBitmap, ImageData};

use super::browser::{self, context_2d as context, new_canvas};
use crate::data::TissueImage;
use crate::plot::{ColourScale, SpotMap};

const FIGURE_SIDE: u32 = 1600;

pub struct Painter {
    pub map: SpotMap,
    /// The decoded image, and its pixels per slide unit.
    image: Option<(ImageBitmap, f32)>,
}

pub fn percent(fraction: f32) -> String {
    format!("{:.0}%", 100.0 * fraction)
}

/// CSS colours from low to high.
pub fn scale_stops() -> impl Iterator<Item = (f32, String)> {
    (0..=10).map(|stop| stop as f32 / 10.0).map(|share| {
        let [red, green, blue] = ColourScale::colour(share);
        (share, format!("rgb({red} {green} {blue})"))
    })
}

impl Painter {
    pub async fn new(map: SpotMap, image: Option<&TissueImage>) -> Result<Self, JsValue> {
        let Some(image) = image else { return Ok(Self { map, image: None }) };
        let decoding =
            leptos::prelude::window().create_image_bitmap_with_blob(&browser::blob(&image.png, "image/png")?)?;
        Ok(Self { map, image: Some((JsFuture::from(decoding).await?.unchecked_into(), image.scale)) })
    }

    pub fn draw(
        &self,
        canvas: &HtmlCanvasElement,
        values: &[f32],
        scale: ColourScale,
        side: u32,
        opacity: f64,
    ) -> Result<(), JsValue> {
        let size = self.map.size(side);
        let spots = new_canvas()?;
        let pixels = ImageData::new_with_u8_clamped_array(Clamped(&self.map.paint(values, scale, side)), size[0])?;
        context(&spots, size)?.put_image_data(&pixels, 0.0, 0.0)?;

        let context = context(canvas, size)?;
        if let Some((image, image_scale)) = &self.image {
            let zoom = self.map.zoom(side);
            let [left, top] = self.map.area.corner.map(|corner| f64::from(-corner * zoom));
            let [width, height] =
                [image.width(), image.height()].map(|pixels| f64::from(pixels as f32 / image_scale * zoom));
            context.draw_image_with_image_bitmap_and_dw_and_dh(image, left, top, width, height)?;
            context.set_global_alpha(opacity);
        }
        context.draw_image_with_html_canvas_element(&spots, 0.0, 0.0)
    }

    /// Saves a large PNG of the map, with its title above and its legend below.
    pub fn save_figure(&self, title: &str, values: &[f32], scale: ColourScale, opacity: f64) -> Result<(), JsValue> {
        const BAND: f64 = 110.0;
        let (map, figure) = (new_canvas()?, new_canvas()?);
        self.draw(&map, values, scale, FIGURE_SIDE, opacity)?;
        let context = context(&figure, [map.width().max(900), map.height() + 2 * BAND as u32])?;
        let (middle, foot) = (f64::from(figure.width()) / 2.0, f64::from(figure.height()) - BAND / 2.0);
        context.set_fill_style_str("white");
        context.fill_rect(0.0, 0.0, figure.width().into(), figure.height().into());
        context.draw_image_with_html_canvas_element(&map, middle - f64::from(map.width()) / 2.0, BAND)?;

        let gradient = context.create_linear_gradient(middle - 250.0, 0.0, middle + 250.0, 0.0);
        scale_stops().try_for_each(|(share, colour)| gradient.add_color_stop(share, &colour))?;
        context.set_fill_style_canvas_gradient(&gradient);
        context.fill_rect(middle - 250.0, foot - 16.0, 500.0, 32.0);
        context.set_fill_style_str("black");
        context.set_font("40px sans-serif");
        context.set_text_align("center");
        context.set_text_baseline("middle");
        context.fill_text_with_max_width(title, middle, BAND / 2.0, 2.0 * middle - 40.0)?;
        context.fill_text(&percent(scale.low), middle - 320.0, foot)?;
        context.fill_text(&percent(scale.high), middle + 320.0, foot)?;

        let name = title.replace(|c: char| !c.is_alphanumeric() && !" +-".contains(c), "_") + ".png";
        let save = Closure::once_into_js(move |blob: Option<web_sys::Blob>| {
            blob.map(|blob| browser::save(&blob, &name)).is_some()
        });
        figure.to_blob(save.unchecked_ref())
    }
}
