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

type Sums<const N: usize> = Vec<[f64; N]>;

fn sum_block<const N: usize>(places: Range<usize>, length: usize, add: impl Fn(usize, &mut [[f64; N]])) -> Sums<N> {
    let mut sums = vec![[0.0; N]; length];
    places.for_each(|place| add(place, &mut sums));
    sums
}

fn add_up<const N: usize>(totals: &mut Sums<N>, sums: Sums<N>) {
    totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()).for_each(|(total, sum)| *total += sum);
}

/// Lets `add` put each of `0..count` into `length` sums.
pub fn sums<const N: usize>(count: usize, length: usize, add: impl Fn(usize, &mut [[f64; N]]) + Sync) -> Sums<N> {
    const PARTS: usize = 8;
    let parts = Vec::from_iter(blocks(count, count.div_ceil(PARTS).max(1)));
    let parts: Vec<_> = parts.into_par_iter().map(|places| sum_block(places, length, &add)).collect();
    let mut totals = vec![[0.0; N]; length];
    parts.into_iter().for_each(|sums| add_up(&mut totals, sums));
    totals
}

/// As [`sums`], for work that is long enough to show its progress.
pub async fn sums_in_steps<const N: usize>(
    count: usize,
    length: usize,
    add: impl Fn(usize, &mut [[f64; N]]) + Sync,
    progress: &Portion<'_, impl Monitor>,
) -> Result<Sums<N>, Cancelled> {
    const BLOCK: usize = 2048;
    let (mut totals, work) = (vec![[0.0; N]; length], |places| sum_block(places, length, &add));
    in_blocks(count, BLOCK, work, |sums| add_up(&mut totals, sums), progress).await?;
    Ok(totals)
}

/// At most `most` of the cells, evenly spaced.
pub fn spaced(cells: &[usize], most: usize) -> Vec<usize> {
    let (all, kept) = (cells.len() as u64, cells.len().min(most) as u64);
    (0..kept).map(|place| cells[(place * all / kept) as usize]).collect()
}
