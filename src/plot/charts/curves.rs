//! ROC curves, a panel each.

use plotters::style::Color;

use super::MOST_TYPES;
use super::panels::{Axis, Grid};
use super::sheet::{Align, BLUE, HEADING, MUTED};

pub struct Curve {
    pub headings: [String; 2],
    pub area: f64,
    /// False and true positive rates.
    pub points: Vec<[f64; 2]>,
}

pub fn roc_curves(title: &str, curves: &[Curve]) -> String {
    let side = if curves.len() > 2 { 170.0 } else { 240.0 };
    let grid = Grid {
        title,
        panels: curves.len().min(MOST_TYPES),
        size: [side; 2],
        gutters: [28.0, 46.0],
        subheading: 14.0,
        axis_titles: ["False positive rate", "True positive rate"],
    };
    grid.draw(|sheet, index, panel| {
        let Curve { headings, area, points } = &curves[index];
        let place = |&[x, y]: &[f64; 2]| [panel.x(Axis::UNIT, x), panel.y(Axis::UNIT, y)];
        grid.headings(sheet, panel, [&headings[0], &headings[1]]);
        panel.x_axis(sheet, Axis::UNIT);
        panel.y_axis(sheet, Axis::UNIT);
        sheet.area(points.iter().chain(&[[1.0, 0.0]]).map(place), BLUE.mix(0.08));
        sheet.line([[0.0, 0.0], [1.0, 1.0]].iter().map(place), MUTED.mix(0.6), 0.8);
        sheet.line(points.iter().map(place), BLUE, 1.8);
        sheet.text(&format!("AUROC {area:.2}"), [panel.right() - 6.0, panel.bottom() - 13.0], Align::Right, HEADING);
    })
}
