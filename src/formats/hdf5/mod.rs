//! Bounded reads from HDF5 files, for the formats built on them.

mod matrices;

use std::rc::Rc;

use hdf5_pure::{
    DType, Dataset, File, FileAccessProperties, FormatError, Group, MetadataCacheConfig, VlenStringReadOptions,
};

use super::error::{unusable, within};
use super::paged::Paged;
use super::{Bytes, InputFile, Problem};
use crate::data::limits;
pub use matrices::{CompressedMatrix, DenseMatrix};

pub const SIGNATURE: &[u8] = b"\x89HDF\r\n\x1a\n";
/// Deflate reaches about 1,000 to 1, so a claim beyond this many times the file's size is false.
const MOST_COMPRESSION: u64 = 2_000;
/// An array of zeros need not be stored at all.
const MOST_UNWRITTEN_BYTES: u64 = 4_000_000;

struct Source(Paged);

impl hdf5_pure::Source for Source {
    fn len(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), FormatError> {
        let end = offset.saturating_add(buffer.len() as u64);
        if end > self.len() {
            return Err(FormatError::UnexpectedSourceEof { expected: end, available: self.len() });
        }
        self.0.read_at(offset, buffer).map_err(|error| FormatError::Source(error.to_string()))
    }
}

/// A group, and the size of its file.
#[derive(Clone)]
pub struct Node {
    group: Group,
    /// Listed once, since listing reads every child's header.
    pub groups: Rc<[String]>,
    pub arrays: Rc<[String]>,
    file_size: u64,
}

pub fn open(file: &InputFile) -> Result<Node, Problem> {
    let bytes = file.seekable()?;
    let file_size = bytes.size();
    let options = FileAccessProperties::new().with_metadata_cache(MetadataCacheConfig::new(16 << 20));
    Node::new(File::from_source_with_options(Source(Paged::new(bytes)), options)?.root(), file_size)
}

impl Node {
    fn new(group: Group, file_size: u64) -> Result<Self, Problem> {
        Ok(Self { groups: group.groups()?.into(), arrays: group.datasets()?.into(), group, file_size })
    }

    /// The names of the groups and arrays inside, sorted.
    pub fn children(&self) -> Vec<String> {
        let mut names = [&*self.groups, &*self.arrays].concat();
        names.sort();
        names
    }

    /// `None` if there is no such group. A damaged one is an error.
    pub fn group(&self, name: &str) -> Result<Option<Self>, Problem> {
        if !self.groups.iter().any(|child| child == name) {
            return Ok(None);
        }
        Self::new(self.group.group(name)?, self.file_size).map(Some)
    }

    /// `None` if there is no such array. A damaged one is an error.
    pub fn array(&self, name: &str) -> Result<Option<Array>, Problem> {
        if !self.arrays.iter().any(|child| child == name) {
            return Ok(None);
        }
        let dataset = self.group.dataset(name)?;
        Ok(Some(Array { shape: dataset.shape()?, dataset, file_size: self.file_size }))
    }

    pub fn required(&self, name: &str) -> Result<Array, Problem> {
        self.array(name)?.ok_or_else(|| unusable!("the array \"{name}\" is missing from it."))
    }

    pub fn text_attribute(&self, name: &str) -> Result<Option<String>, Problem> {
        Ok(self.group.attrs()?.get(name).and_then(|value| value.as_str().map(String::from)))
    }
}

pub struct Array {
    pub dataset: Dataset,
    pub shape: Vec<u64>,
    file_size: u64,
}

impl Array {
    pub fn len(&self) -> u64 {
        self.shape.iter().fold(1, |product, &side| side.saturating_mul(product))
    }

    /// Whether `elements` of this array are safe to read at once.
    fn check(&self, elements: u64) -> Result<(), Problem> {
        for filter in self.dataset.filters()? {
            let name = match filter.get() {
                // Deflate, shuffle, Fletcher-32, scale-offset and LZF.
                1..=3 | 6 | 32_000 => continue,
                4 => "szip".into(),
                307 => "bzip2".into(),
                32_001 | 32_026 => "Blosc".into(),
                32_004 => "LZ4".into(),
                32_015 => "Zstandard".into(),
                other => format!("number {other}"),
            };
            return Err(unusable!(
                "it is compressed with the HDF5 filter {name}, which cannot be read here. \
                 Save it with gzip or LZF compression, or none."
            ));
        }
        let element_size = self.dataset.element_size()?;
        let chunk = self.dataset.chunk_shape()?.unwrap_or_default().into_iter().fold(1, u64::saturating_mul);
        let [whole, at_once] = [self.len(), elements.max(chunk)].map(|count| count.saturating_mul(element_size));
        within(at_once, limits::WHOLE_BYTES, "bytes in one array")?;
        if whole.max(at_once) > self.file_size.saturating_mul(MOST_COMPRESSION) {
            return Err(unusable!("this HDF5 file is damaged: an array is larger than the file could hold."));
        }
        // The HDF5 crate allocates what a chunk claims before it looks at the file.
        if self.dataset.is_chunked() && self.dataset.chunks()?.iter().any(|chunk| chunk.storage_size > self.file_size) {
            return Err(unusable!("this HDF5 file is damaged: a chunk is larger than the file."));
        }
        Ok(())
    }

    /// Whether it is safe to read whole. Its elements may then grow to many times their stored size, so a large array
    /// must have the storage that its claim implies.
    fn check_whole(&self) -> Result<(), Problem> {
        self.check(self.len())?;
        let room = match self.dataset.is_chunked() {
            true => self
                .dataset
                .chunks()?
                .iter()
                .map(|chunk| chunk.storage_size * MOST_COMPRESSION)
                .fold(0, u64::saturating_add),
            false => self.file_size,
        };
        if self.len().saturating_mul(self.dataset.element_size()?) > room.max(MOST_UNWRITTEN_BYTES) {
            return Err(unusable!("this HDF5 file is damaged: an array is larger than what is stored of it."));
        }
        Ok(())
    }

    pub fn is_text(&self) -> Result<bool, Problem> {
        Ok(matches!(self.dataset.dtype()?, DType::String | DType::VariableLengthString))
    }

    pub fn is_numeric(&self) -> Result<bool, Problem> {
        use DType::*;
        Ok(matches!(self.dataset.dtype()?, F32 | F64 | I8 | I16 | I32 | I64 | U8 | U16 | U32 | U64 | Enum(_)))
    }

    pub fn bytes(&self) -> Result<Vec<u8>, Problem> {
        self.check_whole()?;
        Ok(self.dataset.read_raw()?)
    }

    pub fn numbers(&self) -> Result<Vec<f64>, Problem> {
        self.check_whole()?;
        within(self.len(), limits::WHOLE_BYTES / 8, "numbers in one array")?;
        Ok(self.dataset.read_f64()?)
    }

    /// Some elements of a list of indices. A negative one becomes one that is out of range.
    fn places(&self, range: std::ops::Range<u64>) -> Result<Vec<u32>, Problem> {
        let (start, count) = (range.start, range.end - range.start);
        Ok(match self.dataset.dtype()? {
            DType::I32 => self.dataset.read_i32_rows(start, count)?.into_iter().map(i32::cast_unsigned).collect(),
            _ => Vec::from_iter(
                self.dataset.read_i64_rows(start, count)?.iter().map(|&at| at.try_into().unwrap_or(u32::MAX)),
            ),
        })
    }

    /// The first two columns, if there are two or three and a row for each cell.
    pub fn coordinates(&self, cells: usize) -> Result<Option<Vec<[f32; 2]>>, Problem> {
        let values = match self.shape[..] {
            [rows, 2 | 3] if rows == cells as u64 && self.is_numeric()? => self.numbers()?,
            // Some releases of scanpy read Space Ranger's positions as text.
            [rows, 2] if rows == cells as u64 && self.is_text()? => {
                self.strings()?.iter().map(|text| text.parse().unwrap_or(f64::NAN)).collect()
            }
            _ => return Ok(None),
        };
        let points = values.chunks_exact(self.shape[1] as usize).map(|at| [at[0] as f32, at[1] as f32]);
        Ok(Some(points.collect::<Vec<_>>()).filter(|points| points.len() == cells))
    }

    /// Numbers are spelled out.
    pub fn strings(&self) -> Result<Vec<String>, Problem> {
        within(self.len(), limits::CELLS, "names in one list")?;
        self.check_whole()?;
        Ok(match self.dataset.dtype()? {
            _ if self.len() == 0 => Vec::new(),
            DType::String => self.dataset.read_string()?,
            DType::VariableLengthString => {
                let most_bytes = self.file_size.min(limits::WHOLE_BYTES) as usize;
                self.dataset.read_vlen_strings(VlenStringReadOptions::new().with_max_payload_bytes(most_bytes))?
            }
            _ => self.numbers()?.iter().map(f64::to_string).collect(),
        })
    }
}
