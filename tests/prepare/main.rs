//! Prepare through a session: simulated cells first, then real ones.

mod bench;
#[path = "../common/mod.rs"]
mod common;
mod labels;
mod marker_files;
mod real;
mod workflow;
