//! The paper's balanced ensemble: eight classifiers, each with its own eighth of the largest state and all of the rest.

use std::collections::BTreeMap;

use ndarray::Array2;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::families::{Classifier, Examples};
use super::study::Study;
use super::{Chances, Family, State};

const MEMBERS: usize = 8;
const DOUBTFUL_WEIGHT: f32 = 0.5;

/// A study with its features: for each depth, a row for each cell.
#[derive(Clone, Copy)]
pub(super) struct Described<'a> {
    pub study: &'a Study,
    pub features: &'a [Vec<Vec<f32>>],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ensemble(Vec<Classifier>);

/// One cell to learn from.
#[derive(Clone, Copy)]
struct Case {
    state: State,
    study: usize,
    cell: usize,
}

impl Ensemble {
    pub fn fit(family: Family, studies: &[Described], seed: u32) -> Self {
        let mut by_state: [Vec<Case>; 4] = Default::default();
        for (study, described) in studies.iter().enumerate() {
            for (state, cells) in State::ALL.into_iter().zip(described.study.taught_by_state()) {
                by_state[state as usize].extend(cells.into_iter().map(|cell| Case { state, study, cell }));
            }
        }
        by_state.sort_by_key(Vec::len);
        let [smaller @ .., largest] = &by_state;
        let member = |member: usize| {
            let parts = MEMBERS.min(largest.len());
            let own = largest.iter().skip(member % parts).step_by(parts);
            let mut rng = ChaCha8Rng::seed_from_u64(seed.into());
            rng.set_stream(member as u64);
            family.fit(&examples(&Vec::from_iter(smaller.iter().flatten().chain(own).copied()), studies), rng)
        };
        Self((0..MEMBERS).into_par_iter().map(member).collect())
    }

    pub fn chances(&self, features: &[f32]) -> Chances {
        Chances::mean(self.0.iter().map(|member| member.chances(features)))
    }

    pub fn is_sound(&self, features: usize) -> bool {
        (1..=MEMBERS).contains(&self.0.len()) && self.0.iter().all(|member| member.is_sound(features))
    }
}

/// Each state weighs the same, and within it each study, less its doubts.
fn examples(cases: &[Case], studies: &[Described]) -> Examples {
    let mut sizes = BTreeMap::new();
    cases.iter().for_each(|case| *sizes.entry((case.state, case.study)).or_insert(0.0) += 1.0);
    let weight = |case: &Case| {
        let is_doubtful = studies[case.study].study.is_doubtful[case.cell];
        (if is_doubtful { DOUBTFUL_WEIGHT } else { 1.0 }) / sizes[&(case.state, case.study)]
    };
    let mut totals = [0.0; 4];
    cases.iter().for_each(|case| totals[case.state as usize] += weight(case));

    let rows = Vec::from_iter(cases.iter().flat_map(|case| {
        let weight = weight(case) / totals[case.state as usize];
        studies[case.study].features.iter().map(move |depth| (&depth[case.cell], case.state, weight))
    }));
    let total: f32 = rows.iter().map(|row| row.2).sum();
    Examples {
        features: Array2::from_shape_fn((rows.len(), rows[0].0.len()), |(row, feature)| rows[row].0[feature]),
        states: rows.iter().map(|row| row.1).collect(),
        weights: rows.iter().map(|row| row.2 / total).collect(),
    }
}
