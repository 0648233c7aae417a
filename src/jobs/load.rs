//! Reads a dataset's counts into memory.

use super::JobError;
use crate::data::{Counts, CountsBuilder, Monitor, Stage, limits};
use crate::formats::{Dataset, Problem};

/// Only this thread can read a browser's files, so another does the `work` on what was read before.
pub(super) fn while_reading<T>(work: impl FnOnce() + Send, read: impl FnOnce() -> T) -> T {
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| work());
        read()
    })
}

/// Streams the matrix and keeps the counts of `cells`, under the names `genes`.
pub(super) async fn read_counts(
    dataset: &Dataset,
    cells: Vec<usize>,
    genes: &[String],
    stage: Stage,
    monitor: &impl Monitor,
) -> Result<Counts, JobError> {
    let mut builder = CountsBuilder::new(&dataset.cells, cells, genes);
    add_counts(&mut builder, dataset, [0, 0], stage, monitor).await?;
    let counts = builder.finish();
    if counts.cells() == 0 {
        return Err(no_counts(dataset));
    }
    Ok(counts)
}

/// Streams the matrix into a builder in which its cells and genes start at these places.
pub(super) async fn add_counts(
    builder: &mut CountsBuilder,
    dataset: &Dataset,
    first: [usize; 2],
    stage: Stage,
    monitor: &impl Monitor,
) -> Result<(), JobError> {
    monitor.advance(stage, 0.0).await?;
    let (before, mut blocks) = (builder.bytes(), dataset.count_blocks()?);
    let mut next = blocks.next();
    while let Some((triplets, done)) = next.transpose()? {
        next = while_reading(|| builder.add(first, &triplets), || blocks.next());
        if builder.bytes() > limits::HELD_BYTES {
            let found = before + ((builder.bytes() - before) as f64 / f64::from(done)) as u64;
            let what =
                if before == 0 { "MB of counts or so" } else { "MB of counts or so, with the samples before it" };
            let [found, limit] = [found, limits::HELD_BYTES].map(|bytes| bytes.div_ceil(1_000_000));
            return Err(dataset.error(Problem::TooLarge { what, found, limit }).into());
        }
        monitor.advance(stage, done).await?;
    }
    Ok(())
}

pub(super) fn no_counts(dataset: &Dataset) -> JobError {
    dataset.error(Problem::Unusable("none of the chosen cells or spots has a count.".into())).into()
}
