//! How well calls match labels, study by study.

use super::ensemble::{Described, Ensemble};
use super::{Family, State};
use crate::stats::mean;

/// For each state, its cells that were called each state, and then uncertain. Doubtful labels are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Confusion(pub [[usize; 5]; 4]);

impl Confusion {
    /// Of a study's cells as they are: neither screened nor thinned.
    pub(super) fn of(ensemble: &Ensemble, Described { study, features }: Described) -> Self {
        let mut confusion = Self::default();
        for (cell, features) in features[0].iter().enumerate().filter(|(cell, _)| !study.is_doubtful[*cell]) {
            let call = ensemble.chances(features).call();
            confusion.0[study.states[cell] as usize][call.map_or(State::ALL.len(), |state| state as usize)] += 1;
        }
        confusion
    }

    /// `None` if the study has no such cells. An uncertain call counts as wrong.
    pub fn recall(&self, state: State) -> Option<f64> {
        let (calls, cells) = (self.0[state as usize], self.0[state as usize].iter().sum::<usize>());
        (cells > 0).then(|| calls[state as usize] as f64 / cells as f64)
    }
}

/// One study, as models that never saw it call it.
#[derive(Clone, Debug, PartialEq)]
pub struct HeldOut {
    pub study: String,
    /// For each of [`Family::ALL`].
    pub confusions: Vec<Confusion>,
    /// The family that did best among the other studies.
    pub chosen: Family,
}

impl HeldOut {
    /// `None` is the chosen family.
    pub fn confusion(&self, family: Option<Family>) -> Confusion {
        self.confusions[family.unwrap_or(self.chosen) as usize]
    }
}

/// Each state's recall, averaged over the studies that have it. NaN if none has.
pub fn mean_recalls(studies: impl Iterator<Item = Confusion> + Clone) -> [f64; 4] {
    State::ALL.map(|state| mean(studies.clone().filter_map(|confusion| confusion.recall(state))))
}

/// The mean over the states.
pub fn overall(recalls: [f64; 4]) -> f64 {
    mean(recalls.into_iter().filter(|recall| !recall.is_nan()))
}

/// `studies` has each study's confusion under each family.
pub(super) fn best_family(studies: &[&[Confusion]]) -> Family {
    let score = |family: Family| overall(mean_recalls(studies.iter().map(|own| own[family as usize])));
    Family::ALL.into_iter().fold(Family::ALL[0], |best, next| if score(next) > score(best) { next } else { best })
}
