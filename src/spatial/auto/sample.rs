//! The spots from which the slide's shared parameters are learnt.

use std::collections::BTreeMap;

use rand::Rng;
use rand::seq::SliceRandom;

use super::neighbours::Layout;
use super::panel::Panel;
use crate::compute::{NonZero, SparseRows};

const SPOTS: usize = 1_000;
/// A spot with fewer counts, such as a Visium HD bin, is pooled with those around it.
const WANTED_COUNTS: f32 = 400.0;
const MOST_POOLED: usize = 64;

/// No spot is in two pools, or the free profiles would learn the noise that those share.
pub fn draw(panel: &Panel, layout: &Layout, rng: &mut impl Rng) -> SparseRows {
    let mut spots = Vec::from_iter(0..layout.order.len() as u32);
    spots.shuffle(rng);
    let (mut is_taken, mut pools) = (vec![false; spots.len()], BTreeMap::new());
    for spot in spots {
        if is_taken[spot as usize] {
            continue;
        }
        let (mut sums, mut total) = (vec![0.0; panel.width()], 0.0);
        // Without positions there is no telling which spots are alike, so none are pooled.
        for member in [spot].into_iter().chain(layout.nearest(spot).map(|near| near.0)).take(MOST_POOLED) {
            if !std::mem::replace(&mut is_taken[member as usize], true) {
                for at in panel.spot(member as usize) {
                    sums[at.column as usize] += at.value;
                    total += at.value;
                }
            }
            if total >= WANTED_COUNTS {
                break;
            }
        }
        if total > 0.0 {
            let counts = (0..).zip(sums).filter(|at| at.1 > 0.0).map(|(column, value)| NonZero { column, value });
            pools.insert(spot, Vec::from_iter(counts));
        }
        if pools.len() == SPOTS {
            break;
        }
    }
    SparseRows::new(panel.width(), pools.into_values())
}
