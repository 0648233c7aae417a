//! A labelled study, made ready to learn from: ranked, thinned, and screened by SCENT.

use std::collections::BTreeSet;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{Binomial, Poisson};
use rayon::prelude::*;

use super::profiles::{Alignment, Profiles};
use super::programmes::{self, Programme};
use super::{PotencyError, Settings, Signalling, State};
use crate::compute::NonZero;
use crate::data::genes::{GeneIndex, GeneTable};
use crate::data::{Counts, Monitor, Stage, text};
use crate::stats::quantile;

/// Each cell is also learnt from at these depths, so that depth says nothing about its state.
const DEPTHS: [f64; 3] = [700.0, 2_000.0, 6_000.0];
pub(super) const COPIES: usize = DEPTHS.len();
/// A copy of real counts keeps at most this share of them.
const MOST_KEPT: f64 = 0.6;
/// Of the studies must list a gene for the model to use it.
const LISTING_SHARE: f64 = 0.7;
const FEWEST_GENES: usize = 1_000;
/// Fewer cells of a state in a study show no outliers.
const FEWEST_SCREENED: usize = 10;

/// The genes and programmes that all studies of one training share.
pub struct Syllabus {
    /// Human symbols, sorted.
    pub(super) genes: Vec<String>,
    pub(super) programmes: Vec<Programme>,
}

impl Syllabus {
    /// `listed` has what [`Self::listed`] gives for each study.
    pub fn new(listed: &[&BTreeSet<&str>], settings: &Settings) -> Result<Self, PotencyError> {
        let listing = |symbol: &str| listed.iter().filter(|own| own.contains(symbol)).count() as f64;
        let all = BTreeSet::from_iter(listed.iter().copied().flatten().copied());
        let mut genes = all.clone();
        genes.retain(|symbol| listing(symbol) >= LISTING_SHARE * listed.len() as f64);
        if genes.len() < FEWEST_GENES {
            let [found, needed] = [genes.len(), FEWEST_GENES].map(text::number);
            return Err(PotencyError::Studies(format!(
                "The studies have {found} human or mouse genes in common, and a model needs {needed}."
            )));
        }
        let markers = programmes::bundled().flat_map(|(.., symbols)| symbols.split(' '));
        genes.extend(markers.filter(|symbol| settings.uses_programmes && all.contains(symbol)));
        let genes = Vec::from_iter(genes.into_iter().map(String::from));
        Ok(Self { programmes: if settings.uses_programmes { Programme::all(&genes) } else { Vec::new() }, genes })
    }

    /// The human genes that a study has, as themselves or as their mouse orthologs.
    pub fn listed<'a>(index: &GeneIndex, table: &'a GeneTable) -> BTreeSet<&'a str> {
        table.human_symbols().filter(|symbol| index.find(symbol).is_some()).collect()
    }
}

/// Lists by cell follow the rows of `counts`.
pub struct LabelledCells<'a> {
    pub name: String,
    pub counts: &'a Counts,
    pub genes: &'a GeneIndex,
    pub states: Vec<State>,
    /// A doubtful label counts half in training, and not at all in a test.
    pub is_doubtful: Vec<bool>,
    /// `None` screens no cell.
    pub signalling: Option<&'a Signalling>,
}

pub struct Study {
    pub(super) name: String,
    pub(super) measured: Vec<bool>,
    /// The cells as they are, and then each thinned copy.
    pub(super) depths: Vec<Profiles>,
    pub(super) states: Vec<State>,
    pub(super) is_doubtful: Vec<bool>,
    /// Such cells are left out of training, and never out of a test.
    pub(super) is_contradicted: Vec<bool>,
}

impl Study {
    pub async fn new(
        cells: LabelledCells<'_>,
        syllabus: &Syllabus,
        seed: u32,
        monitor: &impl Monitor,
    ) -> Result<Self, PotencyError> {
        let LabelledCells { name, counts, genes, states, is_doubtful, signalling } = cells;
        let alignment = Alignment::new(&syllabus.genes, genes, counts.genes().len());
        alignment.check().map_err(|error| PotencyError::Studies(format!("{}: {error}", text::excerpt(&name))))?;
        let mut depths = Vec::new();
        for copy in 0..=COPIES {
            monitor.advance(Stage::ReadingCells, copy as f32 / (COPIES + 1) as f32).await?;
            let values = |cell: usize| {
                let (values, mut rng) = (alignment.values(counts.row(cell)), ChaCha8Rng::seed_from_u64(seed.into()));
                rng.set_stream((copy as u64) << 32 | cell as u64);
                if copy == 0 { values } else { thinned(values, DEPTHS[copy - 1], &mut rng) }
            };
            depths.push(Profiles::new(counts.cells(), values, &alignment.measured, &syllabus.programmes));
        }
        let rate = |cell| signalling.map_or(0.0, |network| network.entropy_rate(counts, cell));
        let is_contradicted = contradicted(&(0..counts.cells()).into_par_iter().map(rate).collect::<Vec<_>>(), &states);
        Ok(Self { name, measured: alignment.measured, depths, states, is_doubtful, is_contradicted })
    }

    /// The cells that training uses.
    pub(super) fn taught_by_state(&self) -> [Vec<usize>; 4] {
        let is_taught = |cell: usize, state| self.states[cell] == state && !self.is_contradicted[cell];
        State::ALL.map(|state| (0..self.states.len()).filter(|&cell| is_taught(cell, state)).collect())
    }
}

/// Counts are sampled without replacement. Other values have no depth of their own, and give the rates of new counts.
fn thinned(mut values: Vec<NonZero>, depth: f64, rng: &mut ChaCha8Rng) -> Vec<NonZero> {
    let share = depth / values.iter().map(|at| f64::from(at.value)).sum::<f64>();
    let are_counts = values.iter().all(|at| at.value.fract() == 0.0 && at.value < 1e9);
    for at in &mut values {
        at.value = match are_counts {
            true => Binomial::new(at.value as u64, share.min(MOST_KEPT)).map_or(0.0, |law| rng.sample(law) as f32),
            false => Poisson::new(f64::from(at.value) * share).map_or(0.0, |law| rng.sample(law) as f32),
        };
    }
    values.retain(|at| at.value > 0.0);
    values
}

/// The cells whose entropy rate lies beyond Tukey's fence for their state, on a side where there is another state.
/// Rates cannot be compared between studies.
fn contradicted(rates: &[f32], states: &[State]) -> Vec<bool> {
    let fences = State::ALL.map(|state| {
        let own = || rates.iter().zip(states).filter(move |(_, own)| **own == state).map(|(&rate, _)| rate);
        let [low, high] = [0.25, 0.75].map(|level| quantile(own(), level));
        let reach = if own().count() < FEWEST_SCREENED { f32::INFINITY } else { 1.5 * (high - low) };
        [low - reach, high + reach]
    });
    let is_beyond = |(&rate, &state): (&f32, &State)| {
        let [low, high] = fences[state as usize];
        rate < low && state != State::Differentiated || rate > high && state != State::Pluripotent
    };
    rates.iter().zip(states).map(is_beyond).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_rate_that_points_to_another_state_contradicts_a_label() {
        let rates = Vec::from_iter([0.5, 0.99].into_iter().chain((0..10).map(|cell| 0.8 + 0.002 * cell as f32)));
        let ends = |state| contradicted(&rates, &[state; 12])[..3].to_vec();
        assert_eq!(ends(State::Pluripotent), [true, false, false]);
        assert_eq!(ends(State::Multipotent), [true, true, false]);
        assert_eq!(ends(State::Differentiated), [false, true, false]);
        assert!(!contradicted(&rates[..5], &[State::Multipotent; 5]).contains(&true));
    }
}
