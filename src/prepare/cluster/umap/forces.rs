//! One epoch of UMAP's descent. The cells of a block take their steps side by side, in vector lanes.

use rand::{Rng, RngExt};

use crate::compute::SparseRows;

/// Cells that one thread moves together.
pub const BLOCK: usize = 256;

/// Likeness in the picture is `1 / (1 + A x distance^(2 B))`. This is the curve for a minimum distance of
/// about 0.3, Seurat's, with `B` rounded so that the power is three square roots.
const A: f32 = 0.98;
const B: f32 = 1.125;
const PUSHES: usize = 5;
const LONGEST_STEP: f32 = 4.0;

pub struct Epoch<'a> {
    links: &'a SparseRows,
    /// Each axis of the positions before the epoch. The first cells are repeated, so any cell can start a block.
    before: [Vec<f32>; 2],
    number: u32,
    rate: f32,
}

impl<'a> Epoch<'a> {
    pub fn new(links: &'a SparseRows, positions: &[[f32; 2]], number: usize, rate: f32) -> Self {
        let wrapped = || positions.iter().chain(positions.iter().cycle().take(BLOCK));
        let before = [0, 1].map(|axis| wrapped().map(|position| position[axis]).collect());
        Self { links, before, number: number as u32, rate }
    }

    /// Moves the block of cells that starts with `first`.
    pub fn move_cells(&self, first: usize, positions: &mut [[f32; 2]], rng: &mut impl Rng) {
        let (pulling, mut cells) = self.due_links(first, positions.len());
        // With the busiest cells first, those that still have a link to follow are always the first so many.
        cells.sort_by_key(|(_, due)| std::cmp::Reverse(due.len()));
        let [mut x, mut y] = [0, 1].map(|axis| Vec::from_iter(cells.iter().map(|(cell, _)| positions[*cell][axis])));
        let (mut to_x, mut to_y) = ([0.0; BLOCK], [0.0; BLOCK]);
        for turn in 0..cells[0].1.len() {
            let busy = cells.partition_point(|(_, due)| due.len() > turn);
            for (lane, (_, due)) in cells[..busy].iter().enumerate() {
                let other = pulling[due.start + turn] as usize;
                (to_x[lane], to_y[lane]) = (self.before[0][other], self.before[1][other]);
            }
            let (x, y) = (&mut x[..busy], &mut y[..busy]);
            // A link pulls twice, as it would from each of its ends.
            self.step([x, y], [&to_x, &to_y], pull);
            for round in 0..PUSHES {
                // From a random start, a run of cells gives each lane a random one.
                let start = rng.random_range(0..self.links.rows() as u32) as usize;
                self.step([x, y], [&self.before[0][start..], &self.before[1][start..]], push);
                if round == PUSHES / 2 {
                    self.step([x, y], [&to_x, &to_y], pull);
                }
            }
        }
        cells.iter().enumerate().for_each(|(lane, (cell, _))| positions[*cell] = [x[lane], y[lane]]);
    }

    /// The far ends of the links whose turn has come, and each cell's place in the block with its run of them.
    fn due_links(&self, first: usize, count: usize) -> (Vec<u32>, Vec<(usize, std::ops::Range<usize>)>) {
        let rows = || (first..first + count).map(|cell| self.links.row(cell));
        let (mut pulling, mut end) = (vec![0; rows().map(<[_]>::len).sum()], 0);
        let [was, now] = [self.number, self.number + 1].map(|epochs| epochs as f32);
        let runs = rows().map(|links| {
            let start = end;
            for link in links {
                // Written either way: a branch would be mispredicted.
                pulling[end] = link.column;
                end += usize::from(rounded(now * link.value) != rounded(was * link.value));
            }
            start..end
        });
        let runs = runs.enumerate().collect();
        (pulling, runs)
    }

    /// Moves each cell away from its other, by the `force` at their squared distance.
    #[inline(always)]
    fn step(&self, [x, y]: [&mut [f32]; 2], [other_x, other_y]: [&[f32]; 2], force: impl Fn(f32) -> f32) {
        for ((x, y), (other_x, other_y)) in x.iter_mut().zip(y).zip(other_x.iter().zip(other_y)) {
            let (across, down) = (*x - other_x, *y - other_y);
            let force = force(across * across + down * down);
            *x += self.rate * (force * across).clamp(-LONGEST_STEP, LONGEST_STEP);
            *y += self.rate * (force * down).clamp(-LONGEST_STEP, LONGEST_STEP);
        }
    }
}

/// Equal for values that round to the same whole number, and cheaper than a conversion.
#[inline(always)]
fn rounded(value: f32) -> u32 {
    (value + 8_388_608.0).to_bits()
}

/// The power `B - 1`.
#[inline(always)]
fn eighth_root(value: f32) -> f32 {
    value.sqrt().sqrt().sqrt()
}

#[inline(always)]
fn pull(squared: f32) -> f32 {
    let root = A * eighth_root(squared);
    -2.0 * B * root / (1.0 + root * squared)
}

#[inline(always)]
fn push(squared: f32) -> f32 {
    2.0 * B / ((0.001 + squared) * (1.0 + A * eighth_root(squared) * squared))
}
