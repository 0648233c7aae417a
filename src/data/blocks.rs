//! Work that is shared among threads in fixed blocks, so that its result does not depend on their number.

use std::ops::Range;

use rayon::prelude::*;

use super::{Cancelled, Monitor, Portion};

/// `0..count`, in runs of `size`.
pub fn blocks(count: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(size).map(move |start| start..count.min(start + size))
}

/// Does the `work` of a few blocks at a time, and gives the results to `take` in order.
pub async fn in_blocks<T: Send>(
    count: usize,
    size: usize,
    work: impl Fn(Range<usize>) -> T + Sync,
    mut take: impl FnMut(T),
    progress: &Portion<'_, impl Monitor>,
) -> Result<(), Cancelled> {
    for wave in Vec::from_iter(blocks(count, size)).chunks(4 * rayon::current_num_threads()) {
        progress.advance(progress.stage, wave[0].start as f32 / count as f32).await?;
        let results: Vec<_> = wave.par_iter().cloned().map(&work).collect();
        results.into_iter().for_each(&mut take);
    }
    Ok(())
}

/// The result of `work` for each of `0..count`, of which a thread does `block` at a time.
pub async fn each<T: Send>(
    count: usize,
    block: usize,
    work: impl Fn(usize) -> T + Sync,
    progress: &Portion<'_, impl Monitor>,
) -> Result<Vec<T>, Cancelled> {
    let mut results = Vec::with_capacity(count);
    in_blocks(count, block, |places| Vec::from_iter(places.map(&work)), |block| results.extend(block), progress)
        .await?;
    Ok(results)
}

/// Lets `add` put each of `0..count` into `length` sums.
pub fn sums<const N: usize>(count: usize, length: usize, add: impl Fn(usize, &mut [[f64; N]]) + Sync) -> Vec<[f64; N]> {
    const PARTS: usize = 8;
    let sum_part = |places: Range<usize>| {
        let mut sums = vec![[0.0; N]; length];
        places.for_each(|place| add(place, &mut sums));
        sums
    };
    let parts = Vec::from_iter(blocks(count, count.div_ceil(PARTS).max(1)));
    let mut totals = vec![[0.0; N]; length];
    for sums in parts.into_par_iter().map(sum_part).collect::<Vec<_>>() {
        totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()).for_each(|(total, sum)| *total += sum);
    }
    totals
}

/// At most `most` of the cells, evenly spaced.
pub fn spaced(cells: &[usize], most: usize) -> Vec<usize> {
    let (all, kept) = (cells.len() as u64, cells.len().min(most) as u64);
    (0..kept).map(|place| cells[(place * all / kept) as usize]).collect()
}
