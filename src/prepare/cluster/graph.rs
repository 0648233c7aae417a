//! Seurat's shared-neighbour graph: two cells are alike if they have the same neighbours.
//!
//! A link's weight is the Jaccard index of the two lists of neighbours, and weak links are pruned. Seurat puts a
//! cell that is left with no link into a cluster at random; here it stays linked to its nearest neighbour.
//! The cost is about the square of the number of neighbours, for each cell.

use std::ops::Range;

use super::Neighbours;
use crate::compute::{NonZero, SparseRows};
use crate::data::blocks::in_blocks;
use crate::data::{Cancelled, Monitor, Portion, Stage};

/// A link whose Jaccard index is below one in so many is pruned.
const PRUNED: usize = 15;
const BLOCK: usize = 2048;

/// Weighted links between cells. Each is listed at both its ends, and none joins a cell to itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph(pub(super) SparseRows);

impl Graph {
    pub fn cells(&self) -> usize {
        self.0.rows()
    }

    /// The other cell and the weight of each link.
    pub fn links(&self, cell: usize) -> impl Iterator<Item = (usize, f32)> {
        self.0.row(cell).iter().map(|link| (link.column as usize, link.value))
    }
}

pub async fn shared_neighbours(neighbours: &Neighbours, monitor: &impl Monitor) -> Result<Graph, Cancelled> {
    let cells = neighbours.cells();
    let list = |cell| neighbours.of(cell).iter().map(|&column| NonZero { column, value: 1.0 });
    let listed_by = SparseRows::new(cells, (0..cells).map(list)).transposed();

    let mut links: Vec<Vec<NonZero>> = Vec::with_capacity(cells);
    let progress = Portion { whole: monitor, stage: Stage::Clustering, span: [0.0, 0.1] };
    in_blocks(cells, BLOCK, |block| link(neighbours, &listed_by, block), |rows| links.extend(rows), &progress).await?;
    for cell in 0..cells {
        if let ([], Some(&nearest)) = (&links[cell][..], neighbours.of(cell).get(1)) {
            let value = 1.0 / PRUNED as f32;
            links[cell].push(NonZero { column: nearest, value });
            links[nearest as usize].push(NonZero { column: cell as u32, value });
        }
    }
    Ok(Graph(SparseRows::new(cells, links)))
}

fn link(neighbours: &Neighbours, listed_by: &SparseRows, block: Range<usize>) -> Vec<Vec<NonZero>> {
    let (mut shared, mut met) = (vec![0u32; neighbours.cells()], vec![0u32; neighbours.cells() + 1]);
    let link_cell = |cell: usize| {
        let (own, mut count) = (neighbours.of(cell), 0);
        for other in own.iter().flat_map(|&neighbour| listed_by.row(neighbour as usize)) {
            // Written either way: a branch would be mispredicted.
            met[count] = other.column;
            count += usize::from(shared[other.column as usize] == 0);
            shared[other.column as usize] += 1;
        }
        let mut links: Vec<_> = (met[..count].iter())
            .filter_map(|&other| {
                let both = std::mem::take(&mut shared[other as usize]) as usize;
                let either = 2 * own.len() - both;
                let kept = both * PRUNED >= either && other as usize != cell;
                kept.then(|| NonZero { column: other, value: both as f32 / either as f32 })
            })
            .collect();
        links.shrink_to_fit();
        links
    };
    block.map(link_cell).collect()
}
