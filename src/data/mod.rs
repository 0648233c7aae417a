//! What every layer shares: counts, genes, labels, slides, fractions and progress.

pub mod blocks;
pub mod cell_types;
mod counts;
mod fractions;
pub mod genes;
mod knob;
mod label_meaning;
mod labels;
pub mod limits;
mod marker_set;
pub mod packed;
mod progress;
mod reference;
mod slide;
pub mod text;

pub use counts::{Counts, CountsBuilder, Entries, Entry, Triplet};
pub use fractions::{Fractions, OTHERS, Unfitted};
pub use knob::{Knob, OutOfRange};
pub(crate) use knob::{Number, knobs};
pub use label_meaning::Meaning;
pub use labels::Labels;
pub use marker_set::MarkerSet;
pub use progress::{Cancelled, LossPoint, Monitor, Portion, Silent, Stage, Validation};
pub use reference::Reference;
pub use slide::{Positions, Region, TissueImage};
