//! Coloured points in a plane without axes, a panel for each set.

use plotters::style::{Color, RGBColor};

use super::panels::{Axis, Grid};
use super::sheet::GRID;
use crate::plot::Rgb;

pub struct Points {
    pub heading: String,
    /// With y running down.
    pub points: Vec<([f32; 2], Rgb)>,
}

/// `caption` explains the colours.
pub fn point_maps(title: &str, caption: &str, sets: &[Points]) -> String {
    let (size, radius, opacity) = if sets.len() > 1 { ([230.0, 180.0], 2.6, 1.0) } else { ([520.0, 340.0], 3.2, 0.65) };
    let grid =
        Grid { title, panels: sets.len(), size, gutters: [0.0, 24.0], subheading: 0.0, axis_titles: [caption, ""] };
    grid.draw(|sheet, index, panel| {
        let Points { heading, points } = &sets[index];
        let [across, down] = [0, 1].map(|axis| Axis::spanning(points.iter().map(|(at, _)| at[axis])));
        panel.heading(sheet, heading);
        sheet.rectangle([panel.left, panel.top], [panel.right(), panel.bottom()], GRID.mix(0.35));
        for &([x, y], [red, green, blue]) in points {
            let at = [panel.x(across, x), panel.top + panel.bottom() - panel.y(down, y)];
            sheet.dot(at, radius, RGBColor(red, green, blue).mix(opacity));
        }
    })
}
