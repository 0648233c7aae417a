//! Writes a result as h5ad, in AnnData's on-disk encoding 0.1.0.
//!
//! The types are the variables, since a type's name may hold a `/` and so cannot name a column.

use hdf5_pure::{AttrValue, DatasetBuilder, FileBuilder, GroupBuilder};

use crate::data::Fractions;

pub struct H5adOutput<'a> {
    pub spots: Vec<&'a str>,
    pub fractions: &'a Fractions,
    /// Further entries of `obsm`, such as `spatial`.
    pub coordinates: Vec<(String, Vec<[f32; 2]>)>,
}

fn encoding(kind: &str, version: &str) -> [(&'static str, AttrValue); 2] {
    [("encoding-type", AttrValue::String(kind.into())), ("encoding-version", AttrValue::String(version.into()))]
}

fn numbers(dataset: &mut DatasetBuilder, values: &[f32], columns: usize) {
    dataset.with_f32_data(values).with_shape(&[(values.len() / columns) as u64, columns as u64]);
    for (name, value) in encoding("array", "0.2.0") {
        dataset.set_attr(name, value);
    }
}

fn index_only_frame(group: &mut GroupBuilder, names: &[&str]) {
    let layout = [("_index", AttrValue::String("_index".into())), ("column-order", AttrValue::F64Array(Vec::new()))];
    for (name, value) in encoding("dataframe", "0.2.0").into_iter().chain(layout) {
        group.set_attr(name, value);
    }
    // HDF5's strings end at a NUL.
    let names: Vec<_> = names.iter().map(|name| name.replace('\0', " ")).collect();
    let index = group.create_dataset("_index").with_vlen_strings(&Vec::from_iter(names.iter().map(String::as_str)));
    for (name, value) in encoding("string-array", "0.2.0") {
        index.set_attr(name, value);
    }
}

impl H5adOutput<'_> {
    pub fn write(&self) -> Result<Vec<u8>, hdf5_pure::Error> {
        let mut file = FileBuilder::new();
        for (name, value) in encoding("anndata", "0.1.0") {
            file.set_attr(name, value);
        }
        let types: Vec<_> = self.fractions.types.iter().map(String::as_str).collect();
        let values: Vec<_> = self.fractions.values.iter().copied().collect();
        numbers(file.create_dataset("X"), &values, types.len());
        for (name, names) in [("obs", &self.spots), ("var", &types)] {
            let mut frame = file.create_group(name);
            index_only_frame(&mut frame, names);
            file.add_group(frame.finish());
        }

        let mut obsm = file.create_group("obsm");
        for (name, value) in encoding("dict", "0.1.0") {
            obsm.set_attr(name, value);
        }
        numbers(obsm.create_dataset("fractions"), &values, types.len());
        let is_plain =
            |name: &str| name.starts_with(char::is_alphabetic) && !name.contains(['/', '\0']) && name != "fractions";
        for (name, points) in self.coordinates.iter().filter(|(name, _)| is_plain(name)) {
            numbers(obsm.create_dataset(name), points.as_flattened(), 2);
        }
        file.add_group(obsm.finish());
        file.finish()
    }
}
