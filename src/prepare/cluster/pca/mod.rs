//! Principal components: the few directions along which cells differ most.
//!
//! The [`Scaled`] matrix is never made dense. Block Lanczos iteration finds the leading eigenvectors of its
//! covariance, and each step is two sparse products on the back end. The number of steps is fixed, so the cost
//! is linear in the non-zero counts of the chosen genes.

mod scaled;

use std::collections::BTreeMap;

use ndarray::{Array2, s};

use super::{Stream, generator};
use crate::compute::{Backend, Halt, Op, SparseProduct, Steps, Work};
use crate::data::{Counts, Monitor, Portion, Stage};
use crate::stats::Lanczos;
use scaled::Scaled;

/// Its result has a row for each cell and a column for each component, largest variance first.
/// Components beyond the number of genes, or of cells less one, are zero.
pub struct Pca<'a> {
    pub counts: &'a Counts,
    pub genes: &'a [usize],
    pub components: usize,
    /// Removes each gene's linear trend with a cell's total count.
    pub regress_totals: bool,
    pub seed: u32,
}

impl Work for Pca<'_> {
    type Output = Array2<f32>;
    type Error = Halt;

    async fn on<B: Backend>(&self, backend: &mut B, monitor: &impl Monitor) -> Result<Array2<f32>, Halt> {
        let progress = |span| Portion { whole: monitor, stage: Stage::Components, span };
        let mut scores = Array2::zeros((self.counts.cells(), self.components));
        let components = self.components.min(self.genes.len()).min(self.counts.cells().saturating_sub(1));
        if components == 0 {
            return Ok(scores);
        }
        let scaled = Scaled::new(self.counts, self.genes, self.regress_totals, &progress([0.0, 0.3])).await?;

        let [directions, images] = [(); 2].map(|()| backend.zeros(scaled.columns(), Lanczos::BLOCK));
        let (mut pieces, mut ops) = (Vec::new(), Vec::new());
        // All but the last piece are of one size, and share their scratch matrices.
        let mut scratch = BTreeMap::new();
        let mut scratch = |backend: &mut B, rows, columns| {
            *scratch.entry([rows, columns]).or_insert_with(|| backend.zeros(rows, columns))
        };
        for (index, piece) in scaled.pieces.iter().enumerate() {
            progress([0.3, 0.4]).advance(Stage::Components, index as f32 / scaled.pieces.len() as f32).await?;
            let (by_cell, by_gene) = (backend.sparse(piece.clone()), backend.transposed(piece.clone()));
            let cells = scratch(backend, piece.rows(), Lanczos::BLOCK);
            ops.extend([
                Op::SparseProduct(SparseProduct { left: by_cell, right: directions, output: cells, adds: false }),
                Op::TransposedProduct(SparseProduct { left: by_gene, right: cells, output: images, adds: index > 0 }),
            ]);
            pieces.push((by_cell, piece.rows()));
        }
        let mut covariance = backend.compile(ops);

        let mut lanczos = Lanczos::new(self.genes.len(), components, generator(self.seed, Stream::Components, 0));
        while let Some(block) = lanczos.block() {
            progress([0.4, 0.9]).advance(Stage::Components, lanczos.done()).await?;
            backend.write(directions, scaled.extend(block, Lanczos::BLOCK).view());
            backend.run(&mut covariance, &Steps::single());
            let products = scaled.fold(&backend.download(images).await?, block.len());
            lanczos.grow(products);
        }

        monitor.advance(Stage::Components, 0.9).await?;
        let loadings = backend.upload(scaled.extend(&lanczos.eigenvectors(components), components).view());
        let mut first = 0;
        for (left, rows) in pieces {
            let output = scratch(backend, rows, components);
            backend.run_once(vec![Op::SparseProduct(SparseProduct { left, right: loadings, output, adds: false })]);
            backend.read(output, scores.slice_mut(s![first..first + rows, ..components])).await?;
            first += rows;
        }
        Ok(scores)
    }
}
