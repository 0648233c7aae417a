//! Serves small reads from cached pages. HDF5 makes thousands, and each costs a browser a millisecond or more.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;
use std::sync::{Arc, Mutex};

use super::Bytes;

const PAGE: u64 = 1 << 18;
const MOST_PAGES: usize = 64;

pub(super) struct Paged {
    bytes: Arc<dyn Bytes>,
    pages: Mutex<HashMap<u64, Vec<u8>>>,
}

impl Paged {
    pub fn new(bytes: Arc<dyn Bytes>) -> Self {
        Self { bytes, pages: Mutex::default() }
    }
}

impl Bytes for Paged {
    fn size(&self) -> u64 {
        self.bytes.size()
    }

    fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        if buffer.len() as u64 >= PAGE {
            return self.bytes.read_at(offset, buffer);
        }
        let mut pages = self.pages.lock().expect("no read panics");
        if pages.len() >= MOST_PAGES {
            pages.clear();
        }
        while !buffer.is_empty() {
            let start = offset - offset % PAGE;
            let page = match pages.entry(start) {
                Entry::Occupied(page) => page.into_mut(),
                Entry::Vacant(slot) => {
                    let mut page = vec![0; PAGE.min(self.size() - start) as usize];
                    self.bytes.read_at(start, &mut page)?;
                    slot.insert(page)
                }
            };
            offset += io::Write::write(&mut buffer, &page[(offset - start) as usize..])? as u64;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_across_pages_and_up_to_the_end() {
        let bytes: Vec<_> = (0..2 * PAGE + 5).map(|place| (place % 251) as u8).collect();
        let paged = Paged::new(Arc::new(bytes.clone()));
        for offset in [0, PAGE - 3, 2 * PAGE - 4, 1] {
            let mut read = [0; 9];
            paged.read_at(offset, &mut read).unwrap();
            assert_eq!(read, bytes[offset as usize..][..9]);
        }
    }
}
