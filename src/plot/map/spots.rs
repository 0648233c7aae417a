//! Where spots lie, indexed so that a pointer, a view or a lasso meets only the spots near it.
//!
//! Spots are cut by y into about √n strips of equal count, and sorted by x within each. Unlike a
//! grid, that stays quick when spots crowd in one corner.

use super::frame::squared_distance;
use super::outline::encloses;
use super::{Area, Outline, Point};
use crate::data::Positions;

/// A disc's radius, as a share of the distance between neighbouring spots.
const RADIUS: f32 = 0.47;
/// At this share, the discs of a square grid leave no gaps.
const CLOSING_RADIUS: f32 = 0.71;

struct Strip {
    top: f32,
    bottom: f32,
    spots: Vec<(u32, Point)>,
}

impl Strip {
    fn between(&self, left: f32, right: f32) -> impl Iterator<Item = (usize, Point)> {
        let rest = &self.spots[self.spots.partition_point(|(_, at)| at[0] < left)..];
        rest[..rest.partition_point(|(_, at)| at[0] <= right)].iter().map(|&(spot, at)| (spot as usize, at))
    }
}

pub struct SpotMap {
    positions: Positions,
    strips: Vec<Strip>,
    placed: usize,
    /// The usual distance from a spot to the next.
    pub spacing: f32,
    /// The same on a grid. Scattered cells leave wider gaps than their nearest neighbours suggest.
    pub(super) wide_spacing: f32,
    /// The spots and a margin.
    pub area: Area,
}

fn is_placed(at: Point) -> bool {
    at.iter().all(|coordinate| coordinate.abs() < 1e15)
}

/// The squared distances to the four nearest other spots, rising. A missing one is infinite.
fn nearest_gaps(placed: &[(u32, Point)], at: Point) -> [f32; 4] {
    let mut nearest = [f32::INFINITY; 4];
    for &(_, other) in placed {
        let gap = squared_distance(at, other);
        if gap < nearest[3] && gap > 0.0 {
            nearest[3] = gap;
            nearest.sort_unstable_by(f32::total_cmp);
        }
    }
    nearest
}

/// Over a few spots: the median distance to the nearest other, and the upper quartile of that to the fourth.
fn spacings(placed: &[(u32, Point)]) -> [f32; 2] {
    let some = placed.iter().step_by(placed.len().div_ceil(31));
    let gaps: Vec<_> = some.map(|&(_, at)| nearest_gaps(placed, at)).collect();
    let quartile = |neighbour: usize, quarters: usize| {
        let mut gaps: Vec<_> = gaps.iter().map(|gaps| gaps[neighbour]).filter(|gap| gap.is_finite()).collect();
        gaps.sort_unstable_by(f32::total_cmp);
        gaps.get(gaps.len() * quarters / 4).map(|gap| gap.sqrt())
    };
    let spacing = quartile(0, 2).unwrap_or(1.0);
    // The limit is for spots in small clumps, whose fourth neighbour lies in the next clump.
    [spacing, quartile(3, 3).unwrap_or(spacing).min(4.0 * spacing)]
}

impl SpotMap {
    /// `None` if no spot has a position.
    pub fn new(positions: Positions) -> Option<Self> {
        let mut placed: Vec<_> = (0..).zip(positions.iter().copied()).filter(|&(_, at)| is_placed(at)).collect();
        let bounds = Area::around(placed.iter().map(|&(_, at)| at))?;
        let [spacing, wide_spacing] = spacings(&placed);
        placed.sort_unstable_by(|a, b| a.1[1].total_cmp(&b.1[1]));
        let strips = placed.chunks(placed.len().isqrt()).map(|strip| {
            let mut spots = strip.to_vec();
            spots.sort_unstable_by(|a, b| a.1[0].total_cmp(&b.1[0]));
            Strip { top: strip[0].1[1], bottom: strip[strip.len() - 1].1[1], spots }
        });
        let area = bounds.grown_by(0.03).grown(spacing);
        Some(Self { strips: strips.collect(), placed: placed.len(), positions, spacing, wide_spacing, area })
    }

    /// For spots without positions: rows of a rectangle, filled in the order given.
    pub fn in_rows(order: &[usize]) -> Option<Self> {
        let (mut positions, across) = (vec![[f32::NAN; 2]; order.len()], (order.len() * 3 / 2).isqrt());
        for (place, &spot) in order.iter().enumerate() {
            positions[spot] = [(place % across) as f32, (place / across) as f32];
        }
        Self::new(positions)
    }

    pub fn position(&self, spot: usize) -> Point {
        self.positions[spot]
    }

    /// How many spots have a position.
    pub fn placed(&self) -> usize {
        self.placed
    }

    /// In pixels. Tiny discs close up, since their gaps would only show as moiré or bleach their colours.
    pub fn radius(&self, zoom: f32, spot_size: f32) -> f32 {
        spot_size * (RADIUS * self.spacing * zoom).max((CLOSING_RADIUS * self.wide_spacing * zoom).min(2.0))
    }

    fn strips_across(&self, area: Area) -> impl Iterator<Item = &Strip> {
        let first = self.strips.partition_point(|strip| strip.bottom < area.corner[1]);
        self.strips[first..].iter().take_while(move |strip| strip.top <= area.far_corner()[1])
    }

    /// The spots in the area, each with its position.
    pub fn within(&self, area: Area) -> impl Iterator<Item = (usize, Point)> {
        let ([left, top], [right, bottom]) = (area.corner, area.far_corner());
        let near = self.strips_across(area).flat_map(move |strip| strip.between(left, right));
        near.filter(move |(_, at)| (top..=bottom).contains(&at[1]))
    }

    /// The nearest spot within `reach` of a point, in slide coordinates.
    pub fn nearest(&self, point: Point, reach: f32) -> Option<usize> {
        let near = self.within(Area { corner: point, size: [0.0; 2] }.grown(reach));
        let gaps = near.map(|(spot, at)| (squared_distance(at, point), spot)).filter(|&(gap, _)| gap < reach * reach);
        gaps.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(_, spot)| spot)
    }

    /// The spots whose centres lie inside, in rising order.
    pub fn inside(&self, outline: &Outline) -> Vec<usize> {
        let Some(area) = Area::around(outline.0.iter().copied()) else { return Vec::new() };
        let mut inside = Vec::new();
        for strip in self.strips_across(area) {
            let meets = |[a, b]: &[Point; 2]| a[1].max(b[1]) >= strip.top && a[1].min(b[1]) <= strip.bottom;
            let edges: Vec<_> = outline.edges().filter(meets).collect();
            let spots = strip.between(area.corner[0], area.far_corner()[0]);
            inside.extend(spots.filter(|&(_, at)| encloses(&edges, at)).map(|(spot, _)| spot));
        }
        inside.sort_unstable();
        inside
    }
}
