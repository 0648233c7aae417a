//! Scatter plots of spots, a panel each.

use plotters::style::Color;

use super::MOST_TYPES;
use super::panels::{Axis, Grid};
use super::sheet::{BLUE, MUTED};

/// In a whole figure. More would add only to the size of its file.
const MOST_DOTS: usize = 20_000;
const MOST_DOTS_IN_A_PANEL: usize = 5_000;

pub struct Cloud {
    pub headings: [String; 2],
    /// y is a fraction. Points with a NaN are left out.
    pub points: Vec<[f32; 2]>,
}

impl Cloud {
    /// Keeps evenly spaced ones among the points, for one of `panels`.
    pub fn new(headings: [String; 2], points: impl ExactSizeIterator<Item = [f32; 2]>, panels: usize) -> Self {
        let most = (MOST_DOTS / panels.clamp(1, MOST_TYPES)).min(MOST_DOTS_IN_A_PANEL);
        let step = points.len().div_ceil(most).max(1);
        Self { headings, points: points.step_by(step).filter(|[x, y]| !x.is_nan() && !y.is_nan()).collect() }
    }
}

/// Where x is a fraction too, the axes are alike and the diagonal is drawn.
pub fn scatter_plots(title: &str, axis_titles: [&str; 2], x_is_fraction: bool, clouds: &[Cloud]) -> String {
    let size = if clouds.len() > 1 { [170.0; 2] } else { [420.0, 320.0] };
    let panels = clouds.len().min(MOST_TYPES);
    let grid = Grid { title, panels, size, gutters: [36.0, 52.0], subheading: 14.0, axis_titles };
    grid.draw(|sheet, index, panel| {
        let Cloud { headings, points } = &clouds[index];
        let along = |axis: usize| points.iter().map(move |point| point[axis]);
        let [across, up] = match x_is_fraction {
            true => [Axis::of_fractions(along(0).chain(along(1))); 2],
            false => [Axis::spanning(along(0)), Axis::of_fractions(along(1))],
        };
        grid.headings(sheet, panel, [&headings[0], &headings[1]]);
        panel.x_axis(sheet, across);
        panel.y_axis(sheet, up);
        if x_is_fraction {
            sheet.line([[panel.left, panel.bottom()], [panel.right(), panel.top]], MUTED.mix(0.6), 0.8);
        }
        let (radius, opacity) = if points.len() > 500 { (1.5, 0.3) } else { (2.2, 0.55) };
        points.iter().for_each(|&[x, y]| sheet.dot([panel.x(across, x), panel.y(up, y)], radius, BLUE.mix(opacity)));
    })
}
