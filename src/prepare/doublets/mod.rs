//! Doublets: droplets that caught two cells, and so pass for a type between theirs.
//!
//! This is DoubletFinder (McGinnis, Murrow and Gartner 2019). Pairs of a lane's cells are summed
//! into artificial doublets, which make up a share pN of all points. A cell's score, pANN, is the
//! share of artificial ones among its nearest points, a share pK of all. It is averaged over the
//! sweep's six values of pN, each a fresh draw. A lane is worked in parts of bounded size, so the
//! cost is linear in its cells.

mod bimodality;
mod mixture;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::cluster::{louvain, nearest_neighbours, shared_neighbours};
use super::{LaneDoublets, Settings};
use crate::compute::{Device, Halt};
use crate::data::{Counts, Labels, Monitor, Portion, Stage};
use crate::stats;
use mixture::Mixture;

const PNS: [f64; 6] = [0.05, 0.1, 0.15, 0.2, 0.25, 0.3];
const FEWEST_CANDIDATES: usize = 3;
/// Cells. A smaller lane is not tested: under one doublet is expected in it.
pub const DOUBLETS_NEED: usize = 100;
const PART_CELLS: usize = 10_000;
/// 10x Genomics' rate for each cell recovered.
const RATE_PER_CELL: f64 = 0.008 / 1_000.0;
/// A lane that seems larger than 10,000 cells is several lanes, or of a chemistry with a lower rate.
const HIGHEST_RATE: f64 = 0.08;

/// What does not depend on the expected rate.
pub struct DoubletScores {
    /// pANN. NaN in a lane that was not tested.
    pub scores: Vec<f32>,
    lanes: Vec<(Vec<usize>, LaneDoublets)>,
}

impl DoubletScores {
    /// `lanes` has a label for each cell.
    pub async fn of(
        counts: &Counts,
        lanes: &Labels,
        seed: u32,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Self, Halt> {
        let mut found = Self { scores: vec![f32::NAN; counts.cells()], lanes: Vec::new() };
        let mut done = 0;
        for (name, cells) in lanes.names().iter().zip(lanes.members()) {
            let span = [done, done + cells.len()].map(|cells| cells as f32 / counts.cells() as f32);
            done += cells.len();
            let mut lane = LaneDoublets { name: name.clone(), cells: cells.len(), ..LaneDoublets::default() };
            if cells.len() >= DOUBLETS_NEED {
                let monitor = Portion { whole: monitor, stage: Stage::Doublets, span };
                let scores =
                    score_lane(&counts.select(cells.iter().copied()), &mut lane, seed, device, &monitor).await?;
                cells.iter().zip(scores).for_each(|(&cell, score)| found.scores[cell] = score);
            }
            found.lanes.push((cells, lane));
        }
        Ok(found)
    }

    /// Calls each lane's highest scores: as many as its doublets of two unlike cells. `rate` is a share.
    pub fn call(&self, counts: &Counts, rate: Option<f64>) -> (Vec<usize>, Vec<LaneDoublets>) {
        let (mut doublets, mut lanes) = (Vec::new(), Vec::new());
        for (cells, lane) in &self.lanes {
            let rate = rate.unwrap_or((RATE_PER_CELL * cells.len() as f64).min(HIGHEST_RATE));
            let expected = (cells.len() as f64 * rate * (1.0 - lane.homotypic)).round() as usize;
            let mut ranked = Vec::from_iter(cells.iter().copied().filter(|&cell| self.scores[cell] > 0.0));
            ranked.sort_by(|&a, &b| {
                self.scores[b].total_cmp(&self.scores[a]).then(counts.total(b).total_cmp(&counts.total(a)))
            });
            ranked.truncate(expected);
            lanes.push(LaneDoublets { rate, called: ranked.len(), ..lane.clone() });
            doublets.extend(ranked);
        }
        (doublets, lanes)
    }
}

/// Fills in the lane's sweep and homotypic share, from its first part.
async fn score_lane(
    counts: &Counts,
    lane: &mut LaneDoublets,
    seed: u32,
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<Vec<f32>, Halt> {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed.into());
    let mut order = Vec::from_iter(0..counts.cells());
    order.shuffle(rng);
    let parts = order.len().div_ceil(PART_CELLS);
    let (mut pks, mut scores) = (Vec::new(), vec![0.0; counts.cells()]);
    for (part, cells) in order.chunks_mut(counts.cells().div_ceil(parts)).enumerate() {
        cells.sort_unstable();
        let (counts, mut shares) = (counts.select(cells.iter().copied()), Vec::new());
        for (round, pn) in (part * PNS.len()..).zip(PNS) {
            let span = [round, round + 1].map(|round| round as f32 / (parts * PNS.len()) as f32);
            let monitor = Portion { whole: monitor, stage: Stage::Doublets, span };
            let mixture = Mixture::new(&counts, pn, rng, device, &monitor).await?;
            if round == 0 {
                lane.homotypic = homotypic_share(&mixture, seed, device, &monitor.holding_at(0.5)).await?;
                pks = candidates_for_pk(cells.len(), lane.homotypic);
            }
            shares.push(mixture.artificial_shares(&pks, &monitor).await?);
        }
        if part == 0 {
            lane.sweep = (0..pks.len()).map(|place| [pks[place], bimodality::normalised(&shares, place)]).collect();
        }
        let best = stats::best_first(&Vec::from_iter(lane.sweep.iter().map(|point| point[1] as f32)))[0];
        lane.chosen_pk = Some(pks[best]);
        for (row, &cell) in cells.iter().enumerate() {
            scores[cell] = shares.iter().map(|shares| shares[[row, best]]).sum::<f32>() / PNS.len() as f32;
        }
    }
    Ok(scores)
}

/// DoubletFinder's list, less those too small to expect an artificial neighbour at the lowest pN, and those that
/// reach beyond the artificial doublets of one pair of clusters. Such a wide pK scores whole types, not cells.
fn candidates_for_pk(cells: usize, homotypic: f64) -> Vec<f64> {
    let fewest_artificial = Mixture::artificial(cells, PNS[0]) as f64;
    let one_pair = 2.0 * PNS[PNS.len() - 1] * homotypic * homotypic;
    let all = [0.0005, 0.001, 0.005].into_iter().chain((1..=30).map(|percent| f64::from(percent) / 100.0));
    let large_enough = all.filter(|pk| pk * fewest_artificial > 0.5).enumerate();
    large_enough.take_while(|&(place, pk)| place < FEWEST_CANDIDATES || pk <= one_pair).map(|(_, pk)| pk).collect()
}

/// The chance that two cells are of one cluster: the sum of the clusters' squared frequencies.
async fn homotypic_share(
    mixture: &Mixture,
    seed: u32,
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<f64, Halt> {
    let Settings { neighbours, resolution, .. } = Settings::default();
    let neighbours = nearest_neighbours(mixture.real_points(), neighbours, seed, device, monitor).await?;
    let mut clusters = louvain(&shared_neighbours(&neighbours, monitor).await?, resolution, seed, monitor).await?;
    clusters.sort_unstable();
    let frequencies = clusters.chunk_by(|a, b| a == b).map(|members| members.len() as f64 / clusters.len() as f64);
    Ok(frequencies.map(|frequency| frequency * frequency).sum())
}
