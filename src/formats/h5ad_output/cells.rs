//! Cells with their counts, as a sparse matrix.

use hdf5_pure::{AttrValue, DatasetBuilder, Datatype, FileBuilder, make_f32_type, make_i32_type};
use ndarray::Array2;

use super::{ObsColumn, add_frame, encode_group, new_file, numbers};
use crate::data::{Counts, Entry};

/// A row for each cell of `counts`, in its order.
pub struct CellsOutput {
    pub counts: Counts,
    pub names: Vec<String>,
    pub columns: Vec<(String, ObsColumn)>,
    pub embeddings: Vec<(&'static str, Array2<f32>)>,
}

/// The arrays of the matrix that have an element for each entry.
#[derive(Clone, Copy)]
enum Field {
    Value,
    Gene,
}

impl Field {
    const BOTH: [Self; 2] = [Self::Value, Self::Gene];

    fn array(self) -> (&'static str, Datatype) {
        match self {
            Self::Value => ("data", make_f32_type()),
            Self::Gene => ("indices", make_i32_type()),
        }
    }

    fn bytes(self, counts: &Counts, cells: std::ops::Range<usize>) -> Vec<u8> {
        let word = |Entry { gene, value }| if let Self::Gene = self { gene } else { value.to_bits() }.to_le_bytes();
        let mut words = Vec::with_capacity(cells.clone().map(|cell| counts.row(cell).len()).sum());
        cells.for_each(|cell| words.extend(counts.row(cell).map(word)));
        words.into_flattened()
    }
}

impl CellsOutput {
    fn layout(&self, fill: impl Fn(&mut DatasetBuilder, Field)) -> FileBuilder {
        let mut starts = vec![0];
        (0..self.counts.cells()).for_each(|cell| starts.push(starts[cell] + self.counts.row(cell).len() as i64));
        let mut file = new_file();
        let mut matrix = encode_group(file.create_group("X"), "csr_matrix", "0.1.0");
        matrix.set_attr("shape", AttrValue::I64Array(vec![self.names.len() as i64, self.counts.genes().len() as i64]));
        Field::BOTH.into_iter().for_each(|field| fill(matrix.create_dataset(field.array().0), field));
        matrix.create_dataset("indptr").with_i64_data(&starts);
        file.add_group(matrix.finish());
        add_frame(&mut file, "obs", &self.names, &self.columns);
        add_frame(&mut file, "var", self.counts.genes(), &[]);
        let mut obsm = encode_group(file.create_group("obsm"), "dict", "0.1.0");
        for (name, points) in &self.embeddings {
            numbers(obsm.create_dataset(name), &Vec::from_iter(points.iter().copied()), points.shape());
        }
        file.add_group(obsm.finish());
        file
    }

    /// It takes sixteen bytes an entry.
    pub fn to_bytes(&self) -> Result<Vec<u8>, hdf5_pure::Error> {
        let (cells, entries) = (self.counts.cells(), self.counts.entries());
        let file = self.layout(|array, field| {
            array.with_raw_data(field.array().1, field.bytes(&self.counts, 0..cells), entries as u64);
        });
        // Growing by doubling would need more memory than a browser has.
        let mut written = Vec::with_capacity(8 * entries + 1_000 * cells + 200 * self.counts.genes().len() + (1 << 20));
        file.finish_to(&mut written)?;
        Ok(written)
    }

    /// Adds the counts some cells at a time, and so takes little memory.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn save(&self, path: &std::path::Path) -> std::io::Result<()> {
        use hdf5_pure::{File, FileAccessProperties, FileLocking, MaxExtent, SyncPolicy};

        const CHUNK: usize = 1 << 18;
        const CELLS_AT_ONCE: usize = 1_024;
        let save = || {
            let chunk = [CHUNK.min(self.counts.entries()).max(1) as u64];
            let layout = self.layout(|array, field| {
                array
                    .with_raw_data(field.array().1, Vec::new(), 0)
                    .with_chunks(&chunk)
                    .with_maxshape(&[MaxExtent::Unlimited]);
            });
            layout.write(path)?;
            // Nothing else knows of the file yet, and the file systems of clusters often have no locks.
            let access =
                FileAccessProperties::new().with_locking(FileLocking::Disabled).with_sync_policy(SyncPolicy::OnClose);
            let file = File::open_rw_with_options(path, access)?;
            for field in Field::BOTH {
                let mut array = file.dataset(&format!("X/{}", field.array().0))?;
                for cells in crate::data::blocks::blocks(self.counts.cells(), CELLS_AT_ONCE) {
                    array.append_raw(&field.bytes(&self.counts, cells))?;
                    #[cfg(target_os = "linux")]
                    write_behind(path);
                }
            }
            file.close()
        };
        save().map_err(|error| match error {
            hdf5_pure::Error::Io(error) => error,
            other => std::io::Error::other(other),
        })
    }
}

/// Has the disk start on what is written so far, so that gigabytes of it neither fill memory nor wait for the end.
#[cfg(target_os = "linux")]
fn write_behind(path: &std::path::Path) {
    // It is only advice, so a refusal does no harm.
    _ = std::fs::File::open(path).map(|file| rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed));
}
