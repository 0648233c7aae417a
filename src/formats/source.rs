//! Files as ranges of bytes, whether on disk, in the browser or in memory.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::rc::Rc;
use std::sync::Arc;

use flate2::CrcReader;
use flate2::bufread::{DeflateDecoder, MultiGzDecoder};

use super::{Problem, ReadError};
use crate::data::{limits, text};

/// A browser's reads are slow to start, so streams ask for this much at a time.
const BUFFER: u64 = 1 << 20;
const GZIP: &[u8] = b"\x1f\x8b";
const XZ: &[u8] = b"\xfd7zXZ\0";
const BZIP2_BLOCK: &[u8] = b"1AY&SY";
const MOST_XZ_KILOBYTES: u32 = 300_000;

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

    /// The bytes as they are stored.
    pub fn stored(&self) -> Cursor {
        Cursor::new(Arc::clone(&self.bytes))
    }

    /// The contents from the start, decompressed.
    pub(super) fn stream(&self) -> io::Result<Stream> {
        let cursor = self.stored();
        let meter = Meter { position: Rc::clone(&cursor.position), size: self.size() };
        let mut reader: Box<dyn BufRead> =
            Box::new(BufReader::with_capacity(self.size().clamp(1, BUFFER) as usize, cursor));
        if let Some(crc) = self.deflated_crc {
            reader = buffered(Verified { reader: CrcReader::new(DeflateDecoder::new(reader)), crc });
        }
        let head = reader.fill_buf()?;
        let (reader, packed) = if head.starts_with(GZIP) {
            (buffered(MultiGzDecoder::new(reader)), true)
        } else if head.starts_with(XZ) {
            (buffered(lzma_rust2::XzReader::new_mem_limit(reader, true, MOST_XZ_KILOBYTES)), true)
        } else if head.starts_with(b"BZh") && head.get(4..10) == Some(BZIP2_BLOCK) {
            (buffered(bzip2::bufread::MultiBzDecoder::new(reader)), true)
        } else {
            (reader, self.deflated_crc.is_some())
        };
        Ok(Stream { reader, packed, meter })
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

fn buffered(reader: impl Read + 'static) -> Box<dyn BufRead> {
    Box::new(BufReader::with_capacity(1 << 16, reader))
}

/// Fails at the end if what was read does not have the CRC.
struct Verified<R> {
    reader: CrcReader<R>,
    crc: u32,
}

impl<R: Read> Read for Verified<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.reader.read(buffer)? {
            0 if !buffer.is_empty() && self.reader.crc().sum() != self.crc => {
                Err(io::Error::new(io::ErrorKind::InvalidData, "wrong checksum"))
            }
            length => Ok(length),
        }
    }
}

pub struct Cursor {
    bytes: Arc<dyn Bytes>,
    position: Rc<Cell<u64>>,
}

impl Cursor {
    pub(super) fn new(bytes: Arc<dyn Bytes>) -> Self {
        Self { bytes, position: Rc::default() }
    }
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

impl Stream {
    pub fn skip(&mut self, mut count: u64) -> io::Result<()> {
        if !self.packed && count > 2 * BUFFER {
            // The buffer holds the stored bytes just before the cursor, which can jump.
            let buffered = self.reader.fill_buf()?.len();
            self.reader.consume(buffered);
            let position = self.meter.position.get().saturating_add(count - buffered as u64);
            self.meter.position.set(position);
            return if position <= self.meter.size { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) };
        }
        while count > 0 {
            let step = count.min(self.reader.fill_buf()?.len() as u64);
            if step == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            self.reader.consume(step as usize);
            count -= step;
        }
        Ok(())
    }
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
