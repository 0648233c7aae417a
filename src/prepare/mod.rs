//! From raw tumour cells to a labelled reference, one step a file.

mod edits;
mod findings;
mod quality;
mod settings;

pub use edits::{ClusterEdits, Edits, Fingerprint, Treatment};
pub use findings::{ClusterSummary, CopyNumberMap, Grouping, LaneDoublets, Malignancy, Score, StemCluster, StemReport};
pub use quality::{Dropped, Measures, Tally};
pub use settings::{KNOBS, Knob, Settings, Step};
