//! The reference as Bulk reads it: cells with their types and donors, and what their values measure.

use std::collections::BTreeMap;

use crate::data::{Labels, Reference, genes};
use crate::level::CellGroup;
use crate::stats::median;

/// A cell with more counts than this was counted in reads, which say nothing of how much RNA it held.
const MOST_MOLECULES: f32 = 100_000.0;
/// About how many molecules stand behind a single cell whose values do not count them.
const USUAL_MOLECULES: f32 = 3_000.0;
/// The same for a sorted bulk sample, or a column of a signature matrix.
const PROFILE_MOLECULES: f32 = 1e7;

/// The way a library is made has more say than the cells in mitochondrial and ribosomal genes.
pub fn is_used(gene: &str) -> bool {
    !genes::is_mitochondrial(gene) && !genes::is_ribosomal(gene) && !genes::key(gene).starts_with("MTRNR2L")
}

pub struct Cells {
    pub reference: Reference,
    /// A number for each cell's donor. Cells of no known donor share one.
    pub donors: Vec<usize>,
    /// The genes in the reference's file, shared or not.
    pub(super) listed_genes: usize,
    are_counts: bool,
    are_molecules: bool,
    are_profiles: bool,
}

impl Cells {
    /// `donors` is in the file's order.
    pub fn new(reference: Reference, donors: Option<&Labels>, listed_genes: usize, are_counts: bool) -> Self {
        let counts = &reference.counts;
        let donor = |cell| donors.and_then(|donors| donors.code(counts.origin(cell))).map_or(0, |code| code + 1);
        let typical_total = median((0..counts.cells()).map(|cell| counts.total(cell) as f32));
        let has_few_zeros = 2 * counts.entries() as u64 > counts.cells() as u64 * counts.genes().len() as u64;
        let are_profiles = counts.cells() == reference.types().len() || has_few_zeros && typical_total > MOST_MOLECULES;
        Self {
            donors: (0..counts.cells()).map(donor).collect(),
            listed_genes,
            are_counts,
            are_molecules: are_counts && !are_profiles && typical_total <= MOST_MOLECULES,
            are_profiles,
            reference,
        }
    }

    pub fn genes(&self) -> &[String] {
        self.reference.counts.genes()
    }

    /// Whether the types' totals tell how much RNA their cells hold.
    pub fn count_molecules(&self) -> bool {
        self.are_molecules
    }

    /// Whether each row is a sorted sample or a column of a signature matrix, and no single cell.
    pub(super) fn are_profiles(&self) -> bool {
        self.are_profiles
    }

    /// The cells of each type.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.reference.types().len()];
        (0..self.donors.len()).for_each(|cell| members[self.reference.type_of(cell)].push(cell));
        members
    }

    /// Each donor's cells, type by type.
    pub(super) fn batches(&self) -> Vec<Vec<CellGroup>> {
        let mut donors = BTreeMap::<_, BTreeMap<_, (usize, f64)>>::new();
        for (cell, donor) in self.donors.iter().enumerate() {
            let (cells, counts) = donors.entry(donor).or_default().entry(self.reference.type_of(cell)).or_default();
            (*cells, *counts) = (*cells + 1, *counts + self.reference.counts.total(cell));
        }
        let group = |(kind, (cells, counts)): (_, (_, f64))| CellGroup {
            kind,
            cells,
            mean_counts: counts as f32 / cells as f32,
        };
        donors.into_values().map(|types| types.into_iter().map(group).collect()).collect()
    }

    /// The factor that makes a cell's values its contribution to a mixture. It evens out the depth of reads.
    pub(super) fn weight(&self, cell: usize) -> f32 {
        let are_reads = self.are_counts && !self.are_molecules;
        if are_reads { (1e6 / self.reference.counts.total(cell)) as f32 } else { 1.0 }
    }

    pub(super) fn molecules(&self, cell: usize) -> f32 {
        match (self.are_molecules, self.are_profiles) {
            (true, _) => self.reference.counts.total(cell) as f32,
            (_, true) => PROFILE_MOLECULES,
            _ => USUAL_MOLECULES,
        }
    }
}
