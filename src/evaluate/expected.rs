//! Where the user expects each type, matched to a map's types and a slide's regions.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::data::text;

/// As the user wrote it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expectation {
    pub cell_type: String,
    pub regions: Vec<String>,
}

/// A type and the regions that it is expected in, by their places.
#[derive(Clone, Debug, PartialEq)]
pub struct Home {
    pub cell_type: usize,
    pub regions: Vec<usize>,
}

/// The name itself, or else the only one that differs from it in letter case, spacing or a final full stop alone.
fn find(wanted: &str, names: &[String]) -> Option<usize> {
    let loose = |name: &str| Vec::from_iter(name.trim_end_matches('.').split_whitespace()).join(" ").to_lowercase();
    let mut alike = (0..names.len()).filter(|&place| loose(&names[place]) == loose(wanted));
    names.iter().position(|name| name == wanted).or(alike.next().filter(|_| alike.next().is_none()))
}

impl Home {
    /// In the order of `types`. What matches nothing is left out and said in `notes`, since one list
    /// may serve several references and slides.
    pub fn of(expected: &[Expectation], types: &[String], regions: &[String], notes: &mut Vec<String>) -> Vec<Self> {
        let mut homes = BTreeMap::<_, BTreeSet<_>>::new();
        let (mut unknown_types, mut unknown_regions) = (BTreeSet::new(), BTreeSet::new());
        for expectation in expected {
            let Some(cell_type) = find(&expectation.cell_type, types) else {
                unknown_types.insert(&expectation.cell_type);
                continue;
            };
            // "L2, L3" is a list, unless a region has that very name.
            let names = expectation.regions.iter().flat_map(|name| match find(name, regions) {
                Some(_) => vec![name.as_str()],
                None => name.split(',').map(str::trim).collect(),
            });
            for name in names {
                match find(name, regions) {
                    Some(region) => homes.entry(cell_type).or_default().insert(region),
                    None => unknown_regions.insert(name),
                };
            }
        }
        if !unknown_types.is_empty() {
            notes.push(format!("Left out types that the map lacks: {}.", text::some_of(unknown_types, 10)));
        }
        if !unknown_regions.is_empty() {
            let (unknown, known) = (text::some_of(unknown_regions, 10), text::some_of(regions, 20));
            notes.push(format!("Left out regions that the slide lacks: {unknown}. Its regions are: {known}."));
        }
        homes.into_iter().map(|(cell_type, regions)| Self { cell_type, regions: Vec::from_iter(regions) }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_rows_forgives_spelling_and_names_what_it_leaves_out() {
        let names = |list: &str| Vec::from_iter(list.split('|').map(String::from));
        let expected = [("t CELL", "l2, L3"), ("T cell", "a, b|L9"), ("NK", "L2"), ("B cell", "L9")]
            .map(|(cell_type, regions)| Expectation { cell_type: cell_type.into(), regions: names(regions) });
        let mut notes = Vec::new();
        let homes = Home::of(&expected, &names("B cell|T cell"), &names("L1|L2|L3|a, b"), &mut notes);
        assert_eq!(homes, [Home { cell_type: 1, regions: vec![1, 2, 3] }]);
        assert!(notes[0].ends_with("lacks: NK.") && notes[1].contains("lacks: L9. Its regions are: L1, L2"));
    }
}
