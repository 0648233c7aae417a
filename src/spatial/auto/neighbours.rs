//! Which spots lie next to which, and patches of the slide that can be fitted by themselves.

use std::collections::HashMap;

use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::stats::median;

/// As many as a square grid has. [`REACH`] leaves a hexagonal one its six.
const MOST_NEIGHBOURS: usize = 8;
/// In units of the typical distance to the fourth-nearest spot. It keeps gaps in the tissue from being bridged.
const REACH: f32 = 1.5;
/// Spots from which that distance is taken.
const SPACING_SAMPLE: usize = 2_000;

pub struct Layout<'a> {
    positions: &'a [[f32; 2]],
    tree: RTree<GeomWithData<[f64; 2], u32>>,
    reach: f32,
    /// Every spot, arranged so that any run of them is compact.
    pub order: Vec<u32>,
}

/// Some spots, with the neighbours of each as places in this list.
pub struct Patch {
    pub spots: Vec<u32>,
    pub neighbours: Vec<Vec<u32>>,
}

impl<'a> Layout<'a> {
    /// A spot without a position has no neighbours. Nor has any, if all share one placeholder position.
    pub fn new(spots: usize, positions: Option<&'a [[f32; 2]]>) -> Self {
        let positions = positions.filter(|all| all.windows(2).any(|pair| pair[0] != pair[1])).unwrap_or_default();
        let mut layout = Self { positions, tree: RTree::new(), reach: 0.0, order: Vec::new() };
        let (mut placed, unplaced): (Vec<_>, Vec<_>) =
            (0..spots as u32).partition(|&spot| layout.point(spot).is_some());
        let points = placed.iter().filter_map(|&spot| Some(GeomWithData::new(layout.point(spot)?, spot)));
        layout.tree = RTree::bulk_load(points.collect());
        let fourth_nearest = |&spot: &u32| layout.nearest(spot).take(4).last().map(|(_, distance)| distance);
        layout.reach =
            REACH * median(placed.iter().step_by(1 + placed.len() / SPACING_SAMPLE).filter_map(fourth_nearest));
        arrange(&mut placed, layout.positions);
        layout.order = [placed, unplaced].concat();
        layout
    }

    fn point(&self, spot: u32) -> Option<[f64; 2]> {
        self.positions.get(spot as usize).filter(|at| at.iter().all(|x| x.is_finite())).map(|at| at.map(f64::from))
    }

    /// The other spots, nearest first, with their distances.
    pub fn nearest(&self, spot: u32) -> impl Iterator<Item = (u32, f32)> {
        let all = self.point(spot).into_iter().flat_map(|point| self.tree.nearest_neighbor_iter_with_distance_2(point));
        all.filter(move |(other, _)| other.data != spot).map(|(other, squared)| (other.data, squared.sqrt() as f32))
    }

    fn neighbours(&self, spot: u32) -> Vec<u32> {
        self.nearest(spot).take(MOST_NEIGHBOURS).take_while(|near| near.1 <= self.reach).map(|near| near.0).collect()
    }

    /// `core` first, then a margin of `rings` rings of neighbours.
    pub fn patch(&self, core: &[u32], rings: usize) -> Patch {
        let mut spots = core.to_vec();
        let mut places: HashMap<u32, u32> = core.iter().copied().zip(0..).collect();
        let mut neighbours: Vec<Vec<u32>> = Vec::new();
        for ring in 0..=rings {
            let known = neighbours.len();
            neighbours.par_extend(spots[known..].par_iter().map(|&spot| self.neighbours(spot)));
            for &spot in neighbours[known..].iter().flatten().filter(|_| ring < rings) {
                places.entry(spot).or_insert_with(|| {
                    spots.push(spot);
                    spots.len() as u32 - 1
                });
            }
        }
        neighbours
            .par_iter_mut()
            .for_each(|list| list.retain_mut(|spot| places.get(spot).map(|place| *spot = *place).is_some()));
        Patch { spots, neighbours }
    }
}

/// Halves the spots across their longer side, again and again.
fn arrange(spots: &mut [u32], positions: &[[f32; 2]]) {
    if spots.len() <= 16 {
        return;
    }
    let extent = |axis: usize| {
        let along = spots.iter().map(|&spot| positions[spot as usize][axis]);
        along.clone().fold(f32::MIN, f32::max) - along.fold(f32::MAX, f32::min)
    };
    let (axis, half) = (usize::from(extent(1) > extent(0)), spots.len() / 2);
    spots.select_nth_unstable_by(half, |&a, &b| {
        positions[a as usize][axis].total_cmp(&positions[b as usize][axis]).then(a.cmp(&b))
    });
    let (first, second) = spots.split_at_mut(half);
    rayon::join(|| arrange(first, positions), || arrange(second, positions));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(shift: f32, height: f32) -> Vec<[f32; 2]> {
        (0..400)
            .map(|spot| [(spot % 20) as f32 + shift * (spot / 20 % 2) as f32, height * (spot / 20) as f32])
            .collect()
    }

    #[test]
    fn finds_the_neighbours_of_square_and_hexagonal_grids() {
        for (positions, inside, in_corner) in [(grid(0.0, 1.0), 8, 3), (grid(0.5, 0.866), 6, 2)] {
            let layout = Layout::new(400, Some(&positions));
            assert_eq!([210, 0].map(|spot| layout.neighbours(spot).len()), [inside, in_corner]);
        }
    }

    #[test]
    fn a_patch_has_its_margin_and_no_unplaced_neighbour() {
        let mut positions = grid(0.0, 1.0);
        positions[211] = [f32::NAN; 2];
        let layout = Layout::new(400, Some(&positions));
        let patch = layout.patch(&[210], 2);
        assert_eq!((patch.spots.len(), patch.neighbours[0].len(), layout.order[399]), (24, 7, 211));
        assert!(patch.neighbours.iter().flatten().all(|&place| place < 24));
        assert!(Layout::new(3, Some(&[[0.0; 2]; 3])).patch(&[0], 1).neighbours[0].is_empty());
    }
}
