//! A tree whose leaves hold a value for each state.
//!
//! A split lowers the weighted squared error of the targets most, which for targets of 0 and 1 is Gini's criterion.
//! Features are cut into bins once, so a level of the tree costs one pass over the examples.

use ndarray::ArrayView2;
use rand::rngs::ChaCha8Rng;
use rand::seq::index::sample;
use serde::{Deserialize, Serialize};

const BINS: usize = 64;
/// Of all the weight.
const LIGHTEST_LEAF: f32 = 0.003;

/// The root comes first, and the lower side of a split follows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::potency) struct Tree(Vec<Node>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Node {
    Split { feature: usize, from: f32, upper: usize },
    Leaf([f32; 4]),
}

impl Tree {
    pub fn leaf(&self, features: &[f32]) -> [f32; 4] {
        let mut place = 0;
        loop {
            place = match self.0[place] {
                Node::Leaf(values) => return values,
                Node::Split { feature, from, upper } if features[feature] >= from => upper,
                Node::Split { .. } => place + 1,
            };
        }
    }

    /// Whether every path ends in a leaf.
    pub fn is_sound(&self, features: usize) -> bool {
        let leads_on = |(place, node): (usize, &Node)| match *node {
            Node::Split { feature, upper, .. } => feature < features && upper > place && upper < self.0.len(),
            Node::Leaf(_) => true,
        };
        !self.0.is_empty() && self.0.iter().enumerate().all(leads_on)
    }
}

/// One feature of every example.
pub struct Binned {
    bins: Vec<u8>,
    low: f32,
    width: f32,
}

impl Binned {
    pub fn all(features: ArrayView2<f32>) -> Vec<Self> {
        let bin = |values: ndarray::ArrayView1<f32>| {
            let (low, high) =
                values.fold((f32::MAX, f32::MIN), |(low, high), &value| (low.min(value), high.max(value)));
            let width = (high - low).max(1e-6) / BINS as f32;
            Self {
                bins: values.iter().map(|value| (((value - low) / width) as u8).min(BINS as u8 - 1)).collect(),
                low,
                width,
            }
        };
        features.columns().into_iter().map(bin).collect()
    }
}

/// Each target times the weight, and then the weight.
pub type Sums = [f32; 5];

fn add(sums: Sums, more: &Sums) -> Sums {
    std::array::from_fn(|at| sums[at] + more[at])
}

fn merit(sums: Sums) -> f32 {
    sums[..4].iter().map(|sum| sum * sum).sum::<f32>() / sums[4]
}

pub struct Grower<'a> {
    pub features: &'a [Binned],
    /// For each example. One of no weight is left out.
    pub targets: &'a [Sums],
    pub depth: usize,
    /// The features that a split chooses from, drawn anew each time.
    pub tried: usize,
    /// Multiplies each leaf's mean.
    pub rate: f32,
}

impl Grower<'_> {
    pub fn grow(&self, rng: &mut ChaCha8Rng) -> Tree {
        let mut nodes = Vec::new();
        self.branch((0..self.targets.len()).filter(|&row| self.targets[row][4] > 0.0).collect(), 0, &mut nodes, rng);
        Tree(nodes)
    }

    fn branch(&self, rows: Vec<usize>, depth: usize, nodes: &mut Vec<Node>, rng: &mut ChaCha8Rng) {
        let (total, place) = (rows.iter().fold([0.0; 5], |sums, &row| add(sums, &self.targets[row])), nodes.len());
        nodes.push(Node::Leaf(std::array::from_fn(|state| self.rate * total[state] / total[4].max(1e-12))));
        let Some((feature, bin)) = (depth < self.depth).then(|| self.best_split(&rows, total, rng)).flatten() else {
            return;
        };
        let Binned { bins, low, width } = &self.features[feature];
        let (lower, higher) = rows.into_iter().partition(|&row| usize::from(bins[row]) < bin);
        self.branch(lower, depth + 1, nodes, rng);
        nodes[place] = Node::Split { feature, from: low + width * bin as f32, upper: nodes.len() };
        self.branch(higher, depth + 1, nodes, rng);
    }

    /// The feature, and the first bin of the upper side.
    fn best_split(&self, rows: &[usize], total: Sums, rng: &mut ChaCha8Rng) -> Option<(usize, usize)> {
        let (mut best, mut most) = (None, merit(total) + 1e-6);
        for feature in sample(rng, self.features.len(), self.tried.min(self.features.len())) {
            let (bins, mut sums, mut lower) = (&self.features[feature].bins, [[0.0; 5]; BINS], [0.0; 5]);
            for &row in rows {
                let sums = &mut sums[usize::from(bins[row]) % BINS];
                *sums = add(*sums, &self.targets[row]);
            }
            for (bin, sums) in (1..).zip(&sums).filter(|(_, sums)| sums[4] > 0.0) {
                lower = add(lower, sums);
                let upper: Sums = std::array::from_fn(|at| total[at] - lower[at]);
                if lower[4].min(upper[4]) >= LIGHTEST_LEAF && merit(lower) + merit(upper) > most {
                    (best, most) = (Some((feature, bin)), merit(lower) + merit(upper));
                }
            }
        }
        best
    }
}
