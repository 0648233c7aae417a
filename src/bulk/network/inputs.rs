//! What the network reads: logged values of the most variable genes, standardised on the pseudobulks.

use ndarray::{Array2, Axis, s};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::bulk::Units;
use crate::bulk::pseudobulks::{Mixer, Pseudobulks};
use crate::bulk::{Cells, Cohort, Profiles, Settings};
use crate::data::{Cancelled, Monitor, Stage};
use crate::stats::best_first;

const MIXED_AT_ONCE: usize = 100;
/// Each pseudobulk gets a platform of its own, whose log factors have a standard deviation of up to this.
const MOST_PLATFORM_SPREAD: f32 = 0.8;
/// Standard deviations. A gene further out than any pseudobulk's says no more than that.
const FURTHEST: f32 = 4.0;

pub struct Inputs {
    pub genes: Vec<usize>,
    pub training: Pseudobulks,
    pub validation: Pseudobulks,
    pub samples: Array2<f32>,
    /// Genes by types, standardised within each type.
    pub signature: Array2<f32>,
}

fn logged(value: f32) -> f32 {
    libm::log2f(value + 1.0)
}

/// Each column by the mean and the spread that it has in `basis`.
fn standardised(values: &Array2<f32>, basis: &Array2<f32>) -> Array2<f32> {
    let spreads = basis.std_axis(Axis(0), 0.0).mapv(|spread| if spread > 0.0 { spread } else { f32::INFINITY });
    (values - basis.sum_axis(Axis(0)) / basis.nrows() as f32) / spreads
}

impl Inputs {
    pub async fn new(
        cells: &Cells,
        profiles: &Profiles,
        cohort: &Cohort,
        settings: &Settings,
        monitor: &impl Monitor,
    ) -> Result<Self, Cancelled> {
        let mut genes = best_first(&profiles.levels.mapv(logged).var_axis(Axis(1), 0.0).to_vec());
        genes.truncate(settings.genes);
        let (mixer, count) = (Mixer::new(cells, &cells.members()), settings.pseudobulks);
        let mut values = Array2::zeros((count, genes.len()));
        let mut fractions = Array2::zeros((count, profiles.types()));
        for first in (0..count).step_by(MIXED_AT_ONCE) {
            monitor.advance(Stage::Pseudobulks, first as f32 / count as f32).await?;
            let numbers = first..count.min(first + MIXED_AT_ONCE);
            let mixed = mixer.mix(numbers.clone(), settings.seed);
            let scaled = Cohort::new(mixed.values, Units::Counts, profiles, &vec![None; cells.genes().len()]).values;
            values.slice_mut(s![numbers.clone(), ..]).assign(&scaled.select(Axis(1), &genes));
            fractions.slice_mut(s![numbers, ..]).assign(&mixed.fractions);
        }
        let rng = &mut ChaCha8Rng::seed_from_u64(settings.seed.into());
        rng.set_stream(u64::MAX);
        for mut sample in values.rows_mut() {
            let spread = rng.random_range(0.0..MOST_PLATFORM_SPREAD);
            sample.mapv_inplace(|value| logged(value * libm::expf(spread * rng.sample::<f32, _>(StandardNormal))));
        }

        let input =
            |logs: &Array2<f32>| standardised(logs, &values).mapv_into(|value| value.clamp(-FURTHEST, FURTHEST));
        let (samples, values) = (input(&cohort.values.select(Axis(1), &genes).mapv_into(logged)), input(&values));
        let [validation, training] = [0..count / 5, count / 5..count].map(|rows| Pseudobulks {
            values: values.slice(s![rows.clone(), ..]).to_owned(),
            fractions: fractions.slice(s![rows, ..]).to_owned(),
        });
        let levels = profiles.levels.select(Axis(0), &genes);
        Ok(Self { genes, training, validation, samples, signature: standardised(&levels, &levels) })
    }
}
