//! Bulk: the make-up of each sample of a cohort, and the expression of each type in it.
//!
//! [`Cells`] become [`Profiles`], against which a [`Cohort`] is put on one scale. [`estimate`] then fits it by
//! `auto` or by ACSCeND's network. `docs/bulk-methods.md` describes the methods.

mod auto;
mod cells;
mod cohort;
mod design;
mod expression;
mod network;
mod profiles;
mod pseudobulks;
mod self_test;
mod settings;
mod units;

use ndarray::{Array2, s};

pub use auto::{Marker, Match};
pub use cells::{Cells, is_used};
pub use cohort::Cohort;
pub use expression::Expression;
pub use network::Trained;
pub use profiles::Profiles;
pub use self_test::SelfTest;
pub use settings::{KNOBS, Method, Settings};
pub use units::Units;

use crate::atlas::Atlas;
use crate::compute::{Device, Halt};
use crate::data::{Cancelled, Monitor, OutOfRange, limits, text};

/// Of a type, on average, for mixing pseudobulks.
const LEAST_CELLS: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum BulkError {
    #[error(transparent)]
    Setting(#[from] OutOfRange),
    #[error("Bulk needs at least two cell types. Keep more of them, or choose another label column.")]
    OneType,
    #[error("Bulk takes {} cell types at most, and there are {}. Merge some, or choose a coarser label column.", limits::BULK_TYPES, text::number(*.0))]
    ManyTypes(usize),
    #[error(
        "{0} mixes single cells, and this reference has too few for each type. Only auto works with a signature matrix."
    )]
    NeedsCells(&'static str),
    #[error("No gene tells the reference's types apart.")]
    NoMarkers,
    #[error(transparent)]
    Halt(#[from] Halt),
}

impl From<Cancelled> for BulkError {
    fn from(cancelled: Cancelled) -> Self {
        Self::Halt(cancelled.into())
    }
}

/// Whether types with these numbers of cells can be mixed into pseudobulks.
pub fn are_cells(sizes: &[usize]) -> bool {
    sizes.iter().sum::<usize>() >= LEAST_CELLS * sizes.len()
}

/// A row for each sample.
pub struct Estimate {
    /// Shares of the cells: the types, then Others.
    pub fractions: Array2<f32>,
    /// The ends of a 90% interval for each fraction. The network has none.
    pub ends: Option<[Array2<f32>; 2]>,
    pub matches: Vec<Match>,
    pub markers: Vec<Marker>,
    /// The RNA in a cell of each type, relative to the types' mean.
    pub content: Vec<f32>,
    /// The warning that the reference is of some other tissue, if it is.
    pub unfit: Option<String>,
    /// Which types were taken to be malignant.
    pub tumour_note: Option<String>,
    /// Whether Others rests on the atlas.
    pub uses_atlas: bool,
    /// Otherwise Others is zero throughout.
    pub measures_others: bool,
    pub network: Option<Trained>,
}

impl Estimate {
    /// Whether a sample belongs in figures and statistics. One that is nearly all Others does, if Others is measured.
    pub fn counts(&self, sample: usize) -> bool {
        self.measures_others || self.matches[sample].is_sound()
    }
}

pub async fn estimate(
    cells: &Cells,
    profiles: &Profiles,
    cohort: &Cohort,
    atlas: &Atlas,
    settings: &Settings,
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<Estimate, BulkError> {
    settings.check(&cells.reference.type_sizes())?;
    // The network answers for any sample at all, so `auto` judges the match for it too.
    let mut estimate = auto::estimate(cells, profiles, cohort, atlas, device, monitor).await?;
    if settings.method == Method::Acscend {
        let (fractions, trained) = network::estimate(cells, profiles, cohort, settings, device, monitor).await?;
        estimate.fractions.fill(0.0);
        estimate.fractions.slice_mut(s![.., ..-1]).assign(&fractions);
        estimate = Estimate {
            ends: None,
            tumour_note: None,
            uses_atlas: false,
            measures_others: false,
            network: Some(trained),
            ..estimate
        };
    }
    Ok(estimate)
}
