//! Saves a project, opens one, and knows its inputs when they are added again.

use std::collections::btree_map::Entry;
use std::io::Read;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Project, Stamp};
use crate::data::{Monitor, Stage, limits, text};
use crate::formats::{InputFile, Problem, project_file};
use crate::jobs::checksums::sha256;
use crate::jobs::reporter::Reporter;
use crate::jobs::{Download, Host, JobError, Session};

/// A dropped folder may hold files of many gigabytes that no run reads.
const HASHED_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opened {
    pub project: Project,
    /// The inputs that it held, by their places.
    pub files: Vec<(usize, ByteBuf)>,
}

fn stamp(file: &InputFile) -> Result<Stamp, JobError> {
    let sha256 = sha256(file.stored().take(HASHED_BYTES)).map_err(|error| Problem::Io(error).in_file(&file.path))?;
    Ok(Stamp { path: file.path.clone(), bytes: file.size(), sha256 })
}

impl Session {
    /// Leaves the project with a stamp for each file that it uses, and no other.
    pub(super) async fn stamp_inputs(&self, project: &mut Project, monitor: &impl Monitor) -> Result<(), JobError> {
        let places = project.places();
        project.inputs.retain(|place, _| places.contains(place));
        for (done, &place) in places.iter().enumerate() {
            monitor.advance(Stage::Checksums, done as f32 / places.len() as f32).await?;
            if let Entry::Vacant(entry) = project.inputs.entry(place) {
                entry.insert(stamp(&self.files[place])?);
            }
        }
        Ok(())
    }

    pub async fn save_project(
        &self,
        mut project: Project,
        with_inputs: bool,
        host: &impl Host,
    ) -> Result<Download, JobError> {
        let monitor = Reporter::new(host);
        self.stamp_inputs(&mut project, &monitor).await?;
        // A file of a reopened project may not have been added again.
        let at_hand =
            project.inputs.iter().filter(|(place, stamp)| with_inputs && self.files[**place].size() == stamp.bytes);
        let inputs = Vec::from_iter(at_hand.map(|(&place, _)| (place, &self.files[place])));
        if inputs.iter().map(|(_, file)| file.size()).sum::<u64>() > limits::PROJECT_INPUT_BYTES {
            let limit = text::number(limits::PROJECT_INPUT_BYTES / 1_000_000);
            return Err(JobError::Setup(format!(
                "A project holds at most {limit} MB of input files. Save it without them."
            )));
        }
        monitor.advance(Stage::Writing, 0.0).await?;
        let bytes = project_file::write(&project, &inputs).map_err(|error| JobError::Setup(error.to_string()))?;
        Ok(Download::new(project_file::USUAL_NAME, bytes))
    }

    /// From one of the session's files.
    pub fn open_project(&self, file: usize) -> Result<Opened, JobError> {
        let (project, files) = project_file::read::<Project>(&self.files[file])?;
        if !project.is_sound() || !files.keys().all(|place| project.inputs.contains_key(place)) {
            let problem = Problem::Unusable(
                "this project is damaged (its parts do not fit together). Use another copy of it.".into(),
            );
            return Err(problem.in_file(&self.files[file].path).into());
        }
        Ok(Opened { project, files: files.into_iter().map(|(place, bytes)| (place, bytes.into())).collect() })
    }

    /// For each wanted place that one of `files` can fill, that place and the file's.
    pub async fn recognise(
        &self,
        wanted: &[(usize, Stamp)],
        files: &[usize],
        host: &impl Host,
    ) -> Result<Vec<[usize; 2]>, JobError> {
        let (monitor, mut pairs) = (Reporter::new(host), Vec::new());
        for (done, &place) in files.iter().enumerate() {
            monitor.advance(Stage::Checksums, done as f32 / files.len() as f32).await?;
            let mut as_large = wanted.iter().filter(|(_, stamp)| stamp.bytes == self.files[place].size()).peekable();
            if as_large.peek().is_some() {
                let found = stamp(&self.files[place])?;
                pairs.extend(
                    as_large.filter(|(_, stamp)| stamp.sha256 == found.sha256).map(|&(wanted, _)| [wanted, place]),
                );
            }
        }
        Ok(pairs)
    }
}
