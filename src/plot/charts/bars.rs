//! The make-up of groups, as stacked bars.

use plotters::style::{RGBColor, WHITE};

use super::panels::{Axis, Panel};
use super::sheet::{Align, Font, INK, LABEL, MARGIN, SMALL, Sheet, TOP, figure};
use crate::plot::Rgb;

const ROW: f64 = 30.0;
const WIDTH: f64 = 620.0;
const KEY_ROW: f64 = 19.0;
/// A narrower part has no room for its number.
const LEAST_NUMBERED: f64 = 30.0;

pub struct Bars<'a> {
    pub measure: &'a str,
    pub groups: &'a [String],
    pub parts: &'a [String],
    /// Of each part.
    pub colours: &'a [Rgb],
    /// Each group's share of each part.
    pub shares: &'a [Vec<f32>],
}

pub fn stacked_bars(title: &str, &Bars { measure, groups, parts, colours, shares }: &Bars) -> String {
    let ((labels, widest), key) = (LABEL.labels(groups), Key::new(parts, colours));
    let height = ROW * groups.len() as f64;
    let panel = Panel { left: MARGIN + widest + 8.0, top: TOP, width: WIDTH, height, starts_row: true };
    let (axis, key_top) = (Axis { in_percent: true, ..Axis::UNIT }, panel.bottom() + 58.0);
    figure(title, [panel.right() + 2.0 * MARGIN, key_top + key.height()], |sheet| {
        panel.x_axis(sheet, axis);
        sheet.text(measure, [panel.x(axis, 0.5), panel.bottom() + 30.0], Align::Center, LABEL);
        for (row, (label, shares)) in labels.iter().zip(shares).enumerate() {
            let (y, mut filled) = (TOP + ROW * (row as f64 + 0.5), 0.0);
            sheet.text(label, [panel.left - 8.0, y], Align::Right, LABEL);
            for (&share, &colour) in shares.iter().zip(&key.colours).filter(|(share, _)| **share > 0.0) {
                let [left, right] = [filled, filled + share].map(|end| panel.x(axis, end));
                filled += share;
                sheet.rectangle([left, y - 11.0], [right, y + 11.0], colour);
                if right - left >= LEAST_NUMBERED {
                    let font = Font { colour: ink_on(colour), ..SMALL };
                    sheet.text(&format!("{:.0}%", 100.0 * share), [(left + right) / 2.0, y], Align::Center, font);
                }
            }
        }
        key.draw(sheet, [panel.left, key_top]);
    })
}

/// For many groups. They are named only where there is room.
pub fn stacked_columns(title: &str, &Bars { measure, groups, parts, colours, shares }: &Bars) -> String {
    let (key, axis) = (Key::new(parts, colours), Axis { in_percent: true, ..Axis::UNIT });
    let panel = Panel { left: MARGIN + 56.0, top: TOP, width: 840.0, height: 300.0, starts_row: true };
    let pitch = panel.width / groups.len() as f64;
    let (labels, longest) = SMALL.labels(if pitch > SMALL.size { groups } else { &[] });
    let key_top = panel.bottom() + longest + 26.0;
    figure(title, [panel.right() + MARGIN, key_top + key.height()], |sheet| {
        panel.y_axis(sheet, axis);
        sheet.upright_text(measure, [MARGIN + 4.0, panel.y(axis, 0.5)], Align::Center, LABEL);
        for (column, shares) in shares.iter().enumerate() {
            let (left, mut filled) = (panel.left + pitch * column as f64 + 0.5, 0.0);
            // Thin columns overlap, so that no seam shows.
            let right = left + pitch + if pitch > 6.0 { -1.0 } else { 0.4 };
            for (&share, &colour) in shares.iter().zip(&key.colours).filter(|(share, _)| **share > 0.0) {
                sheet.rectangle([left, panel.y(axis, filled + share)], [right, panel.y(axis, filled)], colour);
                filled += share;
            }
            if let Some(label) = labels.get(column) {
                sheet.upright_text(label, [(left + right) / 2.0, panel.bottom() + 5.0], Align::Right, SMALL);
            }
        }
        key.draw(sheet, [panel.left, key_top]);
    })
}

struct Key {
    names: Vec<String>,
    colours: Vec<RGBColor>,
    pitch: f64,
    columns: usize,
}

impl Key {
    fn new(parts: &[String], colours: &[Rgb]) -> Self {
        let (names, widest) = LABEL.labels(parts);
        let (colours, pitch) =
            (colours.iter().map(|&[red, green, blue]| RGBColor(red, green, blue)).collect(), widest + 34.0);
        Self { names, colours, pitch, columns: (WIDTH / pitch) as usize }
    }

    fn height(&self) -> f64 {
        KEY_ROW * self.names.len().div_ceil(self.columns) as f64 + 4.0
    }

    fn draw(&self, sheet: &mut Sheet, [left, top]: [f64; 2]) {
        for (index, (name, &colour)) in self.names.iter().zip(&self.colours).enumerate() {
            let (x, y) =
                (left + self.pitch * (index % self.columns) as f64, top + KEY_ROW * (index / self.columns) as f64);
            sheet.rectangle([x, y - 6.0], [x + 12.0, y + 6.0], colour);
            sheet.text(name, [x + 17.0, y], Align::Left, LABEL);
        }
    }
}

fn ink_on(RGBColor(red, green, blue): RGBColor) -> RGBColor {
    let brightness = 0.3 * f64::from(red) + 0.59 * f64::from(green) + 0.11 * f64::from(blue);
    if brightness > 140.0 { INK } else { WHITE }
}
