//! Gains and losses in a group of cells, from its mean expression against a reference's.
//!
//! Any two types differ gene by gene, but those differences hardly follow the order of the genes. A gain or a loss
//! moves a long run of genes one way. So each run's mean log ratio is set against the spread of single genes, which
//! makes the test stricter the more the two types differ.

use std::ops::Range;

use crate::data::genes::{GeneIndex, Locus, Species};
use crate::stats::{mean, mean_and_sd, median};

/// The geometric mean of a gene's two levels, in counts of 10,000, below which its ratio is noise.
const LEAST_LEVEL: f32 = 0.15;
/// A gene with a larger log2 ratio is a marker of one side.
const MOST_RATIO: f32 = 4.0;
const CLIPPED_RATIO: f32 = 1.5;
pub(super) const FEWEST_GENES: usize = 1_000;
/// A gene's surroundings, in megabases to each side.
const SURROUNDINGS: u16 = 2;
/// Runs start and end at every so many genes, and are at least so long.
const STEP: usize = 10;
const SHORTEST_RUN: usize = 50;
/// Half the log2 ratio of a third copy.
const LEAST_SHIFT: f64 = 0.3;
/// Standard errors that the best of a genome's runs reaches by chance.
const CHANCE: f64 = 4.0;
/// The squared scores beyond chance that mark a group as changed: one run at 6.4, or two at 5.3.
const CONVINCING: f64 = 25.0;

/// The genes of the matrix that have a place on an autosome, in its order.
pub(super) struct Genome(pub Vec<(Locus, usize)>);

#[derive(Clone)]
pub(super) struct Change {
    pub chromosome: u8,
    /// A log2 ratio.
    pub shift: f32,
    /// In standard errors.
    score: f64,
    /// Among the compared genes.
    run: Range<usize>,
}

pub(super) struct Comparison {
    /// Columns of the matrix in the genome's order, each with the geometric mean of its two levels.
    genes: Vec<(usize, f32)>,
    /// Strongest first.
    pub changes: Vec<Change>,
}

impl Genome {
    pub fn new(genes: &GeneIndex, columns: usize) -> Self {
        // Immune cells switch the whole histocompatibility complex on together, and dividing cells the histones by it.
        let (chromosome, complex) = if genes.species() == Some(Species::Mouse) { (17, 33..=37) } else { (6, 26..=33) };
        let mut placed = Vec::from_iter((0..columns).filter_map(|column| Some((genes.locus(column)?, column))));
        placed.retain(|(locus, _)| locus.chromosome != chromosome || !complex.contains(&locus.megabase));
        placed.sort_unstable();
        Self(placed)
    }

    /// `None` if the two profiles have too few genes in common.
    pub fn compare(&self, profile: &[f32], reference: &[f32]) -> Option<Comparison> {
        let (mut loci, mut genes, mut ratios) = (Vec::new(), Vec::new(), Vec::new());
        for &(locus, gene) in &self.0 {
            let level = (profile[gene] * reference[gene]).sqrt();
            let ratio = (level >= LEAST_LEVEL).then(|| libm::log2f(profile[gene] / reference[gene]));
            if let Some(ratio) = ratio.filter(|ratio| ratio.abs() < MOST_RATIO) {
                loci.push(locus);
                genes.push((gene, level));
                ratios.push(ratio);
            }
        }
        if genes.len() < FEWEST_GENES {
            return None;
        }
        let centre = median(ratios.iter().copied());
        let clipped = |ratio: f32| f64::from((ratio - centre).clamp(-CLIPPED_RATIO, CLIPPED_RATIO));
        let mut ratios = Vec::from_iter(ratios.into_iter().map(clipped));
        // Crowded stretches, such as chromosome 19, rise and fall together with the protocol and the cell's state.
        remove_trend(&mut ratios, &crowding(&loci));
        remove_trend(&mut ratios, &Vec::from_iter(genes.iter().map(|gene| libm::log(gene.1.into()))));

        let (spread, mut changes, mut start) = (mean_and_sd(&ratios).1, Vec::new(), 0);
        for chromosome in loci.chunk_by(|a, b| a.chromosome == b.chromosome) {
            let own = start..start + chromosome.len();
            start = own.end;
            changes.extend(extreme_runs(&ratios, own).into_iter().flatten().filter_map(|(run, shift)| {
                let score = shift.abs() * (run.len() as f64).sqrt() / spread;
                let change = Change { chromosome: chromosome[0].chromosome, shift: shift as f32, score, run };
                (score > CHANCE && shift.abs() >= LEAST_SHIFT).then_some(change)
            }));
        }
        changes.sort_by(|a, b| b.score.total_cmp(&a.score));
        Some(Comparison { genes, changes })
    }
}

/// The logarithm of the number of genes around each.
fn crowding(loci: &[Locus]) -> Vec<f64> {
    let around = |&Locus { chromosome, megabase }: &Locus| {
        let before = |megabase| loci.partition_point(|locus| *locus < Locus { chromosome, megabase });
        libm::log((before(megabase + SURROUNDINGS + 1) - before(megabase.saturating_sub(SURROUNDINGS))) as f64)
    };
    loci.chunk_by(|a, b| a == b).flat_map(|same| std::iter::repeat_n(around(&same[0]), same.len())).collect()
}

/// Leaves the residuals of a straight line.
fn remove_trend(values: &mut [f64], with: &[f64]) {
    let ((centre, spread), level) = (mean_and_sd(with), mean(values.iter().copied()));
    let slope = mean(values.iter().zip(with).map(|(value, x)| value * (x - centre))) / (spread * spread).max(1e-9);
    values.iter_mut().zip(with).for_each(|(value, x)| *value -= level + slope * (x - centre));
}

/// The runs within a chromosome that stand lowest and highest for their length, with their means.
fn extreme_runs(ratios: &[f64], chromosome: Range<usize>) -> [Option<(Range<usize>, f64)>; 2] {
    let mut edges = vec![(chromosome.start, 0.0)];
    for genes in ratios[chromosome].chunks(STEP) {
        let (place, sum) = edges[edges.len() - 1];
        edges.push((place + genes.len(), sum + genes.iter().sum::<f64>()));
    }
    let mut best = [(0.0, None), (0.0, None)];
    for (index, &(start, before)) in edges.iter().enumerate() {
        for &(end, after) in edges[index..].iter().filter(|(end, _)| end - start >= SHORTEST_RUN) {
            let (sum, length) = (after - before, (end - start) as f64);
            let side = &mut best[usize::from(sum > 0.0)];
            if sum * sum / length > side.0 {
                *side = (sum * sum / length, Some((start..end, sum / length)));
            }
        }
    }
    best.map(|(_, run)| run)
}

impl Comparison {
    pub fn is_changed(&self) -> bool {
        self.changes.iter().map(|change| change.score * change.score - CHANCE * CHANCE).sum::<f64>() >= CONVINCING
    }

    /// For each column of the matrix that was compared: its level, and the shift that it lies in.
    pub fn pattern(&self, columns: usize) -> Vec<Option<(f32, f32)>> {
        let mut pattern = vec![None; columns];
        self.genes.iter().for_each(|&(gene, level)| pattern[gene] = Some((level, 0.0)));
        for change in self.changes.iter().rev() {
            self.genes[change.run.clone()]
                .iter()
                .for_each(|&(gene, level)| pattern[gene] = Some((level, change.shift)));
        }
        pattern
    }
}
