//! How well a score tells positive cases from negative ones, at every threshold.

/// A receiver operating characteristic, as from scikit-learn's `roc_curve` and `roc_auc_score`.
#[derive(Clone, Debug, PartialEq)]
pub struct Roc {
    /// The chance that a positive case outscores a negative one. A tie counts as a half.
    pub area: f64,
    pub positives: usize,
    pub negatives: usize,
    /// From the origin to (1, 1), with a point for each distinct score.
    pub points: Vec<RocPoint>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RocPoint {
    /// Cases that score this or more are called positive.
    pub threshold: f32,
    pub false_rate: f64,
    pub true_rate: f64,
}

impl Roc {
    /// Takes each case's score and whether it is positive, and leaves out NaN. `None` unless both kinds remain.
    pub fn of(cases: impl IntoIterator<Item = (f32, bool)>) -> Option<Self> {
        let mut cases: Vec<_> = cases.into_iter().filter(|(score, _)| !score.is_nan()).collect();
        cases.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let positives = cases.iter().filter(|(_, positive)| *positive).count();
        let negatives = cases.len() - positives;
        if positives == 0 || negatives == 0 {
            return None;
        }
        let mut points = vec![RocPoint { threshold: f32::INFINITY, false_rate: 0.0, true_rate: 0.0 }];
        let (mut called, mut found) = (0, 0);
        for tied in cases.chunk_by(|a, b| a.0 == b.0) {
            called += tied.len();
            found += tied.iter().filter(|(_, positive)| *positive).count();
            points.push(RocPoint {
                threshold: tied[0].0,
                false_rate: (called - found) as f64 / negatives as f64,
                true_rate: found as f64 / positives as f64,
            });
        }
        let trapezium = |[a, b]: &[RocPoint; 2]| (b.false_rate - a.false_rate) * (a.true_rate + b.true_rate) / 2.0;
        Some(Self { area: points.array_windows().map(trapezium).sum(), positives, negatives, points })
    }

    /// Points of the curve, such that those left out lie within `step` of a kept one along each axis.
    pub fn outline(&self, step: f64) -> Vec<RocPoint> {
        let square = |point: &RocPoint| [point.false_rate, point.true_rate].map(|rate| (rate / step) as u64);
        let runs = self.points.chunk_by(|a, b| square(a) == square(b));
        // Both ends of a run stay, since a long step of ties may start at either.
        let mut outline: Vec<_> = runs.flat_map(|run| [run[0], run[run.len() - 1]]).collect();
        outline.dedup();
        outline
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tie_counts_as_a_half() {
        let roc = Roc::of([(0.9, true), (0.4, true), (0.4, false), (0.1, false), (f32::NAN, true)]).unwrap();
        assert_eq!((roc.area, roc.positives, roc.points.len()), (0.875, 2, 4));
        assert_eq!(Roc::of([(0.9, true), (f32::NAN, false)]), None);
    }
}
