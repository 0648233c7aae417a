//! Improves lists of neighbours by trying the neighbours of neighbours, as NN-descent does.
//!
//! A round reads the lists of the round before, and each point changes only its own. Links count in both directions.

use std::ops::Range;

use ndarray::Array2;
use rayon::prelude::*;

use super::Found;
use crate::compute::Nearest;
use crate::data::blocks::in_blocks;
use crate::data::{Cancelled, Monitor, Portion};
use crate::stats::vectors::{row, squared_distance};

const MOST_ROUNDS: usize = 12;
/// The last round is the one that replaces less than this share of all neighbours.
const SETTLED: f64 = 0.005;
const BLOCK: usize = 16 * Nearest::GROUP;

/// The points that one point lists or is listed by.
struct Links {
    /// The new ones come first.
    places: Vec<u32>,
    new: usize,
}

pub async fn refine(
    points: &Array2<f32>,
    probes: &[Vec<u32>],
    lists: &mut Vec<Found>,
    progress: &Portion<'_, impl Monitor>,
) -> Result<(), Cancelled> {
    let width = lists.len() / points.nrows();
    for round in 0..MOST_ROUNDS {
        let (links, mut improved) = (link(lists, width), Vec::with_capacity(lists.len()));
        let improve = |block: Range<usize>| {
            let mut lists = lists[block.start * width..block.end * width].to_vec();
            improve(points, probes, &links, block, &mut lists);
            lists
        };
        // Each round does about half the work of the one before.
        let span = [round, round + 1].map(|rounds| 1.0 - 1.0 / (1 << rounds) as f32);
        let progress = Portion { whole: progress, stage: progress.stage, span };
        in_blocks(points.nrows(), BLOCK, improve, |lists| improved.extend(lists), &progress).await?;
        *lists = improved;
        if (lists.iter().filter(|found| found.is_new).count() as f64) < SETTLED * lists.len() as f64 {
            break;
        }
    }
    Ok(())
}

fn link(lists: &[Found], width: usize) -> Vec<Links> {
    let mut listed_by = vec![Vec::new(); lists.len() / width];
    for (place, list) in (0..).zip(lists.chunks(width)) {
        list.iter().for_each(|found| listed_by[found.place as usize].push(Found { place, ..*found }));
    }
    let link = |(mut others, own): (Vec<Found>, &[Found])| {
        others.retain(|other| own.iter().all(|found| found.place != other.place));
        // A point in the middle of a cloud is listed by hundreds.
        others.sort_unstable_by_key(|other| (other.squared_distance.to_bits(), other.place));
        others.truncate(2 * width);
        let all = || own.iter().chain(&others);
        let mut places: Vec<_> = all().filter(|found| found.is_new).map(|found| found.place).collect();
        let new = places.len();
        places.extend(all().filter(|found| !found.is_new).map(|found| found.place));
        Links { places, new }
    };
    listed_by.into_par_iter().zip(lists.par_chunks(width)).map(link).collect()
}

fn improve(points: &Array2<f32>, probes: &[Vec<u32>], links: &[Links], block: Range<usize>, lists: &mut [Found]) {
    let width = lists.len() / block.len();
    // A bit for each point, and so a word for each group.
    let (mut tried, mut candidates) = (vec![0u64; probes.len()], Vec::new());
    let bit = |place: u32| (place as usize / Nearest::GROUP, 1u64 << (place as usize % Nearest::GROUP));
    for (point, list) in block.zip(lists.chunks_mut(width)) {
        tried.fill(0);
        probes[point / Nearest::GROUP].iter().for_each(|&group| tried[group as usize] = u64::MAX);
        for found in list.iter_mut() {
            let (word, bit) = bit(found.place);
            tried[word] |= bit;
            found.is_new = false;
        }
        let mut count = 0;
        for (index, &via) in links[point].places.iter().enumerate() {
            // A path of two old links has been tried.
            let next = &links[via as usize];
            let next = if index < links[point].new { &next.places[..] } else { &next.places[..next.new] };
            candidates.resize(candidates.len().max(count + next.len() + 1), 0);
            for &place in next.iter().chain([&via]) {
                // Written either way: a branch would be mispredicted.
                let (word, bit) = bit(place);
                candidates[count] = place;
                count += usize::from(tried[word] & bit == 0);
                tried[word] |= bit;
            }
        }
        let own = row(points, point);
        for &place in &candidates[..count] {
            let squared_distance = squared_distance(own, row(points, place as usize));
            if squared_distance < list[width - 1].squared_distance {
                let slot = list.partition_point(|found| found.squared_distance <= squared_distance);
                list.copy_within(slot..width - 1, slot + 1);
                list[slot] = Found { place, squared_distance, is_new: true };
            }
        }
    }
}
