//! A shape drawn with the lasso.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::svg::Font;
use super::{Area, Frame, Point};

/// A closed polygon in slide coordinates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline(pub Vec<Point>);

impl Outline {
    pub fn around(area: Area) -> Self {
        let ([left, top], [right, bottom]) = (area.corner, area.far_corner());
        Self(vec![[left, top], [right, top], [right, bottom], [left, bottom]])
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = [Point; 2]> {
        self.0.iter().zip(self.0.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
    }

    /// The `points` of an SVG polygon.
    pub fn svg_points(&self, frame: Frame) -> String {
        self.0.iter().map(|&point| frame.to_frame(point)).fold(String::new(), |mut text, [x, y]| {
            _ = write!(text, "{x:.1},{y:.1} ");
            text
        })
    }

    /// Where its name goes, in frame coordinates: above its top, and not so near a side as to be cut.
    pub fn label_at(&self, frame: Frame, name: &str) -> Option<Point> {
        let is_in_view = |at: &Point| (0..2).all(|axis| (-1.0..=frame.size[axis] + 1.0).contains(&at[axis]));
        let in_view = self.0.iter().map(|&point| frame.to_frame(point)).filter(is_in_view);
        let [x, y] = in_view.min_by(|a, b| a[1].total_cmp(&b[1]))?;
        let half = (Font::bold(13.0).width(name) / 2.0 + 4.0).min(frame.size[0] / 2.0);
        Some([x.min(frame.size[0] - half).max(half), (y - 6.0).max(14.0)])
    }
}

/// Whether the edges wind around a point. A lasso that overshoots its start thus leaves no hole.
pub(super) fn encloses(edges: &[[Point; 2]], [x, y]: Point) -> bool {
    let turn = |&[from, to]: &[Point; 2]| {
        let crosses = (from[1] <= y) != (to[1] <= y);
        let to_the_right = crosses && x < from[0] + (y - from[1]) / (to[1] - from[1]) * (to[0] - from[0]);
        i32::from(to_the_right) * if from[1] <= y { 1 } else { -1 }
    };
    edges.iter().map(turn).sum::<i32>() != 0
}
