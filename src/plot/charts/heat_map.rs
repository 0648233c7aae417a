//! A table of numbers as colours that diverge from a neutral middle.

use ndarray::ArrayView2;
use plotters::style::{RGBColor, WHITE};

use super::MOST_TYPES;
use super::panels::Axis;
use super::sheet::{Align, Font, GRID, INK, LABEL, MARGIN, SMALL, Sheet, TOP, figure};

const KEY_HEIGHT: f64 = 140.0;
/// With more columns the cells are too small for their numbers.
const MOST_NUMBERED: usize = 22;

pub struct HeatScale<'a> {
    pub title: &'a str,
    pub ends: [f64; 2],
}

/// ColorBrewer's red to blue, which colour-blind readers tell apart. High is red.
pub(super) fn colour(share: f64) -> RGBColor {
    let colorous::Color { r, g, b } = colorous::RED_BLUE.eval_continuous(1.0 - share);
    RGBColor(r, g, b)
}

/// NaN is grey.
pub fn heat_map(title: &str, names: [&[String]; 2], values: ArrayView2<f32>, scale: HeatScale) -> String {
    let [(rows, row_width), (columns, column_width)] =
        names.map(|names| LABEL.labels(&names[..names.len().min(MOST_TYPES)]));
    let is_numbered = columns.len() <= MOST_NUMBERED;
    let cell = match columns.len() {
        ..=8 if column_width < 110.0 => [(column_width + 8.0).max(48.0), 30.0],
        ..=8 => [48.0, 30.0],
        _ if is_numbered => [34.0, 26.0],
        _ => [15.0; 2],
    };
    let lie_flat = column_width + 4.0 <= cell[0];
    let left = MARGIN + row_width + 6.0;
    let (right, bottom) = (left + cell[0] * columns.len() as f64, TOP + cell[1] * rows.len() as f64);
    let height = (bottom + 8.0 + if lie_flat { 12.0 } else { column_width }).max(TOP + KEY_HEIGHT) + MARGIN;
    let axis = Axis { low: scale.ends[0], high: scale.ends[1], in_percent: false };
    figure(title, [right + 90.0 + MARGIN, height], |sheet| {
        for (row, label) in rows.iter().enumerate() {
            let top = TOP + cell[1] * row as f64;
            sheet.text(label, [left - 6.0, top + cell[1] / 2.0], Align::Right, LABEL);
            for column in 0..columns.len() {
                let (value, left) = (values[[row, column]], left + cell[0] * column as f64);
                let share = axis.share(value.into());
                let fill = if value.is_nan() { GRID } else { colour(share) };
                sheet.rectangle([left, top], [left + cell[0] - 1.0, top + cell[1] - 1.0], fill);
                if is_numbered && !value.is_nan() {
                    let font = Font { colour: if (share - 0.5).abs() > 0.3 { WHITE } else { INK }, ..SMALL };
                    let number = format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0);
                    sheet.text(&number, [left + cell[0] / 2.0 - 0.5, top + cell[1] / 2.0], Align::Center, font);
                }
            }
        }
        for (column, label) in columns.iter().enumerate() {
            let x = left + cell[0] * (column as f64 + 0.5);
            match lie_flat {
                true => sheet.text(label, [x, bottom + 11.0], Align::Center, LABEL),
                false => sheet.upright_text(label, [x, bottom + 5.0], Align::Right, LABEL),
            }
        }
        key(sheet, right + 20.0, axis, scale.title);
    })
}

pub(super) fn key(sheet: &mut Sheet, left: f64, axis: Axis, title: &str) {
    sheet.colour_bar([left, TOP], [left + 12.0, TOP + KEY_HEIGHT], colour);
    for value in [axis.low, (axis.low + axis.high) / 2.0, axis.high] {
        sheet.text(&value.to_string(), [left + 17.0, TOP + KEY_HEIGHT * (1.0 - axis.share(value))], Align::Left, SMALL);
    }
    sheet.upright_text(title, [left + 50.0, TOP + KEY_HEIGHT / 2.0], Align::Center, LABEL);
}
