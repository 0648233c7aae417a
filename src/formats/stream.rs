//! Reads a file from its start, through any compression.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::rc::Rc;
use std::sync::Arc;

use flate2::CrcReader;
use flate2::bufread::{DeflateDecoder, MultiGzDecoder};

use super::Bytes;

/// A browser's reads are slow to start, so streams ask for this much at a time.
pub(super) const BUFFER: u64 = 1 << 20;
const GZIP: &[u8] = b"\x1f\x8b";
const XZ: &[u8] = b"\xfd7zXZ\0";
const BZIP2_BLOCK: &[u8] = b"1AY&SY";
const MOST_XZ_KILOBYTES: u32 = 300_000;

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
    /// Whether it is being decompressed.
    pub packed: bool,
    pub meter: Meter,
}

impl Stream {
    /// A deflated member of a zip archive comes with the CRC of its contents.
    pub fn open(cursor: Cursor, deflated_crc: Option<u32>) -> io::Result<Self> {
        let size = cursor.bytes.size();
        let meter = Meter { position: Rc::clone(&cursor.position), size };
        let mut reader: Box<dyn BufRead> = Box::new(BufReader::with_capacity(size.clamp(1, BUFFER) as usize, cursor));
        if let Some(crc) = deflated_crc {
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
            (reader, deflated_crc.is_some())
        };
        Ok(Self { reader, packed, meter })
    }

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
