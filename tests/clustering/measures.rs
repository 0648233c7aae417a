//! Measures of a result, in plain code.

use ndarray::{Array2, ArrayView1};
use rayon::prelude::*;
use unblend::prepare::cluster::{Graph, Neighbours};

pub fn length<'a>(values: impl IntoIterator<Item = &'a f32>) -> f32 {
    values.into_iter().map(|value| value * value).sum::<f32>().sqrt()
}

pub fn squared_distance(a: ArrayView1<f32>, b: ArrayView1<f32>) -> f32 {
    a.to_slice().unwrap().iter().zip(b.to_slice().unwrap()).map(|(a, b)| (a - b) * (a - b)).sum()
}

fn distances_from(points: &Array2<f32>, cell: usize) -> Vec<f32> {
    points.rows().into_iter().map(|other| squared_distance(points.row(cell), other)).collect()
}

/// The cell itself, and then the others in no order.
fn nearest(points: &Array2<f32>, cell: usize, count: usize) -> Vec<usize> {
    let (distances, mut order) = (distances_from(points, cell), Vec::from_iter(0..points.nrows()));
    order.swap(0, cell);
    order[1..].select_nth_unstable_by(count - 2, |&a, &b| distances[a].total_cmp(&distances[b]));
    order.truncate(count);
    order
}

/// The share of the true neighbours that were found, for every so many cells. The cells themselves do not count.
pub fn recall(points: &Array2<f32>, neighbours: &Neighbours, every: usize) -> f64 {
    let of_cell = |cell| {
        let (found, truth) = (neighbours.of(cell), nearest(points, cell, neighbours.of(cell).len()));
        truth[1..].iter().filter(|&&other| found.contains(&(other as u32))).count() as f64 / (found.len() - 1) as f64
    };
    unblend::stats::mean((0..points.nrows()).step_by(every).map(of_cell))
}

/// The share of the cells' other neighbours that have their label.
pub fn alike(neighbours: &Neighbours, labels: &[u16], cells: impl IntoIterator<Item = usize>) -> f64 {
    let pairs = cells.into_iter().flat_map(|cell| neighbours.of(cell)[1..].iter().map(move |&other| (cell, other)));
    unblend::stats::mean(pairs.map(|(cell, other)| f64::from(labels[cell] == labels[other as usize])))
}

pub fn modularity(graph: &Graph, clusters: &[u16], resolution: f64) -> f64 {
    let (mut within, mut degrees) = (0.0, vec![0.0; clusters.len()]);
    for (cell, &cluster) in clusters.iter().enumerate() {
        for (other, weight) in graph.links(cell) {
            degrees[usize::from(cluster)] += f64::from(weight);
            within += f64::from(weight) * f64::from(clusters[other] == cluster);
        }
    }
    let total: f64 = degrees.iter().sum();
    within / total - resolution * degrees.iter().map(|degree| (degree / total).powi(2)).sum::<f64>()
}

/// As scikit-learn's, with 15 neighbours: 1 if the cells that are near in the layout are truly near.
pub fn trustworthiness(points: &Array2<f32>, layout: Vec<[f32; 2]>) -> f64 {
    const K: usize = 15;
    let (layout, cells) = (Array2::from(layout), points.nrows());
    let penalty = |cell| {
        let distances = distances_from(points, cell);
        let rank = |other: usize| distances.iter().filter(|&&distance| distance < distances[other]).count();
        nearest(&layout, cell, K + 1)[1..].iter().map(|&other| rank(other).saturating_sub(K)).sum::<usize>()
    };
    let total: usize = (0..cells).into_par_iter().map(penalty).sum();
    1.0 - 2.0 * total as f64 / (cells * K * (2 * cells - 3 * K - 1)) as f64
}
