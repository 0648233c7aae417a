//! From raw tumour cells to a labelled reference, one step a file. [`Pipeline`] runs the steps in order.

pub mod cluster;
mod clustering;
mod doublets;
mod edits;
mod error;
mod example;
mod findings;
mod labelling;
mod memo;
mod pipeline;
mod prepared;
mod quality;
mod settings;
mod stem;
mod typing;

pub use clustering::{Layout, cluster_spots};
pub use doublets::DOUBLETS_NEED;
pub use edits::{ClusterEdits, Edits, Fingerprint, Treatment};
pub use error::PrepareError;
pub use example::Example;
pub use findings::{ClusterSummary, CopyNumberMap, LaneDoublets, Malignancy, StemCluster, StemReport};
pub use labelling::{Labelled, Labelling, name_clusters};
pub use memo::Key;
pub use pipeline::{Inputs, Pipeline};
pub use prepared::{Filtered, Prepared, Stem};
pub use quality::{Dropped, Measures, Tally};
pub use settings::{KNOBS, Knob, Settings, Step};
pub use stem::{CANCERS, Cancer, StemCells, StemSearch, ucell};
pub use typing::{MALIGNANT, STEM_CELL, UNKNOWN, stem_cell_type, tally};
