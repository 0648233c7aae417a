//! Pies. Where one for each spot would be too small to read, neighbours are pooled into hexagons.

use std::collections::HashMap;
use std::sync::Mutex;

use super::frame::squared_distance;
use super::layer::LEAST_SHARE;
use super::{Area, Fill, Marks, Mixture, Point, SpotMap};
use crate::plot::{MUTED, NOT_FITTED, Rgb};

/// Spots nearer than this many pixels are pooled.
const LEAST_PITCH: f32 = 7.0;
/// Pools are from this many pixels wide to twice as many.
const LEAST_POOL: f32 = 14.0;
/// From one row of hexagons to the next, as a share of their width.
const ROW_STEP: f32 = 0.866_025_4;

pub(super) struct Pies {
    /// Of the slices. All types that are set aside share the last.
    colours: Vec<Rgb>,
    /// Spot after spot, each slice's fraction as a share of the largest `u16`.
    shares: Vec<u16>,
    /// For each width that has been asked for. Each has a quarter of the pools of the next finer.
    pooled: Mutex<HashMap<u32, Pools>>,
}

#[derive(Default)]
struct Pools {
    centres: Vec<Point>,
    /// Pool after pool, the sums of the spots' shares.
    shares: Vec<u64>,
}

/// The centre of the hexagon that holds a point, in half widths across and in rows down.
fn hexagon([x, y]: Point) -> [i32; 2] {
    let candidate = |row: f32| {
        let shift = (row as i32 & 1) as f32 / 2.0;
        let across = (x - shift + 0.5).floor() + shift;
        (squared_distance([across, row * ROW_STEP], [x, y]), [(2.0 * across) as i32, row as i32])
    };
    let row = (y / ROW_STEP).floor();
    let (above, below) = (candidate(row), candidate(row + 1.0));
    if above.0 <= below.0 { above.1 } else { below.1 }
}

/// Appends one pie to [`Fill::Slices`]. Two more slices each take the whole of a pie: one where the
/// types that are set aside have nearly all, and one where there are no values.
fn push_ends<T: Copy + Into<u64>>(ends: &mut Vec<u8>, shares: &[T]) {
    let sum = |shares: &[T]| shares.iter().map(|&share| share.into()).sum::<u64>();
    let shown = &shares[..shares.len() - 1];
    let (all, total, mut so_far) = (sum(shares), sum(shown), 0);
    let is_enough = total as f32 > LEAST_SHARE * all as f32;
    for &share in shown {
        so_far += share.into();
        ends.push(if is_enough { ((255 * so_far + total / 2) / total) as u8 } else { 0 });
    }
    ends.extend([if all > 0 { u8::MAX } else { 0 }, u8::MAX]);
}

impl Pies {
    pub fn new(mixture: &Mixture) -> Self {
        let shown = mixture.keys.iter().map(|key| key.colour).filter(|&colour| colour != MUTED);
        let colours: Vec<_> = shown.chain([MUTED]).collect();
        let (mut shares, mut next) = (vec![0u16; mixture.spots() * colours.len()], 0);
        for (key, column) in mixture.keys.iter().zip(&mixture.columns) {
            let slice = if key.colour == MUTED { colours.len() - 1 } else { next };
            next += usize::from(key.colour != MUTED);
            for (shares, fraction) in shares.chunks_mut(colours.len()).zip(*column) {
                // NaN gives zero.
                shares[slice] = shares[slice].saturating_add((fraction * f32::from(u16::MAX)) as u16);
            }
        }
        Self { colours, shares, pooled: Mutex::default() }
    }

    /// In slide units. It moves in doublings, so that pools last while the user zooms.
    pub fn pool_width(map: &SpotMap, zoom: f32) -> Option<f32> {
        let pitch = map.spacing * zoom;
        (pitch < LEAST_PITCH).then(|| map.spacing * (LEAST_POOL / pitch).log2().ceil().exp2())
    }

    fn shares_of(&self, spot: usize) -> &[u16] {
        &self.shares[spot * self.colours.len()..][..self.colours.len()]
    }

    fn pool(&self, map: &SpotMap, width: f32) -> Pools {
        let (mut pools, slices) = (Pools::default(), self.colours.len());
        let (mut places, mut previous, origin) = (HashMap::new(), None, map.area.corner);
        for (spot, at) in map.within(map.area) {
            let cell = hexagon([(at[0] - origin[0]) / width, (at[1] - origin[1]) / width]);
            // Spots come in rows, so most share a pool with the one before.
            let place = previous.filter(|&(before, _)| before == cell).map(|(_, place)| place);
            let place = place.unwrap_or_else(|| {
                *places.entry(cell).or_insert_with(|| {
                    let offset = [cell[0] as f32 / 2.0, cell[1] as f32 * ROW_STEP];
                    pools.centres.push([0, 1].map(|axis| origin[axis] + offset[axis] * width));
                    pools.shares.resize(pools.centres.len() * slices, 0);
                    pools.centres.len() - 1
                })
            });
            previous = Some((cell, place));
            let sums = pools.shares[place * slices..].iter_mut().zip(self.shares_of(spot));
            sums.for_each(|(sum, &share)| *sum += u64::from(share));
        }
        pools
    }

    pub fn marks(&self, map: &SpotMap, area: Area, zoom: f32) -> Marks {
        let (mut centres, mut ends) = (Vec::new(), Vec::new());
        if let Some(width) = Self::pool_width(map, zoom) {
            let mut pooled = self.pooled.lock().expect("pooling does not panic");
            let pools = pooled.entry(width.to_bits()).or_insert_with(|| self.pool(map, width));
            let pools = pools.centres.iter().zip(pools.shares.chunks(self.colours.len()));
            for (&at, shares) in pools.filter(|&(&at, _)| area.holds(at)) {
                centres.push(at);
                push_ends(&mut ends, shares);
            }
        } else {
            for (spot, at) in map.within(area) {
                centres.push(at);
                push_ends(&mut ends, self.shares_of(spot));
            }
        }
        Marks { centres, fill: Fill::Slices { colours: [&self.colours[..], &[NOT_FITTED]].concat(), ends } }
    }
}
