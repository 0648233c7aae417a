//! The page's entry point.

use wasm_bindgen::JsCast;

fn main() {
    let root = leptos::prelude::document().get_element_by_id("app").expect("index.html has it");
    root.set_text_content(None);
    leptos::mount::mount_to(root.unchecked_into(), unblend::ui::App).forget();
}
