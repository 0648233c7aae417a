//! Tells counts from normalised, logged and scaled values, by a sample of them.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::Problem;
use super::matrix::MatrixSource;
use crate::data::Triplet;
use crate::stats::{mean, mean_and_sd};

const SAMPLE: usize = 300_000;
/// Logged expression stays below this, and linear expression passes it somewhere.
pub(super) const MOST_LOGGED: f32 = 25.0;
/// The log2 of a bulk sample's top genes passes this. Their natural log would need values in the hundreds of thousands.
const LEAST_TOP_LOG2: f32 = 12.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueKind {
    Counts,
    /// Not whole, but proportional to expression: TPM, or decontaminated counts.
    Linear,
    Log,
    /// Centred on zero, so expression cannot be recovered.
    Scaled,
}

/// How to get from stored values back to linear ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scale {
    Linear,
    /// `log(1 + x)`, to the base whose natural log this is.
    Log(f64),
    /// `log2(x)`, which is negative for faint genes.
    PlainLog2,
}

impl Scale {
    pub const NAMED: [(&str, Self); 4] = [
        ("ln", Self::Log(1.0)),
        ("log2", Self::Log(std::f64::consts::LN_2)),
        ("log10", Self::Log(std::f64::consts::LN_10)),
        ("linear", Self::Linear),
    ];

    #[inline]
    pub fn undo(self, value: f32) -> f32 {
        match self {
            Self::Linear => value,
            Self::Log(base) => libm::expm1(f64::from(value) * base) as f32,
            Self::PlainLog2 => libm::exp2f(value),
        }
    }
}

pub(super) struct Sample(Vec<Triplet>);

impl Sample {
    pub fn of(matrix: &dyn MatrixSource) -> Result<Self, Problem> {
        let mut triplets = Vec::new();
        for block in matrix.blocks()? {
            triplets.extend(block?.triplets.into_iter().filter(|triplet| triplet.value.is_finite()));
            if triplets.len() >= SAMPLE {
                break;
            }
        }
        Ok(Self(triplets))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A large whole number does not make the rest linear: it may be a row of sample numbers.
    pub fn kind(&self) -> ValueKind {
        let values = || self.0.iter().map(|triplet| triplet.value);
        if values().all(|value| value == value as i32 as f32 || value.fract() == 0.0) {
            // A negative count is a fault, which reading reports with its place.
            ValueKind::Counts
        } else if values().any(|value| value < 0.0) {
            if self.has_plain_logs() { ValueKind::Log } else { ValueKind::Scaled }
        } else if values().any(|value| value > MOST_LOGGED && value.fract() != 0.0)
            || self.scale() == Some(Scale::Linear)
        {
            ValueKind::Linear
        } else {
            ValueKind::Log
        }
    }

    /// Whether the values have the range and the few zeros of bulk samples in log2.
    pub fn looks_like_bulk_log2(&self) -> bool {
        let distinct = |place: fn(&Triplet) -> u32| HashSet::<_>::from_iter(self.0.iter().map(place)).len() as u64;
        let top = self.0.iter().map(|triplet| triplet.value).fold(0.0, f32::max);
        (LEAST_TOP_LOG2..=MOST_LOGGED).contains(&top)
            && 4 * self.0.len() as u64 > distinct(|at| at.cell) * distinct(|at| at.gene)
    }

    /// Negative values are logs if genes keep their own levels, which scaling takes away.
    pub fn has_plain_logs(&self) -> bool {
        if self.0.iter().all(|triplet| triplet.value >= 0.0) || !self.looks_like_bulk_log2() {
            return false;
        }
        let mut genes = HashMap::<_, Vec<f64>>::new();
        self.0.iter().for_each(|triplet| genes.entry(triplet.gene).or_default().push(triplet.value.into()));
        mean_and_sd(&Vec::from_iter(genes.into_values().map(mean))).1 > 1.5
    }

    /// The one scale under which the values show the marks of normalised counts, if there is one.
    pub fn scale(&self) -> Option<Scale> {
        let mut cells = HashMap::<_, Vec<_>>::new();
        self.0.iter().for_each(|triplet| cells.entry(triplet.cell).or_default().push(triplet.value));
        let mut cells: Vec<_> = cells.into_values().collect();
        cells.iter_mut().for_each(|values| values.sort_unstable_by(f32::total_cmp));
        let scores = Scale::NAMED.map(|(_, scale)| (scale, even_totals(&cells, scale).max(whole_steps(&cells, scale))));
        let mut fitting = scores.into_iter().filter(|&(_, share)| share >= 0.8).map(|(scale, _)| scale);
        // Small values are nearly linear under any log, so linear wins a tie.
        fitting.next_back().filter(|&scale| scale == Scale::Linear || fitting.next().is_none())
    }
}

/// The share of cells whose total is that of the median cell. Normalising makes it so.
fn even_totals(cells: &[Vec<f32>], scale: Scale) -> f32 {
    let mut totals: Vec<f32> = cells.iter().map(|values| values.iter().map(|&x| scale.undo(x)).sum()).collect();
    totals.sort_unstable_by(f32::total_cmp);
    let Some(&median) = totals.get(totals.len() / 2).filter(|_| totals.len() >= 5) else { return 0.0 };
    totals.iter().filter(|&&total| (total / median - 1.0).abs() < 0.002).count() as f32 / totals.len() as f32
}

/// The share of cells whose lowest distinct values are whole multiples of the lowest, as counts of
/// 1, 2 and 3 are. Unlike the totals, this survives the removal of genes.
fn whole_steps(cells: &[Vec<f32>], scale: Scale) -> f32 {
    let verdicts: Vec<_> = cells
        .iter()
        .filter_map(|values| {
            let lowest: Vec<_> = values.chunk_by(|a, b| a == b).take(3).map(|same| scale.undo(same[0])).collect();
            let mut multiples = lowest.iter().skip(1).map(|value| value / lowest[0]);
            (lowest.len() == 3).then(|| multiples.all(|x| x > 1.5 && (x - x.round()).abs() < 0.02))
        })
        .collect();
    verdicts.iter().filter(|&&whole| whole).count() as f32 / verdicts.len().max(5) as f32
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, Axis, s};

    use super::*;

    fn counts() -> Array2<f32> {
        Array2::from_shape_fn((30, 400), |(cell, gene)| ((cell * 7 + gene * gene) % (5 + cell)) as f32)
    }

    fn judge(values: Array2<f32>) -> (ValueKind, Option<Scale>) {
        let sample = Sample::of(&values).unwrap();
        (sample.kind(), sample.scale())
    }

    #[test]
    fn recognises_each_kind_and_base() {
        let shares = counts() / counts().sum_axis(Axis(1)).insert_axis(Axis(1));
        assert_eq!(judge(counts()).0, ValueKind::Counts);
        assert_eq!(judge(&shares * 1e6).0, ValueKind::Linear);
        assert_eq!(judge(shares.clone()).0, ValueKind::Linear);
        assert_eq!(judge(&shares - 0.001).0, ValueKind::Scaled);
        for (_, scale) in &Scale::NAMED[..3] {
            let Scale::Log(base) = *scale else { unreachable!() };
            let logged = shares.mapv(|share| (share * 1e4).ln_1p() / base as f32);
            assert_eq!(judge(logged.slice(s![.., ..150]).to_owned()), (ValueKind::Log, Some(*scale)));
            assert_eq!(judge(logged), (ValueKind::Log, Some(*scale)));
        }
    }

    #[test]
    fn does_not_guess_the_base_of_other_values() {
        let smooth = Array2::from_shape_fn((30, 50), |(cell, gene)| {
            3.0 + ((cell * 50 + gene) as f32).sin() * cell as f32 / 11.0
        });
        assert_eq!(judge(smooth), (ValueKind::Log, None));
    }
}
