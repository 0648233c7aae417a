//! Collects counts that arrive in any order.

use rayon::prelude::*;

use super::row::{Entry, MOST_GENES, Row};
use super::{Counts, settled};
use crate::data::genes;

/// A non-zero value, and its place in the file's order of cells and genes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triplet {
    pub cell: u32,
    pub gene: u32,
    pub value: f32,
}

/// Genes with one key are summed.
pub struct CountsBuilder {
    row_of_cell: Vec<Option<u32>>,
    column_of_gene: Vec<u32>,
    genes: Vec<String>,
    /// Each with its cell's place in the file.
    rows: Vec<(usize, Row)>,
    bytes: u64,
}

impl CountsBuilder {
    /// Keeps the `wanted` cells. `cells` and `genes` are in the file's order.
    ///
    /// # Panics
    /// With more distinct genes than [`crate::data::limits::GENES`] allows.
    pub fn new(cells: &[String], wanted: impl IntoIterator<Item = usize>, genes: &[String]) -> Self {
        let mut wanted: Vec<_> = wanted.into_iter().collect();
        wanted.par_sort_by_key(|&cell| &cells[cell]);
        let mut row_of_cell = vec![None; cells.len()];
        for (row, &cell) in (0..).zip(&wanted) {
            row_of_cell[cell] = Some(row);
        }

        let mut sorted: Vec<_> = genes.iter().enumerate().map(|(gene, name)| (genes::key(name), name, gene)).collect();
        sorted.par_sort_unstable();
        let (mut names, mut column_of_gene) = (Vec::new(), vec![0; genes.len()]);
        for same in sorted.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|&(.., gene)| column_of_gene[gene] = names.len() as u32);
            names.push(same[0].1.clone());
        }
        assert!(names.len() <= MOST_GENES, "readers refuse so many genes");

        let rows = wanted.into_iter().map(|origin| (origin, Row::default())).collect();
        Self { row_of_cell, column_of_gene, genes: names, rows, bytes: 0 }
    }

    /// The triplets count their cells and genes from these places.
    pub fn add(&mut self, [first_cell, first_gene]: [usize; 2], triplets: &[Triplet]) {
        let columns = &self.column_of_gene[first_gene..];
        for run in triplets.chunk_by(|a, b| a.cell == b.cell) {
            let Some(row) = self.row_of_cell[first_cell + run[0].cell as usize] else { continue };
            let row = &mut self.rows[row as usize].1;
            self.bytes -= row.bytes();
            row.extend(run.iter().map(|at| Entry { gene: columns[at.gene as usize], value: at.value }));
            self.bytes += row.bytes();
        }
    }

    /// What the counts so far take.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn finish(self) -> Counts {
        Counts { cells: settled(self.rows.into_par_iter(), self.genes.len()), genes: self.genes.into() }
    }
}
