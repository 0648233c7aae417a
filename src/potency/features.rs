//! What the classifiers see of a cell: its components, and how its strongest programmes divide among the states.
//!
//! A shallow cell misses most genes of a programme. So half of a programme's score is what the cell's components,
//! which draw on all its genes, predict for it at full depth.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::components::{Components, Sample};
use super::programmes::Programme;
use super::study::{COPIES, Study, Syllabus};
use crate::compute::{Device, Halt, SparseRows};
use crate::data::Monitor;
use crate::data::blocks::spaced;
use crate::stats::mean_and_sd;
use crate::stats::vectors::dot;

/// The four states, and the cell cycle.
const TIERS: usize = 5;
const MEASURED_SHARE: f32 = 0.5;
/// Joins the sum of the states' scores, so that a cell with no programme has low shares of all.
const FAINT: f32 = 0.5;
/// The components are learnt from at most this many cells of a state in a study, and in all.
const MOST_OF_A_KIND: usize = 150;
const MOST_CELLS: usize = 1_500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Features {
    pub components: Components,
    pub programmes: Vec<Programme>,
    /// For each programme: its slope on each component, and then its mean.
    trends: Vec<Vec<f32>>,
    /// The mean and the spread of each tier's share.
    shares: [[f32; 2]; TIERS],
}

impl Features {
    pub fn count(&self) -> usize {
        TIERS + self.components.count()
    }

    pub fn is_sound(&self, genes: usize) -> bool {
        self.components.is_sound(genes)
            && self.programmes.len() <= 1_000
            && self.programmes.iter().all(|one| one.genes.len() <= 1_000 && one.genes.iter().all(|&gene| gene < genes))
            && self.trends.len() == self.programmes.len()
            && self.trends.iter().all(|trend| trend.len() == self.components.count() + 1)
            && self.shares.iter().all(|[_, spread]| *spread > 0.0)
    }

    /// Each programme's score, from a cell's components and the scores that its own genes give.
    pub fn programme_scores(&self, components: &[f32], measured: ArrayView1<f32>) -> impl Iterator<Item = f32> {
        self.trends.iter().zip(measured).map(move |(trend, measured)| {
            let predicted = dot(&trend[..components.len()], components) + trend[components.len()];
            (MEASURED_SHARE * measured + (1.0 - MEASURED_SHARE) * predicted).max(0.0)
        })
    }

    pub fn of(&self, components: &[f32], measured: ArrayView1<f32>) -> Vec<f32> {
        let mut strongest = [0.0_f32; TIERS];
        for (programme, score) in self.programmes.iter().zip(self.programme_scores(components, measured)) {
            let tier = &mut strongest[programme.state.map_or(TIERS - 1, |state| state as usize)];
            *tier = tier.max(score);
        }
        let total = strongest[..TIERS - 1].iter().sum::<f32>() + FAINT;
        let shares = strongest.iter().zip(&self.shares).map(|(score, [mean, spread])| (score / total - mean) / spread);
        shares.chain(components.iter().copied()).collect()
    }

    /// A row for each cell.
    pub fn of_all(&self, components: ArrayView2<f32>, measured: ArrayView2<f32>) -> Vec<Vec<f32>> {
        components.rows().into_iter().zip(measured.rows()).map(|(own, scores)| self.of(&own.to_vec(), scores)).collect()
    }

    pub async fn learn(
        syllabus: &Syllabus,
        studies: &[&Study],
        rng: ChaCha8Rng,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Self, Halt> {
        // Each chosen cell comes with one of its thinned copies.
        let kinds = studies.iter().enumerate().flat_map(|(place, study)| {
            let cells = study.taught_by_state().into_iter().flat_map(|cells| spaced(&cells, MOST_OF_A_KIND));
            cells.map(move |cell| (place, cell))
        });
        let kinds = Vec::from_iter(kinds);
        let chosen = spaced(&Vec::from_iter(0..kinds.len()), MOST_CELLS).into_iter().map(|place| (place, kinds[place]));
        let rows = Vec::from_iter(chosen.flat_map(|(place, at)| [(at, 0), (at, 1 + place % COPIES)]));
        let levels = |rows: &[((usize, usize), usize)]| {
            let row = |&((study, cell), copy): &((usize, usize), usize)| {
                studies[study].depths[copy].levels.row(cell).to_vec()
            };
            SparseRows::new(syllabus.genes.len(), rows.iter().map(row)).into()
        };
        let sample = Sample {
            levels: levels(&rows),
            studies: rows.iter().map(|((study, _), _)| *study).collect(),
            measured: studies.iter().map(|study| &study.measured[..]).collect(),
        };
        let components = Components::learn(&sample, rng, device, monitor).await?;

        let (projector, mut points) = (components.projector(), Array2::zeros((0, components.count())));
        for own in rows.chunk_by(|a, b| a.0.0 == b.0.0) {
            let frame = projector.frame(&studies[own[0].0.0].measured);
            let part = projector.project(&frame, &levels(own), device, monitor).await?;
            points.append(Axis(0), part.view()).expect("the widths agree");
        }
        let scores = |copy: &dyn Fn(usize) -> usize| {
            Array2::from_shape_fn((rows.len(), syllabus.programmes.len()), |(row, programme)| {
                let ((study, cell), own) = rows[row];
                studies[study].depths[copy(own)].programmes[[cell, programme]]
            })
        };
        // The components are centred and uncorrelated, so each has its own slope.
        let trend = |full_depth: ArrayView1<f32>| {
            let slopes = points.columns().into_iter().map(|along| along.dot(&full_depth) / (along.dot(&along) + 1e-3));
            slopes.chain([full_depth.sum() / rows.len() as f32]).collect()
        };
        let trends = scores(&|_| 0).columns().into_iter().map(trend).collect();

        let plain = Self { components, programmes: syllabus.programmes.clone(), trends, shares: [[0.0, 1.0]; TIERS] };
        let all = plain.of_all(points.view(), scores(&|own| own).view());
        let shares = std::array::from_fn(|tier| {
            let (mean, spread) = mean_and_sd(&Vec::from_iter(all.iter().map(|row| f64::from(row[tier]))));
            [mean as f32, spread.max(0.01) as f32]
        });
        Ok(Self { shares, ..plain })
    }
}
