//! SCENT (Teschendorff and Enver, 2017): a cell that keeps many signalling paths open tends to be more potent.
//!
//! A signal walks the network, and steps to a partner in proportion to its expression. The walk's entropy rate is given
//! as a share of the highest that the network allows. CCAT, a quick stand-in, is the correlation of expression with the
//! number of partners. Both rise with sequencing depth, so compare cells of one experiment only. A cell costs the links of
//! its expressed genes, and a pass over the network's genes.

use std::collections::HashSet;

use super::Network;
use crate::data::genes::{self, GeneIndex};
use crate::data::{Counts, Entry};
use crate::stats::mean_and_sd;

/// Added to counts per million, so that an unexpressed gene can still be stepped to.
const PSEUDOCOUNT: f32 = 1.1;
const FEWEST_GENES: usize = 200;
/// Names are matched as written, as SCENT does, if that finds this share of what the table of genes finds.
const LEAST_AS_WRITTEN: f64 = 0.9;

/// A network, cut to the genes of one matrix.
pub struct Signalling {
    /// For each column in the network: its number of partners in the whole of it, standardised.
    degrees: Vec<Option<f32>>,
    pub shared_genes: usize,
    /// For each column in the largest connected part: its place among `partners`.
    nodes: Vec<Option<u32>>,
    partners: Vec<Vec<u32>>,
    highest_rate: f64,
}

impl Signalling {
    /// `written` has the file's own names of its genes. `None` if too few are linked.
    pub fn new(network: &Network, counts: &Counts, index: &GeneIndex, written: &[String]) -> Option<Self> {
        let written = HashSet::<_>::from_iter(written.iter().map(|name| genes::key(name)));
        let found = Vec::from_iter(network.genes.iter().map(|name| index.find(name)));
        let as_written =
            Vec::from_iter(found.iter().zip(&network.genes).map(|(at, name)| at.filter(|_| written.contains(name))));
        let count = |columns: &[Option<usize>]| columns.iter().flatten().count() as f64;
        let mut columns = if count(&as_written) >= LEAST_AS_WRITTEN * count(&found) { as_written } else { found };
        let mut taken = HashSet::new();
        columns.iter_mut().for_each(|column| *column = column.filter(|&column| taken.insert(column)));

        let shared = || columns.iter().zip(&network.partners).filter_map(|(at, own)| Some(((*at)?, own.len() as f64)));
        let (mean, sd) = mean_and_sd(&Vec::from_iter(shared().map(|(_, degree)| degree)));
        let mut degrees = vec![None; counts.genes().len()];
        shared().for_each(|(column, degree)| degrees[column] = Some(((degree - mean) / sd) as f32));

        let part = Some(largest_part(network, &columns)).filter(|part| part.len() >= FEWEST_GENES)?;
        let mut nodes = vec![None; counts.genes().len()];
        (0..).zip(&part).for_each(|(node, &gene)| columns[gene].into_iter().for_each(|at| nodes[at] = Some(node)));
        let own = |&gene: &usize| {
            network.partners[gene].iter().filter_map(|&other| nodes[columns[other as usize]?]).collect()
        };
        let partners = Vec::from_iter(part.iter().map(own));
        let highest_rate = libm::log(largest_eigenvalue(&partners));
        Some(Self { degrees, shared_genes: taken.len(), nodes, partners, highest_rate })
    }

    /// With x a gene's level and s the sum of its partners', the rate is the mean of ln(s / x), weighted by x s.
    pub fn entropy_rate(&self, counts: &Counts, cell: usize) -> f32 {
        let floor = libm::log2f(PSEUDOCOUNT);
        let mut levels = vec![floor; self.partners.len()];
        let mut sums = Vec::from_iter(self.partners.iter().map(|own| floor * own.len() as f32));
        for Entry { gene, value } in counts.row(cell) {
            let Some(node) = self.nodes[gene as usize] else { continue };
            let level = libm::log2f(100.0 * counts.scaled(cell, value) + PSEUDOCOUNT);
            levels[node as usize] = level;
            self.partners[node as usize].iter().for_each(|&other| sums[other as usize] += level - floor);
        }
        let (entropy, weight) = levels.iter().zip(&sums).fold((0.0, 0.0), |(entropy, weight), (level, sum)| {
            let own = level * sum;
            (entropy + f64::from(own * libm::logf(sum / level)), weight + f64::from(own))
        });
        (entropy / weight / self.highest_rate) as f32
    }

    /// NaN for a cell with none of the network's genes.
    pub fn ccat(&self, counts: &Counts, cell: usize) -> f32 {
        let [mut sum, mut squares, mut products] = [0.0; 3];
        for Entry { gene, value } in counts.row(cell) {
            let Some(degree) = self.degrees[gene as usize] else { continue };
            let level = f64::from(libm::log2f(100.0 * counts.scaled(cell, value) + 1.0));
            (sum, squares, products) = (sum + level, squares + level * level, products + level * f64::from(degree));
        }
        (products / (self.shared_genes as f64 * squares - sum * sum).sqrt()) as f32
    }
}

/// The largest connected set among the network's genes that have a column.
fn largest_part(network: &Network, columns: &[Option<usize>]) -> Vec<usize> {
    let (mut is_open, mut largest) = (Vec::from_iter(columns.iter().map(Option::is_some)), Vec::new());
    for start in 0..columns.len() {
        let (mut part, mut visited) = (Vec::from_iter(std::mem::take(&mut is_open[start]).then_some(start)), 0);
        while let Some(&gene) = part.get(visited) {
            let partners = network.partners[gene].iter().map(|&other| other as usize);
            part.extend(partners.filter(|&other| std::mem::take(&mut is_open[other])));
            visited += 1;
        }
        if part.len() > largest.len() {
            largest = part;
        }
    }
    largest
}

/// By power iteration. Adding the identity keeps a network of two sides from swinging between them.
fn largest_eigenvalue(partners: &[Vec<u32>]) -> f64 {
    let (mut vector, mut value) = (vec![1.0; partners.len()], 0.0);
    for _ in 0..1_000 {
        let sum = |(own, level): (&Vec<u32>, &f64)| own.iter().fold(*level, |sum, &other| sum + vector[other as usize]);
        let next = Vec::from_iter(partners.iter().zip(&vector).map(sum));
        let length = next.iter().map(|level| level * level).sum::<f64>().sqrt();
        vector = next.into_iter().map(|level| level / length).collect();
        if (std::mem::replace(&mut value, length) - length).abs() < 1e-9 * length {
            break;
        }
    }
    value - 1.0
}
