//! Small services of the browser: blobs, downloads, figures and timers.

use std::time::Duration;

use js_sys::{Array, Uint8Array};
use leptos::prelude::{document, request_animation_frame, set_timeout, window};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, BlobPropertyBag, CanvasRenderingContext2d, File, HtmlAnchorElement, HtmlCanvasElement, HtmlImageElement,
    Response, Url,
};

use crate::jobs::turns::Turns;
use crate::plot::{self, Format};

pub fn blob(bytes: &[u8], media_type: &str) -> Result<Blob, JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Blob::new_with_u8_array_sequence_and_options(&Array::of1(&Uint8Array::from(bytes)), &options)
}

/// As if the user had dropped it.
pub fn file(bytes: &[u8], name: &str) -> Result<File, JsValue> {
    File::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)), name)
}

/// One of the site's own files, as if the user had dropped it.
pub async fn site_file(folder: &str, name: &str) -> Result<File, JsValue> {
    let response: Response =
        JsFuture::from(window().fetch_with_str(&format!("{folder}/{name}"))).await?.unchecked_into();
    if !response.ok() {
        return Err(js_sys::Error::new(&format!("the host answered {}", response.status())).into());
    }
    File::new_with_blob_sequence(&Array::of1(&JsFuture::from(response.blob()?).await?), name)
}

/// Takes one piece at a time, and leaves the page free between them.
pub async fn save_pieces(pieces: impl Iterator<Item = Vec<u8>>, name: &str) -> Result<(), JsValue> {
    let (parts, turns) = (Array::new(), Turns::default());
    for piece in pieces {
        piece.chunks(1 << 24).try_for_each(|part| blob(part, "").map(|part| _ = parts.push(&part)))?;
        turns.give_way().await;
    }
    let options = BlobPropertyBag::new();
    options.set_type("application/octet-stream");
    save(&Blob::new_with_blob_sequence_and_options(&parts, &options)?, name)
}

/// Hands the blob to the user as a file.
pub fn save(blob: &Blob, name: &str) -> Result<(), JsValue> {
    let url = Url::create_object_url_with_blob(blob)?;
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    set_timeout(move || drop(Url::revoke_object_url(&url)), Duration::from_secs(60));
    Ok(())
}

/// Hands a figure to the user as a file named after `title`.
pub async fn save_figure(svg: &str, title: &str, format: Format) -> Result<(), JsValue> {
    let file = match format {
        Format::Svg => blob(svg.as_bytes(), "image/svg+xml")?,
        Format::Png => blob(&svg_to_png(svg).await?, "image/png")?,
    };
    save(&file, &format!("{}.{}", plot::file_stem(title), format.extension()))
}

/// At 300 dpi, on white. The SVG must state its width and height.
pub async fn svg_to_png(svg: &str) -> Result<Vec<u8>, JsValue> {
    let url = Url::create_object_url_with_blob(&blob(svg.as_bytes(), "image/svg+xml")?)?;
    let image = HtmlImageElement::new()?;
    image.set_src(&url);
    let decoded = JsFuture::from(image.decode()).await;
    Url::revoke_object_url(&url)?;
    decoded?;
    let size = plot::print_size([image.natural_width() as f32, image.natural_height() as f32]);
    let [width, height] = size.map(f64::from);
    let context = context_2d(&new_canvas()?, size)?;
    context.set_fill_style_str("white");
    context.fill_rect(0.0, 0.0, width, height);
    context.draw_image_with_html_image_element_and_dw_and_dh(&image, 0.0, 0.0, width, height)?;
    Ok(plot::encode_png(size, &context.get_image_data(0.0, 0.0, width, height)?.data()))
}

pub fn new_canvas() -> Result<HtmlCanvasElement, JsValue> {
    Ok(document().create_element("canvas")?.unchecked_into())
}

/// Resizes the canvas, which also clears it.
pub fn context_2d(canvas: &HtmlCanvasElement, [width, height]: [u32; 2]) -> Result<CanvasRenderingContext2d, JsValue> {
    canvas.set_width(width);
    canvas.set_height(height);
    Ok(canvas.get_context("2d")?.ok_or("no 2D canvas")?.unchecked_into())
}

/// Lets the browser paint and take input before the caller goes on.
pub async fn next_task() {
    let (sender, receiver) = futures_channel::oneshot::channel();
    set_timeout(move || _ = sender.send(()), Duration::ZERO);
    _ = receiver.await;
}

/// Waits until the browser has shown what has changed so far.
pub async fn next_paint() {
    let (sender, receiver) = futures_channel::oneshot::channel();
    request_animation_frame(move || _ = sender.send(()));
    _ = receiver.await;
    next_task().await;
}

pub fn describe(error: &JsValue) -> String {
    error.dyn_ref::<js_sys::Error>().map_or_else(|| format!("{error:?}"), |error| error.message().into())
}
