//! Writes a result's files all or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, path};

use unblend::jobs::{Download, OUTPUT_NAMES};

#[derive(Debug, thiserror::Error)]
#[error("{}: the result cannot be written here ({cause}).", .folder.display())]
pub struct WriteError {
    folder: PathBuf,
    cause: io::Error,
}

pub struct Destination(PathBuf);

impl Destination {
    /// Fails now, not after the run, if the folder cannot take the result.
    pub fn check<'a>(folder: &Path, inputs: impl Iterator<Item = &'a Path>) -> Result<Self, WriteError> {
        let destination = Self(folder.into());
        let outputs: Vec<_> = OUTPUT_NAMES.iter().filter_map(|name| folder.join(name).canonicalize().ok()).collect();
        let mut inputs = inputs.filter_map(|input| input.canonicalize().ok());
        let checked = if inputs.any(|input| outputs.contains(&input)) {
            Err(io::Error::other("it would replace an input"))
        } else if outputs.iter().any(|output| output.is_dir()) {
            Err(io::ErrorKind::IsADirectory.into())
        } else {
            destination.staging().map(drop)
        };
        checked.map_err(|cause| destination.error(cause))?;
        Ok(destination)
    }

    pub fn write(&self, files: &[Download]) -> Result<(), WriteError> {
        self.stage_and_move(files).map_err(|cause| self.error(cause))
    }

    fn stage_and_move(&self, files: &[Download]) -> io::Result<()> {
        let staging = self.staging()?;
        for Download { name, bytes } in files {
            let mut file = fs::File::create(staging.path().join(name))?;
            file.write_all(bytes)?;
            file.sync_all()?;
        }
        fs::create_dir_all(&self.0)?;
        files.iter().try_for_each(|file| fs::rename(staging.path().join(&file.name), self.0.join(&file.name)))
    }

    /// A temporary folder on the destination's file system, where renaming cannot run out of room.
    fn staging(&self) -> io::Result<tempfile::TempDir> {
        let folder = path::absolute(&self.0)?;
        let existing = folder.ancestors().find(|folder| folder.exists()).ok_or(io::ErrorKind::NotFound)?;
        if !existing.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        tempfile::Builder::new().prefix(".unblend-").tempdir_in(existing).map_err(|error| error.kind().into())
    }

    fn error(&self, cause: io::Error) -> WriteError {
        WriteError { folder: self.0.clone(), cause }
    }
}
