//! Files as ranges of bytes, whether on disk, in the browser or in memory.

use std::io::{self, Read};
use std::pin::Pin;
use std::sync::Arc;

use futures_channel::oneshot;

use super::stream::{BUFFER, Cursor, Stream};
use super::{Problem, ReadError};
use crate::data::{limits, text};

/// Offsets are `u64` because `usize` has 32 bits in the browser.
pub trait Bytes: Send + Sync {
    fn size(&self) -> u64;

    /// Fills the whole buffer, which the caller keeps within the size.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// Called before a pass over all the bytes. A source that then loads them may also work out their SHA-256.
    fn preload(&self) -> Preloading<'_> {
        Box::pin(async { None })
    }
}

/// In hexadecimal, once it is ready.
pub type ComingChecksum = oneshot::Receiver<io::Result<String>>;
pub type Preloading<'a> = Pin<Box<dyn Future<Output = Option<ComingChecksum>> + 'a>>;

impl Bytes for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.get(offset as usize..).unwrap_or_default().read_exact(buffer)
    }
}

/// A range of other bytes.
struct Slice {
    whole: Arc<dyn Bytes>,
    start: u64,
    size: u64,
}

impl Bytes for Slice {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.whole.read_at(self.start + offset, buffer)
    }
}

/// Bytes that report how far a stream has come through them.
struct Watched<F> {
    bytes: Arc<dyn Bytes>,
    report: F,
}

impl<F: Fn(f32) + Send + Sync> Bytes for Watched<F> {
    fn size(&self) -> u64 {
        self.bytes.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        if buffer.len() as u64 == BUFFER {
            (self.report)(offset as f32 / self.size() as f32);
        }
        self.bytes.read_at(offset, buffer)
    }

    fn preload(&self) -> Preloading<'_> {
        self.bytes.preload()
    }
}

#[derive(Clone)]
pub struct InputFile {
    /// With `/` between folders. An archive counts as a folder.
    pub path: String,
    bytes: Arc<dyn Bytes>,
    archive: Option<Arc<InputFile>>,
    /// For a deflated member of a zip archive, the CRC of its contents.
    deflated_crc: Option<u32>,
}

impl InputFile {
    pub fn new(path: impl Into<String>, bytes: impl Bytes + 'static) -> Self {
        Self { path: path.into(), bytes: Arc::new(bytes), archive: None, deflated_crc: None }
    }

    /// Opening an R file or a table is one long call. This lets a host show its progress all the same.
    pub fn watched(self, report: impl Fn(f32) + Send + Sync + 'static) -> Self {
        Self { bytes: Arc::new(Watched { bytes: self.bytes, report }), ..self }
    }

    /// A file inside this archive, whose contents are `whole`.
    pub(super) fn member(&self, name: &str, whole: &Arc<dyn Bytes>, start: u64, size: u64) -> io::Result<Self> {
        start.checked_add(size).filter(|&end| end <= whole.size()).ok_or(io::ErrorKind::UnexpectedEof)?;
        let member = Self::new(format!("{}/{name}", self.path), Slice { whole: Arc::clone(whole), start, size });
        Ok(Self { archive: Some(Arc::new(self.clone())), ..member })
    }

    pub(super) fn deflated(self, crc: u32) -> Self {
        Self { deflated_crc: Some(crc), ..self }
    }

    /// The file as the user gave it: this one, or the archive that holds it.
    pub fn outermost(&self) -> &Self {
        self.archive.as_deref().unwrap_or(self)
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The path in lower case and without `.gz` or the like, for telling what a file is for.
    pub(super) fn plain_path(&self) -> String {
        let path = self.path.to_ascii_lowercase();
        [".gz", ".bz2", ".xz"].iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(&path).to_owned()
    }

    /// Runs a reader, and names this file in its error.
    pub(super) fn read<T>(&self, reader: impl FnOnce(&Self) -> Result<T, Problem>) -> Result<T, ReadError> {
        reader(self).map_err(|problem| problem.in_file(&self.path))
    }

    pub fn size(&self) -> u64 {
        self.bytes.size()
    }

    /// See [`Bytes::preload`].
    pub fn preload(&self) -> Preloading<'_> {
        self.bytes.preload()
    }

    /// The bytes as they are stored.
    pub fn stored(&self) -> Cursor {
        Cursor::new(Arc::clone(&self.bytes))
    }

    /// The contents from the start, decompressed.
    pub(super) fn stream(&self) -> io::Result<Stream> {
        Stream::open(self.stored(), self.deflated_crc)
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
