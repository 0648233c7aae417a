//! Which genes' proteins interact.

use std::collections::BTreeMap;

use crate::data::genes;

/// Undirected, with no link twice and none from a gene to itself.
pub struct Network {
    /// Sorted, as [`genes::key`] spells them.
    pub genes: Vec<String>,
    /// Each gene's partners, rising.
    pub(super) partners: Vec<Vec<u32>>,
}

impl Network {
    pub fn new<'a>(pairs: impl Iterator<Item = [&'a str; 2]>) -> Self {
        let pairs = Vec::from_iter(pairs.map(|pair| pair.map(genes::key)).filter(|[one, other]| one != other));
        let mut places = BTreeMap::from_iter(pairs.iter().flatten().map(|name| (name, 0)));
        places.values_mut().zip(0..).for_each(|(place, number)| *place = number);
        let mut partners = vec![Vec::new(); places.len()];
        for [one, other] in pairs.iter().map(|pair| pair.each_ref().map(|name| places[name])) {
            partners[one as usize].push(other);
            partners[other as usize].push(one);
        }
        for own in &mut partners {
            own.sort_unstable();
            own.dedup();
        }
        Self { genes: places.into_keys().cloned().collect(), partners }
    }

    pub fn links(&self) -> usize {
        self.partners.iter().map(Vec::len).sum::<usize>() / 2
    }
}
