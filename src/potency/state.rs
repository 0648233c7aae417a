//! The four states, and how their probabilities become a call and a score.

use serde::{Deserialize, Serialize};

pub const UNCERTAIN: &str = "uncertain";
/// A state is called if it is at least as likely as the three others together.
const LEAST_CHANCE: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Pluripotent,
    Multipotent,
    /// Bipotent too.
    Unipotent,
    Differentiated,
}

impl State {
    pub const ALL: [Self; 4] = [Self::Pluripotent, Self::Multipotent, Self::Unipotent, Self::Differentiated];

    /// As in files.
    pub fn key(self) -> &'static str {
        ["pluripotent", "multipotent", "unipotent", "differentiated"][self as usize]
    }

    /// Reads labels such as "Pluripotent-like" and "bi/unipotent".
    pub fn of_label(label: &str) -> Option<Self> {
        let letters = label.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        let starts = [
            &["pluripotent", "totipotent"][..],
            &["multipotent", "oligopotent"],
            &["unipotent", "bipotent", "biunipotent", "unibipotent"],
            &["differentiated", "mature"],
        ];
        Self::ALL.into_iter().find(|&state| starts[state as usize].iter().any(|start| letters.starts_with(start)))
    }
}

/// The probability of each of [`State::ALL`]. NaN for a cell that has too few genes to judge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chances(pub [f32; 4]);

impl Chances {
    pub const UNKNOWN: Self = Self([f32::NAN; 4]);

    pub(super) fn from_logits(logits: [f32; 4]) -> Self {
        let top = logits.into_iter().fold(f32::MIN, f32::max);
        let powers = logits.map(|logit| libm::expf(logit - top));
        let total: f32 = powers.iter().sum();
        Self(powers.map(|power| power / total))
    }

    pub fn mean(all: impl IntoIterator<Item = Self>) -> Self {
        let add = |(sums, count): ([f32; 4], f32), next: Self| {
            (std::array::from_fn(|state| sums[state] + next.0[state]), count + 1.0)
        };
        let (sums, count) = all.into_iter().fold(([0.0; 4], 0.0), add);
        Self(sums.map(|sum| sum / count))
    }

    /// `None` is uncertain.
    pub fn call(self) -> Option<State> {
        State::ALL.into_iter().find(|&state| self.0[state as usize] >= LEAST_CHANCE)
    }

    /// The expected state, from 0 for differentiated to 1 for pluripotent.
    pub fn score(self) -> f32 {
        let [pluripotent, multipotent, unipotent, _] = self.0;
        (3.0 * pluripotent + 2.0 * multipotent + unipotent) / 3.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_labels_and_calls_only_a_likely_state() {
        let read = ["Pluripotent-like", "Bi/Unipotent", "undifferentiated", "Oligodendrocyte"].map(State::of_label);
        assert_eq!(read, [Some(State::Pluripotent), Some(State::Unipotent), None, None]);
        let calls = [[0.1, 0.6, 0.2, 0.1], [0.0, 0.4, 0.3, 0.3], [f32::NAN; 4]].map(|chances| Chances(chances).call());
        assert_eq!(calls, [Some(State::Multipotent), None, None]);
        assert_eq!(Chances([0.5, 0.0, 0.0, 0.5]).score(), 0.5);
    }
}
