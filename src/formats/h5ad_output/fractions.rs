//! A slide's fractions.
//!
//! The types are the variables, since a type's name may hold a `/` and so cannot name a column.

use ndarray::Array2;

use super::{ObsColumn, add_frame, encode_group, new_file, numbers};
use crate::data::Fractions;

pub struct H5adOutput<'a> {
    pub spots: &'a [&'a str],
    pub fractions: &'a Fractions,
    /// Shaped as the fractions.
    pub layers: Vec<(&'static str, &'a Array2<f32>)>,
    /// The columns of `obs`, under plain names.
    pub columns: Vec<(String, ObsColumn)>,
    /// Further entries of `obsm`, such as `spatial`.
    pub coordinates: Vec<(String, Vec<[f32; 2]>)>,
}

impl H5adOutput<'_> {
    pub fn write(&self) -> Result<Vec<u8>, hdf5_pure::Error> {
        let (mut file, types) = (new_file(), &self.fractions.types);
        let values: Vec<_> = self.fractions.values.iter().copied().collect();
        let shape = [self.spots.len(), types.len()];
        numbers(file.create_dataset("X"), &values, &shape);
        add_frame(&mut file, "obs", self.spots, &self.columns);
        add_frame(&mut file, "var", types, &[]);

        let [mut layers, mut obsm] =
            ["layers", "obsm"].map(|name| encode_group(file.create_group(name), "dict", "0.1.0"));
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
