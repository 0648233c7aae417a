//! The cells that are most like each cell, by Euclidean distance.
//!
//! Cells are sorted into groups of 64 that lie close together, and the back end compares each group with the
//! 128 groups nearest to it. Up to 8,192 cells that is every pair, and the result is exact. With more, neighbours
//! of neighbours are then tried until hardly any list improves. The cost is close to linear in the cells.

mod groups;
mod refine;

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use crate::compute::{Backend, Device, Halt, Matrix, Nearest, NonZero, Op, SparseRows, Work};
use crate::data::blocks::blocks;
use crate::data::{Monitor, Portion, Stage};
use crate::stats::vectors::pick_rows;

/// Groups that each group is compared with.
const PROBES: usize = 128;
/// Groups in one run of the back end.
const RUN: usize = 64;
/// The fewest neighbours that are kept while refining. Shorter lists lead to too few others.
const LEAST_WIDTH: usize = 24;

/// The same number for each cell: the cell itself, and then the others, nearest first.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbours {
    each: usize,
    cells: Vec<u32>,
    distances: Vec<f32>,
}

impl Neighbours {
    pub fn cells(&self) -> usize {
        self.cells.len() / self.each
    }

    pub fn of(&self, cell: usize) -> &[u32] {
        &self.cells[cell * self.each..][..self.each]
    }

    pub fn distances(&self, cell: usize) -> &[f32] {
        &self.distances[cell * self.each..][..self.each]
    }
}

/// `k` for each row of `points`, or all if there are fewer.
pub async fn nearest_neighbours(
    points: ArrayView2<'_, f32>,
    k: usize,
    seed: u32,
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<Neighbours, Halt> {
    let (cells, origin) = (points.nrows(), Array2::zeros((points.nrows(), 1)));
    let each = k.min(cells).max(1);
    let itself = (0..cells as u32).flat_map(|cell| std::iter::repeat_n(cell, each)).collect();
    let mut neighbours = Neighbours { each, cells: itself, distances: vec![0.0; cells * each] };
    if each == 1 {
        return Ok(neighbours);
    }
    monitor.advance(Stage::Neighbours, 0.0).await?;
    let points = if points.is_empty() { origin.view() } else { points.reborrow() };
    let order = groups::order(points, seed);
    let points = pick_rows(points, &order);
    monitor.advance(Stage::Neighbours, 0.05).await?;
    let probes = groups::nearest(&points, PROBES.max(each.div_ceil(Nearest::GROUP) + 1));

    let is_exact = probes[0].len() == probes.len();
    let width = if is_exact { each - 1 } else { LEAST_WIDTH.max(each - 1) };
    let progress = |span| Portion { whole: monitor, stage: Stage::Neighbours, span };
    let mut found = device.run(&Search { points: &points, probes: &probes, width }, &progress([0.1, 0.5])).await?;
    if !is_exact {
        refine::refine(&points, &probes, &mut found, &progress([0.5, 1.0])).await?;
    }
    for (&cell, found) in order.iter().zip(found.chunks(width)) {
        for (slot, found) in (cell * each + 1..(cell + 1) * each).zip(found) {
            neighbours.cells[slot] = order[found.place as usize] as u32;
            neighbours.distances[slot] = found.squared_distance.sqrt();
        }
    }
    Ok(neighbours)
}

#[derive(Clone, Copy)]
struct Found {
    /// Among the sorted points.
    place: u32,
    squared_distance: f32,
    /// Whether it joined the list in the latest round.
    is_new: bool,
}

/// Lists the `width` nearest of the points that each point's group probes.
struct Search<'a> {
    points: &'a Array2<f32>,
    probes: &'a [Vec<u32>],
    width: usize,
}

impl Work for Search<'_> {
    type Output = Vec<Found>;
    type Error = Halt;

    async fn on<B: Backend>(&self, backend: &mut B, monitor: &impl Monitor) -> Result<Vec<Found>, Halt> {
        let (points, cells) = (backend.upload(self.points.t()), self.points.nrows());
        let mut found = Vec::with_capacity(cells * self.width);
        let mut outputs: Option<[Matrix; 2]> = None;
        for run in blocks(cells, RUN * Nearest::GROUP) {
            monitor.advance(Stage::Neighbours, run.start as f32 / cells as f32).await?;
            let first_group = run.start / Nearest::GROUP;
            let groups = self.probes[first_group..].iter().take(RUN);
            let rows = groups.map(|probed| probed.iter().map(|&column| NonZero { column, value: 1.0 }));
            let probes = backend.sparse(Arc::new(SparseRows::new(self.probes.len(), rows)));
            outputs.take_if(|[places, _]| places.rows != run.len());
            let [places, distances] =
                *outputs.get_or_insert_with(|| [(); 2].map(|()| backend.zeros(run.len(), self.width)));
            backend.run_once(vec![Op::Nearest(Nearest { points, probes, first_group, places, distances })]);
            let (places, distances) = (backend.download(places).await?, backend.download(distances).await?);
            let new =
                |(&place, &squared_distance): (&f32, _)| Found { place: place as u32, squared_distance, is_new: true };
            found.extend(places.iter().zip(&distances).map(new));
        }
        Ok(found)
    }
}
