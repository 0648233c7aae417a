//! The principal components of z-scored ranks.
//!
//! A cell's z-scores are scaled to length 1, since a deeper cell's are larger. A gene that was not measured has a z-score
//! of zero. The z-scores are never formed: the means and spreads are applied around each sparse product.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, Axis};
use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::compute::{Device, Halt, NonZero, SparseRows};
use crate::data::{Monitor, Stage};
use crate::stats::Lanczos;

const COMPONENTS: usize = 50;
/// Joins each gene's spread, so that a rare gene does not pass for a large change.
const LEAST_SPREAD: f64 = 0.3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Components {
    /// Of each gene's level.
    pub means: Vec<f32>,
    pub spreads: Vec<f32>,
    /// Gene after gene, in whole multiples of each component's step. That makes the model a quarter of the size.
    #[serde(with = "as_base64")]
    loadings: Vec<i8>,
    steps: Vec<f32>,
    centre: Vec<f32>,
}

/// Cells to learn from, each with the place of its study's list of measured genes.
pub(super) struct Sample<'a> {
    pub levels: Arc<SparseRows>,
    pub studies: Vec<usize>,
    pub measured: Vec<&'a [bool]>,
}

/// The components, made ready for any matrix.
pub(super) struct Projector<'a> {
    components: &'a Components,
    /// A row for each gene: its loadings over its spread.
    pub weights: Array2<f32>,
}

/// What a matrix's list of measured genes decides.
pub(super) struct Frame {
    /// The squared length of a cell with no counts.
    empty: f32,
    offsets: Array1<f32>,
}

impl Components {
    pub fn count(&self) -> usize {
        self.steps.len()
    }

    pub fn is_sound(&self, genes: usize) -> bool {
        [self.means.len(), self.spreads.len()] == [genes; 2]
            && self.spreads.iter().all(|&spread| spread > 0.0)
            && (1..=500).contains(&self.count())
            && self.centre.len() == self.count()
            && self.loadings.len() as u64 == genes as u64 * self.count() as u64
    }

    fn masked_means(&self, measured: &[bool]) -> Array1<f32> {
        self.means.iter().zip(measured).map(|(&mean, &is_measured)| if is_measured { mean } else { 0.0 }).collect()
    }

    fn empty(&self, measured: &[bool]) -> f32 {
        self.masked_means(measured).iter().zip(&self.spreads).map(|(mean, spread)| (mean / spread).powi(2)).sum()
    }

    fn length(&self, empty: f32, levels: &[NonZero]) -> f32 {
        let term = |&NonZero { column, value }: &NonZero| {
            value * (value - 2.0 * self.means[column as usize]) / self.spreads[column as usize].powi(2)
        };
        (empty + levels.iter().map(term).sum::<f32>()).max(1.0).sqrt()
    }

    pub fn projector(&self) -> Projector<'_> {
        let weight = |(gene, component): (usize, usize)| {
            f32::from(self.loadings[gene * self.count() + component]) * self.steps[component] / self.spreads[gene]
        };
        Projector { components: self, weights: Array2::from_shape_fn((self.means.len(), self.count()), weight) }
    }

    /// The first component gets a standard deviation of 1. There are far fewer cells than genes, so the eigenvectors are
    /// sought among the cells.
    pub async fn learn(
        sample: &Sample<'_>,
        rng: ChaCha8Rng,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Self, Halt> {
        let (mut learnt, cells) = (Self::standardising(sample), sample.levels.rows());
        let scores = ZScores::new(&learnt, sample);
        let count = COMPONENTS.min(cells - 1);
        let mut lanczos = Lanczos::new(cells, count, rng);
        let columns =
            |vectors: &[Vec<f32>]| Array2::from_shape_fn((cells, vectors.len()), |(cell, at)| vectors[at][cell]);
        while let Some(block) = lanczos.block() {
            monitor.advance(Stage::Components, lanczos.done()).await?;
            let by_gene = scores.transposed_times(centred(columns(block)), device, monitor).await?;
            let by_cell = centred(scores.times(by_gene, device, monitor).await?);
            lanczos.grow(by_cell.columns().into_iter().map(|column| column.to_vec()).collect());
        }
        let mut loadings =
            scores.transposed_times(centred(columns(&lanczos.eigenvectors(count))), device, monitor).await?;
        let lengths = loadings.map_axis(Axis(0), |column| column.dot(&column).sqrt().max(1e-6));
        loadings *= &((cells as f32).sqrt() / lengths[0] / &lengths);

        let steps = loadings.map_axis(Axis(0), |column| column.fold(1e-12, |most: f32, at| most.max(at.abs())) / 127.0);
        let whole = (loadings / &steps).mapv(f32::round);
        let centre = scores.times(&whole * &steps, device, monitor).await?.sum_axis(Axis(0)) / cells as f32;
        learnt.loadings = whole.iter().map(|&value| value as i8).collect();
        Ok(Self { steps: steps.to_vec(), centre: centre.to_vec(), ..learnt })
    }

    fn standardising(sample: &Sample) -> Self {
        let mut moments = vec![[0.0_f64; 3]; sample.levels.columns()];
        for (study, measured) in sample.measured.iter().enumerate() {
            let cells = sample.studies.iter().filter(|&&own| own == study).count() as f64;
            moments.iter_mut().zip(*measured).filter(|(_, is)| **is).for_each(|([count, ..], _)| *count += cells);
        }
        for &NonZero { column, value } in sample.levels.iter().flatten() {
            let [_, sum, squares] = &mut moments[column as usize];
            (*sum, *squares) = (*sum + f64::from(value), *squares + f64::from(value * value));
        }
        let of_gene = |&[count, sum, squares]: &[f64; 3]| {
            let [mean, square] = [sum, squares].map(|total| total / count.max(1.0));
            let rounded = |value: f64| ((value * 1e3).round() / 1e3) as f32;
            (rounded(mean), rounded((square - mean * mean + LEAST_SPREAD * LEAST_SPREAD).sqrt()))
        };
        let (means, spreads) = moments.iter().map(of_gene).unzip();
        Self { means, spreads, loadings: Vec::new(), steps: Vec::new(), centre: Vec::new() }
    }
}

impl Projector<'_> {
    pub fn frame(&self, measured: &[bool]) -> Frame {
        let mut offsets = Array1::zeros(self.weights.ncols());
        let means = self.components.masked_means(measured);
        means.iter().zip(self.weights.rows()).for_each(|(&mean, weights)| offsets.scaled_add(mean, &weights));
        Frame { empty: self.components.empty(measured), offsets }
    }

    /// Of a cell's z-scores, before they are scaled.
    pub fn length(&self, frame: &Frame, levels: &[NonZero]) -> f32 {
        self.components.length(frame.empty, levels)
    }

    /// A row for each cell.
    pub async fn project(
        &self,
        frame: &Frame,
        levels: &Arc<SparseRows>,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Array2<f32>, Halt> {
        let sums = device.sparse_product(levels, self.weights.view(), monitor).await? - &frame.offsets;
        let lengths = Array1::from_iter(levels.iter().map(|row| self.length(frame, row))).insert_axis(Axis(1));
        Ok(sums / lengths - ArrayView1::from(&self.components.centre))
    }
}

fn centred(columns: Array2<f32>) -> Array2<f32> {
    let means = columns.sum_axis(Axis(0)) / columns.nrows() as f32;
    columns - means
}

/// A sample's scaled z-scores, as a matrix to multiply by.
struct ZScores<'a> {
    sample: &'a Sample<'a>,
    transposed: Arc<SparseRows>,
    /// A row for each study.
    means: Array2<f32>,
    /// One column each.
    spreads: Array2<f32>,
    lengths: Array2<f32>,
}

impl<'a> ZScores<'a> {
    fn new(components: &Components, sample: &'a Sample<'a>) -> Self {
        let mut means = Array2::zeros((sample.measured.len(), components.means.len()));
        (0..).zip(&sample.measured).for_each(|(study, own)| means.row_mut(study).assign(&components.masked_means(own)));
        let empty = Vec::from_iter(sample.measured.iter().map(|measured| components.empty(measured)));
        let lengths =
            sample.levels.iter().zip(&sample.studies).map(|(row, &study)| components.length(empty[study], row));
        let [spreads, lengths] =
            [components.spreads.clone(), lengths.collect()].map(|all| Array1::from(all).insert_axis(Axis(1)));
        Self { sample, transposed: sample.levels.transposed().into(), means, spreads, lengths }
    }

    async fn times(
        &self,
        by_gene: Array2<f32>,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Array2<f32>, Halt> {
        let by_gene = by_gene / &self.spreads;
        let sums = device.sparse_product(&self.sample.levels, by_gene.view(), monitor).await?;
        Ok((sums - self.means.dot(&by_gene).select(Axis(0), &self.sample.studies)) / &self.lengths)
    }

    async fn transposed_times(
        &self,
        by_cell: Array2<f32>,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Array2<f32>, Halt> {
        let by_cell = by_cell / &self.lengths;
        let mut by_study = Array2::<f32>::zeros((self.means.nrows(), by_cell.ncols()));
        for (row, &study) in by_cell.rows().into_iter().zip(&self.sample.studies) {
            by_study.row_mut(study).scaled_add(1.0, &row);
        }
        let sums = device.sparse_product(&self.transposed, by_cell.view(), monitor).await?;
        Ok((sums - self.means.t().dot(&by_study)) / &self.spreads)
    }
}

mod as_base64 {
    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(values: &[i8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(bytemuck::cast_slice::<_, u8>(values)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<i8>, D::Error> {
        let bytes = STANDARD.decode(String::deserialize(deserializer)?).map_err(de::Error::custom)?;
        Ok(bytemuck::cast_slice(&bytes).to_vec())
    }
}
