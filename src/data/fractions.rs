//! The make-up of each spot.

use ndarray::Array2;

/// The column for all cell types that the reference lacks.
pub const OTHERS: &str = "Others";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfitted {
    NoCounts,
    NoPanelCounts,
}

impl Unfitted {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NoCounts => "no counts",
            Self::NoPanelCounts => "no counts in the marker genes",
        }
    }
}

/// Spots by types. A row sums to 1, or is NaN where the spot could not be fitted.
#[derive(Clone, Debug)]
pub struct Fractions {
    pub types: Vec<String>,
    pub values: Array2<f32>,
}

impl Fractions {
    pub fn is_fitted(&self, spot: usize) -> bool {
        !self.values[[spot, 0]].is_nan()
    }
}
