//! Cells as ranks of the model's genes, which hold across units and platforms.
//!
//! The paper's value is log2(rank + 1). Here it is turned over and cut off at [`LAST_RANK`], so that an undetected gene
//! is zero at any depth, and the matrix stays sparse.

use std::sync::Arc;

use ndarray::Array2;
use rayon::prelude::*;

use super::PotencyError;
use super::programmes::Programme;
use crate::compute::{NonZero, SparseRows};
use crate::data::genes::GeneIndex;
use crate::data::{Entries, Entry};

const LAST_RANK: f32 = 4_000.0;
/// A matrix must list one in so many of the model's genes.
const NEEDED_PART: usize = 3;

/// Where the model's genes are in one matrix.
pub(super) struct Alignment {
    gene_of_column: Vec<Option<u32>>,
    /// For each of the model's genes. The others take no part in any rank or score.
    pub measured: Vec<bool>,
}

impl Alignment {
    pub fn new(genes: &[String], index: &GeneIndex, columns: usize) -> Self {
        let mut gene_of_column = vec![None; columns];
        let mut claim = |gene, column: usize| *gene_of_column[column].get_or_insert(gene) == gene;
        let measured =
            (0..).zip(genes).map(|(gene, name)| index.find(name).is_some_and(|at| claim(gene, at))).collect();
        Self { gene_of_column, measured }
    }

    pub fn found(&self) -> usize {
        self.measured.iter().filter(|&&is_measured| is_measured).count()
    }

    pub fn check(&self) -> Result<(), PotencyError> {
        let (found, all) = (self.found(), self.measured.len());
        let needed = all.div_ceil(NEEDED_PART);
        if found < needed { Err(PotencyError::FewGenes { found, all, needed }) } else { Ok(()) }
    }

    /// A cell's values of the model's genes.
    pub fn values(&self, row: Entries) -> Vec<NonZero> {
        let known =
            |entry: Entry| Some(NonZero { column: self.gene_of_column[entry.gene as usize]?, value: entry.value });
        row.filter_map(known).collect()
    }
}

/// From about 11 for the highest gene to 0. Ties share their mean rank.
fn levels(mut values: Vec<NonZero>) -> Vec<NonZero> {
    values.sort_unstable_by_key(|at| u64::from(!at.value.to_bits()) << 32 | u64::from(at.column));
    let mut above = 0;
    for tied in values.chunk_by_mut(|a, b| a.value == b.value) {
        let rank = above as f32 + (tied.len() + 1) as f32 / 2.0;
        let level = libm::log2f((LAST_RANK + 1.0) / (rank + 1.0));
        tied.iter_mut().for_each(|at| at.value = level);
        above += tied.len();
    }
    values.retain(|at| at.value > 0.0);
    values
}

/// One cell or more, of one matrix.
pub(super) struct Profiles {
    pub levels: Arc<SparseRows>,
    /// A row for each cell, and a column for each programme.
    pub programmes: Array2<f32>,
}

impl Profiles {
    /// `values` gives each cell's positive values, on any scale.
    pub fn new(
        cells: usize,
        values: impl Fn(usize) -> Vec<NonZero> + Sync,
        measured: &[bool],
        programmes: &[Programme],
    ) -> Self {
        let counted = Vec::from_iter(programmes.iter().map(|programme| programme.counted(measured)));
        let profile = |(dense, shown): &mut (Vec<f32>, Vec<f32>), cell| {
            let levels = levels(values(cell));
            levels.iter().for_each(|at| dense[at.column as usize] = at.value);
            let scores = programmes.iter().zip(&counted).map(|(one, &counted)| one.score(dense, counted, shown));
            let scores = Vec::from_iter(scores);
            levels.iter().for_each(|at| dense[at.column as usize] = 0.0);
            (levels, scores)
        };
        let scratch = || (vec![0.0; measured.len()], Vec::new());
        let (levels, scores): (Vec<_>, Vec<_>) = (0..cells).into_par_iter().map_init(scratch, profile).unzip();
        let programmes = Array2::from_shape_fn((cells, programmes.len()), |(cell, programme)| scores[cell][programme]);
        Self { levels: SparseRows::new(measured.len(), levels).into(), programmes }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_share_their_rank_and_the_scale_does_not_matter() {
        let of =
            |values: [f32; 4]| levels((0..).zip(values).map(|(column, value)| NonZero { column, value }).collect());
        let ranks = of([2.0, 9.0, 2.0, 1.0]).into_iter().map(|at| (at.column, 4_001.0 / at.value.exp2() - 1.0));
        for ((gene, rank), expected) in ranks.zip([(1, 1.0), (0, 2.5), (2, 2.5), (3, 4.0)]) {
            assert!(gene == expected.0 && (rank - expected.1).abs() < 1e-4);
        }
        assert_eq!(of([2.0, 9.0, 2.0, 1.0]), of([0.3, 700.0, 0.3, 0.01]));
    }
}
