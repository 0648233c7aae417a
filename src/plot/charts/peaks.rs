//! A score at each value of a setting, with the value that was chosen. A panel for each curve.

use plotters::style::Color;

use super::MOST_TYPES;
use super::panels::{Axis, Grid};
use super::sheet::{BLUE, VERMILION};

pub struct Peak<'a> {
    pub headings: [String; 2],
    /// Each value with its score.
    pub points: &'a [[f64; 2]],
    pub chosen: f64,
}

pub fn peak_curves(title: &str, axis_titles: [&str; 2], peaks: &[Peak]) -> String {
    let panels = peaks.len().min(MOST_TYPES);
    let grid = Grid { title, panels, size: [200.0, 140.0], gutters: [42.0, 58.0], subheading: 14.0, axis_titles };
    grid.draw(|sheet, index, panel| {
        let Peak { headings, points, chosen } = &peaks[index];
        let finite = || points.iter().filter(|point| point[1].is_finite());
        let [across, up] = [0, 1].map(|axis| Axis::spanning(finite().map(|point| point[axis] as f32).chain([0.0])));
        let place = |&[x, y]: &[f64; 2]| [panel.x(across, x), panel.y(up, y)];
        grid.headings(sheet, panel, [&headings[0], &headings[1]]);
        panel.x_axis(sheet, across);
        panel.y_axis(sheet, up);
        sheet.line([panel.top, panel.bottom()].map(|y| [panel.x(across, *chosen), y]), VERMILION.mix(0.9), 1.5);
        sheet.line(finite().map(place), BLUE, 1.5);
        finite().for_each(|point| sheet.dot(place(point), 2.0, BLUE));
    })
}
