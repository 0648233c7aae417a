//! One reader or writer for each file format.
//!
//! [`open`] turns the files that a user gave into a [`Dataset`]: names, labels and positions in
//! memory, and a matrix that stays in the file and is read by range, a block at a time.

mod annotations;
mod choices;
pub mod csv_output;
mod dataset;
mod delimited;
mod error;
mod features;
mod h5ad;
mod hdf5;
pub mod image;
mod matrix;
mod matrix_market;
mod samples;
mod source;
mod space_ranger;
mod tenx_h5;
mod values;

pub use annotations::{Annotations, LabelColumn};
pub use choices::{Answers, Choice, Topic};
pub use dataset::{Dataset, GeneNames};
pub use delimited::read_names;
pub use error::{Problem, ReadError};
pub use matrix::Triplet;
pub use samples::{open, sample_names};
#[cfg(not(target_arch = "wasm32"))]
pub use source::files_at;
pub use source::{Bytes, InputFile};
pub use values::ValueKind;
