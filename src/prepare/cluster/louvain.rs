//! Louvain clustering: groups of cells that are linked more than chance would have them.
//!
//! Cells move to whichever neighbouring cluster raises the modularity most, then clusters move as wholes, and so
//! on upwards. As in Seurat, such passes repeat from the last result, the best of ten random starts is kept, and
//! a cluster of one cell joins the cluster that it is best linked to. A pass costs a few visits of each link.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{Graph, Stream, generator};
use crate::compute::{NonZero, SparseRows};
use crate::data::{Cancelled, Monitor, Stage};

const STARTS: usize = 10;
const MOST_PASSES: usize = 10;
/// Visits of a level's mean node in one pass. In a large cluster, moves would go on ever longer, and do no more than
/// the level above does at once.
const MOST_VISITS: usize = 4;
const FETCHED_AT_ONCE: usize = 32;
/// A start ends with the pass that raises its modularity by less than this.
const TOLERANCE: f64 = 1e-5;

/// Each cell's cluster, numbered from 0 by falling size. A higher resolution gives more clusters.
pub async fn louvain(graph: &Graph, resolution: f64, seed: u32, monitor: &impl Monitor) -> Result<Vec<u16>, Cancelled> {
    let degrees: Vec<f64> = graph.0.iter().map(|links| links.iter().map(|link| f64::from(link.value)).sum()).collect();
    let total = degrees.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let level = Level { links: &graph.0, degrees: &degrees, penalty: resolution / total };

    let start = |start| Start {
        clusters: (0..graph.cells() as u32).collect(),
        modularity: f64::MIN,
        passes_left: MOST_PASSES,
        rng: generator(seed, Stream::Louvain, start),
    };
    let mut starts: Vec<_> = (0..STARTS).map(start).collect();
    loop {
        let mut open: Vec<_> = starts.iter_mut().filter(|start| start.passes_left > 0).collect();
        if open.is_empty() {
            break;
        }
        monitor.advance(Stage::Clustering, 1.0 - 0.9 * open.len() as f32 / STARTS as f32).await?;
        open.par_iter_mut().take(rayon::current_num_threads()).for_each(|start| {
            let modularity = level.pass(&mut start.clusters, &mut start.rng) / total;
            start.passes_left = if modularity < start.modularity + TOLERANCE { 0 } else { start.passes_left - 1 };
            start.modularity = modularity;
        });
    }
    let best = starts.into_iter().max_by(|a, b| a.modularity.total_cmp(&b.modularity)).expect("there are starts");
    Ok(number_by_size(&fold_singletons(graph, best.clusters)))
}

struct Start {
    clusters: Vec<u32>,
    modularity: f64,
    passes_left: usize,
    rng: ChaCha8Rng,
}

/// Nodes that are cells, or clusters of the level below.
struct Level<'a> {
    links: &'a SparseRows,
    /// The weight of each node's links, those within it included.
    degrees: &'a [f64],
    /// The weight that two nodes must exceed to belong together, for each unit of their degrees' product.
    penalty: f64,
}

impl Level<'_> {
    /// Improves `clusters`, and returns the weight within them, at this level and above, less its penalty.
    fn pass(&self, clusters: &mut [u32], rng: &mut ChaCha8Rng) -> f64 {
        self.move_nodes(clusters, rng);
        let members = renumber(clusters);
        let degree = |nodes: &Vec<usize>| nodes.iter().map(|&node| self.degrees[node]).sum();
        let degrees: Vec<f64> = members.iter().map(degree).collect();
        if members.len() == clusters.len() {
            return -self.penalty * degrees.iter().map(|degree| degree * degree).sum::<f64>();
        }

        let (mut tally, mut within) = (Tally::new(members.len()), 0.0);
        let links = (0..).zip(&members).map(|(cluster, nodes)| {
            nodes.iter().for_each(|&node| tally.add(self.links.row(node), clusters));
            within += f64::from(tally.weights[cluster as usize]);
            let others = tally.drain().filter(|&(other, _)| other != cluster);
            others.map(|(column, value)| NonZero { column, value }).collect::<Vec<_>>()
        });
        let links = SparseRows::new(members.len(), links);
        let mut merged: Vec<_> = (0..members.len() as u32).collect();
        let above = Level { links: &links, degrees: &degrees, penalty: self.penalty }.pass(&mut merged, rng);
        clusters.iter_mut().for_each(|cluster| *cluster = merged[*cluster as usize]);
        within + above
    }

    /// How much more weight links a node to its own cluster than to all the others.
    fn lead(&self, node: usize, clusters: &[u32]) -> f32 {
        let sign = |link: &NonZero| if clusters[link.column as usize] == clusters[node] { 1.0 } else { -1.0 };
        self.links.row(node).iter().map(|link| sign(link) * link.value).sum()
    }

    /// Brings some nodes' links into the cache, eight to a line, so that their waits for memory overlap.
    fn fetch(&self, nodes: impl Iterator<Item = usize>) {
        let lines = nodes.flat_map(|node| self.links.row(node).iter().step_by(8));
        std::hint::black_box(lines.fold(0, |sum, link| sum ^ link.column));
    }

    /// Visits the nodes in random order, and again those beside a node that has moved.
    fn move_nodes(&self, clusters: &mut [u32], rng: &mut ChaCha8Rng) {
        let nodes = clusters.len();
        let mut totals = vec![0.0; nodes];
        clusters.iter().zip(self.degrees).for_each(|(&cluster, degree)| totals[cluster as usize] += degree);
        let mut order = Vec::from_iter(0..nodes);
        order.shuffle(rng);
        let (mut queue, mut waiting, mut tally) = (VecDeque::from(order), vec![true; nodes], Tally::new(nodes));
        let mut leads = Vec::from_iter((0..nodes).map(|node| self.lead(node, clusters)));
        let (mut visits_left, mut fetched) = (MOST_VISITS * nodes, 0);
        while let Some(node) = queue.pop_front().filter(|_| visits_left > 0) {
            fetched = (fetched + 1) % FETCHED_AT_ONCE;
            if fetched == 0 {
                self.fetch(queue.iter().copied().take(FETCHED_AT_ONCE).filter(|&next| leads[next] < 0.0));
            }
            waiting[node] = false;
            let (degree, present) = (self.degrees[node], clusters[node]);
            // Most nodes cannot gain by any move. Fetching their links in random order would take most of the time.
            if f64::from(leads[node]) >= self.penalty * degree * totals[present as usize] {
                continue;
            }
            visits_left -= 1;
            let links = self.links.row(node);
            totals[present as usize] -= degree;
            tally.add(links, clusters);
            let gain = |cluster: u32, weight: f32| f64::from(weight) - self.penalty * degree * totals[cluster as usize];
            // A move must gain more than rounding could, or nodes might go round in circles.
            let stay = (present, gain(present, tally.weights[present as usize]) + 1e-5 * degree);
            let options = tally.drain().map(|(cluster, weight)| (cluster, gain(cluster, weight)));
            let (best, _) = options.fold(stay, |best, next| if next.1 > best.1 { next } else { best });
            totals[best as usize] += degree;
            if best != present {
                clusters[node] = best;
                leads[node] = f32::MIN;
                for other in links.iter().map(|link| link.column as usize) {
                    leads[other] = f32::MIN;
                    if !waiting[other] && clusters[other] != best {
                        waiting[other] = true;
                        queue.push_back(other);
                    }
                }
            }
        }
    }
}

/// The weight of some links into each cluster.
struct Tally {
    weights: Vec<f32>,
    /// The first `count` are the clusters that have any.
    met: Vec<u32>,
    count: usize,
}

impl Tally {
    fn new(clusters: usize) -> Self {
        Self { weights: vec![0.0; clusters], met: vec![0; clusters + 1], count: 0 }
    }

    fn add(&mut self, links: &[NonZero], clusters: &[u32]) {
        let (weights, met, mut count) = (&mut self.weights[..], &mut self.met[..], self.count);
        for link in links {
            let cluster = clusters[link.column as usize];
            // Written either way: a branch would be mispredicted.
            met[count] = cluster;
            count += usize::from(weights[cluster as usize] == 0.0);
            weights[cluster as usize] += link.value;
        }
        self.count = count;
    }

    /// Empties the tally, if it is read to its end.
    fn drain(&mut self) -> impl Iterator<Item = (u32, f32)> {
        let met = &self.met[..std::mem::take(&mut self.count)];
        met.iter().map(|&cluster| (cluster, std::mem::take(&mut self.weights[cluster as usize])))
    }
}

/// Closes the gaps among the clusters' numbers, and returns each cluster's nodes.
fn renumber(clusters: &mut [u32]) -> Vec<Vec<usize>> {
    let (mut numbers, mut members) = (vec![None; clusters.len()], Vec::new());
    for (node, cluster) in clusters.iter_mut().enumerate() {
        *cluster = *numbers[*cluster as usize].get_or_insert_with(|| {
            members.push(Vec::new());
            members.len() as u32 - 1
        });
        members[*cluster as usize].push(node);
    }
    members
}

/// A lone cell joins the cluster to which its mean link is strongest, and another lone cell only if it has to.
fn fold_singletons(graph: &Graph, mut clusters: Vec<u32>) -> Vec<u32> {
    let (mut sizes, mut tally) = (vec![0_u32; clusters.len()], Tally::new(clusters.len()));
    clusters.iter().for_each(|&cluster| sizes[cluster as usize] += 1);
    for cell in 0..clusters.len() {
        if sizes[clusters[cell] as usize] == 1 {
            tally.add(graph.0.row(cell), &clusters);
            let pull = |(other, weight): (u32, f32)| {
                let size = sizes[other as usize];
                (other, size > 1, weight / size as f32)
            };
            if let Some((other, ..)) = tally.drain().map(pull).max_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2))) {
                clusters[cell] = other;
                sizes[other as usize] += 1;
            }
        }
    }
    clusters
}

/// Any clusters beyond the last `u16` share it.
fn number_by_size(clusters: &[u32]) -> Vec<u16> {
    let mut members = renumber(&mut clusters.to_vec());
    members.sort_by_key(|cells| Reverse(cells.len()));
    let mut numbers = vec![u16::MAX; clusters.len()];
    (0..u16::MAX).zip(members).for_each(|(number, cells)| cells.into_iter().for_each(|cell| numbers[cell] = number));
    numbers
}
