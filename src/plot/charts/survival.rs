//! Kaplan-Meier curves of two groups, a panel for each way of splitting the patients.

use super::MOST_TYPES;
use super::panels::{Axis, Grid};
use super::sheet::{Align, BLUE, Font, SMALL, VERMILION};
use crate::stats::survival::CurvePoint;

/// More marks of censoring than this would hide a curve.
const MOST_MARKS: usize = 200;

pub struct Arm {
    pub name: String,
    pub curve: Vec<CurvePoint>,
}

pub struct SurvivalPanel {
    pub headings: [String; 2],
    /// The low group, then the high one.
    pub arms: [Arm; 2],
}

pub fn survival_curves(title: &str, time: &str, panels: &[SurvivalPanel]) -> String {
    let size = if panels.len() > 2 { [190.0, 150.0] } else { [400.0, 280.0] };
    let axis_titles = [time, "Share without the event"];
    let grid = Grid {
        title,
        panels: panels.len().min(MOST_TYPES),
        size,
        gutters: [36.0, 52.0],
        subheading: 28.0,
        axis_titles,
    };
    grid.draw(|sheet, index, panel| {
        let SurvivalPanel { headings, arms } = &panels[index];
        let latest = arms.iter().filter_map(|arm| arm.curve.last()).fold(1e-6, |latest, point| point.time.max(latest));
        let (across, up) = (Axis { high: 1.03 * latest, ..Axis::UNIT }, Axis { in_percent: true, ..Axis::UNIT });
        let above_key = super::panels::Panel { top: panel.top - 14.0, ..panel };
        Grid { subheading: 14.0, ..grid }.headings(sheet, above_key, [&headings[0], &headings[1]]);
        panel.x_axis(sheet, across);
        panel.y_axis(sheet, up);
        let mut key_left = panel.left;
        for (Arm { name, curve }, colour) in arms.iter().zip([BLUE, VERMILION]) {
            sheet.text(name, [key_left, panel.top - 10.0], Align::Left, Font { colour, bold: true, ..SMALL });
            key_left += SMALL.width(name) + 16.0;
            let mut corners = vec![[panel.left, panel.top]];
            for point in curve {
                let [x, y] = [panel.x(across, point.time), panel.y(up, point.survival)];
                corners.extend([[x, corners[corners.len() - 1][1]], [x, y]]);
                if point.censored > 0 && curve.len() <= MOST_MARKS {
                    sheet.line([[x, y - 3.5], [x, y + 3.5]], colour, 1.0);
                }
            }
            sheet.line(corners, colour, 1.8);
        }
    })
}
