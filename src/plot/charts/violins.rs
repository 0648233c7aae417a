//! Violin plots: the spread of a gene or a score in each group of cells. A panel for each gene or score.

use plotters::style::{Color, RGBColor};

use super::Groups;
use super::panels::{Axis, Grid};
use super::sheet::{Align, INK, LABEL};
use crate::plot::Rgb;
use crate::stats::{mean_and_sd, median};

const ROW: f64 = 24.0;
const STEPS: usize = 64;

/// From the least value to the greatest: places along the axis, each with its density against the highest.
/// The kernel is Gaussian, with Silverman's bandwidth, over binned values.
fn outline(values: &[f32], axis: Axis) -> Vec<[f64; 2]> {
    let places = Vec::from_iter(values.iter().map(|&value| axis.share(value.into()) * STEPS as f64));
    let mut counts = [0.0; STEPS + 1];
    places.iter().for_each(|place| counts[place.round() as usize] += 1.0);
    let is_used = |count: &f64| *count > 0.0;
    let Some((first, last)) = counts.iter().position(is_used).zip(counts.iter().rposition(is_used)) else {
        return Vec::new();
    };
    let bandwidth = (0.9 * mean_and_sd(&places).1 * libm::pow(places.len() as f64, -0.2)).max(1.0);
    let kernel = Vec::from_iter((0..=STEPS).map(|gap| libm::exp(-0.5 * (gap as f64 / bandwidth).powi(2))));
    let density = |at: usize| (first..=last).map(|from| counts[from] * kernel[at.abs_diff(from)]).sum::<f64>();
    let highest = (first..=last).map(density).fold(0.0, f64::max);
    (first..=last).map(|at| [at as f64 / STEPS as f64, density(at) / highest]).collect()
}

/// `measures` has each one's name and its value in every cell. `colours` has each group's.
pub fn violin_plots(title: &str, unit: &str, groups: &Groups, colours: &[Rgb], measures: &[(&str, &[f32])]) -> String {
    let (labels, widest) = LABEL.labels(groups.drawn());
    let grid = Grid {
        title,
        panels: measures.len(),
        size: [190.0, ROW * labels.len() as f64 + 4.0],
        gutters: [widest + 8.0, 28.0],
        subheading: 0.0,
        axis_titles: [&format!("{unit}. Dot: median"), ""],
    };
    grid.draw(|sheet, index, panel| {
        let (name, values) = measures[index];
        let parts = groups.split(values);
        let is_flat = parts.iter().flatten().all(|&value| value == 0.0);
        let axis = Axis::spanning(parts.iter().flatten().copied().chain([0.0, u8::from(is_flat).into()]));
        panel.heading(sheet, name);
        panel.x_axis(sheet, axis);
        for (row, ((label, own), &[red, green, blue])) in labels.iter().zip(&parts).zip(colours).enumerate() {
            let (y, colour, outline) =
                (panel.top + ROW * (row as f64 + 0.5), RGBColor(red, green, blue), outline(own, axis));
            if panel.starts_row {
                sheet.text(label, [panel.left - 8.0, y], Align::Right, LABEL);
            }
            let Some(first) = outline.first() else { continue };
            let edge = |side: f64| {
                move |&[at, density]: &[f64; 2]| [panel.left + panel.width * at, y + side * density * (ROW / 2.0 - 2.0)]
            };
            let around = || outline.iter().map(edge(-1.0)).chain(outline.iter().rev().map(edge(1.0)));
            sheet.area(around(), colour.mix(0.6));
            sheet.line(around().chain([edge(-1.0)(first)]), colour, 0.8);
            sheet.dot([panel.x(axis, median(own.iter().copied())), y], 2.0, INK);
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_violin_is_widest_where_most_values_lie_and_ends_with_them() {
        let found = outline(&[&[0.25; 90][..], &[0.75; 10]].concat(), Axis::UNIT);
        assert_eq!(found[0], [0.25, 1.0]);
        assert!(found[16][1] < 0.01 && found[32][0] == 0.75 && (found[32][1] - 1.0 / 9.0).abs() < 0.01);
        assert_eq!((outline(&[0.5], Axis::UNIT), outline(&[], Axis::UNIT)), (vec![[0.5, 1.0]], vec![]));
    }
}
