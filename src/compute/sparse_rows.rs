//! A matrix that is mostly zero, as the host builds it.

use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct NonZero {
    pub column: u32,
    pub value: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SparseRows {
    columns: usize,
    /// Where each row starts, and where the last one ends.
    pub(super) starts: Vec<u32>,
    pub(super) values: Vec<NonZero>,
}

impl SparseRows {
    pub fn new<R: IntoIterator<Item = NonZero>>(columns: usize, rows: impl IntoIterator<Item = R>) -> Self {
        let (mut starts, mut values) = (vec![0], Vec::new());
        for row in rows {
            values.extend(row);
            starts.push(u32::try_from(values.len()).expect("callers work in pieces of far fewer values"));
        }
        values.shrink_to_fit();
        Self { columns, starts, values }
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[NonZero] {
        &self.values[self.starts[row] as usize..self.starts[row + 1] as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[NonZero]> {
        (0..self.rows()).map(|row| self.row(row))
    }

    /// Of each row.
    pub fn totals(&self) -> impl Iterator<Item = f32> {
        self.iter().map(|row| row.iter().map(|at| at.value).sum())
    }

    /// Each column times its factor. Columns whose factor is zero are left out.
    pub fn scaled(&self, factors: &[f32]) -> Self {
        let scale = |at: &NonZero| NonZero { value: at.value * factors[at.column as usize], ..*at };
        Self::new(self.columns, self.iter().map(|row| row.iter().map(scale).filter(|at| at.value != 0.0)))
    }

    pub fn transposed(&self) -> Self {
        let mut starts = vec![0; self.columns + 1];
        self.values.iter().for_each(|at| starts[at.column as usize + 1] += 1);
        (0..self.columns).for_each(|column| starts[column + 1] += starts[column]);
        let (mut next, mut values) = (starts.clone(), vec![NonZero::default(); self.values.len()]);
        for (row, entries) in (0..).zip(self.iter()) {
            for at in entries {
                let place = &mut next[at.column as usize];
                values[*place as usize] = NonZero { column: row, value: at.value };
                *place += 1;
            }
        }
        Self { columns: self.rows(), starts, values }
    }
}
