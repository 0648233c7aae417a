//! Bounded reads from HDF5 files, for the formats built on them.

use std::rc::Rc;

use hdf5_pure::{
    DType, Dataset, File, FileAccessProperties, FormatError, Group, MetadataCacheConfig, VlenStringReadOptions,
};

use super::error::{unusable, within};
use super::matrix::{BLOCK, Block, Blocks, MatrixSource, RowStarts, RowsAre};
use super::paged::Paged;
use super::{Bytes, InputFile, Problem};
use crate::data::limits;

pub const SIGNATURE: &[u8] = b"\x89HDF\r\n\x1a\n";
/// Deflate reaches about 1,000 to 1, so a claim beyond this many times the file's size is false.
const MOST_COMPRESSION: u64 = 2_000;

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

    pub fn is_text(&self) -> Result<bool, Problem> {
        Ok(matches!(self.dataset.dtype()?, DType::String | DType::VariableLengthString))
    }

    pub fn is_numeric(&self) -> Result<bool, Problem> {
        use DType::*;
        Ok(matches!(self.dataset.dtype()?, F32 | F64 | I8 | I16 | I32 | I64 | U8 | U16 | U32 | U64 | Enum(_)))
    }

    pub fn bytes(&self) -> Result<Vec<u8>, Problem> {
        self.check(self.len())?;
        Ok(self.dataset.read_raw()?)
    }

    pub fn numbers(&self) -> Result<Vec<f64>, Problem> {
        self.check(self.len())?;
        within(self.len(), limits::WHOLE_BYTES / 8, "numbers in one array")?;
        Ok(self.dataset.read_f64()?)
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
        self.check(self.len())?;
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

/// A matrix stored as `data`, `indices` and `indptr`.
pub struct CompressedMatrix {
    starts: RowStarts,
    columns: Array,
    values: Array,
    rows_are: RowsAre,
}

impl CompressedMatrix {
    /// `rows_are` says what `indptr` runs over.
    pub fn open(node: &Node, rows_are: RowsAre, cells_and_genes: [usize; 2]) -> Result<Self, Problem> {
        let (columns, values) = (node.required("indices")?, node.required("data")?);
        let starts = node.required("indptr")?.numbers()?.into_iter().map(|start| start as u64).collect();
        let stored = if columns.shape == values.shape && values.shape.len() == 1 { values.len() } else { 0 };
        let starts = RowStarts::new(starts, rows_are.order(cells_and_genes)[0], stored)?;
        Ok(Self { starts, columns, values, rows_are })
    }
}

impl MatrixSource for CompressedMatrix {
    fn blocks(&self) -> Result<Blocks<'_>, Problem> {
        self.columns.check(self.columns.len().min(BLOCK as u64))?;
        self.values.check(self.values.len().min(BLOCK as u64))?;
        Ok(Box::new(self.starts.ranges().map(|range| {
            let columns = self.columns.dataset.read_i64_rows(range.start, range.end - range.start)?;
            let values = self.values.dataset.read_f32_rows(range.start, range.end - range.start)?;
            let columns = columns.into_iter().map(|column| u32::try_from(column).unwrap_or(u32::MAX));
            Ok(self.starts.block(self.rows_are, range.start, columns.zip(values)))
        })))
    }
}

pub struct DenseMatrix {
    array: Array,
    rows_are: RowsAre,
}

impl DenseMatrix {
    pub fn open(array: Array, rows_are: RowsAre, cells_and_genes: [usize; 2]) -> Result<Self, Problem> {
        if array.shape != rows_are.order(cells_and_genes).map(|side| side as u64) {
            return Err(unusable!("the shape of its matrix does not fit its lists of cells and genes."));
        }
        Ok(Self { array, rows_are })
    }
}

impl MatrixSource for DenseMatrix {
    /// Blocks are made of whole chunks, so that none is decompressed twice.
    fn blocks(&self) -> Result<Blocks<'_>, Problem> {
        let [rows, columns] = [self.array.shape[0], self.array.shape[1]];
        let [chunk_rows, chunk_columns] = match self.array.dataset.chunk_shape()?.as_deref() {
            Some(&[rows, columns]) => [rows.max(1), columns.max(1)],
            _ => [1, columns.max(1)],
        };
        let width = (4 * BLOCK as u64 / chunk_rows).max(1).next_multiple_of(chunk_columns).min(columns).max(1);
        let height = (4 * BLOCK as u64 / width).max(1).next_multiple_of(chunk_rows).min(rows).max(1);
        self.array.check(height * width)?;
        let corners = (0..rows)
            .step_by(height as usize)
            .flat_map(move |top| (0..columns).step_by(width as usize).map(move |left| [top, left]));
        Ok(Box::new(corners.map(move |[top, left]| {
            let size = [height.min(rows - top), width.min(columns - left)];
            let values = self.array.dataset.read_f32_region(&[top, left], &size)?;
            let read = top * columns + size[0] * (left + size[1]);
            let mut block = Block { done: read as f32 / self.array.len() as f32, ..Block::default() };
            for (row, values) in (top as u32..).zip(values.chunks(size[1] as usize)) {
                (left as u32..).zip(values).for_each(|(column, &value)| block.push(self.rows_are, row, column, value));
            }
            Ok(block)
        })))
    }
}
