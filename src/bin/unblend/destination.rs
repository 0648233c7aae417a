//! Writes a result's files all or not at all, in place of the result that was there.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io, path};

use unblend::jobs::{Download, MANIFEST, Workflow};

#[derive(Debug, thiserror::Error)]
#[error("{}: the result cannot be written here ({cause}).", .folder.display())]
pub struct WriteError {
    folder: PathBuf,
    cause: io::Error,
}

pub struct Destination {
    folder: PathBuf,
    workflow: Workflow,
    inputs: BTreeSet<PathBuf>,
}

/// Writes one file at the path that it is given.
type Writer<'a> = &'a dyn Fn(&Path) -> io::Result<()>;

fn is_inside(name: &str) -> bool {
    !name.is_empty() && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

impl Destination {
    /// Fails now, not after the run, if the folder cannot take the result.
    pub fn check<'a>(
        folder: &Path,
        workflow: Workflow,
        inputs: impl Iterator<Item = &'a Path>,
    ) -> Result<Self, WriteError> {
        let inputs = inputs.filter_map(|input| input.canonicalize().ok()).collect();
        let destination = Self { folder: folder.into(), workflow, inputs };
        let mut names = destination.earlier();
        names.extend(workflow.output_names().iter().map(|&name| name.to_owned()));
        let checked = destination.check_workflow().and_then(|()| destination.check_names(&names));
        checked.and_then(|()| destination.staging()).map_err(|cause| destination.error(cause))?;
        Ok(destination)
    }

    /// The `run.json` that is there, if it is ours.
    fn record(&self) -> Option<serde_json::Value> {
        let record: serde_json::Value = serde_json::from_slice(&fs::read(self.folder.join("run.json")).ok()?).ok()?;
        (record["program"] == "unblend").then_some(record)
    }

    /// A map must not replace the reference that it was made from.
    fn check_workflow(&self) -> io::Result<()> {
        match self.record().as_ref().and_then(|record| record["workflow"].as_str()) {
            Some(other) if other != self.workflow.key() => {
                Err(io::Error::other(format!("it would replace a result of unblend {other}")))
            }
            _ => Ok(()),
        }
    }

    fn check_names<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> io::Result<()> {
        for output in names.into_iter().filter_map(|name| self.folder.join(name).canonicalize().ok()) {
            if self.inputs.contains(&output) {
                return Err(io::Error::other("it would replace an input"));
            } else if output.is_dir() {
                return Err(io::ErrorKind::IsADirectory.into());
            }
        }
        Ok(())
    }

    /// The files of the result that is there. One saved from the page has no manifest.
    fn earlier(&self) -> BTreeSet<String> {
        let listed = fs::read_to_string(self.folder.join(MANIFEST)).unwrap_or_default();
        let is_unlisted = listed.is_empty() && self.record().is_some();
        let unlisted = self.workflow.output_names().iter().copied().filter(|_| is_unlisted);
        let home = self.folder.canonicalize().unwrap_or_default();
        // The list is only text in a folder, and a link could lead out of that.
        let is_here = |name: &&str| self.folder.join(name).canonicalize().is_ok_and(|path| path.starts_with(&home));
        listed.lines().chain(unlisted).filter(|name| is_inside(name)).filter(is_here).map(String::from).collect()
    }

    pub fn write(&self, files: &[Download]) -> Result<(), WriteError> {
        self.write_with(files, [])
    }

    /// With further files, which are too large to be held in memory.
    pub fn write_with<const N: usize>(&self, files: &[Download], more: [(&str, Writer); N]) -> Result<(), WriteError> {
        let writers = Vec::from_iter(files.iter().map(|file| |path: &Path| fs::write(path, &file.bytes)));
        let held = files.iter().zip(&writers).map(|(file, writer)| (file.name.as_str(), writer as Writer));
        self.stage_and_move(held.chain(more).collect()).map_err(|cause| self.error(cause))
    }

    fn stage_and_move(&self, files: Vec<(&str, Writer)>) -> io::Result<()> {
        let manifest =
            |path: &Path| fs::write(path, String::from_iter(files.iter().map(|(name, _)| format!("{name}\n"))));
        let mut files: Vec<_> = [(MANIFEST, &manifest as Writer)].into_iter().chain(files.iter().copied()).collect();
        // The top run.json arrives last and leaves first, so that it marks a complete result.
        files.sort_by_key(|(name, _)| *name == "run.json");
        if let Some((name, _)) = files.iter().find(|(name, _)| !is_inside(name)) {
            return Err(io::Error::other(format!("{name} lies outside it")));
        }
        let staging = self.staging()?;
        let staged = |side: &str, index: usize| staging.path().join(format!("{side}{index}"));
        for (index, (_, write)) in files.iter().enumerate() {
            write(&staged("new", index))?;
            fs::File::options().write(true).open(staged("new", index))?.sync_all()?;
        }

        // Two runs that end at once take turns. Not every system can lock a folder.
        fs::create_dir_all(&self.folder)?;
        let _turn = fs::File::open(&self.folder).inspect(|folder| drop(folder.lock()));
        self.check_workflow()?;
        let mut replaced = self.earlier();
        replaced.extend(files.iter().map(|(name, _)| (*name).to_owned()));
        self.check_names(&replaced)?;
        let mut old: Vec<_> = replaced.iter().map(|name| self.folder.join(name)).filter(|path| path.exists()).collect();
        old.sort_by_key(|path| *path != self.folder.join("run.json"));
        let out = old.iter().enumerate().map(|(index, path)| [path.clone(), staged("old", index)]);
        let into = files.iter().enumerate().map(|(index, (name, _))| [staged("new", index), self.folder.join(name)]);
        let moved = move_all(&Vec::from_iter(out.chain(into)));
        replaced.iter().for_each(|name| self.remove_empty_folders(name));
        moved
    }

    fn remove_empty_folders(&self, name: &str) {
        let folders = Path::new(name).ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        // One that holds anything refuses to go.
        folders.for_each(|folder| drop(fs::remove_dir(self.folder.join(folder))));
    }

    /// A temporary folder on the destination's file system, where renaming cannot run out of room.
    fn staging(&self) -> io::Result<tempfile::TempDir> {
        let folder = path::absolute(&self.folder)?;
        let existing = folder.ancestors().find(|folder| folder.exists()).ok_or(io::ErrorKind::NotFound)?;
        if !existing.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        tempfile::Builder::new().prefix(".unblend-").tempdir_in(existing).map_err(|error| error.kind().into())
    }

    fn error(&self, cause: io::Error) -> WriteError {
        WriteError { folder: self.folder.clone(), cause }
    }
}

/// Makes every move, or takes back those already made.
fn move_all(moves: &[[PathBuf; 2]]) -> io::Result<()> {
    for (done, [from, to]) in moves.iter().enumerate() {
        if let Err(error) = to.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::rename(from, to)) {
            moves[..done].iter().rev().for_each(|[from, to]| drop(fs::rename(to, from)));
            return Err(error);
        }
    }
    Ok(())
}
