//! A measure of every cell, with the limits that decide which cells are kept.

use plotters::style::{Color, RGBColor};

use super::panels::{Axis, Grid, Panel};
use super::sheet::{Align, BLUE, GRID, MUTED, SMALL, Sheet, VERMILION, figure};
use crate::data::text;
use crate::stats::quantile;

const BINS: usize = 60;
const SIZE: [f64; 2] = [350.0, 214.0];
const PANEL: Panel = Panel { left: 50.0, top: 48.0, width: 280.0, height: 142.0, starts_row: true };
const DROPPED: RGBColor = RGBColor(190, 195, 205);

/// Where values lie along a histogram.
#[derive(Clone, Copy)]
pub struct HistogramScale {
    /// Of logarithms to base 10, unless it is of percentages.
    axis: Axis,
    is_logged: bool,
}

impl HistogramScale {
    /// From 0 at the left end of the axis to 1 at the right.
    pub fn share(self, value: f64) -> f64 {
        self.axis.share(if self.is_logged { libm::log10(value) } else { value })
    }

    /// The distance between the round values near this one.
    pub fn step_at(self, value: f64) -> f64 {
        if self.is_logged { 10f64.powi(libm::log10(value.max(10.0)) as i32 - 1) } else { 0.5 }
    }

    /// The round value nearest to a place along the axis.
    pub fn value_at(self, share: f64) -> f64 {
        let place = self.axis.low + share.clamp(0.0, 1.0) * (self.axis.high - self.axis.low);
        let value = if self.is_logged { libm::exp10(place) } else { place };
        (value / self.step_at(value)).round() * self.step_at(value)
    }

    fn ticks(self) -> Vec<(f64, String)> {
        if !self.is_logged {
            return self.axis.ticks().map(|(value, label)| (value, label + "%")).collect();
        }
        let factors: &[u64] = if self.axis.high - self.axis.low < 2.7 { &[1, 3] } else { &[1] };
        let round = (0..12).flat_map(|power| factors.iter().map(move |factor| factor * 10u64.pow(power)));
        let within = round.filter(|&value| (self.axis.low..=self.axis.high).contains(&libm::log10(value as f64)));
        within.map(|value| (value as f64, text::number(value))).collect()
    }
}

pub struct Histogram {
    pub title: &'static str,
    pub scale: HistogramScale,
    /// Each cell's.
    bins: Vec<u8>,
}

impl Histogram {
    /// Where the bars of [`Self::svg`] stand: left, top, width and height, as shares of the figure.
    pub const AREA: [f64; 4] =
        [PANEL.left / SIZE[0], PANEL.top / SIZE[1], PANEL.width / SIZE[0], PANEL.height / SIZE[1]];

    /// On a logarithmic axis that reaches at least over `span`.
    pub fn of_counts(title: &'static str, values: &[f32], span: [f32; 2]) -> Self {
        let ends = [f32::min, f32::max].map(|pick| values.iter().copied().chain(span).fold(span[0], pick));
        let [low, high] = ends.map(|end| libm::log10(end.max(1.0).into()));
        Self::new(title, values, Axis { low: (low - 0.05).max(0.0), high: high + 0.05, in_percent: false }, true)
    }

    /// From 0 to at least `reach`. The last bar takes the few cells that lie far out.
    pub fn of_percentages(title: &'static str, values: &[f32], reach: f32) -> Self {
        let high = (quantile(values.iter().copied(), 0.998).max(reach) / 10.0).ceil() * 10.0;
        Self::new(title, values, Axis { low: 0.0, high: high.into(), in_percent: false }, false)
    }

    fn new(title: &'static str, values: &[f32], axis: Axis, is_logged: bool) -> Self {
        let scale = HistogramScale { axis, is_logged };
        let bin = |&value: &f32| (scale.share(value.into()) * BINS as f64).min(BINS as f64 - 1.0) as u8;
        Self { title, scale, bins: values.iter().map(bin).collect() }
    }

    /// By itself, for a page that lays its own limits over it.
    pub fn svg(&self, is_kept: &[bool]) -> String {
        figure(self.title, SIZE, |sheet| self.draw(sheet, PANEL, is_kept))
    }

    fn draw(&self, sheet: &mut Sheet, panel: Panel, is_kept: &[bool]) {
        let mut bars = [[0u32; 2]; BINS];
        for (&bin, &is_kept) in self.bins.iter().zip(is_kept) {
            let [all, kept] = &mut bars[usize::from(bin)];
            (*all, *kept) = (*all + 1, *kept + u32::from(is_kept));
        }
        let tallest = bars.iter().map(|bar| bar[0]).fold(5, u32::max);
        let cells = Axis { low: 0.0, high: 1.05 * f64::from(tallest), in_percent: false };
        panel.y_axis(sheet, cells);
        let width = panel.width / BINS as f64;
        for (bin, bar) in bars.into_iter().enumerate() {
            let left = panel.left + width * bin as f64;
            for (count, colour) in bar.into_iter().zip([DROPPED, BLUE]).filter(|&(count, _)| count > 0) {
                let top = panel.y(cells, count).min(panel.bottom() - 1.5);
                sheet.rectangle([left, top], [left + width - 0.6, panel.bottom()], colour);
            }
        }
        for (value, label) in self.scale.ticks() {
            let x = panel.left + panel.width * self.scale.share(value);
            sheet.line([[x, panel.bottom()], [x, panel.bottom() + 4.0]], GRID, 1.0);
            sheet.text(&label, [x, panel.bottom() + 12.0], Align::Center, SMALL);
        }
        sheet.line([[panel.left, panel.bottom()], [panel.right(), panel.bottom()]], MUTED, 0.8);
    }
}

/// Side by side, each with its limits.
pub fn histograms(title: &str, plots: &[(&Histogram, &[f64])], is_kept: &[bool]) -> String {
    let grid = Grid {
        title,
        panels: plots.len(),
        size: [250.0, 150.0],
        gutters: [40.0, 62.0],
        subheading: 0.0,
        axis_titles: ["Blue: cells that are kept; grey: cells that are dropped; lines: the thresholds", "Cells"],
    };
    grid.draw(|sheet, index, panel| {
        let (histogram, limits) = plots[index];
        panel.heading(sheet, histogram.title);
        histogram.draw(sheet, panel, is_kept);
        for x in limits.iter().map(|&limit| panel.left + panel.width * histogram.scale.share(limit)) {
            sheet.line([[x, panel.top], [x, panel.bottom()]], VERMILION.mix(0.9), 1.5);
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_limit_is_found_again_at_its_place() {
        let genes = Histogram::of_counts("Genes", &[1.0, 350.0, 9_000.0], [100.0, 10_000.0]).scale;
        assert_eq!([7.0, 200.0, 6_000.0].map(|limit| genes.value_at(genes.share(limit))), [7.0, 200.0, 6_000.0]);
        assert_eq!((genes.value_at(genes.share(1_234.0)), genes.share(0.0), genes.share(5e5)), (1_200.0, 0.0, 1.0));
        let none = Histogram::of_percentages("Mitochondrial", &[], 20.0);
        assert_eq!(none.scale.value_at(0.51), 10.0);
        assert!(!none.svg(&[]).contains("NaN"));
    }
}
