//! Files as ranges of bytes, whether on disk, in the browser or in memory.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::rc::Rc;
use std::sync::Arc;

use super::{Problem, ReadError};
use crate::data::{limits, text};

/// A browser's reads are slow to start, so streams ask for this much at a time.
const BUFFER: usize = 1 << 20;
const GZIP: &[u8] = b"\x1f\x8b";

/// Offsets are `u64` because `usize` has 32 bits in the browser.
pub trait Bytes: Send + Sync {
    fn size(&self) -> u64;

    /// Fills the whole buffer, which the caller keeps within the size.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
}

impl Bytes for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.get(offset as usize..).unwrap_or_default().read_exact(buffer)
    }
}

#[derive(Clone)]
pub struct InputFile {
    /// With `/` between folders.
    pub path: String,
    bytes: Arc<dyn Bytes>,
}

impl InputFile {
    pub fn new(path: impl Into<String>, bytes: impl Bytes + 'static) -> Self {
        Self { path: path.into(), bytes: Arc::new(bytes) }
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The path in lower case and without `.gz`, for telling what a file is for.
    pub(super) fn plain_path(&self) -> String {
        let path = self.path.to_ascii_lowercase();
        path.strip_suffix(".gz").unwrap_or(&path).to_owned()
    }

    /// Runs a reader, and names this file in its error.
    pub(super) fn read<T>(&self, reader: impl FnOnce(&Self) -> Result<T, Problem>) -> Result<T, ReadError> {
        reader(self).map_err(|problem| problem.in_file(&self.path))
    }

    pub fn size(&self) -> u64 {
        self.bytes.size()
    }

    /// The bytes as they are stored.
    pub fn stored(&self) -> Cursor {
        Cursor { bytes: Arc::clone(&self.bytes), position: Rc::default() }
    }

    /// The contents from the start, decompressed.
    pub(super) fn stream(&self) -> io::Result<Stream> {
        let cursor = self.stored();
        let (position, size) = (Rc::clone(&cursor.position), self.size());
        let mut reader: Box<dyn BufRead> = Box::new(BufReader::with_capacity(BUFFER.min(size as usize | 1), cursor));
        let packed = reader.fill_buf()?.starts_with(GZIP);
        if packed {
            reader = Box::new(BufReader::with_capacity(1 << 16, flate2::bufread::MultiGzDecoder::new(reader)));
        }
        Ok(Stream { reader, packed, meter: Meter { position, size } })
    }

    /// The first bytes of the contents.
    pub(super) fn head(&self, length: u64) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        self.stream()?.take(length).read_to_end(&mut head)?;
        Ok(head)
    }

    /// All the contents. They are measured first, so that a decompression bomb allocates nothing.
    pub(super) fn whole(&self, limit: u64) -> io::Result<Vec<u8>> {
        let stream = self.stream()?;
        let size = if stream.packed { io::copy(&mut stream.take(limit + 1), &mut io::sink())? } else { self.size() };
        if size > limit {
            let megabytes = text::number(limit / 1_000_000);
            let message = format!(
                "it has to be read whole, and holds more than the limit of {megabytes} MB. \
                 If it is compressed, unpack it first."
            );
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        let mut contents = vec![0; size as usize];
        self.stream()?.read_exact(&mut contents)?;
        Ok(contents)
    }

    /// The contents, for reading by range. A compressed file is unpacked into memory.
    pub(super) fn seekable(&self) -> io::Result<Arc<dyn Bytes>> {
        Ok(if self.stream()?.packed { Arc::new(self.whole(limits::WHOLE_BYTES)?) } else { Arc::clone(&self.bytes) })
    }
}

pub struct Cursor {
    bytes: Arc<dyn Bytes>,
    position: Rc<Cell<u64>>,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let position = self.position.get();
        let length = self.bytes.size().saturating_sub(position).min(buffer.len() as u64);
        if length > 0 {
            self.bytes.read_at(position, &mut buffer[..length as usize])?;
            self.position.set(position + length);
        }
        Ok(length as usize)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.bytes.size().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.get().checked_add_signed(offset),
        };
        self.position.set(position.ok_or(io::ErrorKind::InvalidInput)?);
        Ok(self.position.get())
    }
}

/// How far a stream has come through its file.
#[derive(Clone)]
pub(super) struct Meter {
    position: Rc<Cell<u64>>,
    size: u64,
}

impl Meter {
    pub fn done(&self) -> f32 {
        self.position.get() as f32 / self.size.max(1) as f32
    }
}

pub(super) struct Stream {
    reader: Box<dyn BufRead>,
    packed: bool,
    pub meter: Meter,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}

impl BufRead for Stream {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.reader.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.reader.consume(amount);
    }
}

#[cfg(not(target_arch = "wasm32"))]
pub use disk::files_at;

#[cfg(not(target_arch = "wasm32"))]
mod disk {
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
                Ok((metadata, path)) => {
                    files.push(InputFile::new(name(&path), DiskFile { path, size: metadata.len() }))
                }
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
}
