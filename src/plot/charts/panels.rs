//! Axes, and the grid of small plots that most charts are.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use super::sheet::{Align, GRID, HEADING, LABEL, MARGIN, MUTED, SMALL, Sheet, TOP, figure};

const HEADING_ROOM: f64 = 22.0;
const TICK_ROOM: f64 = 32.0;
const AXIS_TITLE_ROOM: f64 = 20.0;
const MOST_COLUMNS: usize = 4;

#[derive(Clone, Copy)]
pub struct Axis {
    pub low: f64,
    pub high: f64,
    pub in_percent: bool,
}

impl Axis {
    pub const UNIT: Self = Self { low: 0.0, high: 1.0, in_percent: false };

    /// From zero, unless that would leave over half of the axis empty.
    pub fn of_fractions(values: impl IntoIterator<Item = f32>) -> Self {
        let Self { low, high, .. } = Self::spanning(values);
        Self { low: if 2.0 * low > high { low } else { 0.0 }, high: high.min(1.0), in_percent: true }
    }

    pub fn spanning(values: impl IntoIterator<Item = f32>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite()).map(f64::from);
        let ends = finite.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [low, high] = ends.unwrap_or([0.0, 1.0]);
        let spare = (0.05 * (high - low)).max(0.002);
        Self { low: low - spare, high: high + spare, in_percent: false }
    }

    /// From 0 at the low end to 1 at the high end.
    pub fn share(self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    pub fn ticks(self) -> impl Iterator<Item = (f64, String)> {
        let (factor, unit) = if self.in_percent { (100.0, "%") } else { (1.0, "") };
        // Adding zero turns -0 into 0.
        let label = move |value: f64| format!("{}{unit}", (value * factor * 1e4).round() / 1e4 + 0.0);
        let ticks = RangedCoordf64::from(self.low..self.high + 1e-9).key_points(6);
        ticks.into_iter().map(move |value| (value, label(value)))
    }
}

/// One plot's rectangle on the sheet.
#[derive(Clone, Copy)]
pub struct Panel {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
    pub starts_row: bool,
}

impl Panel {
    pub fn bottom(self) -> f64 {
        self.top + self.height
    }

    pub fn right(self) -> f64 {
        self.left + self.width
    }

    pub fn x(self, axis: Axis, value: impl Into<f64>) -> f64 {
        self.left + self.width * axis.share(value.into())
    }

    pub fn y(self, axis: Axis, value: impl Into<f64>) -> f64 {
        self.bottom() - self.height * axis.share(value.into())
    }

    pub fn heading(self, sheet: &mut Sheet, text: &str) {
        sheet.text(&HEADING.fit(text, self.width + 12.0), [self.left, self.top - 11.0], Align::Left, HEADING);
    }

    pub fn x_axis(self, sheet: &mut Sheet, axis: Axis) {
        for (value, label) in axis.ticks() {
            let x = self.x(axis, value);
            sheet.line([[x, self.top], [x, self.bottom() + 3.0]], GRID, 0.8);
            sheet.text(&label, [x, self.bottom() + 11.0], Align::Center, SMALL);
        }
        sheet.line([[self.left, self.bottom()], [self.right(), self.bottom()]], MUTED, 0.8);
    }

    pub fn y_axis(self, sheet: &mut Sheet, axis: Axis) {
        for (value, label) in axis.ticks() {
            let y = self.y(axis, value);
            sheet.line([[self.left - 3.0, y], [self.right(), y]], GRID, 0.8);
            sheet.text(&label, [self.left - 5.0, y], Align::Right, SMALL);
        }
        sheet.line([[self.left, self.top], [self.left, self.bottom()]], MUTED, 0.8);
    }
}

/// Small plots of one size, which share the titles of their axes.
pub struct Grid<'a> {
    pub title: &'a str,
    pub panels: usize,
    pub size: [f64; 2],
    /// The room left of the first column, and between columns.
    pub gutters: [f64; 2],
    /// The room for a second line under each heading.
    pub subheading: f64,
    pub axis_titles: [&'a str; 2],
}

impl Grid<'_> {
    pub fn draw(&self, mut draw_panel: impl FnMut(&mut Sheet, usize, Panel)) -> String {
        let ([width, height], [x_title, y_title]) = (self.size, self.axis_titles);
        let rows = self.panels.div_ceil(MOST_COLUMNS).max(1);
        let columns = self.panels.div_ceil(rows).max(1);
        let left = MARGIN + self.gutters[0] + if y_title.is_empty() { 0.0 } else { AXIS_TITLE_ROOM };
        let pitch = [width + self.gutters[1], HEADING_ROOM + self.subheading + height + TICK_ROOM];
        let (right, bottom) = (left + columns as f64 * pitch[0] - self.gutters[1], TOP + rows as f64 * pitch[1]);
        let half_title = LABEL.width(x_title) / 2.0;
        let middle = ((left + right) / 2.0).max(MARGIN + half_title);
        let size = [right.max(middle + half_title) + 2.0 * MARGIN, bottom + AXIS_TITLE_ROOM];
        figure(self.title, size, |sheet| {
            for index in 0..self.panels {
                let (row, column) = ((index / columns) as f64, (index % columns) as f64);
                let (left, top) = (left + column * pitch[0], TOP + row * pitch[1] + HEADING_ROOM + self.subheading);
                draw_panel(sheet, index, Panel { left, top, width, height, starts_row: column == 0.0 });
            }
            sheet.text(x_title, [middle, bottom], Align::Center, LABEL);
            if !y_title.is_empty() {
                sheet.upright_text(y_title, [MARGIN + 4.0, (TOP + bottom) / 2.0], Align::Center, LABEL);
            }
        })
    }

    /// A heading with a second line, for a grid that has room for one.
    pub fn headings(&self, sheet: &mut Sheet, panel: Panel, [first, second]: [&str; 2]) {
        Panel { top: panel.top - self.subheading, ..panel }.heading(sheet, first);
        sheet.text(&SMALL.fit(second, panel.width + 12.0), [panel.left, panel.top - 10.0], Align::Left, SMALL);
    }
}
