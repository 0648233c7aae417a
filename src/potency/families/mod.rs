//! The five kinds of classifier that the ACSCeND paper compared. Their settings are fixed, near the usual defaults.

mod logistic;
mod perceptron;
mod tree;
mod woods;

use ndarray::Array2;
use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::{Chances, State};
use crate::stats::vectors::dot;
use tree::Tree;

/// The simplest comes first, and wins a tie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    LogisticRegression,
    DecisionTree,
    RandomForest,
    Perceptron,
    BoostedTrees,
}

pub(super) struct Examples {
    /// A row for each.
    pub features: Array2<f32>,
    pub states: Vec<State>,
    /// They sum to 1.
    pub weights: Vec<f32>,
}

/// For each output, a weight for each input and then a bias.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Layer(Vec<Vec<f32>>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Classifier {
    Linear(Layer),
    /// With ELU between the two.
    TwoLayers([Layer; 2]),
    /// Their leaves are probabilities, which are averaged.
    Voting(Vec<Tree>),
    /// Their leaves are summed into logits.
    Boosted(Vec<Tree>),
}

impl Family {
    pub const ALL: [Self; 5] =
        [Self::LogisticRegression, Self::DecisionTree, Self::RandomForest, Self::Perceptron, Self::BoostedTrees];

    pub fn title(self) -> &'static str {
        ["logistic regression", "decision tree", "random forest", "multilayer perceptron", "boosted trees"]
            [self as usize]
    }

    pub(super) fn fit(self, examples: &Examples, rng: ChaCha8Rng) -> Classifier {
        match self {
            Self::LogisticRegression => Classifier::Linear(logistic::fit(examples)),
            Self::DecisionTree => Classifier::Voting(vec![woods::single(examples, rng)]),
            Self::RandomForest => Classifier::Voting(woods::forest(examples, rng)),
            Self::Perceptron => Classifier::TwoLayers(perceptron::fit(examples, rng)),
            Self::BoostedTrees => Classifier::Boosted(woods::boosted(examples, rng)),
        }
    }
}

impl Layer {
    fn output(&self, unit: usize, inputs: &[f32]) -> f32 {
        dot(&self.0[unit][..inputs.len()], inputs) + self.0[unit][inputs.len()]
    }

    fn chances(&self, inputs: &[f32]) -> Chances {
        Chances::from_logits(std::array::from_fn(|state| self.output(state, inputs)))
    }

    fn has_shape(&self, inputs: usize, outputs: usize) -> bool {
        self.0.len() == outputs && self.0.iter().all(|unit| unit.len() == inputs + 1)
    }
}

impl Classifier {
    pub fn chances(&self, features: &[f32]) -> Chances {
        match self {
            Self::Linear(layer) => layer.chances(features),
            Self::TwoLayers([hidden, last]) => {
                let sums = (0..hidden.0.len()).map(|unit| hidden.output(unit, features));
                last.chances(&Vec::from_iter(sums.map(|sum| if sum > 0.0 { sum } else { libm::expm1f(sum) })))
            }
            Self::Voting(trees) => Chances::mean(trees.iter().map(|tree| Chances(tree.leaf(features)))),
            Self::Boosted(trees) => {
                let add = |sums: [f32; 4], leaf: [f32; 4]| std::array::from_fn(|state| sums[state] + leaf[state]);
                Chances::from_logits(trees.iter().map(|tree| tree.leaf(features)).fold([0.0; 4], add))
            }
        }
    }

    /// Whether it can be applied to this many features. A model may come from any file.
    pub fn is_sound(&self, features: usize) -> bool {
        match self {
            Self::Linear(layer) => layer.has_shape(features, 4),
            Self::TwoLayers([hidden, last]) => {
                hidden.has_shape(features, hidden.0.len()) && last.has_shape(hidden.0.len(), 4)
            }
            Self::Voting(trees) | Self::Boosted(trees) => {
                !trees.is_empty() && trees.iter().all(|tree| tree.is_sound(features))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Points in a square, of which two features decide the state and four are noise.
    fn simulated(count: usize, state: fn(f32, f32) -> usize, rng: &mut ChaCha8Rng) -> Examples {
        let features = Array2::from_shape_simple_fn((count, 6), || rng.random_range(-2.0..2.0));
        let states = features.rows().into_iter().map(|row| State::ALL[state(row[1], row[4])]).collect();
        Examples { features, states, weights: vec![1.0 / count as f32; count] }
    }

    fn accuracy(family: Family, state: fn(f32, f32) -> usize) -> f32 {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let [taught, unseen] = [2_000, 500].map(|count| simulated(count, state, &mut rng));
        let classifier = family.fit(&taught, rng);
        assert!(classifier.is_sound(6) && !classifier.is_sound(2));
        let calls = unseen.features.rows().into_iter().map(|row| classifier.chances(&row.to_vec()).call());
        calls.zip(unseen.states).filter(|(call, state)| *call == Some(*state)).count() as f32 / 500.0
    }

    #[test]
    fn every_family_learns_quadrants_and_only_the_linear_one_misses_a_ring() {
        for family in Family::ALL {
            let quadrants = accuracy(family, |x, y| 2 * usize::from(x > 0.0) + usize::from(y > 0.0));
            let ring = accuracy(family, |x, y| usize::from(x * x + y * y > 2.5));
            let is_linear = family == Family::LogisticRegression;
            assert!(quadrants > 0.9 && (ring > 0.85) != is_linear, "{family:?}: {quadrants} {ring}");
        }
    }
}
