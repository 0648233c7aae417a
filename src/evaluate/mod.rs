//! Checks of a finished map that need no true fractions: those of the spSeudoMap paper.
//!
//! Each works on the fitted spots alone. `docs/evaluation.md` says how to read them.

mod absent_markers;
mod agreement;
mod correlation;
mod expected;
mod regions;
mod sweep;

use ndarray::ArrayView1;

use crate::data::{Cancelled, OTHERS};
pub use absent_markers::AbsentMarkers;
pub use agreement::{Agreement, agreement};
pub use correlation::correlations;
pub use expected::{Expectation, Home};
pub use regions::Regions;
pub use sweep::{SWEPT, Sweep, SweepScore, Swept};

#[derive(Debug, thiserror::Error)]
pub enum EvaluationError {
    #[error("The regions must be two or more, each with a fitted spot, and there {}.", match .0 { 0 => "are none", _ => "is one" })]
    FewRegions(usize),
    #[error("There are {0} regions, more than the limit of {most}.", most = Regions::MOST)]
    ManyRegions(usize),
    #[error("No type can be scored against its expected regions. {0}")]
    NothingExpected(String),
    #[error("This map has no {OTHERS}, since CellDART allows for no absent types. Map with auto or spSeudoMap.")]
    NoOthers,
    #[error(
        "No type of the full reference counts as absent. Give a reference that also has the types that this map lacks."
    )]
    NoneAbsent,
    #[error(
        "All the full reference's types count as absent, which leaves none to compare them with. Say which are absent."
    )]
    AllAbsent,
    #[error("No gene of the slide is significantly higher in the absent types than in the rest of the full reference.")]
    NoMarkers,
    #[error("The sweep would take {0} runs, more than the limit of {most}.", most = Sweep::MOST_RUNS)]
    LongSweep(usize),
    #[error(transparent)]
    Settings(#[from] crate::spatial::SettingsError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// The values of the spots that have a number on both sides.
fn paired<'a>(x: impl Into<ArrayView1<'a, f32>>, y: impl Into<ArrayView1<'a, f32>>) -> (Vec<f64>, Vec<f64>) {
    let pairs = x.into().into_iter().zip(y.into()).filter(|(x, y)| !x.is_nan() && !y.is_nan());
    pairs.map(|(&x, &y)| (f64::from(x), f64::from(y))).unzip()
}
