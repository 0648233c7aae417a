//! A column that sorts cells into groups.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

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

    /// Joins labels that differ only in letter case, spacing, Unicode form or a final full stop,
    /// under the commonest spelling. Returns each spelling that went, and what it became.
    pub fn merge_spellings(&mut self) -> Vec<[String; 2]> {
        let key = |name: &str| {
            let plain = name.nfkc().collect::<String>();
            let plain = Vec::from_iter(plain.trim_end_matches('.').split_whitespace()).join(" ");
            // Groups called a and A are distinct.
            if plain.chars().count() > 2 { plain.to_lowercase() } else { plain }
        };
        let mut by_size: Vec<_> = self.sizes().into_iter().zip(&self.names).collect();
        by_size.sort();
        let commonest: BTreeMap<_, _> = by_size.into_iter().map(|(_, name)| (key(name), name)).collect();
        let kept: Vec<_> = self.names.iter().map(|name| commonest[&key(name)].as_str()).collect();
        let changes = self.names.iter().zip(&kept).filter(|(name, kept)| name != *kept);
        let changes: Vec<_> = changes.map(|(name, kept)| [name.clone(), (*kept).to_owned()]).collect();
        if !changes.is_empty() {
            let merged = (0..self.codes.len()).map(|cell| Some(kept[self.code(cell)?]));
            *self = Self::collect(merged).expect("some labels remain, and no more than before");
        }
        changes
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

    /// The cells of each name.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.names.len()];
        (0..self.codes.len()).for_each(|cell| self.code(cell).into_iter().for_each(|code| members[code].push(cell)));
        members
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

    #[test]
    fn merges_spellings_of_one_label() {
        let given = ["T cell", "T cell", "t  CELL.", "Naïve", "Naïve", "Nai\u{308}ve", "a", "A", "CD4+", "CD4-"];
        let mut labels = Labels::collect(given.map(Some)).unwrap();
        assert_eq!(labels.merge_spellings().len(), 2);
        assert_eq!(labels.names(), ["A", "CD4+", "CD4-", "Naïve", "T cell", "a"]);
    }
}
