//! One cell's non-zero counts, at four bytes each.
//!
//! A word holds a gene in its upper bits and a small whole count in its lower ones. Any other value leaves those
//! zero and joins a second list, so normalised data take eight bytes a value.

use std::slice;

use crate::data::limits;

const COUNT_BITS: u32 = 13;
const COUNT: u32 = (1 << COUNT_BITS) - 1;
/// How many genes a word can tell apart.
pub const MOST_GENES: usize = 1 << (u32::BITS - COUNT_BITS);
const _: () = assert!(limits::GENES <= MOST_GENES as u64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub gene: u32,
    pub value: f32,
}

#[derive(Debug, Default)]
pub(super) struct Row {
    words: Vec<u32>,
    others: Vec<f32>,
}

/// Sorts a row by laying it out over all the genes. It is all zero between rows.
pub(super) struct Tally {
    counts: Vec<u32>,
    present: Vec<u64>,
}

impl Tally {
    pub fn new(genes: usize) -> Self {
        Self { counts: vec![0; genes], present: vec![0; genes.div_ceil(64)] }
    }
}

impl Row {
    pub fn entries(&self) -> Entries<'_> {
        Entries { words: self.words.iter(), others: self.others.iter() }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn bytes(&self) -> u64 {
        4 * (self.words.len() + self.others.len()) as u64
    }

    pub fn is_whole(&self) -> bool {
        self.others.iter().all(|&value| value == value as u32 as f32)
    }

    #[inline]
    pub fn extend(&mut self, entries: impl ExactSizeIterator<Item = Entry>) {
        // Doubling would leave a third of a large matrix's memory unused.
        if self.words.capacity() < self.words.len() + entries.len() {
            self.words.reserve_exact(entries.len().max(self.words.len() / 4));
        }
        self.words.extend(entries.map(|entry| word(entry, &mut self.others)));
    }

    /// Sorts the entries by gene, sums those of each gene, and returns their total.
    pub fn settle(&mut self, tally: &mut Tally) -> f64 {
        let is_settled = self.words.is_sorted_by(|a, b| a >> COUNT_BITS < b >> COUNT_BITS);
        let can_tally = self.others.is_empty() && (tally.present.len() / 8..MOST_GENES).contains(&self.words.len());
        match (is_settled, can_tally) {
            (true, _) => {}
            (false, true) => self.sort_by_tally(tally),
            (false, false) => self.sort_by_comparing(),
        }
        self.words.shrink_to_fit();
        self.others.shrink_to_fit();
        let small: u64 = self.words.iter().map(|word| u64::from(word & COUNT)).sum();
        self.others.iter().fold(small as f64, |total, &value| total + f64::from(value))
    }

    fn sort_by_tally(&mut self, Tally { counts, present }: &mut Tally) {
        for word in self.words.drain(..) {
            let gene = (word >> COUNT_BITS) as usize;
            counts[gene] += word & COUNT;
            present[gene / 64] |= 1 << (gene % 64);
        }
        for (first, bits) in (0..).step_by(64).zip(present) {
            let mut bits = std::mem::take(bits);
            while bits != 0 {
                let gene = first + bits.trailing_zeros();
                bits &= bits - 1;
                let count = std::mem::take(&mut counts[gene as usize]);
                self.words.push(match count {
                    ..=COUNT => gene << COUNT_BITS | count,
                    _ => word(Entry { gene, value: count as f32 }, &mut self.others),
                });
            }
        }
    }

    fn sort_by_comparing(&mut self) {
        let mut entries = Vec::from_iter(self.entries());
        // Sorting by value too fixes the order, and so the rounding, of a merged gene's sum.
        entries.sort_unstable_by_key(|entry| u64::from(entry.gene) << 32 | u64::from(entry.value.to_bits()));
        entries.dedup_by(|next, kept| {
            let same = next.gene == kept.gene;
            kept.value += if same { next.value } else { 0.0 };
            same
        });
        self.words.clear();
        self.others.clear();
        self.extend(entries.into_iter());
    }
}

#[inline(always)]
fn word(Entry { gene, value }: Entry, others: &mut Vec<f32>) -> u32 {
    // Adding 2²³ leaves a whole number's bits as they are, with no slow conversion.
    let count = (value + 8_388_608.0).to_bits() & COUNT;
    if count != 0 && count as f32 == value {
        return gene << COUNT_BITS | count;
    }
    others.push(value);
    gene << COUNT_BITS
}

/// A cell's non-zero counts, by rising gene.
#[derive(Clone, Debug)]
pub struct Entries<'a> {
    words: slice::Iter<'a, u32>,
    others: slice::Iter<'a, f32>,
}

impl Entries<'_> {
    /// The next entry, if its gene comes before `end`.
    #[inline]
    pub fn next_before(&mut self, end: u32) -> Option<Entry> {
        if self.words.as_slice().first()? >> COUNT_BITS < end { self.next() } else { None }
    }

    pub fn get(&self, gene: usize) -> Option<f32> {
        let words = self.words.as_slice();
        let place = words.binary_search_by_key(&(gene as u32), |word| word >> COUNT_BITS).ok()?;
        Some(match words[place] & COUNT {
            0 => self.others.as_slice()[words[..place].iter().filter(|&word| word & COUNT == 0).count()],
            count => count as f32,
        })
    }
}

impl Iterator for Entries<'_> {
    type Item = Entry;

    #[inline(always)]
    fn next(&mut self) -> Option<Entry> {
        let word = self.words.next()?;
        let value = if word & COUNT == 0 { *self.others.next()? } else { (word & COUNT) as f32 };
        Some(Entry { gene: word >> COUNT_BITS, value })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.words.size_hint()
    }
}

impl ExactSizeIterator for Entries<'_> {}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::rngs::ChaCha8Rng;
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_settled_row_holds_each_genes_sum_whatever_the_values() {
        let (rng, tally) = (&mut ChaCha8Rng::seed_from_u64(1), &mut Tally::new(MOST_GENES));
        let values = [1.0, 2.0, 8_191.0, 8_192.0, 8_193.0, 0.5, 2.25];
        for case in 0..60 {
            let (kinds, length) = (&values[..1 + case % 7], [3, 40, 1_500][case % 3]);
            let mut entry = |_| Entry {
                gene: MOST_GENES as u32 - 1 - 600 * rng.random_range(0..800),
                value: *kinds.choose(rng).unwrap(),
            };
            let (given, mut sums) = (Vec::from_iter((0..length).map(&mut entry)), BTreeMap::new());
            given.iter().for_each(|at| *sums.entry(at.gene).or_insert(0.0) += at.value);
            let mut row = Row::default();
            given.chunks(7).for_each(|some| row.extend(some.iter().copied()));
            assert_eq!(row.settle(tally), sums.values().map(|&sum| f64::from(sum)).sum::<f64>());
            assert!(row.entries().map(|at| (at.gene, at.value)).eq(sums.clone()));
            assert!(sums.iter().all(|(&gene, &sum)| row.entries().get(gene as usize) == Some(sum)));
            assert_eq!((row.entries().get(0), row.is_whole()), (None, sums.values().all(|sum| sum.fract() == 0.0)));
        }
    }
}
