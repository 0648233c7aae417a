//! The passes over whole files: counts into memory, and checksums.

use std::io::Read;

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{Input, JobError, Session};
use crate::data::{Counts, CountsBuilder, Monitor, Stage, limits};
use crate::formats::{Dataset, InputFile, Problem};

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

/// Streams the matrix into a builder in which its cells and genes start at these places. Returns its total.
pub(super) async fn add_counts(
    builder: &mut CountsBuilder,
    dataset: &Dataset,
    [first_cell, first_gene]: [usize; 2],
    stage: Stage,
    monitor: &impl Monitor,
) -> Result<f64, JobError> {
    monitor.advance(stage, 0.0).await?;
    let (before, mut total) = (builder.held(), 0.0);
    for block in dataset.count_blocks()? {
        let (triplets, done) = block?;
        for at in triplets {
            builder.add(first_cell + at.cell as usize, first_gene + at.gene as usize, at.value);
            total += f64::from(at.value);
        }
        if builder.held() > limits::HELD_COUNTS {
            let found = before + ((builder.held() - before) as f64 / f64::from(done)) as u64;
            let what =
                if before == 0 { "non-zero counts or so" } else { "non-zero counts or so, with the samples before it" };
            return Err(dataset.error(Problem::TooLarge { what, found, limit: limits::HELD_COUNTS }).into());
        }
        monitor.advance(stage, done).await?;
    }
    Ok(total)
}

pub(super) fn no_counts(dataset: &Dataset) -> JobError {
    dataset.error(Problem::Unusable("none of the chosen cells or spots has a count.".into())).into()
}

#[derive(Clone, Serialize)]
pub(super) struct Checksum {
    /// Without its folders, which may say more than the user wants to share.
    name: String,
    bytes: u64,
    sha256: String,
}

impl Session {
    /// Of the files that `dataset` was read from. The slides of one archive or file share one pass over it.
    pub(super) async fn checksums(
        &mut self,
        input: &Input,
        dataset: &Dataset,
        monitor: &impl Monitor,
    ) -> Result<Vec<Checksum>, JobError> {
        const CHUNK: u64 = 8 << 20;
        let mut files: Vec<_> = dataset.files.iter().map(InputFile::outermost).collect();
        files.sort_by_key(|file| &file.path);
        files.dedup_by_key(|file| &file.path);
        let total: u64 = files.iter().map(|file| file.size()).sum();
        let (mut checksums, mut buffer, mut done) = (Vec::new(), vec![0; CHUNK.min(total) as usize], 0);
        for file in files {
            monitor.advance(Stage::Checksums, done as f32 / total as f32).await?;
            let key = (input.source.clone(), file.path.clone());
            if !self.checksums.contains_key(&key) {
                let (mut hasher, mut reader) = (Sha256::new(), file.stored());
                for start in (0..file.size()).step_by(CHUNK as usize) {
                    monitor.advance(Stage::Checksums, (done + start) as f32 / total as f32).await?;
                    let chunk = &mut buffer[..CHUNK.min(file.size() - start) as usize];
                    reader.read_exact(chunk).map_err(|error| Problem::Io(error).in_file(&file.path))?;
                    hasher.update(chunk);
                }
                let sha256 = format!("{:x}", hasher.finalize());
                self.checksums.insert(key.clone(), Checksum { name: file.name().into(), bytes: file.size(), sha256 });
            }
            done += file.size();
            checksums.push(self.checksums[&key].clone());
        }
        Ok(checksums)
    }
}
