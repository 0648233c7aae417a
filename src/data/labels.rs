//! A column that sorts cells into groups.

use std::collections::BTreeMap;

use super::limits;

const NONE: u16 = u16::MAX;

/// A label, or none, for each cell. Names are sorted, and each is used.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    names: Vec<String>,
    codes: Vec<u16>,
}

impl Labels {
    /// How Python, R and spreadsheets write a missing value.
    pub fn is_missing(text: &str) -> bool {
        ["", "NA", "N/A", "#N/A", "<NA>", "nan", "NaN"].contains(&text)
    }

    /// `None` if there are no labels, or more than [`limits::LABELS`] distinct ones.
    pub fn collect<'a>(values: impl IntoIterator<Item = Option<&'a str>>) -> Option<Self> {
        let mut first_seen = BTreeMap::new();
        let mut codes = Vec::new();
        for value in values {
            let next = first_seen.len() as u16;
            let value = value.map(str::trim).filter(|text| !Self::is_missing(text));
            codes.push(value.map_or(NONE, |text| *first_seen.entry(text).or_insert(next)));
            if first_seen.len() > limits::LABELS {
                return None;
            }
        }
        let mut sorted_code = vec![0; first_seen.len()];
        (0..).zip(first_seen.values()).for_each(|(sorted, &code)| sorted_code[usize::from(code)] = sorted);
        codes.iter_mut().filter(|code| **code != NONE).for_each(|code| *code = sorted_code[usize::from(*code)]);
        (!first_seen.is_empty()).then(|| Self { names: first_seen.into_keys().map(String::from).collect(), codes })
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The place of a cell's label among the names.
    pub fn code(&self, cell: usize) -> Option<usize> {
        Some(self.codes[cell]).filter(|&code| code != NONE).map(usize::from)
    }

    pub fn name(&self, cell: usize) -> Option<&str> {
        self.code(cell).map(|code| self.names[code].as_str())
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        (0..self.codes.len()).map(|cell| self.name(cell))
    }

    /// Cells with each name.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.names.len()];
        (0..self.codes.len()).filter_map(|cell| self.code(cell)).for_each(|code| sizes[code] += 1);
        sizes
    }
}

#[cfg(test)]
mod tests {
    use super::Labels;

    #[test]
    fn sorts_names_and_knows_missing_values() {
        let labels = Labels::collect([Some("T"), Some("NA"), Some(" B "), None, Some("T")]).unwrap();
        assert_eq!(labels.names(), ["B", "T"]);
        assert_eq!(labels.iter().collect::<Vec<_>>(), [Some("T"), None, Some("B"), None, Some("T")]);
        assert_eq!(labels.sizes(), [1, 2]);
        assert_eq!(Labels::collect([None, Some("")]), None);
    }
}
