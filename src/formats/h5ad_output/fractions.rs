//! A slide's fractions.
//!
//! The types are the variables, since a type's name may hold a `/` and so cannot name a column.

use hdf5_pure::{DatasetBuilder, make_f32_type};

use super::{ObsColumn, add_frame, encode, encode_group, new_file, numbers};
use crate::data::Positions;

pub struct H5adOutput<'a> {
    pub spots: &'a [&'a str],
    pub types: &'a [String],
    /// Type after type, as is each layer.
    pub fractions: &'a [f32],
    pub layers: Vec<(&'static str, &'a [f32])>,
    /// The columns of `obs`, under plain names.
    pub columns: Vec<(String, ObsColumn)>,
    /// Further entries of `obsm`, such as `spatial`.
    pub coordinates: Vec<(&'a str, &'a Positions)>,
}

impl H5adOutput<'_> {
    fn table(&self, dataset: &mut DatasetBuilder, by_type: &[f32]) {
        let (spots, types, mut words) = (self.spots.len(), self.types.len(), Vec::with_capacity(by_type.len()));
        (0..spots).for_each(|spot| words.extend(by_type[spot..].iter().step_by(spots).map(|x| x.to_le_bytes())));
        let dataset = dataset.with_raw_data(make_f32_type(), words.into_flattened(), by_type.len() as u64);
        encode(dataset.with_shape(&[spots as u64, types as u64]), "array");
    }

    pub fn write(&self) -> Result<Vec<u8>, hdf5_pure::Error> {
        let mut file = new_file();
        self.table(file.create_dataset("X"), self.fractions);
        add_frame(&mut file, "obs", self.spots, &self.columns);
        add_frame(&mut file, "var", self.types, &[]);

        let [mut layers, mut obsm] =
            ["layers", "obsm"].map(|name| encode_group(file.create_group(name), "dict", "0.1.0"));
        self.layers.iter().for_each(|(name, layer)| self.table(layers.create_dataset(name), layer));
        file.add_group(layers.finish());
        self.table(obsm.create_dataset("fractions"), self.fractions);
        let is_plain =
            |name: &str| name.starts_with(char::is_alphabetic) && !name.contains(['/', '\0']) && name != "fractions";
        for (name, points) in self.coordinates.iter().filter(|(name, _)| is_plain(name)) {
            numbers(obsm.create_dataset(name), points.as_flattened(), &[points.len(), 2]);
        }
        file.add_group(obsm.finish());

        // Growing by doubling would need more memory than a browser has.
        let numbers = (2 + self.layers.len()) * self.types.len() + self.columns.len() + 2 * self.coordinates.len();
        let names: usize = self.spots.iter().map(|name| name.len() + 40).sum();
        let mut written = Vec::with_capacity(4 * numbers * self.spots.len() + names + (1 << 20));
        file.finish_to(&mut written)?;
        Ok(written)
    }
}
