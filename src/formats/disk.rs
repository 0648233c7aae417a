//! Files and folders on disk, for the command.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::{Bytes, InputFile, Problem, ReadError};

/// Opened for each read, since a folder may hold more files than a process can keep open.
struct DiskFile {
    path: PathBuf,
    size: u64,
}

impl Bytes for DiskFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(buffer)
    }
}

/// The file at `path`, or all the files in the folder there.
pub fn files_at(path: &Path) -> Result<Vec<InputFile>, ReadError> {
    let name = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
        match entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))) {
            Ok((metadata, _)) if metadata.is_dir() => {}
            Ok((metadata, path)) => files.push(InputFile::new(name(&path), DiskFile { path, size: metadata.len() })),
            // A broken link inside a folder is no reason to refuse the rest.
            Err(error) if error.depth() > 0 => {}
            Err(error) => {
                let cause = error.into_io_error().unwrap_or_else(|| io::ErrorKind::NotFound.into());
                return Err(Problem::Io(cause).in_file(&name(path)));
            }
        }
    }
    if files.is_empty() {
        return Err(Problem::Unusable("this folder is empty.".into()).in_file(&name(path)));
    }
    Ok(files)
}
