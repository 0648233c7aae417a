//! The SHA-256 of each file that a run has read, for its record.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read};

use futures_channel::oneshot;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::load::while_reading;
use super::{Input, JobError, Source};
use crate::data::{Monitor, Portion, Stage};
use crate::formats::{ComingChecksum, Dataset, InputFile, Problem};

const CHUNK: u64 = 2 << 20;

#[derive(Clone, Serialize)]
pub(super) struct Checksum {
    /// Without its folders, which may say more than the user wants to share.
    name: String,
    bytes: u64,
    sha256: String,
}

/// By input and path. The slides of one archive or file share one pass over it.
#[derive(Default)]
pub(super) struct Checksums {
    started: BTreeMap<(Source, String), ComingChecksum>,
    known: BTreeMap<(Source, String), String>,
}

pub(super) fn sha256(reader: impl Read) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut BufReader::with_capacity(CHUNK as usize, reader), &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

async fn sha256_in_steps(file: &InputFile, monitor: &impl Monitor) -> Result<String, JobError> {
    let (mut hasher, mut reader, [mut before, mut chunk]) = (Sha256::new(), file.stored(), [vec![], vec![]]);
    for start in (0..file.size()).step_by(CHUNK as usize) {
        monitor.advance(Stage::Checksums, start as f32 / file.size() as f32).await?;
        chunk.resize(CHUNK.min(file.size() - start) as usize, 0);
        let read = while_reading(|| hasher.update(&before), || reader.read_exact(&mut chunk));
        read.map_err(|error| Problem::Io(error).in_file(&file.path))?;
        std::mem::swap(&mut before, &mut chunk);
    }
    Ok(format!("{:x}", hasher.chain_update(before).finalize()))
}

fn given_files(dataset: &Dataset) -> Vec<&InputFile> {
    let mut files: Vec<_> = dataset.files.iter().map(InputFile::outermost).collect();
    files.sort_by_key(|file| &file.path);
    files.dedup_by_key(|file| &file.path);
    files
}

/// In a browser, no other thread can read files.
fn on_spare_thread(file: &InputFile) -> Option<ComingChecksum> {
    (!cfg!(target_arch = "wasm32") && rayon::current_num_threads() > 1).then(|| {
        let ((sender, receiver), file) = (oneshot::channel(), file.clone());
        rayon::spawn(move || drop(sender.send(sha256(file.stored()))));
        receiver
    })
}

impl Checksums {
    /// Called before a dataset's counts are read, so that its checksums are worked out meanwhile.
    pub async fn start(&mut self, input: &Input, dataset: &Dataset) {
        for file in given_files(dataset) {
            let key = (input.source.clone(), file.path.clone());
            if !self.known.contains_key(&key) && !self.started.contains_key(&key) {
                self.started.extend(file.preload().await.or_else(|| on_spare_thread(file)).map(|coming| (key, coming)));
            }
        }
    }

    pub async fn of(
        &mut self,
        input: &Input,
        dataset: &Dataset,
        monitor: &impl Monitor,
    ) -> Result<Vec<Checksum>, JobError> {
        let files = given_files(dataset);
        let (total, mut checksums, mut done) = (files.iter().map(|file| file.size()).sum::<u64>(), Vec::new(), 0);
        for file in files {
            let span = [done, done + file.size()].map(|bytes| bytes as f32 / total as f32);
            let (key, progress) =
                ((input.source.clone(), file.path.clone()), Portion { whole: monitor, stage: Stage::Checksums, span });
            progress.advance(Stage::Checksums, 0.0).await?;
            let sha256 = match (self.known.get(&key), self.started.remove(&key)) {
                (Some(known), _) => known.clone(),
                (_, Some(started)) => {
                    let outcome = started.await.expect("it is always sent");
                    outcome.map_err(|error| Problem::Io(error).in_file(&file.path))?
                }
                _ => sha256_in_steps(file, &progress).await?,
            };
            self.known.insert(key, sha256.clone());
            checksums.push(Checksum { name: file.name().into(), bytes: file.size(), sha256 });
            done += file.size();
        }
        Ok(checksums)
    }
}
