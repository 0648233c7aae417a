//! A matrix that is read a block at a time, in whatever order its file has.

use ndarray::Array2;

use super::Problem;
use crate::data::Triplet;

/// About how many values a block holds.
pub(super) const BLOCK: usize = 320_000;

/// Which of the two a file's rows are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RowsAre {
    Cells,
    Genes,
}

impl RowsAre {
    pub fn flipped(self) -> Self {
        if self == Self::Cells { Self::Genes } else { Self::Cells }
    }

    /// Turns `[rows, columns]` into `[cells, genes]`, and back.
    pub fn order<T>(self, [row, column]: [T; 2]) -> [T; 2] {
        if self == Self::Cells { [row, column] } else { [column, row] }
    }
}

#[derive(Default)]
pub(super) struct Block {
    pub triplets: Vec<Triplet>,
    /// The share of the matrix read so far.
    pub done: f32,
}

impl Block {
    #[inline]
    pub fn push(&mut self, rows_are: RowsAre, row: u32, column: u32, value: f32) {
        if value != 0.0 {
            let [cell, gene] = rows_are.order([row, column]);
            self.triplets.push(Triplet { cell, gene, value });
        }
    }

    /// Adds consecutive values of a dense matrix in row order, from its `start`th on.
    pub fn push_dense(&mut self, rows_are: RowsAre, columns: usize, start: u64, values: impl IntoIterator<Item = f32>) {
        let (mut row, mut column) = ((start / columns as u64) as u32, (start % columns as u64) as u32);
        for value in values {
            self.push(rows_are, row, column, value);
            column += 1;
            if column as usize == columns {
                (row, column) = (row + 1, 0);
            }
        }
    }
}

pub(super) type Blocks<'a> = Box<dyn Iterator<Item = Result<Block, Problem>> + 'a>;

/// Places may be out of range in a damaged file. [`super::Dataset`] checks them.
pub(super) trait MatrixSource {
    fn blocks(&self) -> Result<Blocks<'_>, Problem>;
}

/// Cells by genes.
impl MatrixSource for Array2<f32> {
    fn blocks(&self) -> Result<Blocks<'_>, Problem> {
        let mut block = Block { done: 1.0, ..Block::default() };
        block.push_dense(RowsAre::Cells, self.ncols(), 0, self.iter().copied());
        Ok(Box::new([Ok(block)].into_iter()))
    }
}

/// Where each row of a compressed sparse matrix starts, checked.
pub(super) struct RowStarts(Vec<u64>);

impl RowStarts {
    pub fn new(starts: Vec<u64>, rows: usize, stored: u64) -> Result<Self, Problem> {
        let sound = starts.len() == rows + 1 && starts[0] == 0 && starts.is_sorted() && starts[rows] <= stored;
        let damaged = || Problem::Unusable("its sparse matrix is damaged: the index does not fit the values.".into());
        sound.then_some(Self(starts)).ok_or_else(damaged)
    }

    /// The ranges of stored values to read, a block each.
    pub fn ranges(&self) -> impl Iterator<Item = std::ops::Range<u64>> + use<> {
        let end = self.end();
        (0..end).step_by(BLOCK).map(move |start| start..end.min(start + BLOCK as u64))
    }

    fn end(&self) -> u64 {
        self.0[self.0.len() - 1]
    }

    /// The block of the stored columns and values from the `start`th on.
    pub fn block(&self, rows_are: RowsAre, start: u64, columns: &[u32], values: &[f32]) -> Block {
        let end = self.end().min(start + columns.len().min(values.len()) as u64);
        let mut triplets = Vec::with_capacity(values.len());
        let first_row = self.0.partition_point(|&first| first <= start) - 1;
        for (row, span) in (first_row as u32..).zip(self.0[first_row..].windows(2)).take_while(|at| at.1[0] < end) {
            let span = (span[0].max(start) - start) as usize..(span[1].min(end) - start) as usize;
            triplets.extend(columns[span.clone()].iter().zip(&values[span]).map(|(&column, &value)| {
                let [cell, gene] = rows_are.order([row, column]);
                Triplet { cell, gene, value }
            }));
        }
        if values.iter().fold(false, |any, &value| any | (value == 0.0)) {
            triplets.retain(|at| at.value != 0.0);
        }
        Block { triplets, done: end as f32 / self.end() as f32 }
    }
}

/// A matrix whose cells and genes have new places, or none.
pub(super) struct Rearranged {
    pub matrix: Box<dyn MatrixSource>,
    /// `None` leaves the cells where they are.
    pub cells: Option<Vec<Option<u32>>>,
    pub genes: Vec<Option<u32>>,
}

/// Says whether it has a new place. One out of range stays so, for the caller to report.
fn relocate(place: &mut u32, places: &[Option<u32>]) -> bool {
    places.get(*place as usize).unwrap_or(&Some(u32::MAX)).inspect(|&new| *place = new).is_some()
}

impl MatrixSource for Rearranged {
    fn blocks(&self) -> Result<Blocks<'_>, Problem> {
        Ok(Box::new(self.matrix.blocks()?.map(|block| {
            let mut block = block?;
            block.triplets.retain_mut(|at| {
                relocate(&mut at.gene, &self.genes)
                    && self.cells.as_ref().is_none_or(|cells| relocate(&mut at.cell, cells))
            });
            Ok(block)
        })))
    }
}

/// Matrices that each hold some of the cells.
pub(super) struct Stacked(pub Vec<Rearranged>);

impl MatrixSource for Stacked {
    fn blocks(&self) -> Result<Blocks<'_>, Problem> {
        Ok(Box::new(self.0.iter().enumerate().flat_map(move |(index, part)| {
            let blocks = part.blocks().unwrap_or_else(|problem| Box::new([Err(problem)].into_iter()));
            blocks.map(move |block| {
                block.map(|block| Block { done: (index as f32 + block.done) / self.0.len() as f32, ..block })
            })
        })))
    }
}
