//! A heat map along the chromosomes, in bands of rows. It has too many values for shapes, so each band is a picture.

use plotters::style::{Color, RGBColor};

use super::heat_map::{colour, key};
use super::panels::Axis;
use super::sheet::{Align, LABEL, MARGIN, MUTED, SMALL, TOP, figure};
use crate::plot::encode_png;
use crate::stats::quantile;

const SIZE: [f64; 2] = [760.0, 380.0];
const THINNEST_BAND: f64 = 14.0;
const GAP: f64 = 2.0;

/// Each chromosome comes with its number of columns, and each band with its number of rows. `values` are row after row.
pub fn genome_heat_map(
    title: &str,
    unit: &str,
    [chromosomes, bands]: [&[(String, usize)]; 2],
    values: &[f32],
) -> String {
    let [columns, rows] = [chromosomes, bands].map(|parts| parts.iter().map(|part| part.1).sum::<usize>().max(1));
    let (labels, widest) = LABEL.labels(&Vec::from_iter(bands.iter().map(|band| band.0.clone())));
    let height = |band_rows: usize| (SIZE[1] * band_rows as f64 / rows as f64).max(THINNEST_BAND).round();
    let (left, bottom) = (MARGIN + widest + 8.0, TOP + bands.iter().map(|band| height(band.1) + GAP).sum::<f64>());
    // The least reach keeps noise pale where there is no signal.
    let reach = f64::from((quantile(values.iter().map(|value| value.abs()), 0.99).max(0.2) * 10.0).ceil()) / 10.0;
    let axis = Axis { low: -reach, high: reach, in_percent: false };
    let shades = Vec::from_iter((0..=255).map(|step| colour(f64::from(step) / 255.0)));
    let pixel = |&value: &f32| {
        let RGBColor(red, green, blue) = shades[(255.0 * axis.share(value.into())).round() as usize];
        [red, green, blue, u8::MAX]
    };
    figure(title, [left + SIZE[0] + 80.0 + MARGIN, bottom.max(TOP + 140.0) + 58.0], |sheet| {
        let (mut top, mut rest) = (TOP, values);
        for (label, &(_, band_rows)) in labels.iter().zip(bands) {
            let Some(own) = rest.split_off(..band_rows * columns).filter(|own| !own.is_empty()) else { continue };
            let png = encode_png([columns as u32, band_rows as u32], &Vec::from_iter(own.iter().flat_map(pixel)));
            sheet.picture(&png, [left, top], [SIZE[0], height(band_rows)]);
            sheet.text(label, [left - 8.0, top + height(band_rows) / 2.0], Align::Right, LABEL);
            top += height(band_rows) + GAP;
        }
        // The name of a short chromosome drops to a second line.
        let (mut start, mut taken) = (left, [0.0; 2]);
        sheet.line([[left, TOP], [left, bottom]], MUTED.mix(0.6), 0.6);
        for (name, own_columns) in chromosomes {
            let end = start + SIZE[0] * *own_columns as f64 / columns as f64;
            let (middle, half) = (start.midpoint(end), SMALL.width(name) / 2.0 + 1.0);
            sheet.line([[end, TOP], [end, bottom]], MUTED.mix(0.6), 0.6);
            if let Some(line) = taken.iter().position(|&taken| taken <= middle - half) {
                sheet.text(name, [middle, bottom + 8.0 + 12.0 * line as f64], Align::Center, SMALL);
                taken[line] = middle + half;
            }
            start = end;
        }
        sheet.text("Chromosome", [left + SIZE[0] / 2.0, bottom + 37.0], Align::Center, LABEL);
        key(sheet, left + SIZE[0] + 18.0, axis, unit);
    })
}
