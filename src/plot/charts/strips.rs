//! Scores at each value of a setting, with a line through their medians. A panel for each setting.

use plotters::style::Color;

use super::panels::{Axis, Grid};
use super::sheet::{Align, BLUE, MUTED, SMALL, VERMILION};
use crate::stats::Spread;

const MOST_LABELS: usize = 6;

pub struct Strip {
    pub heading: String,
    /// Each value, from the lowest, with its scores.
    pub values: Vec<(f64, Vec<f32>)>,
}

/// `mark` is a score to draw a line at, such as that of chance.
pub fn strip_plots(title: &str, score: &str, mark: f32, strips: &[Strip]) -> String {
    let scores = strips.iter().flat_map(|strip| &strip.values).flat_map(|(_, scores)| scores).copied();
    let axis = Axis::spanning(scores.chain([mark]));
    let grid = Grid {
        title,
        panels: strips.len(),
        size: [180.0, 220.0],
        gutters: [30.0, 44.0],
        subheading: 0.0,
        axis_titles: ["Value of the setting. Small dots: single types; line: their median", score],
    };
    grid.draw(|sheet, index, panel| {
        let Strip { heading, values } = &strips[index];
        panel.heading(sheet, heading);
        panel.y_axis(sheet, axis);
        sheet.line([panel.left, panel.right()].map(|x| [x, panel.y(axis, mark)]), MUTED, 0.8);
        let (pitch, mut medians) = (panel.width / values.len() as f64, Vec::new());
        for (place, (value, scores)) in values.iter().enumerate() {
            let x = panel.left + pitch * (place as f64 + 0.5);
            if place.is_multiple_of(values.len().div_ceil(MOST_LABELS)) {
                sheet.text(&value.to_string(), [x, panel.bottom() + 11.0], Align::Center, SMALL);
            }
            for (order, &score) in scores.iter().enumerate().filter(|(_, score)| !score.is_nan()) {
                let aside = ((order as f64 + 0.5) / scores.len() as f64 - 0.5) * (0.4 * pitch).min(18.0);
                sheet.dot([x + aside, panel.y(axis, score)], 2.0, BLUE.mix(0.55));
            }
            let median = Spread::of(scores.iter().copied()).median();
            medians.extend((!median.is_nan()).then(|| [x, panel.y(axis, median)]));
        }
        sheet.line(medians.iter().copied(), VERMILION, 1.8);
        medians.into_iter().for_each(|median| sheet.dot(median, 3.4, VERMILION));
    })
}
