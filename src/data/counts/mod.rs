//! A sparse count matrix in canonical order, so that no result depends on a file's order.

mod builder;
mod row;

use std::sync::Arc;

use ndarray::ArrayView2;
use rayon::prelude::*;

pub use builder::{CountsBuilder, Triplet};
pub use row::{Entries, Entry};
use row::{Row, Tally};

/// Every cell and spot is scaled to this many counts.
const SCALED_TOTAL: f64 = 10_000.0;

/// Cells (or spots) sorted by name, and genes sorted by [`super::genes::key`]. No cell is empty.
/// Subsets share their rows, and so cost little memory.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    genes: Arc<[String]>,
    cells: Vec<Arc<Cell>>,
}

#[derive(Debug)]
struct Cell {
    origin: usize,
    total: f64,
    row: Row,
}

/// Takes each row with its origin, and leaves out the empty ones.
fn settled(rows: impl ParallelIterator<Item = (usize, Row)>, genes: usize) -> Vec<Arc<Cell>> {
    let settle = |tally: &mut Tally, (origin, mut row): (usize, Row)| Cell { origin, total: row.settle(tally), row };
    rows.filter(|(_, row)| !row.is_empty()).map_init(|| Tally::new(genes), settle).map(Arc::new).collect()
}

impl Counts {
    pub fn from_dense(cells: &[String], genes: &[String], values: ArrayView2<f32>) -> Self {
        let mut builder = CountsBuilder::new(cells, 0..cells.len(), genes);
        for (cell, row) in (0..).zip(values.rows()) {
            let filled = (0..).zip(row).filter(|(_, value)| **value != 0.0);
            builder.add([0, 0], &Vec::from_iter(filled.map(|(gene, &value)| Triplet { cell, gene, value })));
        }
        builder.finish()
    }

    pub fn cells(&self) -> usize {
        self.cells.len()
    }

    pub fn genes(&self) -> &[String] {
        &self.genes
    }

    /// Where a cell stood in its file.
    pub fn origin(&self, cell: usize) -> usize {
        self.cells[cell].origin
    }

    #[inline]
    pub fn row(&self, cell: usize) -> Entries<'_> {
        self.cells[cell].row.entries()
    }

    #[inline]
    pub fn total(&self, cell: usize) -> f64 {
        self.cells[cell].total
    }

    /// One of a cell's counts, were the cell to have 10,000.
    #[inline]
    pub fn scaled(&self, cell: usize, count: f32) -> f32 {
        (f64::from(count) / self.total(cell) * SCALED_TOTAL) as f32
    }

    /// Takes a cell's counts to log1p of the scaled ones. Most are 1 or 2, so those are worked out once.
    pub fn logger(&self, cell: usize) -> impl Fn(f32) -> f32 {
        let log = move |count| libm::log1pf(self.scaled(cell, count));
        let lowest = [1.0, 2.0].map(log);
        move |count| if count == 1.0 || count == 2.0 { lowest[usize::from(count == 2.0)] } else { log(count) }
    }

    /// Whether every value is a whole number.
    pub fn are_whole(&self) -> bool {
        self.cells.iter().all(|cell| cell.row.is_whole())
    }

    /// Non-zero counts in all.
    pub fn entries(&self) -> usize {
        (0..self.cells()).map(|cell| self.row(cell).len()).sum()
    }

    /// What the values take in memory.
    pub fn bytes(&self) -> u64 {
        self.cells.iter().map(|cell| cell.row.bytes()).sum()
    }

    /// One gene in every cell, scaled to 10,000 counts and then log1p.
    pub fn logged_gene(&self, gene: usize) -> Vec<f32> {
        let logged = |cell| self.row(cell).get(gene).map_or(0.0, |count| libm::log1pf(self.scaled(cell, count)));
        (0..self.cells()).into_par_iter().map(logged).collect()
    }

    /// The cells whose place in the file `keep` accepts.
    pub fn subset(&self, keep: impl Fn(usize) -> bool) -> Self {
        self.select((0..self.cells()).filter(|&cell| keep(self.origin(cell))))
    }

    /// The cells at these places, which must rise for the result to be in order.
    pub fn select(&self, cells: impl IntoIterator<Item = usize>) -> Self {
        Self { genes: self.genes.clone(), cells: cells.into_iter().map(|cell| self.cells[cell].clone()).collect() }
    }

    /// These cells, and after them the sum of each pair.
    pub fn with_sums(&self, pairs: &[[usize; 2]]) -> Self {
        let sum = |pair: &[usize; 2]| {
            let mut row = Row::default();
            pair.iter().for_each(|&cell| row.extend(self.row(cell)));
            (self.origin(pair[0]), row)
        };
        let sums = settled(pairs.par_iter().map(sum), self.genes.len());
        Self { genes: self.genes.clone(), cells: self.cells.iter().cloned().chain(sums).collect() }
    }

    /// Only the genes that `keep` accepts, and the cells with counts in those.
    pub fn with_genes(self, keep: impl Fn(&str) -> bool) -> Self {
        let mut genes = Vec::new();
        let mut place = |name: &String| {
            genes.push(name.clone());
            genes.len() as u32 - 1
        };
        let places = Vec::from_iter(self.genes.iter().map(|name| keep(name).then(|| place(name))));
        let narrow = |cell: Arc<Cell>| {
            let kept = cell.row.entries().filter_map(|at| Some(Entry { gene: places[at.gene as usize]?, ..at }));
            let mut row = Row::default();
            row.extend(Vec::from_iter(kept).into_iter());
            (cell.origin, row)
        };
        Self { cells: settled(self.cells.into_par_iter().map(narrow), genes.len()), genes: genes.into() }
    }

    pub fn gene_totals(&self) -> Vec<f64> {
        let sums = super::blocks::sums(self.cells(), self.genes.len(), |cell, totals| {
            self.row(cell)
                .for_each(|at| totals[at.gene as usize] = [totals[at.gene as usize][0] + f64::from(at.value)]);
        });
        sums.into_flattened()
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn sorts_merges_and_drops_empty_cells() {
        let cells = ["c", "empty", "a"].map(String::from);
        let genes = ["Zfp", "Actb", "ZFP"].map(String::from);
        let counts = Counts::from_dense(&cells, &genes, array![[1., 2., 4.], [0., 0., 0.], [0., 5., 0.]].view());
        assert_eq!(counts.genes(), ["Actb", "ZFP"]);
        assert_eq!([counts.cells(), counts.origin(0), counts.origin(1)], [2, 2, 0]);
        assert!(counts.row(1).eq([Entry { gene: 0, value: 2.0 }, Entry { gene: 1, value: 5.0 }]));
        assert_eq!(counts.scaled(0, 5.0), 10_000.0);
    }
}
