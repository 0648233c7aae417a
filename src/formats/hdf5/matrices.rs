//! Sparse and dense matrices in HDF5, read a block at a time.

use super::{Array, Node};
use crate::formats::Problem;
use crate::formats::error::unusable;
use crate::formats::matrix::{BLOCK, Block, Blocks, MatrixSource, RowStarts, RowsAre};

/// A matrix stored as `data`, `indices` and `indptr`.
pub struct CompressedMatrix {
    starts: RowStarts,
    columns: Array,
    values: Array,
    rows_are: RowsAre,
}

impl CompressedMatrix {
    /// `rows_are` says what `indptr` runs over.
    pub fn open(node: &Node, rows_are: RowsAre, cells_and_genes: [usize; 2]) -> Result<Self, Problem> {
        let (columns, values) = (node.required("indices")?, node.required("data")?);
        let starts = node.required("indptr")?.numbers()?.into_iter().map(|start| start as u64).collect();
        let stored = if columns.shape == values.shape && values.shape.len() == 1 { values.len() } else { 0 };
        let starts = RowStarts::new(starts, rows_are.order(cells_and_genes)[0], stored)?;
        Ok(Self { starts, columns, values, rows_are })
    }
}

impl MatrixSource for CompressedMatrix {
    fn blocks(&self) -> Result<Blocks<'_>, Problem> {
        self.columns.check(self.columns.len().min(BLOCK as u64))?;
        self.values.check(self.values.len().min(BLOCK as u64))?;
        Ok(Box::new(self.starts.ranges().map(|range| {
            let values = self.values.dataset.read_f32_rows(range.start, range.end - range.start)?;
            Ok(self.starts.block(self.rows_are, range.start, &self.columns.places(range)?, &values))
        })))
    }
}

pub struct DenseMatrix {
    array: Array,
    rows_are: RowsAre,
}

impl DenseMatrix {
    pub fn open(array: Array, rows_are: RowsAre, cells_and_genes: [usize; 2]) -> Result<Self, Problem> {
        if array.shape != rows_are.order(cells_and_genes).map(|side| side as u64) {
            return Err(unusable!("the shape of its matrix does not fit its lists of cells and genes."));
        }
        Ok(Self { array, rows_are })
    }
}

impl MatrixSource for DenseMatrix {
    /// Blocks are made of whole chunks, so that none is decompressed twice.
    fn blocks(&self) -> Result<Blocks<'_>, Problem> {
        let [rows, columns] = [self.array.shape[0], self.array.shape[1]];
        let [chunk_rows, chunk_columns] = match self.array.dataset.chunk_shape()?.as_deref() {
            Some(&[rows, columns]) => [rows.max(1), columns.max(1)],
            _ => [1, columns.max(1)],
        };
        let width = (4 * BLOCK as u64 / chunk_rows).max(1).next_multiple_of(chunk_columns).min(columns).max(1);
        let height = (4 * BLOCK as u64 / width).max(1).next_multiple_of(chunk_rows).min(rows).max(1);
        self.array.check(height * width)?;
        let corners = (0..rows)
            .step_by(height as usize)
            .flat_map(move |top| (0..columns).step_by(width as usize).map(move |left| [top, left]));
        Ok(Box::new(corners.map(move |[top, left]| {
            let size = [height.min(rows - top), width.min(columns - left)];
            let values = self.array.dataset.read_f32_region(&[top, left], &size)?;
            let read = top * columns + size[0] * (left + size[1]);
            let mut block = Block { done: read as f32 / self.array.len() as f32, ..Block::default() };
            for (row, values) in (top as u32..).zip(values.chunks(size[1] as usize)) {
                (left as u32..).zip(values).for_each(|(column, &value)| block.push(self.rows_are, row, column, value));
            }
            Ok(block)
        })))
    }
}
