//! How much spSeudoMap's map depends on its four main settings.

use serde::{Deserialize, Serialize};

use super::{EvaluationError, Home, Regions, paired};
use crate::data::Fractions;
use crate::spatial::{KNOBS, Knob, Method, Settings, SettingsError};
use crate::stats::{Spread, spearman};

/// A setting that a sweep varies.
pub struct Swept {
    /// As in the paper.
    pub symbol: &'static str,
    pub title: &'static str,
    knob: &'static str,
    pub usual_values: &'static [f64],
}

pub const SWEPT: [Swept; 4] = [
    Swept { symbol: "n", title: "Markers per type (n)", knob: "markers", usual_values: &[10.0, 20.0, 40.0, 80.0] },
    Swept { symbol: "ratio", title: "Marker ratio", knob: "marker_ratio", usual_values: &[1.0, 2.0, 4.0] },
    Swept { symbol: "M", title: "Missing fraction (M)", knob: "missing_fraction", usual_values: &[0.3, 0.6, 0.9] },
    Swept { symbol: "s", title: "Its spread (s)", knob: "missing_sd", usual_values: &[0.05, 0.1, 0.2] },
];

impl Swept {
    pub fn knob(&self) -> &'static Knob {
        KNOBS.iter().find(|knob| knob.name == self.knob).expect("each is a setting")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    /// For each of [`SWEPT`]. One without values stays as it is.
    pub values: [Vec<f64>; 4],
    /// Otherwise each run changes one setting.
    pub every_combination: bool,
}

impl Default for Sweep {
    fn default() -> Self {
        Self { values: SWEPT.map(|swept| swept.usual_values.to_vec()), every_combination: false }
    }
}

impl Sweep {
    pub const MOST_RUNS: usize = 500;

    /// Takes numbers with commas or spaces between them. [`Self::runs`] refuses anything else.
    pub fn from_lists(lists: [String; 4], every_combination: bool) -> Self {
        let values = lists.map(|list| {
            let words = list.split([',', ';', ' ']).filter(|word| !word.is_empty());
            words.map(|word| word.parse().unwrap_or(f64::INFINITY)).collect()
        });
        Self { values, every_combination }
    }

    /// What a sweep varies, for a map that was made with `settings`.
    pub fn start(settings: &Settings) -> Settings {
        settings.rebased(Method::SpSeudoMap, settings.preset)
    }

    /// The settings of each run, starting with `start` itself. No two are equal.
    pub fn runs(&self, start: &Settings) -> Result<Vec<Settings>, EvaluationError> {
        let sizes = self.values.iter().map(Vec::len);
        let most = match self.every_combination {
            true => sizes.fold(1, |runs: usize, size| runs.saturating_mul(size.max(1))),
            false => sizes.sum(),
        };
        if most > Self::MOST_RUNS {
            return Err(EvaluationError::LongSweep(most));
        }
        let (mut runs, mut grid) = (vec![start.clone()], vec![start.clone()]);
        for (swept, values) in SWEPT.iter().zip(&self.values).filter(|(_, values)| !values.is_empty()) {
            let mut varied = Vec::new();
            for (from, &value) in grid.iter().flat_map(|from| values.iter().map(move |value| (from, value))) {
                let mut settings = from.clone();
                swept.knob().set(&mut settings, Some(value)).map_err(SettingsError::from)?;
                varied.push(settings);
            }
            if self.every_combination { grid = varied } else { runs.extend(varied) }
        }
        let mut distinct = Vec::new();
        for settings in runs.into_iter().chain(grid) {
            if !distinct.contains(&settings) {
                distinct.push(settings);
            }
        }
        Ok(distinct)
    }
}

/// What one run of a sweep gave.
pub struct SweepScore {
    /// For each of the homes, if there are any.
    pub aurocs: Vec<f32>,
    /// Each type's Spearman correlation with the map that is being evaluated.
    pub agreements: Vec<f32>,
    pub mean_of_others: f32,
}

impl SweepScore {
    /// `run` has the types of `map` in their order, and `Others` last.
    pub fn of(run: &Fractions, map: &Fractions, expected: Option<(&Regions, &[Home])>) -> Self {
        let aurocs = expected.into_iter().flat_map(|(regions, homes)| {
            let roc = move |home: &Home| regions.roc(run.values.column(home.cell_type), &home.regions);
            homes.iter().map(move |home| roc(home).map_or(f32::NAN, |roc| roc.area as f32))
        });
        let agreements = run.values.columns().into_iter().zip(map.values.columns()).map(|(run, map)| {
            let (run, map) = paired(run, map);
            spearman(&run, &map).unwrap_or(f64::NAN) as f32
        });
        let others = run.values.column(run.types.len() - 1);
        Self {
            aurocs: aurocs.collect(),
            agreements: agreements.collect(),
            mean_of_others: Spread::of(others.iter().copied()).mean,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn varies_one_setting_at_a_time_or_all_together() {
        let start = Settings { missing_fraction: Some(0.5), ..Settings::default() };
        let mut sweep = Sweep { values: [vec![20.0, 40.0], vec![], vec![0.3, 0.3], vec![]], every_combination: false };
        let pairs = |sweep: &Sweep| {
            Vec::from_iter(sweep.runs(&start).unwrap().iter().map(|run| (run.markers, run.missing_fraction.unwrap())))
        };
        assert_eq!(pairs(&sweep), [(40, 0.5), (20, 0.5), (40, 0.3)]);
        sweep.every_combination = true;
        assert_eq!(pairs(&sweep), [(40, 0.5), (20, 0.3), (40, 0.3)]);
        sweep.values[3] = vec![7.0];
        assert!(sweep.runs(&start).unwrap_err().to_string().contains("must be a number from 0 to 1"));
        sweep.values = [(); 4].map(|()| vec![1.0; 5]);
        assert!(matches!(sweep.runs(&start), Err(EvaluationError::LongSweep(625))));
    }
}
