//! The spots from which the slide's shared parameters are learnt.

use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::neighbours::Layout;
use super::panel::Panel;
use crate::compute::{NonZero, SparseRows};

const SPOTS: usize = 1_000;
/// A spot with fewer counts, such as a Visium HD bin, is pooled with those around it.
const WANTED_COUNTS: f32 = 400.0;
const MOST_POOLED: usize = 64;

pub fn draw(panel: &Panel, layout: &Layout, rng: &mut impl Rng) -> SparseRows {
    let has_counts = |spot: &u32| !panel.spot(*spot as usize).is_empty();
    let mut spots = Vec::from_iter(0..layout.order.len() as u32);
    spots.shuffle(rng);
    let mut spots = Vec::from_iter(spots.into_iter().filter(has_counts).take(SPOTS));
    spots.sort_unstable();
    let pooled = |&spot: &u32| {
        let (mut sums, mut total) = (vec![0.0; panel.width()], 0.0);
        for member in [spot].into_iter().chain(layout.nearest(spot).map(|near| near.0)).take(MOST_POOLED) {
            for at in panel.spot(member as usize) {
                sums[at.column as usize] += at.value;
                total += at.value;
            }
            if total >= WANTED_COUNTS {
                break;
            }
        }
        Vec::from_iter((0..).zip(sums).filter(|at| at.1 > 0.0).map(|(column, value)| NonZero { column, value }))
    };
    SparseRows::new(panel.width(), spots.par_iter().map(pooled).collect::<Vec<_>>())
}
