//! Work that is shared among threads in fixed blocks, so that its result does not depend on their number.

use std::ops::Range;

use rayon::prelude::*;

use crate::data::{Cancelled, Monitor, Portion};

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
