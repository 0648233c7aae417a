//! Picks the rows of each batch.

use rand::Rng;
use rand::seq::SliceRandom;

/// Deals rows like cards, shuffling when the pack runs out. A batch may be larger than the pack.
pub struct Sampler {
    rows: Vec<u32>,
    dealt: usize,
}

impl Sampler {
    pub fn new(rows: usize) -> Self {
        Self { rows: (0..rows as u32).collect(), dealt: rows }
    }

    pub fn deal(&mut self, picks: &mut [u32], rng: &mut impl Rng) {
        for pick in picks {
            if self.dealt == self.rows.len() {
                self.rows.shuffle(rng);
                self.dealt = 0;
            }
            *pick = self.rows[self.dealt];
            self.dealt += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    #[test]
    fn every_row_is_dealt_once_an_epoch() {
        let mut picks = [0; 21];
        super::Sampler::new(7).deal(&mut picks, &mut rand::rngs::ChaCha8Rng::seed_from_u64(1));
        for epoch in picks.chunks_mut(7) {
            epoch.sort_unstable();
            assert_eq!(epoch, [0, 1, 2, 3, 4, 5, 6]);
        }
    }
}
