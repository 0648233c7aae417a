//! The one memory layout of the CPU back end.
//!
//! A matrix is cut into *panels* of 64 columns, and each panel into square *blocks*. A product
//! reads that layout directly, so weights are never packed, and batch norm finds a column's values
//! together. Padding may hold anything: no operation lets it reach a real value.

use bytemuck::{Pod, Zeroable};
use ndarray::{ArrayView2, ArrayViewMut2, Axis, aview_mut1, aview1};
use rayon::prelude::*;

pub const SIDE: usize = 64;

/// One row of a panel.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line(pub [f32; SIDE]);

impl Line {
    pub const ZERO: Self = Self([0.0; SIDE]);

    /// Calls `f` with each lane. The fixed length is what lets the compiler vectorise `f`.
    #[inline(always)]
    pub fn each(mut f: impl FnMut(usize)) {
        for lane in 0..SIDE {
            f(lane);
        }
    }
}

pub type Block = [Line; SIDE];

#[derive(Default)]
pub struct Blocked {
    pub rows: usize,
    pub columns: usize,
    /// Panel after panel, each from top to bottom.
    pub blocks: Vec<Block>,
}

/// How much of the `index`th run of 64 lies within `length`.
#[inline(always)]
pub fn extent(length: usize, index: usize) -> usize {
    (length - index * SIDE).min(SIDE)
}

impl Blocked {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let blocks = vec![[Line::ZERO; SIDE]; rows.div_ceil(SIDE) * columns.div_ceil(SIDE)];
        Self { rows, columns, blocks }
    }

    /// Blocks in a panel. A *band* is the row of blocks at one height.
    #[inline(always)]
    pub fn bands(&self) -> usize {
        self.rows.div_ceil(SIDE)
    }

    #[inline(always)]
    pub fn block(&self, band: usize, panel: usize) -> &Block {
        &self.blocks[panel * self.bands() + band]
    }

    #[inline(always)]
    pub fn panel(&self, panel: usize) -> &[Line] {
        &self.blocks[panel * self.bands()..].as_flattened()[..self.rows]
    }

    pub fn panels_mut(&mut self) -> impl Iterator<Item = &mut [Line]> {
        let (rows, bands) = (self.rows, self.bands());
        self.blocks.chunks_mut(bands).map(move |panel| &mut panel.as_flattened_mut()[..rows])
    }

    pub fn par_panels_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut [Line]> {
        let (rows, bands) = (self.rows, self.bands());
        self.blocks.par_chunks_mut(bands).map(move |panel| &mut panel.as_flattened_mut()[..rows])
    }

    #[inline(always)]
    pub fn at(&self, row: usize, column: usize) -> f32 {
        self.block(row / SIDE, column / SIDE)[row % SIDE].0[column % SIDE]
    }

    #[inline(always)]
    pub fn at_mut(&mut self, row: usize, column: usize) -> &mut f32 {
        let block = column / SIDE * self.bands() + row / SIDE;
        &mut self.blocks[block][row % SIDE].0[column % SIDE]
    }

    pub fn copy_from(&mut self, values: ArrayView2<f32>) {
        assert_eq!(values.dim(), (self.rows, self.columns));
        let bands = self.bands();
        for (panel, values) in self.blocks.chunks_mut(bands).zip(values.axis_chunks_iter(Axis(1), SIDE)) {
            for (line, row) in panel.as_flattened_mut().iter_mut().zip(values.rows()) {
                aview_mut1(&mut line.0[..row.len()]).assign(&row);
            }
        }
    }

    pub fn copy_to(&self, mut values: ArrayViewMut2<f32>) {
        assert_eq!(values.dim(), (self.rows, self.columns));
        for (panel, mut values) in values.axis_chunks_iter_mut(Axis(1), SIDE).enumerate() {
            for (line, mut row) in self.panel(panel).iter().zip(values.rows_mut()) {
                let values = aview1(&line.0[..row.len()]);
                row.assign(&values);
            }
        }
    }

    pub fn transpose_from(&mut self, source: &Self) {
        let bands = self.bands();
        self.blocks.par_iter_mut().enumerate().for_each(|(index, block)| {
            let source = source.block(index / bands, index % bands);
            for (row, line) in block.iter_mut().enumerate() {
                Line::each(|column| line.0[column] = source[column].0[row]);
            }
        });
    }
}
