//! Box plots of each type's fraction in groups of spots or samples, a panel for each type.

use plotters::style::{Color, WHITE};

use super::MOST_TYPES;
use super::panels::{Axis, Grid};
use super::sheet::{Align, BLUE, INK, LABEL, VERMILION};
use crate::stats::Spread;

const ROW: f64 = 18.0;

/// `spreads` has each group's spread of each type. `unit` is what the groups hold.
pub fn box_plots(title: &str, unit: &str, groups: &[String], types: &[String], spreads: &[Vec<Spread>]) -> String {
    let (labels, widest) = LABEL.labels(groups);
    let measure = format!("Fraction of a {unit}. Line: median; box: quartiles; whiskers: 5% to 95%; dot: mean");
    let grid = Grid {
        title,
        panels: types.len().min(MOST_TYPES),
        size: [170.0, ROW * groups.len() as f64 + 4.0],
        gutters: [widest + 8.0, 32.0],
        subheading: 0.0,
        axis_titles: [&measure, ""],
    };
    grid.draw(|sheet, cell_type, panel| {
        let spreads = || spreads.iter().map(|of_group| of_group[cell_type]);
        let axis = Axis::of_fractions(spreads().flat_map(|spread| spread.percentiles.into_iter().chain([spread.mean])));
        panel.heading(sheet, &types[cell_type]);
        panel.x_axis(sheet, axis);
        for (row, (label, spread)) in labels.iter().zip(spreads()).enumerate() {
            let y = panel.top + ROW * (row as f64 + 0.5);
            if panel.starts_row {
                sheet.text(label, [panel.left - 8.0, y], Align::Right, LABEL);
            }
            if spread.count == 0 {
                continue;
            }
            let [least, lower, median, upper, most] = spread.percentiles.map(|value| panel.x(axis, value));
            let (top, bottom) = (y - 5.5, y + 5.5);
            sheet.line([[least, y], [most, y]], BLUE, 1.0);
            sheet.rectangle([lower, top], [upper, bottom], WHITE);
            sheet.rectangle([lower, top], [upper, bottom], BLUE.mix(0.4));
            sheet.line([[median, top], [median, bottom]], INK, 1.5);
            sheet.dot([panel.x(axis, spread.mean), y], 2.2, VERMILION);
        }
    })
}
