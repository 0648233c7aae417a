//! Harmony: moves cells so that the same kind of cell lies in the same place, whichever batch it came from.
//!
//! Two steps alternate. Cells are shared softly among up to 100 clusters, which are rewarded for mixing the
//! batches. Then each batch's offset within each cluster is found by ridge regression, and subtracted.
//! The method is that of Korsunsky and others (2019), with the defaults of harmonypy 2. A round costs three
//! products of cells by clusters by components.

mod centres;
mod membership;

use std::ops::Range;

use ndarray::{Array2, Array3, ArrayView2, Axis, s};

use super::{Stream, generator};
use crate::compute::{Backend, Device, Halt, Transpose, Work};
use crate::data::blocks::blocks;
use crate::data::{Monitor, Stage};
use crate::stats::vectors::{normalise, pick_rows, row_mut};
use membership::Membership;

const MOST_ROUNDS: usize = 10;
/// Reassignments of every cell in a round.
const SWEEPS: usize = 4;
/// The last round is the one that lowers the objective by less than this share.
const TOLERANCE: f64 = 0.01;
/// The ridge penalty, as a share of the cells that a cluster would hold of a batch if batches were evenly mixed.
const RIDGE: f64 = 0.2;
/// A batch with less than this share of its cells in a cluster is not corrected there.
const LEAST_SHARE: f64 = 1e-5;
/// Cells in one product.
const PIECE: usize = 8192;

/// The corrected scores. With one batch they are a copy.
pub async fn harmony(
    scores: ArrayView2<'_, f32>,
    batches: &[u16],
    seed: u32,
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<Array2<f32>, Halt> {
    let mut order = Vec::from_iter(0..batches.len());
    order.sort_by_key(|&cell| batches[cell]);
    let sizes: Vec<_> = order.chunk_by(|&a, &b| batches[a] == batches[b]).map(<[_]>::len).collect();
    let mut result = scores.to_owned();
    if sizes.len() > 1 && !scores.is_empty() {
        let corrected = device.run(&Harmony { scores: pick_rows(scores, &order), sizes, seed }, monitor).await?;
        order.iter().zip(corrected.rows()).for_each(|(&cell, row)| result.row_mut(cell).assign(&row));
    }
    Ok(result)
}

struct Harmony {
    /// Batch after batch.
    scores: Array2<f32>,
    sizes: Vec<usize>,
    seed: u32,
}

impl Work for Harmony {
    type Output = Array2<f32>;
    type Error = Halt;

    async fn on<B: Backend>(&self, backend: &mut B, monitor: &impl Monitor) -> Result<Array2<f32>, Halt> {
        let ((cells, components), rng) = (self.scores.dim(), &mut generator(self.seed, Stream::Harmony, 0));
        let clusters = ((cells + 15) / 30).clamp(2, 100);
        let mut corrected = self.scores.clone();
        let mut centres = centres::k_means(&corrected, clusters, rng, backend, monitor).await?;
        let mut membership = Membership::new(&self.sizes, clusters);
        let mut before = None;
        for round in 0..MOST_ROUNDS {
            let advance = |part: f32| monitor.advance(Stage::Harmony, (round as f32 + part) / MOST_ROUNDS as f32);
            for cells in blocks(cells, PIECE) {
                advance(0.3 * cells.start as f32 / corrected.nrows() as f32).await?;
                let directions = directions(corrected.slice(s![cells.clone(), ..]).to_owned());
                let cosines = backend.multiply(directions.view(), centres.view(), Transpose::Right).await?;
                membership.place(cells, &cosines);
            }
            membership.count();
            let start = before.unwrap_or_else(|| membership.objective());
            for sweep in 0..SWEEPS {
                advance(0.3 + 0.5 * sweep as f32 / SWEEPS as f32).await?;
                membership.diversify(rng);
            }

            let mut sums = Array3::zeros((self.sizes.len(), clusters, components));
            for (batch, cells) in self.pieces() {
                let (shares, scores) = (membership.shares(cells.clone()), self.scores.slice(s![cells, ..]));
                let mut sums = sums.index_axis_mut(Axis(0), batch);
                sums += &backend.multiply(shares, scores, Transpose::Left).await?;
            }
            advance(0.9).await?;
            let offsets = self.regress(&membership, &sums, &mut centres);
            for (batch, cells) in self.pieces() {
                let (shares, offsets) = (membership.shares(cells.clone()), offsets.index_axis(Axis(0), batch));
                let shifts = backend.multiply(shares, offsets, Transpose::Neither).await?;
                corrected.slice_mut(s![cells.clone(), ..]).assign(&(&self.scores.slice(s![cells, ..]) - shifts));
            }

            let end = *before.insert(membership.objective());
            if start - end < TOLERANCE * start.abs() {
                break;
            }
        }
        Ok(corrected)
    }
}

impl Harmony {
    /// Runs of cells, each within one batch.
    fn pieces(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let mut end = 0;
        self.sizes.iter().enumerate().flat_map(move |(batch, &size)| {
            let first = end;
            end += size;
            blocks(size, PIECE).map(move |cells| (batch, first + cells.start..first + cells.end))
        })
    }

    /// From the `sums` of scores by batch and cluster, each batch's offset in each cluster. The centres move to the
    /// intercepts. With one batch for each cell, the regression has a closed form.
    fn regress(&self, membership: &Membership, sums: &Array3<f32>, centres: &mut Array2<f32>) -> Array3<f32> {
        let (mut offsets, cells) = (Array3::zeros(sums.dim()), self.scores.nrows() as f64);
        for (cluster, held) in membership.held().columns().into_iter().enumerate() {
            let total: f64 = held.iter().sum();
            let ridge = |batch: usize| RIDGE * total * self.sizes[batch] as f64 / cells;
            let weight = |batch: usize| ridge(batch) / (held[batch] + ridge(batch));
            let present = |&batch: &usize| held[batch] > LEAST_SHARE * self.sizes[batch] as f64;
            let batches: Vec<_> = (0..self.sizes.len()).filter(present).collect();
            if batches.is_empty() {
                continue;
            }
            let weighted_cells: f64 = batches.iter().map(|&batch| weight(batch) * held[batch]).sum();
            for component in 0..centres.ncols() {
                let sum = |batch: usize| f64::from(sums[[batch, cluster, component]]);
                let intercept = batches.iter().map(|&batch| weight(batch) * sum(batch)).sum::<f64>() / weighted_cells;
                centres[[cluster, component]] = intercept as f32;
                for &batch in &batches {
                    let offset = (sum(batch) - held[batch] * intercept) / (held[batch] + ridge(batch));
                    offsets[[batch, cluster, component]] = offset as f32;
                }
            }
            normalise(row_mut(centres, cluster));
        }
        offsets
    }
}

/// Rows of length 1.
fn directions(mut points: Array2<f32>) -> Array2<f32> {
    (0..points.nrows()).for_each(|point| _ = normalise(row_mut(&mut points, point)));
    points
}
