//! How much more a cell expresses a set of genes than other genes of like abundance, as in
//! scanpy's `score_genes`. It works on log1p of counts scaled to 10,000, in two passes over them.

use std::collections::{BTreeMap, BTreeSet};

use rand::Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use crate::data::Counts;

const BINS: f64 = 25.0;
const CONTROLS_PER_BIN: usize = 50;

/// Each cell's mean over `genes` minus its mean over control genes drawn from the same bins.
pub fn module_score(counts: &Counts, genes: &[usize], rng: &mut impl Rng) -> Vec<f64> {
    let logged = |cell| {
        let log = counts.logger(cell);
        counts.row(cell).map(move |entry| (entry.gene as usize, f64::from(log(entry.value))))
    };
    let mut abundance = vec![0.0; counts.genes().len()];
    (0..counts.cells()).flat_map(logged).for_each(|(gene, value)| abundance[gene] += value);

    let controls = control_genes(&abundance, genes, rng);
    let mut weights = vec![0.0; abundance.len()];
    genes.iter().for_each(|&gene| weights[gene] = 1.0 / genes.len() as f64);
    controls.iter().for_each(|&gene| weights[gene] = -1.0 / controls.len() as f64);
    (0..counts.cells()).into_par_iter().map(|cell| logged(cell).map(|(gene, x)| weights[gene] * x).sum()).collect()
}

/// May be empty in a tiny panel, where the genes fill their bins.
fn control_genes(abundance: &[f64], genes: &[usize], rng: &mut impl Rng) -> Vec<usize> {
    let mut sorted = abundance.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let bin_size = ((sorted.len() as f64 / (BINS - 1.0)).round_ties_even() as usize).max(1);
    let bin = |gene: usize| (sorted.partition_point(|&other| other < abundance[gene]) + 1) / bin_size;

    let mut members: BTreeMap<_, _> = genes.iter().map(|&gene| (bin(gene), Vec::new())).collect();
    for gene in 0..abundance.len() {
        members.entry(bin(gene)).and_modify(|members| members.push(gene));
    }
    let scored: BTreeSet<_> = genes.iter().collect();
    let mut controls = Vec::new();
    for members in members.values() {
        controls.extend(members.sample(rng, CONTROLS_PER_BIN).filter(|gene| !scored.contains(gene)));
    }
    controls
}
