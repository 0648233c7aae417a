//! The reference in the atlas's terms. Each of its types is fitted as a mixture of lineages, by the same model.
//!
//! That shows which lineages the reference already has, and how its platform differs from the atlas's. With that
//! difference taken out, a lineage cannot win counts from a known type merely by being of a more similar platform.

use ndarray::{Array1, Array2, Axis, Zip, concatenate, s};

use super::markers::pseudocount;
use super::objective::{Design, Penalty};
use super::outside::Outside;
use super::{TUNING, Types, flat_background, weighted_genes};
use crate::atlas::LINEAGES;
use crate::data::{Cancelled, Monitor};
use crate::stats::best_first;
use crate::stats::vectors::{ln, pick_columns};

/// The usual RNA of a cell with no markers, as [`crate::atlas::Lineage::size`]. Most such cells are malignant.
pub const UNMARKED_SIZE: f32 = 2.0;

pub struct Alignment {
    /// Types by genes, on the atlas's platform.
    pub profiles: Array2<f32>,
    /// The log of each gene's level on the reference's platform over that on the atlas's.
    pub platform: Array1<f32>,
    /// The standard deviation of that log's trend with gene length: near 0 for whole cells, and over 1 for nuclei.
    pub length_bias: f32,
    /// For each type: the amount of its profile here that one count of the reference stands for.
    pub units: Array1<f32>,
    /// Types by lineages, then the unmarked cell. Rows sum to 1. Without the atlas there are no columns.
    likeness: Array2<f32>,
}

/// Adds one count's worth of `expected` to each share. A zero among few cells is no proof of absence.
fn shrunk(types: &Types, expected: &Array2<f32>) -> Array2<f32> {
    let counts = types.counts.view().insert_axis(Axis(1));
    (&types.shares * &counts + 1.0) / (1.0 / (expected + 1e-9) + counts)
}

impl Alignment {
    /// `weights` has one for each gene, which is zero where it is not to be fitted.
    pub async fn new(
        types: &Types,
        outside: &Outside,
        weights: &Array1<f32>,
        in_tissue: &Array1<f32>,
        monitor: &impl Monitor,
    ) -> Result<Self, Cancelled> {
        let (count, genes) = types.shares.dim();
        if outside.lineages.is_empty() {
            let expected = Array2::zeros((count, genes)) + types.mean() + 0.02 * in_tissue;
            let (platform, units, likeness) = (Array1::zeros(genes), Array1::ones(count), Array2::zeros((count, 0)));
            return Ok(Self { profiles: shrunk(types, &expected), platform, length_bias: 0.0, units, likeness });
        }
        let generic = outside.generic.view().insert_axis(Axis(0));
        let (all, fitted) =
            (concatenate![Axis(0), outside.lineages, generic, flat_background(genes)], weighted_genes(weights));
        let design = Design {
            profiles: pick_columns(all.view(), &fitted),
            gene_weights: weights.select(Axis(0), &fitted),
            floors: Array1::zeros(fitted.len()),
            covariates: pick_columns(outside.gene_sizes.view(), &fitted),
            penalties: vec![Penalty::NONE; all.nrows()],
        };
        let sample = |(shares, &depth): (ndarray::ArrayView1<f32>, &f32)| {
            design.sample((shares.select(Axis(0), &fitted) * depth).view(), depth)
        };
        let samples = Vec::from_iter(types.shares.rows().into_iter().zip(&types.counts).map(sample));
        // The types of one reference err together, so their weight grows more slowly than their number.
        let sample_weights = Array1::from_elem(count, 1.0 / (count as f32).sqrt());
        let start = vec![1.0 / all.nrows() as f32; all.nrows()];
        let solution = design.fit(&samples, &sample_weights, &start, monitor).await?;

        let cells = solution.amounts.slice(s![.., ..-1]);
        let units = cells.sum_axis(Axis(1)) + 1e-9;
        let mixtures = crate::stats::vectors::product(&solution.amounts, &all);
        let trend = (&outside.gene_sizes * &solution.trend.view().insert_axis(Axis(1))).sum_axis(Axis(0));
        let mut whole = trend.clone();
        fitted.iter().zip(&solution.log_factors).for_each(|(&gene, &log)| whole[gene] = log);
        // A marker that differs from the atlas's says more of that type than of the platform. So a gene's own
        // departure from the trend counts only as far as every cell expresses it.
        let typical = (&mixtures / &units.view().insert_axis(Axis(1))).sum_axis(Axis(0)) / count as f32;
        let small = pseudocount(genes);
        let platform = Zip::from(&whole).and(&trend).and(&outside.generic).and(&typical).map_collect(
            |whole, trend, generic, typical| trend + (whole - trend) * ((generic + small) / (typical + small)).min(1.0),
        );
        let profiles = shrunk(types, &(mixtures * whole.mapv(libm::expf))) / platform.mapv(libm::expf);
        let by_type = units.view().insert_axis(Axis(1));
        Ok(Self {
            profiles: profiles / by_type,
            platform,
            length_bias: trend.select(Axis(0), &fitted).std(0.0),
            likeness: &cells / &by_type,
            units,
        })
    }

    /// The lineage that a type is most like.
    pub fn closest(&self, kind: usize) -> Option<usize> {
        best_first(&Vec::from_iter(self.likeness.row(kind).iter().copied().take(LINEAGES.len()))).first().copied()
    }

    /// The lineages that the reference lacks.
    pub fn missing_lineages(&self) -> Vec<usize> {
        let closest = Vec::from_iter((0..self.likeness.nrows()).filter_map(|kind| self.closest(kind)));
        let all = 0..self.likeness.ncols().min(LINEAGES.len());
        let is_present = |&lineage: &usize| {
            closest.contains(&lineage)
                || self.likeness.column(lineage).iter().any(|&share| share > TUNING.covering_share)
        };
        let present = Vec::from_iter(all.clone().filter(is_present));
        let is_included =
            |lineage: usize| present.iter().any(|&at| LINEAGES[at].includes == Some(LINEAGES[lineage].name));
        all.filter(|&lineage| !present.contains(&lineage) && !is_included(lineage)).collect()
    }

    /// The log of the RNA that a cell of each type should hold, going by its lineages. `None` without the atlas.
    pub fn usual_log_sizes(&self) -> Option<Array1<f32>> {
        let logs = Array1::from_iter(LINEAGES.iter().map(|lineage| lineage.size).chain([UNMARKED_SIZE]).map(ln));
        (!self.likeness.is_empty()).then(|| (&self.likeness * &logs).sum_axis(Axis(1)))
    }
}
