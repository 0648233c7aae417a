//! Writes h5ad, in AnnData's on-disk encoding 0.1.0.

mod cells;
mod fractions;

use hdf5_pure::{AttrValue, DatasetBuilder, EnumTypeBuilder, FileBuilder, GroupBuilder, make_i8_type};

use crate::data::Labels;
pub use cells::CellsOutput;
pub use fractions::H5adOutput;

/// One value for each row of a frame.
pub enum ObsColumn {
    Numbers(Vec<f32>),
    Flags(Vec<bool>),
    Labels(Labels),
}

fn encoding(kind: &str, version: &str) -> [(&'static str, AttrValue); 2] {
    [("encoding-type", AttrValue::String(kind.into())), ("encoding-version", AttrValue::String(version.into()))]
}

fn new_file() -> FileBuilder {
    let mut file = FileBuilder::new();
    encoding("anndata", "0.1.0").into_iter().for_each(|(name, value)| file.set_attr(name, value));
    file
}

fn encode_group(mut group: GroupBuilder, kind: &str, version: &str) -> GroupBuilder {
    encoding(kind, version).into_iter().for_each(|(name, value)| group.set_attr(name, value));
    group
}

fn encode(dataset: &mut DatasetBuilder, kind: &str) {
    encoding(kind, "0.2.0").into_iter().for_each(|(name, value)| _ = dataset.set_attr(name, value));
}

fn numbers(dataset: &mut DatasetBuilder, values: &[f32], shape: &[usize]) {
    encode(dataset.with_f32_data(values).with_shape(&Vec::from_iter(shape.iter().map(|&side| side as u64))), "array");
}

fn strings(dataset: &mut DatasetBuilder, texts: &[impl AsRef<str>]) {
    // HDF5's strings end at a NUL.
    let texts: Vec<_> = texts.iter().map(|text| text.as_ref().replace('\0', " ")).collect();
    encode(dataset.with_vlen_strings(&Vec::from_iter(texts.iter().map(String::as_str))), "string-array");
}

/// The columns have plain and distinct names.
fn add_frame(file: &mut FileBuilder, name: &str, rows: &[impl AsRef<str>], columns: &[(String, ObsColumn)]) {
    let mut frame = encode_group(file.create_group(name), "dataframe", "0.2.0");
    for (name, column) in columns {
        match column {
            ObsColumn::Numbers(values) => numbers(frame.create_dataset(name), values, &[values.len()]),
            ObsColumn::Flags(flags) => {
                // As h5py stores NumPy's booleans.
                let kind =
                    EnumTypeBuilder::with_base(make_i8_type()).i64_value("FALSE", 0).i64_value("TRUE", 1).build();
                let (kind, bytes) = (kind.expect("both values fit"), flags.iter().map(|&flag| flag.into()).collect());
                encode(frame.create_dataset(name).with_raw_data(kind, bytes, flags.len() as u64), "array");
            }
            ObsColumn::Labels(labels) => {
                let mut group = encode_group(frame.create_group(name), "categorical", "0.2.0");
                group.set_attr("ordered", AttrValue::I64(0));
                let codes = (0..rows.len()).map(|row| labels.code(row).map_or(-1, |code| code as i16));
                encode(group.create_dataset("codes").with_i16_data(&Vec::from_iter(codes)), "array");
                strings(group.create_dataset("categories"), labels.names());
                frame.add_group(group.finish());
            }
        }
    }
    let order = match columns {
        [] => AttrValue::F64Array(Vec::new()),
        _ => AttrValue::StringArray(columns.iter().map(|(name, _)| name.clone()).collect()),
    };
    frame.set_attr("_index", AttrValue::String("_index".into()));
    frame.set_attr("column-order", order);
    strings(frame.create_dataset("_index"), rows);
    file.add_group(frame.finish());
}
