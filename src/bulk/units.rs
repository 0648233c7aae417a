//! Recognises what a cohort's values measure. The fit does not rely on it.

use serde::{Deserialize, Serialize};

use crate::data::Counts;
use crate::stats::median;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Units {
    Counts,
    PerMillion,
    Microarray,
    Other,
}

impl Units {
    /// Of all the genes of a file, with any log undone.
    pub fn of(samples: &Counts) -> Self {
        let typical = |measure: &dyn Fn(usize) -> f32| median((0..samples.cells()).map(measure));
        let values = |sample| samples.row(sample).map(|entry| entry.value);
        // An array has a background, so even a silent gene is well above zero.
        let has_background = |sample| {
            let lowest = values(sample).fold(f32::MAX, f32::min);
            samples.row(sample).len() == samples.genes().len() && 200.0 * lowest > median(values(sample))
        };
        // A log that was undone leaves a large count far from whole.
        let is_whole = |value: f32| value > 500.0 || (value - value.round()).abs() < 0.01;
        let holds = |test: &dyn Fn(usize) -> bool| typical(&|sample| u8::from(test(sample)).into()) > 0.5;
        if holds(&|sample| values(sample).all(is_whole)) {
            Self::Counts
        } else if (0.95e6..1.01e6).contains(&typical(&|sample| samples.total(sample) as f32)) {
            Self::PerMillion
        } else if holds(&has_background) {
            Self::Microarray
        } else {
            Self::Other
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Counts => "counts",
            Self::PerMillion => "TPM or CPM",
            Self::Microarray => "microarray intensities",
            Self::Other => "FPKM, filtered TPM or other normalised values",
        }
    }
}
