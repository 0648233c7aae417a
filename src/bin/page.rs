//! The page's entry point.

fn main() {
    leptos::mount::mount_to_body(unblend::ui::App);
}
