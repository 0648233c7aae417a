//! Finds the mostly-zero blocks of a product's left operand and lists their values.
//!
//! Which blocks count as sparse depends on the values alone, so results stay reproducible.

use pulp::Arch;

use super::blocked::{Blocked, SIDE, extent};
use super::vectorised;

/// Above this share of non-zero values, the dense kernel is faster than skipping the zeros.
const MOST_DENSITY: f32 = 0.5;

/// Terms are listed for this many blocks at a time, so that the lines they name stay in the fastest cache.
const STRETCH: usize = 2;

/// A non-zero value and its place along the dot product.
#[derive(Clone, Copy, Default)]
pub struct Term {
    pub depth: u32,
    pub value: f32,
}

/// 64 rows of the left operand, after any transposition.
pub struct SparseBand {
    /// For each block along the dot product, whether its values are in `terms`.
    pub listed: Vec<bool>,
    terms: Vec<Term>,
    /// For each stretch, where each row's terms start, and where the last row's end.
    starts: Vec<[u32; SIDE + 1]>,
}

impl SparseBand {
    pub fn new(depth: usize) -> Self {
        Self {
            listed: vec![false; depth.div_ceil(SIDE)],
            // One more than can be listed, as a zero is written before it is passed over.
            terms: vec![Term::default(); (MOST_DENSITY * (depth * SIDE) as f32) as usize + 1],
            starts: vec![[0; SIDE + 1]; depth.div_ceil(STRETCH * SIDE)],
        }
    }

    #[inline(always)]
    pub fn stretches(&self) -> impl Iterator<Item = impl Iterator<Item = &[Term]>> {
        let filled = self.starts.iter().filter(|starts| starts[0] < starts[SIDE]);
        filled.map(|starts| starts.windows(2).map(|ends| &self.terms[ends[0] as usize..ends[1] as usize]))
    }

    pub fn fill<const TRANSPOSED: bool>(&mut self, arch: Arch, left: &Blocked, band: usize) {
        let place = |along: usize| if TRANSPOSED { (along, band) } else { (band, along) };
        for (along, listed) in self.listed.iter_mut().enumerate() {
            let (band, panel) = place(along);
            let (rows, columns) = (extent(left.rows, band), extent(left.columns, panel));
            let lines = &left.block(band, panel)[..rows];
            let non_zero = vectorised(
                arch,
                #[inline(always)]
                || {
                    let mut counts = [0u32; SIDE];
                    for line in lines {
                        for (count, value) in counts.iter_mut().zip(&line.0) {
                            *count += u32::from(*value != 0.0);
                        }
                    }
                    counts[..columns].iter().sum::<u32>()
                },
            );
            *listed = non_zero as f32 <= MOST_DENSITY * (rows * columns) as f32;
        }

        let (rows, depth) = if TRANSPOSED { (left.columns, left.rows) } else { (left.rows, left.columns) };
        let mut end = 0;
        for (stretch, (starts, listed)) in self.starts.iter_mut().zip(self.listed.chunks(STRETCH)).enumerate() {
            for row in 0..extent(rows, band) {
                starts[row] = end as u32;
                for (along, _) in (stretch * STRETCH..).zip(listed).filter(|(_, listed)| **listed) {
                    let (band, panel) = place(along);
                    let block = left.block(band, panel);
                    for k in 0..extent(depth, along) {
                        let value = if TRANSPOSED { block[k].0[row] } else { block[row].0[k] };
                        // Written either way: a branch on the value would be mispredicted.
                        self.terms[end] = Term { depth: (along * SIDE + k) as u32, value };
                        end += usize::from(value != 0.0);
                    }
                }
            }
            starts[extent(rows, band)..].fill(end as u32);
        }
    }
}
