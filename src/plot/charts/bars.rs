//! The make-up of groups, as stacked bars.

use plotters::style::{RGBColor, WHITE};

use super::panels::{Axis, Panel};
use super::sheet::{Align, Font, INK, LABEL, MARGIN, SMALL, TOP, figure};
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
    let ((labels, widest), (names, widest_name)) = (LABEL.labels(groups), LABEL.labels(parts));
    let colours = Vec::from_iter(colours.iter().map(|&[red, green, blue]| RGBColor(red, green, blue)));
    let height = ROW * groups.len() as f64;
    let panel = Panel { left: MARGIN + widest + 8.0, top: TOP, width: WIDTH, height, starts_row: true };
    let (axis, key_top, key_pitch) =
        (Axis { in_percent: true, ..Axis::UNIT }, panel.bottom() + 58.0, widest_name + 34.0);
    let key_columns = (WIDTH / key_pitch) as usize;
    let size = [panel.right() + 2.0 * MARGIN, key_top + KEY_ROW * parts.len().div_ceil(key_columns) as f64 + 4.0];
    figure(title, size, |sheet| {
        panel.x_axis(sheet, axis);
        sheet.text(measure, [panel.x(axis, 0.5), panel.bottom() + 30.0], Align::Center, LABEL);
        for (row, (label, shares)) in labels.iter().zip(shares).enumerate() {
            let (y, mut filled) = (TOP + ROW * (row as f64 + 0.5), 0.0);
            sheet.text(label, [panel.left - 8.0, y], Align::Right, LABEL);
            for (&share, &colour) in shares.iter().zip(&colours).filter(|(share, _)| **share > 0.0) {
                let [left, right] = [filled, filled + share].map(|end| panel.x(axis, end));
                filled += share;
                sheet.rectangle([left, y - 11.0], [right, y + 11.0], colour);
                if right - left >= LEAST_NUMBERED {
                    let font = Font { colour: ink_on(colour), ..SMALL };
                    sheet.text(&format!("{:.0}%", 100.0 * share), [(left + right) / 2.0, y], Align::Center, font);
                }
            }
        }
        for (index, (name, &colour)) in names.iter().zip(&colours).enumerate() {
            let x = panel.left + key_pitch * (index % key_columns) as f64;
            let y = key_top + KEY_ROW * (index / key_columns) as f64;
            sheet.rectangle([x, y - 6.0], [x + 12.0, y + 6.0], colour);
            sheet.text(name, [x + 17.0, y], Align::Left, LABEL);
        }
    })
}

fn ink_on(RGBColor(red, green, blue): RGBColor) -> RGBColor {
    let brightness = 0.3 * f64::from(red) + 0.59 * f64::from(green) + 0.11 * f64::from(blue);
    if brightness > 140.0 { INK } else { WHITE }
}
