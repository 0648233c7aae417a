//! The three families of trees: one alone, a random forest, and gradient boosting.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::Examples;
use super::tree::{Binned, Grower, Sums, Tree};
use crate::potency::Chances;

const DEPTH: usize = 8;
/// In each of the ensemble's members.
const FOREST_TREES: usize = 16;
const ROUNDS: usize = 30;
const BOOSTED_DEPTH: usize = 3;
/// A leaf's mean error is about a fifth of its Newton step, so this is a learning rate of about 0.2.
const BOOSTING_RATE: f32 = 1.0;

/// Each example's state less what is `expected` of it, weighted by its weight times `copies`.
fn targets(
    examples: &Examples,
    expected: impl Fn(usize) -> [f32; 4],
    mut copies: impl FnMut(usize) -> f32,
) -> Vec<Sums> {
    let target = |row: usize| {
        let (weight, mut sums) = (examples.weights[row] * copies(row), [0.0; 5]);
        if weight > 0.0 {
            sums.iter_mut().zip(expected(row)).for_each(|(sum, expected)| *sum = -weight * expected);
            sums[examples.states[row] as usize] += weight;
            sums[4] = weight;
        }
        sums
    };
    (0..examples.states.len()).map(target).collect()
}

pub fn single(examples: &Examples, mut rng: ChaCha8Rng) -> Tree {
    let (features, targets) = (&Binned::all(examples.features.view()), &targets(examples, |_| [0.0; 4], |_| 1.0));
    Grower { features, targets, depth: DEPTH, tried: features.len(), rate: 1.0 }.grow(&mut rng)
}

pub fn forest(examples: &Examples, mut rng: ChaCha8Rng) -> Vec<Tree> {
    let (features, count) = (&Binned::all(examples.features.view()), examples.states.len());
    let tree = |_| {
        let mut copies = vec![0.0; count];
        (0..count).for_each(|_| copies[rng.random_range(0..count as u32) as usize] += 1.0);
        let targets = &targets(examples, |_| [0.0; 4], |row| copies[row]);
        Grower { features, targets, depth: DEPTH, tried: features.len().isqrt(), rate: 1.0 }.grow(&mut rng)
    };
    (0..FOREST_TREES).map(tree).collect()
}

/// Each round fits the errors of half the examples, with half the features.
pub fn boosted(examples: &Examples, mut rng: ChaCha8Rng) -> Vec<Tree> {
    let (features, mut logits) = (&Binned::all(examples.features.view()), vec![[0.0; 4]; examples.states.len()]);
    let round = |_| {
        let expected = |row: usize| Chances::from_logits(logits[row]).0;
        let targets = &targets(examples, expected, |_| 2.0 * f32::from(rng.random::<bool>()));
        let tried = features.len().div_ceil(2);
        let tree = Grower { features, targets, depth: BOOSTED_DEPTH, tried, rate: BOOSTING_RATE }.grow(&mut rng);
        for (row, logits) in logits.iter_mut().enumerate() {
            let leaf = tree.leaf(crate::stats::vectors::row(&examples.features, row));
            logits.iter_mut().zip(leaf).for_each(|(logit, step)| *logit += step);
        }
        tree
    };
    (0..ROUNDS).map(round).collect()
}
