//! The methods' parameters and presets.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::{KNOBS, SpatialError};
use crate::data::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Auto,
    SpSeudoMap,
    CellDart,
}

impl Method {
    pub fn title(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::SpSeudoMap => "spSeudoMap",
            Self::CellDart => "CellDART",
        }
    }

    /// Whether it trains a network on mixtures of single cells.
    pub fn needs_cells(self) -> bool {
        self != Self::Auto
    }

    /// Checks a reference by the number of cells of each type.
    pub fn accepts(self, type_sizes: &[usize]) -> Result<(), SpatialError> {
        match type_sizes {
            _ if self == Self::Auto && type_sizes.len() > limits::AUTO_TYPES => {
                Err(SpatialError::ManyTypes(type_sizes.len()))
            }
            _ if !self.needs_cells() => Ok(()),
            _ if type_sizes.iter().all(|&size| size == 1) => Err(SpatialError::NeedsCells(self)),
            [_] => Err(SpatialError::OneType(self)),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Brain,
    Tumour,
}

/// [`KNOBS`] explains each number and gives its range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub method: Method,
    /// The preset that the other values started from.
    pub preset: Preset,
    /// `None` takes it from `auto`.
    pub missing_fraction: Option<f64>,
    pub missing_sd: f64,
    pub markers: usize,
    pub marker_ratio: f64,
    /// 0 leaves it to `marker_ratio`.
    pub others_markers: usize,
    pub score_genes: usize,
    pub cells_per_pseudospot: usize,
    pub pseudospots: usize,
    pub epochs: usize,
    pub iterations: usize,
    pub batch_size: usize,
    pub learning_rate: f64,
    pub alpha: f64,
    pub alpha_lr: f64,
    pub hidden_units: usize,
    pub feature_units: usize,
    pub domain_units: usize,
    pub dropout: f64,
    pub seed: u32,
    /// Run the extractor again before updating the domain head, as the authors do.
    pub rerun_extractor: bool,
}

impl Settings {
    pub fn new(method: Method, preset: Preset) -> Self {
        let (markers, marker_ratio, cells_per_pseudospot) = match preset {
            Preset::Brain => (80, 4.0, 8),
            Preset::Tumour => (40, 2.0, 10),
        };
        Self {
            method,
            preset,
            missing_fraction: None,
            missing_sd: 0.1,
            markers: if method == Method::CellDart { 20 } else { markers },
            marker_ratio,
            others_markers: 0,
            score_genes: 20,
            cells_per_pseudospot,
            pseudospots: 20_000,
            epochs: 10,
            iterations: 3_000,
            batch_size: 512,
            learning_rate: 0.001,
            alpha: 0.6,
            alpha_lr: 5.0,
            hidden_units: 1024,
            feature_units: 64,
            domain_units: 32,
            dropout: 0.5,
            seed: 0,
            rerun_extractor: false,
        }
    }

    /// The same settings under another method or preset. Values that the user changed stay.
    pub fn rebased(&self, method: Method, preset: Preset) -> Self {
        let old_defaults = Self::new(self.method, self.preset);
        let mut rebased = Self { rerun_extractor: self.rerun_extractor, ..Self::new(method, preset) };
        for knob in KNOBS.iter().filter(|knob| knob.get(self) != knob.get(&old_defaults)) {
            (knob.store)(&mut rebased, knob.get(self));
        }
        rebased
    }

    pub fn pretraining_steps(&self) -> usize {
        (self.epochs * self.pseudospots).div_ceil(self.batch_size)
    }

    pub fn check(self) -> Result<CheckedSettings, SettingsError> {
        KNOBS.iter().try_for_each(|knob| knob.check(knob.get(&self)))?;
        if self.method.needs_cells() && self.epochs == 0 && self.iterations == 0 {
            return Err(SettingsError::NoTraining);
        }
        Ok(CheckedSettings(self))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Method::Auto, Preset::Tumour)
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SettingsError {
    #[error(transparent)]
    OutOfRange(#[from] crate::data::OutOfRange),
    #[error("With no epochs and no iterations, nothing would be trained.")]
    NoTraining,
}

/// Settings that are all in range.
#[derive(Clone, Debug)]
pub struct CheckedSettings(Settings);

impl Deref for CheckedSettings {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_preset_keeps_what_the_user_changed() {
        let changed = Settings { missing_fraction: Some(0.3), ..Settings::default() };
        let brain = changed.rebased(Method::SpSeudoMap, Preset::Brain);
        assert_eq!((brain.missing_fraction, brain.markers, brain.marker_ratio), (Some(0.3), 80, 4.0));
        assert_eq!(brain.rebased(Method::CellDart, Preset::Brain).markers, 20);
    }

    #[test]
    fn refuses_values_out_of_range() {
        assert!(Settings::default().check().is_ok());
        for missing_fraction in [-0.1, 47.0, f64::NAN].map(Some) {
            let error = Settings { missing_fraction, ..Settings::default() }.check().unwrap_err();
            assert_eq!(error.to_string(), "Missing fraction must be a number from 0 to 0.99.");
        }
    }
}
