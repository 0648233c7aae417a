//! Tissue images, which are kept as PNG for the browser to draw.

use super::error::unusable;
use super::{InputFile, Problem};
use crate::data::{TissueImage, limits};

const MOST_SIDE: u64 = limits::IMAGE_SIDE as u64;
/// An image stored as an array passes through eight bytes a value.
const MOST_ARRAY_VALUES: u64 = 50_000_000;
const MOST_BYTES: u64 = 200_000_000;

/// Decodes every row, so that a damaged image is named now and does not leave a blank map later.
pub(super) fn read_png(file: &InputFile, scale: f32) -> Result<TissueImage, Problem> {
    let damaged = |error: png::DecodingError| unusable!("this is not a sound PNG image ({error}).");
    let png = file.whole(MOST_BYTES)?;
    let mut decoder = png::Decoder::new(std::io::Cursor::new(&png));
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    super::error::within(width.max(height).into(), MOST_SIDE, "pixels along one side")?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    while reader.next_row().map_err(damaged)?.is_some() {}
    drop(reader);
    Ok(TissueImage { png, width, height, scale })
}

/// An image stored as numbers from 0 to 1 or to 255. `steps` are the distances between neighbouring
/// rows, columns and channels. `None` for one that is too large or is no colour image.
pub(super) fn from_array(
    [height, width, channels]: [u64; 3],
    steps: [u64; 3],
    scale: f32,
    read: impl FnOnce() -> Result<Vec<f64>, Problem>,
) -> Result<Option<TissueImage>, Problem> {
    let is_image = (1..=MOST_SIDE).contains(&height) && (1..=MOST_SIDE).contains(&width) && (3..=4).contains(&channels);
    if !(is_image && height * width * channels <= MOST_ARRAY_VALUES && scale.is_normal() && scale > 0.0) {
        return Ok(None);
    }
    let values = read()?;
    let full = if values.iter().any(|&value| value > 1.0) { 1.0 } else { 255.0 };
    let pixels = (0..height).flat_map(|row| (0..width).map(move |column| row * steps[0] + column * steps[1]));
    let places = pixels.flat_map(|pixel| [0, 1, 2].map(|channel| (pixel + channel * steps[2]) as usize));
    let rgb: Vec<_> = places.map_while(|place| Some((values.get(place)? * full).round() as u8)).collect();
    Ok(encode([width as usize, height as usize], &rgb, scale))
}

/// `None` unless `rgb` has three bytes for each pixel.
pub fn encode([width, height]: [usize; 2], rgb: &[u8], scale: f32) -> Option<TissueImage> {
    let (width, height, mut png) = (width as u32, height as u32, Vec::new());
    let mut encoder = png::Encoder::new(&mut png, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header().ok()?;
    writer.write_image_data(rgb).ok()?;
    writer.finish().ok()?;
    Some(TissueImage { png, width, height, scale })
}
