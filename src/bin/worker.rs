//! The worker's entry point. `www/worker.js` loads it, starts its threads and calls [`serve`].

#[cfg(feature = "threads")]
pub use wasm_bindgen_rayon::init_thread_pool;

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn serve(site: String) {
    unblend::jobs::worker::serve(site);
}

fn main() {}
