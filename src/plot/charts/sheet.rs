//! The surface that charts draw on. Points are `[x, y]` in CSS pixels, with y running down.

use base64::Engine;
use plotters::prelude::*;
pub use plotters::style::text_anchor::HPos as Align;
use plotters::style::text_anchor::{Pos, VPos};

pub const INK: RGBColor = RGBColor(29, 35, 48);
pub const MUTED: RGBColor = RGBColor(90, 98, 112);
pub const GRID: RGBColor = RGBColor(226, 229, 235);
/// Blue and vermilion of the Okabe-Ito palette, which colour-blind readers tell apart.
pub const BLUE: RGBColor = RGBColor(0, 114, 178);
pub const VERMILION: RGBColor = RGBColor(213, 94, 0);

pub const MARGIN: f64 = 14.0;
/// Where a chart starts, below its title.
pub const TOP: f64 = 44.0;
/// plotters draws at whole numbers, so the sheet has this many of its units to a pixel.
const FINE: f64 = 10.0;
/// plotters divides a font's size by this.
const FONT_FACTOR: f64 = 1.24;
const FAMILY: &str = "Arial, Helvetica, sans-serif";
const LONGEST_LABEL: f64 = 240.0;
const BAR_STEPS: usize = 70;

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub colour: RGBColor,
    pub bold: bool,
}

pub const TITLE: Font = Font { size: 15.0, colour: INK, bold: true };
pub const HEADING: Font = Font { size: 12.0, colour: INK, bold: true };
pub const LABEL: Font = Font { size: 12.0, colour: INK, bold: false };
pub const SMALL: Font = Font { size: 11.0, colour: MUTED, bold: false };

impl Font {
    /// A generous guess, since the reader's font is not known.
    pub fn width(self, text: &str) -> f64 {
        let ems = |c: char| match c {
            'i' | 'j' | 'l' | 'f' | 't' | 'r' | 'I' | ' ' | '.' | ',' | ';' | '/' | '-' | '(' | ')' => 0.36,
            'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 0.92,
            'A'..='Z' => 0.7,
            '\u{2e80}'.. => 1.0,
            _ => 0.58,
        };
        text.chars().map(ems).sum::<f64>() * self.size * if self.bold { 1.1 } else { 1.0 }
    }

    /// Cuts out the middle, since names often differ at their ends alone.
    pub fn fit(self, text: &str, width: f64) -> String {
        let chars: Vec<_> = text.chars().collect();
        let cut = |kept: usize| match kept == chars.len() {
            true => text.to_owned(),
            false => chars[..kept.div_ceil(2)].iter().chain(&['…']).chain(&chars[chars.len() - kept / 2..]).collect(),
        };
        (0..=chars.len().min(200)).rev().map(cut).find(|text| self.width(text) <= width).unwrap_or_default()
    }

    /// Names cut to a length that leaves room for the chart, and the width of the longest.
    pub fn labels(self, names: &[String]) -> (Vec<String>, f64) {
        let labels: Vec<_> = names.iter().map(|name| self.fit(name, LONGEST_LABEL)).collect();
        let widest = labels.iter().map(|label| self.width(label)).fold(0.0, f64::max);
        (labels, widest)
    }
}

/// The second part holds the pictures, which plotters cannot write without a further library.
pub struct Sheet<'a>(SVGBackend<'a>, String);

fn fine([x, y]: [f64; 2]) -> (i32, i32) {
    ((x * FINE).round() as i32, (y * FINE).round() as i32)
}

fn drawn<E: std::fmt::Debug>(outcome: Result<(), E>) {
    outcome.expect("drawing to a string cannot fail");
}

/// A white sheet with a title, widened if that needs it.
pub fn figure(title: &str, [width, height]: [f64; 2], draw: impl FnOnce(&mut Sheet)) -> String {
    let title = TITLE.fit(title, width.max(800.0));
    let size = [width.max(TITLE.width(&title) + 2.0 * MARGIN).ceil(), height.ceil()];
    let (mut svg, (across, down)) = (String::new(), fine(size));
    let mut sheet = Sheet(SVGBackend::with_string(&mut svg, (across as u32, down as u32)), String::new());
    sheet.rectangle([0.0, 0.0], size, WHITE);
    sheet.text(&title, [MARGIN, 22.0], Align::Left, TITLE);
    draw(&mut sheet);
    drawn(sheet.0.present());
    let pictures = std::mem::take(&mut sheet.1);
    drop(sheet);
    svg.insert_str(svg.find("<text").unwrap_or_default(), &pictures);
    // The view box keeps the fine units.
    let dimensions = |width: f64, height: f64| format!("width=\"{width}\" height=\"{height}\"");
    svg.replacen(&dimensions(across.into(), down.into()), &dimensions(size[0], size[1]), 1)
}

/// Says below a finished figure that it shows no real tissue.
pub fn mark_as_simulated(svg: &mut String) {
    let ([x, up, size], RGBColor(red, green, blue)) = ([MARGIN, 4.0, SMALL.size].map(|length| length * FINE), MUTED);
    let mark = format!(
        "<text x=\"{x}\" y=\"100%\" dy=\"-{up}\" font-family=\"{FAMILY}\" font-size=\"{size}\" \
         fill=\"rgb({red},{green},{blue})\">Simulated</text>\n"
    );
    svg.insert_str(svg.rfind("</svg>").unwrap_or(svg.len()), &mark);
}

impl Sheet<'_> {
    pub fn rectangle(&mut self, top_left: [f64; 2], bottom_right: [f64; 2], colour: impl Color) {
        drawn(self.0.draw_rect(fine(top_left), fine(bottom_right), &colour.filled(), true));
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = [f64; 2]>, colour: impl Color, width: f64) {
        drawn(self.0.draw_path(points.into_iter().map(fine), &colour.stroke_width((width * FINE) as u32)));
    }

    pub fn area(&mut self, points: impl IntoIterator<Item = [f64; 2]>, colour: impl Color) {
        drawn(self.0.fill_polygon(points.into_iter().map(fine), &colour.filled()));
    }

    pub fn dot(&mut self, centre: [f64; 2], radius: f64, colour: impl Color) {
        drawn(self.0.draw_circle(fine(centre), (radius * FINE) as u32, &colour.filled(), true));
    }

    /// From the colour of 1 at the top to that of 0.
    pub fn colour_bar(&mut self, [left, top]: [f64; 2], bottom_right: [f64; 2], colour: fn(f64) -> RGBColor) {
        for step in 0..BAR_STEPS {
            // Each runs to the foot, under the next, so that no seam shows.
            let from_top = step as f64 / BAR_STEPS as f64;
            self.rectangle([left, top + (bottom_right[1] - top) * from_top], bottom_right, colour(1.0 - from_top));
        }
    }

    /// It lies under all that is drawn.
    pub fn picture(&mut self, png: &[u8], top_left: [f64; 2], size: [f64; 2]) {
        let ((x, y), (width, height)) = (fine(top_left), fine(size));
        self.1 += &format!(
            "<image xmlns:xlink=\"http://www.w3.org/1999/xlink\" x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" \
             preserveAspectRatio=\"none\" xlink:href=\"data:image/png;base64,{}\"/>\n",
            base64::engine::general_purpose::STANDARD.encode(png)
        );
    }

    /// `at` is level with the middle of the letters.
    pub fn text(&mut self, text: &str, at: [f64; 2], align: Align, font: Font) {
        self.write(text, at, align, font, FontTransform::None);
    }

    /// Runs from the bottom up.
    pub fn upright_text(&mut self, text: &str, at: [f64; 2], align: Align, font: Font) {
        self.write(text, at, align, font, FontTransform::Rotate270);
    }

    fn write(&mut self, text: &str, at: [f64; 2], align: Align, font: Font, turn: FontTransform) {
        let weight = if font.bold { FontStyle::Bold } else { FontStyle::Normal };
        let face = FontDesc::new(FAMILY.into(), font.size * FINE * FONT_FACTOR, weight);
        let style = face.transform(turn).color(&font.colour).pos(Pos::new(align, VPos::Center));
        // plotters escapes markup, but XML allows these in no form.
        let text = text.replace(|c: char| c.is_control() || "\u{fffe}\u{ffff}".contains(c), " ");
        drawn(self.0.draw_text(&text, &style, fine(at)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_text_stays_text_and_a_long_name_keeps_its_ends() {
        let svg = figure("<img src=x>\u{1}", [300.0, 100.0], |_| {});
        assert!(svg.starts_with("<svg width=\"300\" height=\"100\" viewBox=\"0 0 3000 1000\""));
        assert!(svg.contains("&lt;img src=x&gt; \n") && !svg.contains("style"));
        let cut = LABEL.fit("Ductal_CRISP3_high-centroacinar_like_2", 120.0);
        assert!(cut.starts_with("Ductal") && cut.contains('…') && cut.ends_with("like_2"));
    }
}
