//! What figures need to become files: a format, a name and PNG encoding.

const DOTS_PER_INCH: f32 = 300.0;
/// PNG pixels for each SVG pixel, of which there are 96 to the inch.
pub const PRINT_SCALE: f32 = DOTS_PER_INCH / 96.0;
/// The longest side of a canvas that all browsers allow.
const LONGEST_SIDE: f32 = 16_384.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Png,
}

impl Format {
    pub const BOTH: [Self; 2] = [Self::Svg, Self::Png];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
        }
    }
}

/// A user's text as part of a file name that is safe on any system.
pub fn file_stem(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"+-".contains(c)).filter(|word| !word.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("_");
    stem.truncate(stem.floor_char_boundary(100));
    if stem.is_empty() { "figure".into() } else { stem }
}

/// The pixels of the PNG for an SVG of this size.
pub fn print_size(size: [f32; 2]) -> [u32; 2] {
    let scale = PRINT_SCALE.min(LONGEST_SIDE / size[0].max(size[1]));
    size.map(|length| ((length * scale).round() as u32).max(1))
}

/// Rows of RGBA, not premultiplied, as a PNG marked 300 dpi. An opaque picture loses its alpha
/// channel, which journals refuse.
pub fn encode_png([width, height]: [u32; 2], rgba: &[u8]) -> Vec<u8> {
    let pixels = rgba.as_chunks::<4>().0;
    let opaque = pixels.iter().all(|pixel| pixel[3] == u8::MAX);
    let rgb: Option<Vec<_>> = opaque.then(|| pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect());
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, width, height);
    encoder.set_color(if opaque { png::ColorType::Rgb } else { png::ColorType::Rgba });
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    let per_metre = (DOTS_PER_INCH / 0.0254).round() as u32;
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit: png::Unit::Meter }));
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(rgb.as_ref().map_or(rgba, |rgb| rgb.as_flattened()))?;
        writer.finish()
    });
    written.expect("the pixels fill the size, which is not empty");
    png
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_safe() {
        assert_eq!(["L2/3 IT", "../..", "CD4+ <b>γδ"].map(file_stem), ["L2_3_IT", "figure", "CD4+_b_γδ"]);
        assert_eq!(file_stem(&"細".repeat(99)).len(), 99);
    }
}
