//! Keeps a step's latest result for as long as its inputs stay the same.

use std::cell::RefCell;
use std::rc::Rc;

use rayon::prelude::*;
use serde::Serialize;
use sha2::{Digest, Sha256};
use web_time::Instant;

use super::Fingerprint;
use crate::data::{Counts, Stage};

/// A digest of all that a result depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Key([u8; 32]);

impl Key {
    /// Goes by a weighted sum of each cell's counts, since a digest of them all would take seconds.
    pub fn of_counts(counts: &Counts) -> Self {
        let sum = |cell| {
            let words = counts.row(cell).map(|entry| u64::from(entry.gene + 1) * u64::from(entry.value.to_bits()));
            words.fold(0, u64::wrapping_add)
        };
        Self::default().and((counts.genes(), (0..counts.cells()).into_par_iter().map(sum).collect::<Vec<_>>()))
    }

    pub fn and(self, more: impl Serialize) -> Self {
        let more = serde_json::to_vec(&more).expect("inputs are plain data");
        Self(Sha256::new().chain_update(self.0).chain_update(more).finalize().into())
    }

    pub(super) fn fingerprint(self) -> Fingerprint {
        // Odd, and so never `Fingerprint::ANY`.
        Fingerprint(u32::from_le_bytes(self.0.as_chunks().0[0]) | 1)
    }
}

/// The steps that had to run, with their seconds.
#[derive(Default)]
pub struct Log(pub RefCell<Vec<(Stage, f32)>>);

pub struct Memo<T>(Option<(Key, Rc<T>)>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Memo<T> {
    /// `work` runs only if the key is new. If it fails or is cancelled, the earlier result stays.
    pub async fn get<E>(
        &mut self,
        key: Key,
        stage: Stage,
        log: &Log,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<Rc<T>, E> {
        if let Some((_, value)) = self.0.as_ref().filter(|(held, _)| *held == key) {
            return Ok(Rc::clone(value));
        }
        let start = Instant::now();
        let value = Rc::new(work.await?);
        log.0.borrow_mut().push((stage, start.elapsed().as_secs_f32()));
        self.0 = Some((key, Rc::clone(&value)));
        Ok(value)
    }
}
