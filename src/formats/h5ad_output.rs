//! Writes a result as h5ad, in AnnData's on-disk encoding 0.1.0.
//!
//! The types are the variables, since a type's name may hold a `/` and so cannot name a column.

use hdf5_pure::{AttrValue, DatasetBuilder, FileBuilder, GroupBuilder};
use ndarray::Array2;

use crate::data::Fractions;

pub struct H5adOutput<'a> {
    pub spots: &'a [&'a str],
    pub fractions: &'a Fractions,
    /// Shaped as the fractions.
    pub layers: Vec<(&'static str, &'a Array2<f32>)>,
    /// The columns of `obs`, under plain names.
    pub columns: Vec<(String, &'a [f32])>,
    /// Further entries of `obsm`, such as `spatial`.
    pub coordinates: Vec<(String, Vec<[f32; 2]>)>,
}

fn encoding(kind: &str, version: &str) -> [(&'static str, AttrValue); 2] {
    [("encoding-type", AttrValue::String(kind.into())), ("encoding-version", AttrValue::String(version.into()))]
}

fn numbers(dataset: &mut DatasetBuilder, values: &[f32], shape: &[usize]) {
    dataset.with_f32_data(values).with_shape(&Vec::from_iter(shape.iter().map(|&side| side as u64)));
    for (name, value) in encoding("array", "0.2.0") {
        dataset.set_attr(name, value);
    }
}

fn fill_frame(group: &mut GroupBuilder, names: &[&str], columns: &[(String, &[f32])]) {
    let order = match columns {
        [] => AttrValue::F64Array(Vec::new()),
        _ => AttrValue::StringArray(columns.iter().map(|(name, _)| name.clone()).collect()),
    };
    columns.iter().for_each(|(name, values)| numbers(group.create_dataset(name), values, &[values.len()]));
    let layout = [("_index", AttrValue::String("_index".into())), ("column-order", order)];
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
        let shape = [self.spots.len(), types.len()];
        numbers(file.create_dataset("X"), &values, &shape);
        for (name, names, columns) in [("obs", self.spots, &self.columns[..]), ("var", &types, &[])] {
            let mut frame = file.create_group(name);
            fill_frame(&mut frame, names, columns);
            file.add_group(frame.finish());
        }

        let [mut layers, mut obsm] = ["layers", "obsm"].map(|name| {
            let mut group = file.create_group(name);
            for (name, value) in encoding("dict", "0.1.0") {
                group.set_attr(name, value);
            }
            group
        });
        for (name, layer) in &self.layers {
            numbers(layers.create_dataset(name), &Vec::from_iter(layer.iter().copied()), &shape);
        }
        file.add_group(layers.finish());
        numbers(obsm.create_dataset("fractions"), &values, &shape);
        let is_plain =
            |name: &str| name.starts_with(char::is_alphabetic) && !name.contains(['/', '\0']) && name != "fractions";
        for (name, points) in self.coordinates.iter().filter(|(name, _)| is_plain(name)) {
            numbers(obsm.create_dataset(name), points.as_flattened(), &[points.len(), 2]);
        }
        file.add_group(obsm.finish());
        file.finish()
    }
}
