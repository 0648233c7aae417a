//! Cells sorted into groups, for the charts that have a row for each group.

use super::MOST_TYPES;

pub struct Groups<'a> {
    pub names: &'a [String],
    /// Each cell's place among the names. A cell with any other number is in no group.
    pub codes: &'a [u16],
}

impl Groups<'_> {
    pub(super) fn drawn(&self) -> &[String] {
        &self.names[..self.names.len().min(MOST_TYPES)]
    }

    /// Each group's part of a value for every cell, without NaN, which alone is unequal to itself.
    pub fn split<T: Copy + PartialEq>(&self, values: &[T]) -> Vec<Vec<T>> {
        let mut parts = vec![Vec::new(); self.names.len()];
        for (&code, value) in self.codes.iter().zip(values).filter(|(_, value)| value.eq(value)) {
            parts.get_mut(usize::from(code)).into_iter().for_each(|part| part.push(*value));
        }
        parts
    }
}
