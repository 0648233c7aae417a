//! The names of groups, written on the map where their members lie.

use super::frame::squared_distance;
use super::svg::Font;
use super::{Frame, Point};
use crate::stats::median;

/// In pixels.
const LINE: f32 = 15.0;

#[derive(Clone, Debug, PartialEq)]
pub struct PlaceName {
    pub name: String,
    /// In slide coordinates.
    pub at: Point,
}

impl PlaceName {
    /// Amid the members, or amid one part of them if they lie in several. `None` if there are none.
    pub fn amid(name: &str, mut members: Vec<Point>) -> Option<Self> {
        let middle = |points: &[Point]| [0, 1].map(|axis| median(points.iter().map(|point| point[axis])));
        let nearer_to =
            |to: Point| move |a: &Point, b: &Point| squared_distance(*a, to).total_cmp(&squared_distance(*b, to));
        let central = members.iter().copied().min_by(nearer_to(middle(&members)))?;
        let half = (members.len() - 1) / 2;
        members.select_nth_unstable_by(half, nearer_to(central));
        Some(Self { name: name.into(), at: middle(&members[..=half]) })
    }

    /// Those in view, each with the middle of its baseline in frame coordinates. One that would cover an
    /// earlier one moves a line up or down, or is left out.
    pub fn lay_out(names: &[Self], frame: Frame) -> Vec<(&str, Point)> {
        let half = |name: &str| (Font::bold(13.0).width(name) / 2.0 + 3.0).min(frame.size[0] / 2.0);
        let mut placed: Vec<(&str, Point)> = Vec::new();
        for Self { name, at } in names.iter().filter(|name| frame.area().holds(name.at)) {
            let [x, y] = frame.to_frame(*at);
            let x = x.min(frame.size[0] - half(name)).max(half(name));
            let is_free = |y: &f32| {
                placed
                    .iter()
                    .all(|(other, at)| (at[0] - x).abs() >= half(name) + half(other) || (at[1] - y).abs() >= LINE)
            };
            let free = [0.0, LINE, -LINE].map(|shift| (y + 4.0 + shift).max(LINE)).into_iter().find(is_free);
            placed.extend(free.map(|y| (name.as_str(), [x, y])));
        }
        placed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_lies_on_one_of_two_islands_and_covers_no_other() {
        let islands = Vec::from_iter((0..10).flat_map(|step| [[step as f32, 0.0], [100.0 + step as f32, 0.0]]));
        let name = PlaceName::amid("T cell", islands).unwrap();
        assert!(!(9.0..100.0).contains(&name.at[0]));
        assert_eq!(PlaceName::amid("None", Vec::new()), None);

        let frame = Frame { centre: name.at, zoom: 1.0, size: [200.0; 2] };
        let heights = Vec::from_iter(PlaceName::lay_out(&vec![name; 5], frame).into_iter().map(|(_, at)| at[1]));
        assert_eq!(heights, [104.0, 119.0, 89.0]);
    }
}
