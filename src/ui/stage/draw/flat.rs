//! Maps on a 2D canvas: the small ones, and the large one where there is no WebGL2.

use std::rc::Rc;

use wasm_bindgen::Clamped;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, ImageData};

use super::Tissue;
use crate::plot::map::{Frame, Picture, Spots};
use crate::ui::browser::{context_2d, new_canvas};

pub struct Flat {
    canvas: HtmlCanvasElement,
    /// The latest picture, and a canvas that holds it.
    held: Option<(Rc<Picture>, HtmlCanvasElement)>,
}

impl Flat {
    pub fn new(canvas: HtmlCanvasElement) -> Self {
        Self { canvas, held: None }
    }

    pub fn draw(
        &mut self,
        frame: Frame,
        tissue: Option<&Tissue>,
        spots: Option<Spots>,
        opacity: f32,
    ) -> Result<(), JsValue> {
        let context = context_2d(&self.canvas, frame.pixels())?;
        let place = |area| frame.place(area).map(|pair| pair.map(f64::from));
        if let Some(tissue) = tissue {
            let [[x, y], [width, height]] = place(tissue.area);
            context.draw_image_with_image_bitmap_and_dw_and_dh(&tissue.bitmap, x, y, width, height)?;
        }
        let picture = match spots {
            None => return Ok(()),
            Some(Spots::Picture(picture)) => picture,
            Some(Spots::Marks(marks, radius)) => marks.paint(frame, radius).into(),
        };
        let [[x, y], [width, height]] = place(picture.area);
        let held = match self.held.take().filter(|(held, _)| Rc::ptr_eq(held, &picture)) {
            Some((_, canvas)) => canvas,
            None => {
                let pixels = ImageData::new_with_u8_clamped_array(Clamped(&picture.rgba), picture.size[0])?;
                let canvas = new_canvas()?;
                context_2d(&canvas, picture.size)?.put_image_data(&pixels, 0.0, 0.0)?;
                canvas
            }
        };
        context.set_global_alpha(opacity.into());
        let (_, held) = self.held.insert((picture, held));
        context.draw_image_with_html_canvas_element_and_dw_and_dh(held, x, y, width, height)
    }
}
