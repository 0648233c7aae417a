//! Log-normalised counts, regressed and scaled as by Seurat's `ScaleData`, but kept sparse.
//!
//! A scaled value is `(logged - mean - slope x depth) / sd`, capped at 10, where depth is the cell's standardised
//! total. Only `logged / sd` is stored, beside two columns for the cell's 1 and its depth. A direction among the
//! genes is extended by the weights of those two, which subtracts the rest within the same product.

use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;

use crate::compute::{NonZero, SparseRows};
use crate::data::blocks::in_blocks;
use crate::data::{Cancelled, Counts, Monitor, Portion};
use crate::stats::mean_and_sd;
use crate::stats::vectors::dot;

/// In standard deviations. It keeps a gene of a few cells from making a component by itself.
const CAP: f32 = 10.0;
/// A piece's share of a product stays in the cache.
const MOST_CELLS: usize = 2048;
/// What one GPU buffer holds.
const MOST_VALUES: usize = (128 << 20) / size_of::<NonZero>();

pub struct Scaled {
    /// Runs of cells.
    pub pieces: Vec<Arc<SparseRows>>,
    /// Each gene's multiples of the last two columns, to be subtracted.
    offsets: [Vec<f32>; 2],
}

/// One gene's trend with depth, and its spread about that.
struct Trend {
    mean: f32,
    slope: f32,
    sd: f32,
}

impl Scaled {
    pub async fn new(
        counts: &Counts,
        genes: &[usize],
        regress_totals: bool,
        progress: &Portion<'_, impl Monitor>,
    ) -> Result<Self, Cancelled> {
        let part = |span| Portion { whole: progress, stage: progress.stage, span };
        let (cells, width) = (counts.cells(), genes.len());
        let size = (MOST_VALUES / (width + 2)).clamp(1, MOST_CELLS);
        let depths = if regress_totals { depths(counts) } else { vec![0.0; cells] };
        let mut column_of = vec![u32::MAX; counts.genes().len()];
        (0..).zip(genes).for_each(|(column, &gene)| column_of[gene] = column);

        let mut moments = vec![[0.0; 3]; width];
        let keep = |(cells, piece): (Range<usize>, SparseRows)| add_moments(&mut moments, &piece, &depths[cells]);
        let log = |cells: Range<usize>| (cells.clone(), log_normalise(counts, cells, &column_of, width));
        in_blocks(cells, size, log, keep, &part([0.0, 0.45])).await?;
        let trends: Vec<_> = moments.iter().map(|&moments| Trend::new(moments, cells as f64)).collect();

        let (mut pieces, mut moments) = (Vec::new(), vec![[0.0; 3]; width + 2]);
        let keep = |(cells, piece): (Range<usize>, SparseRows)| {
            add_moments(&mut moments, &piece, &depths[cells]);
            pieces.push(Arc::new(piece));
        };
        // Keeping the logs from the first pass would double the memory.
        let scale = |cells: Range<usize>| (cells.clone(), scale(&log(cells.clone()).1, &depths[cells], &trends));
        in_blocks(cells, size, scale, keep, &part([0.45, 1.0])).await?;
        // The cap has lowered some means, so they are taken again.
        let means = moments[..width].iter().map(|[sum, ..]| (sum / cells as f64) as f32).collect();
        Ok(Self { pieces, offsets: [means, trends.iter().map(|trend| trend.slope / trend.sd).collect()] })
    }

    pub fn columns(&self) -> usize {
        self.offsets[0].len() + 2
    }

    /// Directions among the genes, as the first of `width` columns that the pieces can multiply.
    pub fn extend(&self, directions: &[Vec<f32>], width: usize) -> Array2<f32> {
        let mut matrix = Array2::zeros((self.columns(), width));
        for (mut column, direction) in matrix.columns_mut().into_iter().zip(directions) {
            let weights = self.offsets.iter().map(|offsets| -dot(offsets, direction));
            column.iter_mut().zip(direction.iter().copied().chain(weights)).for_each(|(slot, value)| *slot = value);
        }
        matrix
    }

    /// The transpose of [`Self::extend`], for the first `count` columns of a product with the transposed pieces.
    pub fn fold(&self, products: &Array2<f32>, count: usize) -> Vec<Vec<f32>> {
        let ([means, slopes], genes) = (&self.offsets, self.columns() - 2);
        let fold = |column: usize| {
            let at = |row: usize| products[[row, column]];
            (0..genes).map(|gene| at(gene) - means[gene] * at(genes) - slopes[gene] * at(genes + 1)).collect()
        };
        (0..count).map(fold).collect()
    }
}

impl Trend {
    fn new([sum, squares, with_depth]: [f64; 3], cells: f64) -> Self {
        let (mean, slope) = (sum / cells, with_depth / cells);
        let scatter = squares - cells * (mean * mean + slope * slope);
        // Dividing by infinity leaves out a gene that varies only by rounding.
        let sd = if scatter > 1e-6 * squares { (scatter / (cells - 1.0)).sqrt() } else { f64::INFINITY };
        Self { mean: mean as f32, slope: slope as f32, sd: sd as f32 }
    }
}

/// Totals with a mean of 0 and a variance of 1, or zeros if all are alike.
fn depths(counts: &Counts) -> Vec<f32> {
    let totals: Vec<_> = (0..counts.cells()).map(|cell| counts.total(cell)).collect();
    let (mean, sd) = mean_and_sd(&totals);
    totals.iter().map(|total| if sd > 1e-6 * mean { ((total - mean) / sd) as f32 } else { 0.0 }).collect()
}

fn log_normalise(counts: &Counts, cells: Range<usize>, column_of: &[u32], width: usize) -> SparseRows {
    let log_cell = |cell| {
        let log = counts.logger(cell);
        let chosen = counts.row(cell).map(|entry| (column_of[entry.gene as usize], entry.value));
        chosen
            .filter(|&(column, _)| column != u32::MAX)
            .map(move |(column, count)| NonZero { column, value: log(count) })
    };
    SparseRows::new(width, cells.map(log_cell))
}

/// Each column's sum, sum of squares and sum of products with depth.
fn add_moments(moments: &mut [[f64; 3]], piece: &SparseRows, depths: &[f32]) {
    for (row, &depth) in piece.iter().zip(depths) {
        for at in row {
            let (value, [sum, squares, with_depth]) = (f64::from(at.value), &mut moments[at.column as usize]);
            *sum += value;
            *squares += value * value;
            *with_depth += value * f64::from(depth);
        }
    }
}

fn scale(logged: &SparseRows, depths: &[f32], trends: &[Trend]) -> SparseRows {
    let genes = trends.len() as u32;
    let rows = logged.iter().zip(depths).map(|(row, &depth)| {
        let scaled = row.iter().map(move |&NonZero { column, value }| {
            let Trend { mean, slope, sd } = trends[column as usize];
            NonZero { column, value: (value / sd).min(CAP + (mean + slope * depth) / sd) }
        });
        scaled.chain([NonZero { column: genes, value: 1.0 }, NonZero { column: genes + 1, value: depth }])
    });
    SparseRows::new(trends.len() + 2, rows)
}
