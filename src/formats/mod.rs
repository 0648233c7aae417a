//! One reader or writer for each file format.
//!
//! [`open`] turns the files that a user gave into a [`Dataset`]: names, labels and positions in
//! memory, and a matrix that stays in the file and is read by range, a block at a time.

mod annotations;
mod archive;
mod bins;
mod choices;
mod contents;
pub mod csv_output;
mod dataset;
mod delimited;
#[cfg(not(target_arch = "wasm32"))]
mod disk;
mod error;
mod features;
mod h5ad;
mod h5ad_output;
mod hdf5;
pub mod image;
mod kind;
mod loom;
mod matrix;
mod matrix_market;
mod opening;
mod paged;
mod potency_model;
pub mod project_file;
mod r;
mod samples;
mod sidecars;
mod source;
mod stream;
mod table;
mod tenx_h5;
mod values;
mod zip_output;

pub use annotations::{ALL_SECTIONS, Annotations, LabelColumn};
pub use bins::with_bin_size;
pub use choices::{Answers, Choice, Topic};
pub use dataset::Dataset;
pub use delimited::read_names;
#[cfg(not(target_arch = "wasm32"))]
pub use disk::files_at;
pub use error::{Problem, ReadError};
pub use h5ad_output::{CellsOutput, H5adOutput, ObsColumn};
pub use opening::{open, sample_names};
pub use potency_model::{read_model, write_model};
pub use source::{Bytes, ComingChecksum, InputFile, Preloading};
pub use table::marker_sets::read_marker_sets;
pub use table::network::read_network;
pub use table::regions::{read_expected, read_spot_labels};
pub use table::sample_data::{SampleColumn, SampleData, read_sample_data};
pub use values::ValueKind;
pub use zip_output::zip;
