//! Maps as SVG for a paper: at most 180 mm wide, with titles and legends as real text.

use super::backdrop::Backdrop;
use super::svg::{Font, put, put_picture, put_slice};
use super::{Area, Frame, Key, Layer, Outline, POOLED, PlaceName, Point, SpotMap};
use crate::data::TissueImage;
use crate::plot::{PRINT_SCALE, Ramp, encode_png, hex};

/// 180 mm, the width of two columns in most journals.
const PAGE_WIDTH: f32 = 680.0;
const LARGEST_MAP: f32 = 600.0;
/// Room for a title and a legend, however narrow the slide.
const NARROWEST_LONE_PANEL: f32 = 360.0;
const MOST_COLUMNS: usize = 5;
const MOST_TITLE_LINES: usize = 3;
const MARGIN: f32 = 12.0;
const LINE: f32 = 15.0;
/// With more shapes than this a drawing program would crawl, so the spots go in as a picture.
const MOST_SHAPES: usize = 30_000;
const MIDDLE: &str = r#" text-anchor="middle""#;

pub struct Figure<'a> {
    pub map: &'a SpotMap,
    /// The part of the slide to show.
    pub area: Area,
    pub image: Option<&'a TissueImage>,
    /// Side by side, in rows. At least one, and all of one measure.
    pub layers: &'a [Layer],
    pub regions: Vec<(&'a str, &'a Outline)>,
    /// Sentences under the maps, such as the slide's name.
    pub notes: Vec<String>,
    /// Of the spots over the image.
    pub opacity: f32,
    pub spot_size: f32,
}

/// What the panels of a row share.
struct Panel {
    frame: Frame,
    width: f32,
    title_font: Font,
    title_height: f32,
    has_image: bool,
}

impl Figure<'_> {
    pub fn svg(&self) -> String {
        let count = self.layers.len().max(1);
        let columns = if count <= 3 { count } else { ((count - 1).isqrt() + 1).min(MOST_COLUMNS) };
        let most = ((PAGE_WIDTH - MARGIN) / columns as f32 - MARGIN).floor();
        let frame = Frame::hugging(self.area, [most.min(LARGEST_MAP); 2]);
        let room = if count == 1 { frame.size[0].max(NARROWEST_LONE_PANEL) } else { most };
        let width = MARGIN + columns as f32 * (room + MARGIN);

        let mut body = String::new();
        let has_image = self.put_definitions(&mut body, frame);
        let title_font = Font::bold(if columns <= 2 { 14.0 } else { Font::TEXT.size });
        let mut bottom = MARGIN;
        for row in self.layers.chunks(columns) {
            let lines = row.iter().map(|layer| title_lines(&layer.title, title_font, room).len()).max().unwrap_or(0);
            let title_height = (lines as f32 * 1.2 * title_font.size + 5.0).ceil();
            let (top, panel) = (bottom, Panel { frame, width: room, title_font, title_height, has_image });
            for (column, layer) in row.iter().enumerate() {
                put!(&mut body, "<g transform=\"translate({} {top})\">\n", MARGIN + column as f32 * (room + MARGIN));
                bottom = bottom.max((top + self.put_panel(&mut body, layer, &panel) + MARGIN).ceil());
                body += "</g>\n";
            }
        }
        bottom += self.put_foot(&mut body, frame, bottom - MARGIN / 2.0, width);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"{width}\" \
             height=\"{bottom}\" viewBox=\"0 0 {width} {bottom}\" font-family=\"Arial, Helvetica, sans-serif\">\n\
             <rect width=\"{width}\" height=\"{bottom}\" fill=\"#fff\"/>\n{body}</svg>\n"
        )
    }

    /// What the panels refer to. Returns whether that includes the tissue.
    fn put_definitions(&self, svg: &mut String, frame: Frame) -> bool {
        let [width, height] = frame.size;
        put!(svg, "<defs>\n<clipPath id=\"frame\"><rect width=\"{width}\" height=\"{height}\"/></clipPath>\n");
        let backdrop = self.image.and_then(|image| Backdrop::new(image, frame.scaled(PRINT_SCALE)));
        if let Some(Backdrop { jpeg, area }) = &backdrop {
            put_picture(svg, "jpeg", jpeg, frame.place(*area), r#" id="tissue""#);
        }
        let is_used = |ramp: &Ramp| self.layers.iter().any(|layer| layer.legend.bar.is_some_and(|bar| bar.1 == *ramp));
        for ramp in Ramp::ALL.into_iter().filter(is_used) {
            put!(svg, r#"<linearGradient id="{}">"#, ramp.title());
            for (stop, colour) in ramp.stops(21).enumerate() {
                put!(svg, r#"<stop offset="{}%" stop-color="{}"/>"#, 5 * stop, hex(colour));
            }
            svg.push_str("</linearGradient>\n");
        }
        svg.push_str("</defs>\n");
        backdrop.is_some()
    }

    /// A title, a map and a colour bar. Returns the height.
    fn put_panel(&self, svg: &mut String, layer: &Layer, panel: &Panel) -> f32 {
        let Panel { frame, width, title_font: font, title_height, .. } = *panel;
        for (above, line) in title_lines(&layer.title, font, width).iter().rev().enumerate() {
            font.put(svg, [width / 2.0, title_height - 6.0 - above as f32 * 1.2 * font.size], line, width, MIDDLE);
        }
        put!(svg, "<g transform=\"translate({} {title_height})\">\n", ((width - frame.size[0]) / 2.0).round());
        svg.push_str("<g clip-path=\"url(#frame)\">\n");
        if panel.has_image {
            svg.push_str("<use xlink:href=\"#tissue\"/>\n");
        }
        put!(svg, "<g opacity=\"{}\">\n", if panel.has_image { self.opacity } else { 1.0 });
        self.put_spots(svg, layer, frame);
        svg.push_str("</g>\n");
        self.put_regions(svg, frame);
        PlaceName::lay_out(&layer.names, frame).into_iter().for_each(|(name, at)| put_name(svg, name, at, frame));
        svg.push_str("</g>\n</g>\n");

        let top = title_height + frame.size[1] + 6.0;
        let Some((scale, ramp)) = layer.legend.bar else { return top - 6.0 };
        let (length, [low, high]) = ((0.8 * width).round().min(200.0), scale.labels());
        let left = (width - length) / 2.0;
        put!(svg, "<rect x=\"{left}\" y=\"{top}\" width=\"{length}\" height=\"8\" fill=\"url(#{})\"/>\n", ramp.title());
        Font::TEXT.put(svg, [left, top + 19.0], &low, width, "");
        Font::TEXT.put(svg, [left + length, top + 19.0], &high, width, r#" text-anchor="end""#);
        top + 17.0
    }

    fn put_spots(&self, svg: &mut String, layer: &Layer, frame: Frame) {
        let (marks, radius) = layer.in_frame(self.map, frame, self.spot_size);
        let shapes = || (0..marks.centres.len()).flat_map(|mark| marks.slices(mark).map(move |slice| (mark, slice)));
        if shapes().nth(MOST_SHAPES / self.layers.len()).is_some() {
            let picture = layer.paint(self.map, frame, PRINT_SCALE, self.spot_size);
            put_picture(svg, "png", &encode_png(picture.size, &picture.rgba), frame.place(picture.area), "");
        } else {
            for (mark, (colour, turn)) in shapes() {
                put_slice(svg, frame.to_frame(marks.centres[mark]), radius, colour, turn);
            }
        }
    }

    /// Each is drawn twice, first as a white rim, so that it shows on any colour.
    fn put_regions(&self, svg: &mut String, frame: Frame) {
        let is_small = self.layers.len() > 2;
        for (name, outline) in &self.regions {
            let points = outline.svg_points(frame);
            for (colour, width) in [("#fff", 3.0), ("#000", 1.2)] {
                let width = if is_small { width / 2.0 } else { width };
                put!(svg, r#"<polygon points="{points}" fill="none" stroke="{colour}" stroke-width="{width}" "#);
                svg.push_str("stroke-linejoin=\"round\"/>\n");
            }
            if let Some(at) = outline.label_at(frame, name).filter(|_| !is_small) {
                put_name(svg, name, at, frame);
            }
        }
    }

    /// The measure, the keys and the notes. Returns the height.
    fn put_foot(&self, svg: &mut String, frame: Frame, top: f32, width: f32) -> f32 {
        let Some(first) = self.layers.first() else { return 0.0 };
        let room = width - 2.0 * MARGIN;
        let put_lines = |svg: &mut String, text: &str, top: f32, more: &str| {
            let lines = Font::TEXT.wrap(text, room);
            for (index, line) in lines.iter().enumerate() {
                Font::TEXT.put(svg, [width / 2.0, top + 10.0 + index as f32 * LINE], line, room, more);
            }
            top + lines.len() as f32 * LINE
        };
        let mut bottom = put_lines(svg, &first.legend.measure, top, MIDDLE);
        bottom += put_keys(svg, &first.legend.keys, bottom, room) + 3.0;
        let pooled = first.pool_width(self.map, frame.zoom).map(|_| POOLED.to_owned());
        let notes = Vec::from_iter(self.notes.iter().cloned().chain(pooled)).join(" ");
        put_lines(svg, &notes, bottom, r##" text-anchor="middle" fill="#555""##) - top
    }
}

fn put_name(svg: &mut String, name: &str, at: Point, frame: Frame) {
    for rim in [r##" stroke="#fff" stroke-width="3" stroke-linejoin="round""##, ""] {
        Font::bold(12.0).put(svg, at, name, frame.size[0], &format!("{MIDDLE}{rim}"));
    }
}

/// The last line takes all that is left, and is cut when it is written.
fn title_lines(title: &str, font: Font, room: f32) -> Vec<String> {
    let mut lines = font.wrap(title, room);
    if lines.len() > MOST_TITLE_LINES {
        let rest = lines.split_off(MOST_TITLE_LINES - 1).concat();
        lines.push(rest);
    }
    lines
}

/// In centred columns. Returns the height.
fn put_keys(svg: &mut String, keys: &[Key], top: f32, room: f32) -> f32 {
    let widest = keys.iter().map(|key| Font::TEXT.width(&key.name)).fold(0.0, f32::max);
    let step = (widest + 28.0).min(room);
    let rows = keys.len().div_ceil((room / step) as usize).max(1);
    let left = MARGIN + (room - step * keys.len().div_ceil(rows) as f32) / 2.0;
    for (index, key) in keys.iter().enumerate() {
        let [x, y] = [left + (index / rows) as f32 * step + 6.0, top + (index % rows) as f32 * LINE + 3.0];
        put!(svg, r#"<rect x="{x:.1}" y="{y:.1}" width="10" height="10" rx="2" fill="{}"/>"#, hex(key.colour));
        Font::TEXT.put(svg, [x + 15.0, y + 9.0], &key.name, step - 22.0, "");
    }
    rows.min(keys.len()) as f32 * LINE
}
