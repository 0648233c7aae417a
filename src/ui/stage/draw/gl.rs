//! The large map in WebGL2. A frame is two draw calls, and uploads only what has changed.
//!
//! The spots go on a clear canvas first and the tissue under them, so that spots which overlap are
//! no more opaque than those which do not.

use std::rc::Rc;

use js_sys::{Float32Array, Object, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{
    HtmlCanvasElement, WebGl2RenderingContext as Context, WebGlContextAttributes, WebGlProgram, WebglLoseContext,
};

use super::Tissue;
use crate::plot::map::{Area, Fill, Frame, Marks, Picture, Spots};
use crate::ui::browser::{context_2d, new_canvas};

/// The length of a row of a texture that holds a list, as the shaders expect it.
const ROW: usize = 2_048;

/// Each has one texture, which stays bound to the unit of this number.
#[derive(Clone, Copy)]
enum Unit {
    Tissue,
    Overview,
    Centres,
    Colours,
    Ends,
}

pub struct Gl {
    canvas: HtmlCanvasElement,
    context: Context,
    picture_program: WebGlProgram,
    marks_program: WebGlProgram,
    // What the textures hold.
    has_tissue: bool,
    overview: Option<Rc<Picture>>,
    marks: Option<Rc<Marks>>,
}

fn link(context: &Context, vertex: &str, fragment: &str) -> Option<WebGlProgram> {
    let program = context.create_program()?;
    for (kind, source) in [(Context::VERTEX_SHADER, vertex), (Context::FRAGMENT_SHADER, fragment)] {
        let shader = context.create_shader(kind)?;
        context.shader_source(&shader, source);
        context.compile_shader(&shader);
        context.attach_shader(&program, &shader);
    }
    context.link_program(&program);
    context.get_program_parameter(&program, Context::LINK_STATUS).is_truthy().then_some(program)
}

impl Gl {
    /// `None` if the browser has no WebGL2, or has taken the context away.
    pub fn open(canvas: &HtmlCanvasElement) -> Option<Self> {
        let options = WebGlContextAttributes::new();
        options.set_antialias(false);
        options.set_depth(false);
        let context: Context = canvas.get_context_with_context_options("webgl2", &options).ok()??.unchecked_into();
        if context.is_context_lost() {
            return None;
        }
        for unit in [Unit::Tissue, Unit::Overview, Unit::Centres, Unit::Colours, Unit::Ends] {
            context.active_texture(Context::TEXTURE0 + unit as u32);
            context.bind_texture(Context::TEXTURE_2D, Some(&context.create_texture()?));
            let is_picture = matches!(unit, Unit::Tissue | Unit::Overview);
            let settings = [
                (
                    Context::TEXTURE_MIN_FILTER,
                    if is_picture { Context::LINEAR_MIPMAP_LINEAR } else { Context::NEAREST },
                ),
                (Context::TEXTURE_MAG_FILTER, if is_picture { Context::LINEAR } else { Context::NEAREST }),
                (Context::TEXTURE_WRAP_S, Context::CLAMP_TO_EDGE),
                (Context::TEXTURE_WRAP_T, Context::CLAMP_TO_EDGE),
            ];
            settings
                .into_iter()
                .for_each(|(name, value)| context.tex_parameteri(Context::TEXTURE_2D, name, value as i32));
        }
        context.enable(Context::BLEND);
        Some(Self {
            picture_program: link(&context, include_str!("picture.vert"), include_str!("picture.frag"))?,
            marks_program: link(&context, include_str!("marks.vert"), include_str!("marks.frag"))?,
            canvas: canvas.clone(),
            context,
            has_tissue: false,
            overview: None,
            marks: None,
        })
    }

    pub fn draw(
        &mut self,
        frame: Frame,
        tissue: Option<&Tissue>,
        spots: Option<Spots>,
        opacity: f32,
    ) -> Result<(), JsValue> {
        let (gl, [width, height]) = (self.context.clone(), frame.pixels());
        if [self.canvas.width(), self.canvas.height()] != [width, height] {
            self.canvas.set_width(width);
            self.canvas.set_height(height);
        }
        gl.viewport(0, 0, gl.drawing_buffer_width(), gl.drawing_buffer_height());
        gl.clear(Context::COLOR_BUFFER_BIT);
        gl.blend_color(0.0, 0.0, 0.0, opacity);
        gl.blend_func(Context::CONSTANT_ALPHA, Context::ONE_MINUS_SRC_ALPHA);
        match spots {
            Some(Spots::Marks(marks, radius)) if !marks.centres.is_empty() => {
                self.load_marks(&marks)?;
                self.draw_marks(frame, &marks, radius);
            }
            Some(Spots::Picture(picture)) => {
                self.load_overview(&picture)?;
                self.draw_picture(frame, Unit::Overview, picture.area);
            }
            _ => {}
        }
        if let Some(tissue) = tissue {
            self.load_tissue(tissue)?;
            gl.blend_func(Context::ONE_MINUS_DST_ALPHA, Context::ONE);
            self.draw_picture(frame, Unit::Tissue, tissue.area);
        }
        Ok(())
    }

    fn draw_picture(&self, frame: Frame, unit: Unit, area: Area) {
        let (gl, [corner, size]) = (&self.context, frame.place(area));
        let uniform = |name| gl.get_uniform_location(&self.picture_program, name);
        gl.use_program(Some(&self.picture_program));
        gl.uniform1i(uniform("picture").as_ref(), unit as i32);
        for (name, [x, y]) in [("frame_size", frame.size), ("corner", corner), ("size", size)] {
            gl.uniform2f(uniform(name).as_ref(), x, y);
        }
        gl.draw_arrays(Context::TRIANGLE_STRIP, 0, 4);
    }

    fn draw_marks(&self, frame: Frame, marks: &Marks, radius: f32) {
        let gl = &self.context;
        let uniform = |name| gl.get_uniform_location(&self.marks_program, name);
        let slices = if let Fill::Slices { colours, .. } = &marks.fill { colours.len() } else { 0 };
        gl.use_program(Some(&self.marks_program));
        for (name, unit) in [("centres", Unit::Centres), ("colours", Unit::Colours), ("ends", Unit::Ends)] {
            gl.uniform1i(uniform(name).as_ref(), unit as i32);
        }
        for (name, [x, y]) in [("frame_size", frame.size), ("frame_centre", frame.centre)] {
            gl.uniform2f(uniform(name).as_ref(), x, y);
        }
        gl.uniform1f(uniform("zoom").as_ref(), frame.zoom);
        gl.uniform1f(uniform("radius").as_ref(), radius);
        gl.uniform1i(uniform("slices").as_ref(), slices as i32);
        gl.draw_arrays(Context::TRIANGLES, 0, 3 * marks.centres.len() as i32);
    }

    /// Chooses the texture that the next upload fills.
    fn select(&self, unit: Unit) {
        self.context.active_texture(Context::TEXTURE0 + unit as u32);
        let is_picture = matches!(unit, Unit::Tissue | Unit::Overview);
        self.context.pixel_storei(Context::UNPACK_PREMULTIPLY_ALPHA_WEBGL, is_picture.into());
    }

    /// `format` is that of the texture, of its channels and of their numbers.
    fn upload(&self, unit: Unit, format: [u32; 3], [width, height]: [usize; 2], data: &Object) -> Result<(), JsValue> {
        self.select(unit);
        self.context.tex_image_2d_with_i32_and_i32_and_i32_and_format_and_type_and_opt_array_buffer_view(
            Context::TEXTURE_2D,
            0,
            format[0] as i32,
            width as i32,
            height as i32,
            0,
            format[1],
            format[2],
            Some(data),
        )
    }

    fn load_marks(&mut self, marks: &Rc<Marks>) -> Result<(), JsValue> {
        if self.marks.replace(Rc::clone(marks)).is_some_and(|held| Rc::ptr_eq(&held, marks)) {
            return Ok(());
        }
        let (colours, ends) = match &marks.fill {
            Fill::Plain(colours) => (colours, &[0][..]),
            Fill::Slices { colours, ends } => (colours, &ends[..]),
        };
        let (size, centres) = in_rows(&marks.centres);
        self.upload(
            Unit::Centres,
            [Context::RG32F, Context::RG, Context::FLOAT],
            size,
            &Float32Array::from(&centres[..]),
        )?;
        let (size, colours) = in_rows(colours);
        self.upload(
            Unit::Colours,
            [Context::RGB8, Context::RGB, Context::UNSIGNED_BYTE],
            size,
            &Uint8Array::from(&colours[..]),
        )?;
        let (size, ends) = in_rows(ends.as_chunks::<1>().0);
        self.upload(Unit::Ends, [Context::R8, Context::RED, Context::UNSIGNED_BYTE], size, &Uint8Array::from(&ends[..]))
    }

    fn load_overview(&mut self, picture: &Rc<Picture>) -> Result<(), JsValue> {
        if !self.overview.replace(Rc::clone(picture)).is_some_and(|held| Rc::ptr_eq(&held, picture)) {
            let (format, size) = ([Context::RGBA8, Context::RGBA, Context::UNSIGNED_BYTE], picture.size);
            self.upload(Unit::Overview, format, size.map(|side| side as usize), &Uint8Array::from(&picture.rgba[..]))?;
            self.context.generate_mipmap(Context::TEXTURE_2D);
        }
        Ok(())
    }

    fn load_tissue(&mut self, Tissue { bitmap, .. }: &Tissue) -> Result<(), JsValue> {
        if std::mem::replace(&mut self.has_tissue, true) {
            return Ok(());
        }
        // Through a canvas, which shrinks an image that is too large for the device.
        let most = self.context.get_parameter(Context::MAX_TEXTURE_SIZE)?.as_f64().unwrap_or(ROW as f64) as u32;
        let (canvas, size) = (new_canvas()?, [bitmap.width().min(most), bitmap.height().min(most)]);
        let [width, height] = size.map(f64::from);
        context_2d(&canvas, size)?.draw_image_with_image_bitmap_and_dw_and_dh(bitmap, 0.0, 0.0, width, height)?;
        self.select(Unit::Tissue);
        self.context.tex_image_2d_with_u32_and_u32_and_html_canvas_element(
            Context::TEXTURE_2D,
            0,
            Context::RGBA8 as i32,
            Context::RGBA,
            Context::UNSIGNED_BYTE,
            &canvas,
        )?;
        self.context.generate_mipmap(Context::TEXTURE_2D);
        Ok(())
    }
}

/// A list as whole rows of a texture, and the size of that.
fn in_rows<T: Copy + Default, const CHANNELS: usize>(list: &[[T; CHANNELS]]) -> ([usize; 2], Vec<T>) {
    let (rows, mut values) = (list.len().div_ceil(ROW), list.as_flattened().to_vec());
    values.resize(rows * ROW * CHANNELS, T::default());
    ([ROW, rows], values)
}

/// A page may have few contexts, and the garbage collector is slow to free one.
impl Drop for Gl {
    fn drop(&mut self) {
        if let Ok(Some(extension)) = self.context.get_extension("WEBGL_lose_context") {
            extension.unchecked_into::<WebglLoseContext>().lose_context();
        }
    }
}
