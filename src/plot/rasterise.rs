//! SVG to PNG for the command. The page leaves this to the browser.

use resvg::{tiny_skia, usvg};

use super::{encode_png, print_size};

#[derive(Debug, thiserror::Error)]
#[error("a figure could not be drawn: {0}")]
pub struct RasteriseError(#[from] usvg::Error);

/// Where the Chinese, Japanese and Korean scripts start, which the bundled font lacks.
const EAST_ASIAN: char = '\u{2e80}';

/// At 300 dpi, on white. Text is set in DejaVu Sans Condensed, which is about as wide as Arial.
pub fn svg_to_png(svg: &str) -> Result<Vec<u8>, RasteriseError> {
    let needs_more_fonts = svg.chars().any(|c| c >= EAST_ASIAN);
    let font = usvg::FontdbResolver::new(move || {
        let mut fonts = usvg::fontdb::Database::new();
        fonts.load_font_data(dejavu::sans_condensed::regular().to_vec());
        fonts.load_font_data(dejavu::sans_condensed::bold().to_vec());
        fonts.set_sans_serif_family("DejaVu Sans");
        fonts.set_serif_family("DejaVu Sans");
        if needs_more_fonts {
            fonts.load_system_fonts();
        }
        fonts
    });
    let resolvers = usvg::Resolvers { font: &font, ..usvg::Resolvers::default() };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers)?;
    let size = print_size([tree.size().width(), tree.size().height()]);
    let mut pixels = tiny_skia::Pixmap::new(size[0], size[1]).expect("a print size is neither empty nor huge");
    pixels.fill(tiny_skia::Color::WHITE);
    let scale = size[0] as f32 / tree.size().width();
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
    Ok(encode_png(size, pixels.data()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_drawn_at_300_dpi() {
        let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" width="96" height="32">
            <text y="24" font-family="Arial, sans-serif" font-size="20">γδ T</text></svg>"#;
        let mut reader = png::Decoder::new(std::io::Cursor::new(svg_to_png(svg).unwrap())).read_info().unwrap();
        assert_eq!((reader.info().size(), reader.info().pixel_dims.unwrap().xppu), ((300, 100), 11_811));
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        assert!(pixels[0] == 255 && pixels.iter().filter(|&&value| value == 0).count() > 500);
        assert!(svg_to_png("<svg").is_err());
    }
}
