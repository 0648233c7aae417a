//! The user's files, as the worker reads them.
//!
//! A browser reads a megabyte at a quarter of the speed of a whole file. So a file of modest size is loaded whole
//! before a pass over it, and a larger one is read further and further ahead. What was read stays outside the
//! WebAssembly memory, which could never give it back.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;

use futures_channel::oneshot;
use js_sys::{Array, Object, Uint8Array};
use send_wrapper::SendWrapper;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{File, FileReaderSync, MessageChannel};

use crate::formats::{Bytes, Preloading};

const MOST_AHEAD: u64 = 16 << 20;
const MOST_LOADED_WHOLE: u64 = 200 << 20;
const MOST_KEPT: u64 = MOST_LOADED_WHOLE;
const MOST_WINDOWS: usize = 64;

/// A part of a file.
struct Window {
    file: File,
    start: u64,
    end: u64,
    bytes: Uint8Array,
}

impl Drop for Window {
    /// Garbage collection would let a gigabyte pile up. A buffer that is sent to a closed port is freed at once, whereas
    /// Chromium keeps the bytes of one that `ArrayBuffer.transfer` has emptied.
    fn drop(&mut self) {
        if let Ok(channel) = MessageChannel::new() {
            channel.port2().close();
            _ = channel.port1().post_message_with_transferable(&JsValue::NULL, &Array::of1(&self.bytes.buffer()));
        }
    }
}

// The latest used comes first.
thread_local!(static WINDOWS: RefCell<VecDeque<Window>> = const { RefCell::new(VecDeque::new()) });

/// The windows that were used longest ago make way for it.
fn keep(windows: &mut VecDeque<Window>, window: Window) {
    let mut room = MOST_KEPT;
    let fits = |window: &&Window| room.checked_sub(window.end - window.start).map(|left| room = left).is_some();
    windows.truncate(windows.iter().take(MOST_WINDOWS).take_while(fits).count());
    windows.push_front(window);
}

fn changed() -> io::Error {
    io::Error::other("it was moved or changed after it was added; add it again")
}

/// Opening reads many small parts, so a drop of a few files of modest size is loaded first.
pub async fn load_if_small(dropped: Vec<File>) {
    if dropped.len() <= MOST_WINDOWS && dropped.iter().map(|file| file.size() as u64).sum::<u64>() <= MOST_KEPT {
        for file in dropped {
            BrowserFile(SendWrapper::new(file)).load_whole().await;
        }
    }
}

/// Only the thread that coordinates reads files, which `SendWrapper` checks.
pub struct BrowserFile(pub SendWrapper<File>);

impl BrowserFile {
    async fn load_whole(&self) -> Option<Uint8Array> {
        let is_whole = |window: &&Window| Object::is(&window.file, &self.0) && window.end - window.start == self.size();
        if let Some(bytes) = WINDOWS.with_borrow(|windows| Some(windows.iter().find(is_whole)?.bytes.clone())) {
            return Some(bytes);
        }
        let bytes = Uint8Array::new(&JsFuture::from(self.0.array_buffer()).await.ok()?);
        let window = Window { file: File::clone(&self.0), start: 0, end: bytes.length().into(), bytes: bytes.clone() };
        WINDOWS.with_borrow_mut(|windows| keep(windows, window));
        Some(bytes)
    }

    fn read(&self, start: u64, end: u64) -> io::Result<Window> {
        let range = self.0.slice_with_f64_and_f64(start as f64, end as f64);
        let bytes = range.and_then(|range| FileReaderSync::new()?.read_as_array_buffer(&range));
        let bytes =
            bytes.ok().map(|bytes| Uint8Array::new(&bytes)).filter(|bytes| u64::from(bytes.length()) == end - start);
        Ok(Window { file: File::clone(&self.0), start, end, bytes: bytes.ok_or_else(changed)? })
    }
}

impl Bytes for BrowserFile {
    fn size(&self) -> u64 {
        self.0.size() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let end = offset + buffer.len() as u64;
        WINDOWS.with_borrow_mut(|windows| {
            let starts_before = |window: &Window| window.start <= offset && Object::is(&window.file, &self.0);
            let held = windows.iter().position(|window| starts_before(window) && end <= window.end);
            let window = match held.and_then(|place| windows.remove(place)) {
                Some(window) => window,
                None => {
                    let followed = windows.iter().position(|window| starts_before(window) && offset <= window.end);
                    let ahead = followed.map_or(0, |place| 2 * (windows[place].end - windows[place].start));
                    // A pass over a large file needs no window twice.
                    followed.filter(|_| ahead > MOST_AHEAD).and_then(|place| windows.remove(place));
                    self.read(offset, (offset + ahead.min(MOST_AHEAD)).min(self.size()).max(end))?
                }
            };
            window.bytes.subarray((offset - window.start) as u32, (end - window.start) as u32).copy_to(buffer);
            keep(windows, window);
            Ok(())
        })
    }

    fn preload(&self) -> Preloading<'_> {
        Box::pin(async {
            if self.size() > MOST_LOADED_WHOLE {
                return None;
            }
            let bytes = self.load_whole().await?;
            // The browser's own is several times as fast as ours, but only a secure page has it.
            let crypto = super::scope().crypto().ok().filter(|_| super::scope().is_secure_context())?;
            let (digest, (sender, receiver)) =
                (crypto.subtle().digest_with_str_and_buffer_source("SHA-256", &bytes).ok()?, oneshot::channel());
            spawn_local(async move {
                let digest = JsFuture::from(digest).await.map(|digest| Uint8Array::new(&digest).to_vec());
                let digest = digest.map(|digest| digest.iter().map(|byte| format!("{byte:02x}")).collect());
                _ = sender.send(digest.map_err(|_| changed()));
            });
            Some(receiver)
        })
    }
}

/// An input of a reopened project that has not been added again. It has a size, so that reading it is tried.
pub struct Absent;

impl Bytes for Absent {
    fn size(&self) -> u64 {
        1
    }

    fn read_at(&self, _: u64, _: &mut [u8]) -> io::Result<()> {
        Err(io::Error::other("the project was saved without it; add it again under Project"))
    }
}
