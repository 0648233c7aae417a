//! A sparse count matrix in canonical order, so that no result depends on a file's order.

use std::sync::Arc;

use ndarray::ArrayView2;
use rayon::prelude::*;

use super::genes;

/// Every cell and spot is scaled to this many counts.
const SCALED_TOTAL: f64 = 10_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub gene: u32,
    pub value: f32,
}

/// Cells (or spots) sorted by name, and genes sorted by [`genes::key`]. No cell is empty.
/// Subsets share their rows, and so cost little memory.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    genes: Arc<[String]>,
    rows: Vec<Arc<Row>>,
}

#[derive(Debug)]
struct Row {
    origin: usize,
    total: f64,
    entries: Vec<Entry>,
}

impl Row {
    /// Sums the entries of each gene. They are sorted by gene.
    fn merged(origin: usize, mut entries: Vec<Entry>) -> Self {
        entries.dedup_by(|next, kept| {
            let same = next.gene == kept.gene;
            kept.value += if same { next.value } else { 0.0 };
            same
        });
        entries.shrink_to_fit();
        Self { origin, total: entries.iter().map(|entry| f64::from(entry.value)).sum(), entries }
    }
}

impl Counts {
    pub fn from_dense(cells: &[String], genes: &[String], values: ArrayView2<f32>) -> Self {
        let mut builder = CountsBuilder::new(cells, 0..cells.len(), genes);
        values.indexed_iter().for_each(|((cell, gene), &value)| builder.add(cell, gene, value));
        builder.finish()
    }

    pub fn cells(&self) -> usize {
        self.rows.len()
    }

    pub fn genes(&self) -> &[String] {
        &self.genes
    }

    /// Where a cell stood in its file.
    pub fn origin(&self, cell: usize) -> usize {
        self.rows[cell].origin
    }

    /// A cell's non-zero counts, by rising gene.
    pub fn row(&self, cell: usize) -> &[Entry] {
        &self.rows[cell].entries
    }

    pub fn total(&self, cell: usize) -> f64 {
        self.rows[cell].total
    }

    /// One of a cell's counts, were the cell to have 10,000.
    pub fn scaled(&self, cell: usize, count: f32) -> f32 {
        (f64::from(count) / self.total(cell) * SCALED_TOTAL) as f32
    }

    /// Non-zero counts in all.
    pub fn entries(&self) -> usize {
        self.rows.iter().map(|row| row.entries.len()).sum()
    }

    /// One gene in every cell, scaled to 10,000 counts and then log1p.
    pub fn logged_gene(&self, gene: usize) -> Vec<f32> {
        let logged = |cell| match self.row(cell).binary_search_by_key(&(gene as u32), |entry| entry.gene) {
            Ok(place) => libm::log1pf(self.scaled(cell, self.row(cell)[place].value)),
            Err(_) => 0.0,
        };
        (0..self.cells()).into_par_iter().map(logged).collect()
    }

    /// The cells whose place in the file `keep` accepts.
    pub fn subset(&self, keep: impl Fn(usize) -> bool) -> Self {
        Self { genes: self.genes.clone(), rows: self.rows.iter().filter(|row| keep(row.origin)).cloned().collect() }
    }

    /// The cells at these rising places.
    pub fn select(&self, cells: impl IntoIterator<Item = usize>) -> Self {
        Self { genes: self.genes.clone(), rows: cells.into_iter().map(|cell| self.rows[cell].clone()).collect() }
    }

    /// These cells, and after them the sum of each pair.
    pub fn with_sums(&self, pairs: &[[usize; 2]]) -> Self {
        let sum = |&[one, other]: &[usize; 2]| {
            let mut entries = [self.row(one), self.row(other)].concat();
            // A stable sort merges the two runs.
            entries.sort_by_key(|entry| entry.gene);
            Arc::new(Row::merged(self.origin(one), entries))
        };
        let rows = self.rows.par_iter().cloned().chain(pairs.par_iter().map(sum)).collect();
        Self { genes: self.genes.clone(), rows }
    }

    /// Only the genes that `keep` accepts, and the cells with counts in those.
    pub fn with_genes(self, keep: impl Fn(&str) -> bool) -> Self {
        let mut genes = Vec::new();
        let mut place = |name: &String| {
            genes.push(name.clone());
            genes.len() as u32 - 1
        };
        let places = Vec::from_iter(self.genes.iter().map(|name| keep(name).then(|| place(name))));
        let narrow = |row: Arc<Row>| {
            let entries =
                row.entries.iter().filter_map(|entry| Some(Entry { gene: places[entry.gene as usize]?, ..*entry }));
            Some(Arc::new(Row::merged(row.origin, entries.collect()))).filter(|row| !row.entries.is_empty())
        };
        Self { genes: genes.into(), rows: self.rows.into_par_iter().filter_map(narrow).collect() }
    }

    pub fn gene_totals(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.genes.len()];
        for entry in self.rows.iter().flat_map(|row| &row.entries) {
            totals[entry.gene as usize] += f64::from(entry.value);
        }
        totals
    }
}

/// Collects counts that arrive in any order. Genes with one key are summed.
pub struct CountsBuilder {
    row_of_cell: Vec<Option<u32>>,
    column_of_gene: Vec<u32>,
    genes: Vec<String>,
    rows: Vec<Row>,
    latest_row: usize,
    held: u64,
}

impl CountsBuilder {
    /// Keeps the `wanted` cells. `cells` and `genes` are in the file's order.
    pub fn new(cells: &[String], wanted: impl IntoIterator<Item = usize>, genes: &[String]) -> Self {
        let mut wanted: Vec<_> = wanted.into_iter().collect();
        wanted.sort_by_key(|&cell| &cells[cell]);
        let mut row_of_cell = vec![None; cells.len()];
        for (row, &cell) in (0..).zip(&wanted) {
            row_of_cell[cell] = Some(row);
        }

        let mut sorted: Vec<_> = genes.iter().enumerate().map(|(gene, name)| (genes::key(name), name, gene)).collect();
        sorted.sort_unstable();
        let (mut names, mut column_of_gene) = (Vec::new(), vec![0; genes.len()]);
        for same in sorted.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|&(.., gene)| column_of_gene[gene] = names.len() as u32);
            names.push(same[0].1.clone());
        }

        let rows = wanted.into_iter().map(|origin| Row { origin, total: 0.0, entries: Vec::new() }).collect();
        Self { row_of_cell, column_of_gene, genes: names, rows, latest_row: 0, held: 0 }
    }

    #[inline]
    pub fn add(&mut self, cell: usize, gene: usize, value: f32) {
        let Some(row) = self.row_of_cell[cell].filter(|_| value != 0.0) else { return };
        let rows = &mut self.rows;
        if row as usize != self.latest_row {
            // Most files go cell by cell, so the row just left is complete.
            let left = &mut rows[self.latest_row].entries;
            if left.capacity() > left.len() + left.len() / 2 + 16 {
                left.shrink_to(left.len() + left.len() / 4);
            }
            self.latest_row = row as usize;
        }
        rows[row as usize].entries.push(Entry { gene: self.column_of_gene[gene], value });
        self.held += 1;
    }

    /// Non-zero counts collected so far.
    pub fn held(&self) -> u64 {
        self.held
    }

    pub fn finish(self) -> Counts {
        let filled = self.rows.into_par_iter().filter(|row| !row.entries.is_empty());
        let rows = filled.map(|Row { origin, mut entries, .. }| {
            // Sorting by value too fixes the order, and so the rounding, of a merged gene's sum.
            entries.sort_unstable_by_key(|entry| u64::from(entry.gene) << 32 | u64::from(entry.value.to_bits()));
            Arc::new(Row::merged(origin, entries))
        });
        Counts { genes: self.genes.into(), rows: rows.collect() }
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
        assert_eq!(counts.row(1), [Entry { gene: 0, value: 2.0 }, Entry { gene: 1, value: 5.0 }]);
        assert_eq!(counts.scaled(0, 5.0), 10_000.0);
    }
}
