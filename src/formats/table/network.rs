//! An interaction network, as a table with a pair of genes in each row.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use super::Table;
use super::numbers::is_number;
use crate::formats::choices::Chooser;
use crate::formats::error::unusable;
use crate::formats::{Answers, InputFile, ReadError};
use crate::potency::Network;

const MOST_LINKS: u64 = 5_000_000;
/// A column with fewer distinct words holds a kind of link, as the middle one of Cytoscape's SIF does.
const FEWEST_NAMES: usize = 20;

/// The first two columns of names are the genes. A heading becomes a link between genes that no matrix has.
pub fn read_network(file: &InputFile) -> Result<Network, ReadError> {
    file.read(|file| {
        let mut rows = Table::open(file, &mut Chooser::new(&Answers::new()))?.rows()?.collect(MOST_LINKS)?;
        rows.retain(|row| !row[0].starts_with('#'));
        let has_names = |&column: &usize| {
            let mut names = HashSet::new();
            let words = rows.iter().filter_map(|row| row.get(column)).filter(|field| !is_number(field));
            words.filter(|field| names.insert(*field)).nth(FEWEST_NAMES).is_some()
        };
        let width = rows.iter().map(Vec::len).max().unwrap_or(0).min(50);
        let [one, other] = Vec::from_iter((0..width).filter(has_names).take(2))[..] else {
            return Err(unusable!("it has no two columns of gene symbols. A network has a pair of them in each row."));
        };
        for name in rows.iter_mut().flatten().filter(|name| !name.is_ascii() || name.ends_with('.')) {
            *name = String::from_iter(name.nfkc()).trim_end_matches('.').into();
        }
        let pairs = rows.iter().filter_map(|row| Some([row.get(one)?.as_str(), row.get(other)?.as_str()]));
        Ok(Network::new(pairs.filter(|pair| !pair.contains(&""))))
    })
}
