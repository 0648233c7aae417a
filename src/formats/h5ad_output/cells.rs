//! Cells with their counts, as a sparse matrix.

use hdf5_pure::{AttrValue, make_f32_type, make_i32_type};
use ndarray::Array2;

use super::{ObsColumn, add_frame, encode_group, new_file, numbers};
use crate::data::{Counts, Entry};

pub struct CellsOutput<'a> {
    pub counts: &'a Counts,
    /// The rows to write. The other fields follow these.
    pub rows: &'a [usize],
    pub names: &'a [&'a str],
    pub columns: Vec<(String, ObsColumn)>,
    pub embeddings: Vec<(&'static str, Array2<f32>)>,
}

impl CellsOutput<'_> {
    pub fn write(&self) -> Result<Vec<u8>, hdf5_pure::Error> {
        let rows = || self.rows.iter().map(|&row| self.counts.row(row));
        let mut starts = vec![0];
        rows().for_each(|row| starts.push(starts[starts.len() - 1] + row.len() as i64));
        let entries = starts[self.rows.len()] as usize;
        let bytes = |field: &dyn Fn(&Entry) -> [u8; 4]| {
            let mut words = Vec::with_capacity(entries);
            rows().for_each(|row| words.extend(row.iter().map(field)));
            words.into_flattened()
        };

        let mut file = new_file();
        let mut matrix = encode_group(file.create_group("X"), "csr_matrix", "0.1.0");
        matrix.set_attr("shape", AttrValue::I64Array(vec![self.rows.len() as i64, self.counts.genes().len() as i64]));
        let (values, genes) = (bytes(&|entry| entry.value.to_le_bytes()), bytes(&|entry| entry.gene.to_le_bytes()));
        matrix.create_dataset("data").with_raw_data(make_f32_type(), values, entries as u64);
        matrix.create_dataset("indices").with_raw_data(make_i32_type(), genes, entries as u64);
        matrix.create_dataset("indptr").with_i64_data(&starts);
        file.add_group(matrix.finish());
        add_frame(&mut file, "obs", self.names, &self.columns);
        add_frame(&mut file, "var", self.counts.genes(), &[]);
        let mut obsm = encode_group(file.create_group("obsm"), "dict", "0.1.0");
        for (name, points) in &self.embeddings {
            numbers(obsm.create_dataset(name), &Vec::from_iter(points.iter().copied()), points.shape());
        }
        file.add_group(obsm.finish());

        // Growing by doubling would need more memory than a browser has.
        let beside_counts = 1_000 * self.rows.len() + 200 * self.counts.genes().len() + (1 << 20);
        let mut written = Vec::with_capacity(8 * entries + beside_counts);
        file.finish_to(&mut written)?;
        Ok(written)
    }
}
