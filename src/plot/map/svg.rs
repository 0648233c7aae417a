//! The pieces of SVG that figures of maps are made of.

use std::f32::consts::TAU;

use crate::data::text::escaped;
use base64::Engine;

use super::Point;
use crate::plot::{Rgb, hex};

/// A generous mean width of a letter, as a share of the size of the font.
const LETTER: f32 = 0.55;
/// The same, in bold.
const BOLD_LETTER: f32 = 0.61;

/// Appends formatted text to a string, which cannot fail.
macro_rules! put {
    ($svg:expr, $($format:tt)*) => { _ = std::fmt::Write::write_fmt($svg, format_args!($($format)*)) };
}
pub(super) use put;

#[derive(Clone, Copy)]
pub(super) struct Font {
    pub size: f32,
    pub is_bold: bool,
}

impl Font {
    /// 8 points.
    pub const TEXT: Self = Self { size: 10.7, is_bold: false };

    pub fn bold(size: f32) -> Self {
        Self { size, is_bold: true }
    }

    pub fn width(self, text: &str) -> f32 {
        let letter = if self.is_bold { BOLD_LETTER } else { LETTER };
        // East Asian characters are square.
        self.size * text.chars().map(|c| if c >= '\u{2e80}' { 1.0 } else { letter }).sum::<f32>()
    }

    /// Each line keeps the space that it broke at. Names often have underscores in place of spaces.
    pub fn wrap(self, text: &str, room: f32) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_inclusive([' ', '_', '-']) {
            match lines.last_mut() {
                Some(line) if self.width(line) + self.width(word.trim_end()) <= room => *line += word,
                _ => lines.push(word.into()),
            }
        }
        lines
    }

    /// A user's text as XML, cut to fit.
    fn escape(self, text: &str, room: f32) -> String {
        // XML forbids these, even escaped.
        let text = &text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
        let (mut used, fits) = (self.size, self.width(text) <= room);
        let is_beyond = |c: char| {
            used += self.width(c.encode_utf8(&mut [0; 4]));
            !fits && used > room
        };
        text.find(is_beyond).map_or_else(|| escaped(text), |end| escaped(&text[..end]) + "…")
    }

    /// One line, no wider than `room`. `more` holds any further attributes.
    pub fn put(self, svg: &mut String, [x, y]: Point, text: &str, room: f32, more: &str) {
        let (size, weight) = (self.size, if self.is_bold { r#" font-weight="bold""# } else { "" });
        put!(svg, "<text x=\"{x:.1}\" y=\"{y:.1}\" font-size=\"{size}\"{weight}{more}>");
        put!(svg, "{}</text>\n", self.escape(text.trim(), room));
    }
}

/// `kind` is `png` or `jpeg`.
pub(super) fn put_picture(
    svg: &mut String,
    kind: &str,
    file: &[u8],
    [[x, y], [width, height]]: [Point; 2],
    more: &str,
) {
    put!(svg, r#"<image{more} x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}" "#);
    put!(svg, r#"preserveAspectRatio="none" xlink:href="data:image/{kind};base64,"#);
    base64::engine::general_purpose::STANDARD.encode_string(file, svg);
    svg.push_str("\"/>\n");
}

/// A disc, or the slice of it between two shares of a turn.
pub(super) fn put_slice(svg: &mut String, [x, y]: Point, radius: f32, colour: Rgb, [start, end]: [f32; 2]) {
    if end - start >= 1.0 {
        put!(svg, "<circle cx=\"{x:.2}\" cy=\"{y:.2}\" r=\"{radius:.2}\" fill=\"{}\"/>\n", hex(colour));
        return;
    }
    let rim = |turn: f32| [x + radius * libm::sinf(turn * TAU), y - radius * libm::cosf(turn * TAU)];
    let [start_x, start_y] = rim(start);
    put!(svg, "<path d=\"M{x:.2} {y:.2}L{start_x:.2} {start_y:.2}");
    // An arc of half a turn or more is ill defined by its rounded ends.
    let arcs = ((end - start) * 3.0).ceil();
    for arc in 1..=arcs as u8 {
        let [end_x, end_y] = rim(start + (end - start) * f32::from(arc) / arcs);
        put!(svg, "A{radius:.2} {radius:.2} 0 0 1 {end_x:.2} {end_y:.2}");
    }
    put!(svg, "z\" fill=\"{}\"/>\n", hex(colour));
}
