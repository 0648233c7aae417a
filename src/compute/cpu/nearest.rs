//! The nearest of the probed points. A group of points is one panel, and one task.

use pulp::Arch;
use rayon::prelude::*;

use super::blocked::{Blocked, Line, SIDE, extent};
use super::{Matrices, vectorised};
use crate::compute::{Nearest, SparseRows};

const _: () = assert!(Nearest::GROUP == SIDE);

/// Distances that are summed together: as many as WebAssembly's registers hold.
const LANES: usize = 32;

/// A squared distance and a place.
type Found = (f32, u32);

pub fn search(arch: Arch, op: &Nearest, probes: &SparseRows, matrices: &mut Matrices) {
    let [points, places, distances] = matrices.get([op.points, op.places, op.distances]);
    let (points, wanted) = (&*points, places.columns);
    let mut found = vec![(f32::MAX, 0); places.rows * wanted];
    found.par_chunks_mut(SIDE * wanted).enumerate().for_each(|(group, found)| {
        for probe in probes.row(group) {
            vectorised(
                arch,
                #[inline(always)]
                || compare(points, op.first_group + group, probe.column as usize, found, wanted),
            );
        }
    });
    for (row, found) in found.chunks(wanted).enumerate() {
        for (column, &(distance, place)) in found.iter().enumerate() {
            *distances.at_mut(row, column) = distance;
            *places.at_mut(row, column) = place as f32;
        }
    }
}

#[inline(always)]
fn compare(points: &Blocked, group: usize, probed: usize, found: &mut [Found], wanted: usize) {
    let (own, others, present) = (points.panel(group), points.panel(probed), extent(points.columns, probed));
    for (point, found) in found.chunks_mut(wanted).enumerate() {
        for part in 0..present.div_ceil(LANES) {
            let distances = distances(own, point, others, part);
            let (farthest, mut nearer) = (found[wanted - 1].0, 0u32);
            for (lane, &distance) in distances.iter().enumerate() {
                nearer |= u32::from(distance < farthest) << lane;
            }
            while nearer != 0 {
                let lane = nearer.trailing_zeros() as usize;
                nearer &= nearer - 1;
                let other = part * LANES + lane;
                if other < present && (probed, other) != (group, point) {
                    insert(found, (distances[lane], (probed * SIDE + other) as u32));
                }
            }
        }
    }
}

#[inline(always)]
fn distances(own: &[Line], point: usize, others: &[Line], part: usize) -> [f32; LANES] {
    assert!(point < SIDE && part < SIDE / LANES);
    let mut sums = [0.0; LANES];
    for (own, others) in own.iter().zip(others) {
        let (own, others): (f32, &[f32; LANES]) = (own.0[point], &others.0.as_chunks().0[part]);
        for lane in 0..LANES {
            let difference = others[lane] - own;
            sums[lane] += difference * difference;
        }
    }
    sums
}

#[inline(always)]
fn insert(found: &mut [Found], new: Found) {
    let mut slot = found.len() - 1;
    if new.0 < found[slot].0 {
        while slot > 0 && new.0 < found[slot - 1].0 {
            found[slot] = found[slot - 1];
            slot -= 1;
        }
        found[slot] = new;
    }
}
