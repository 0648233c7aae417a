//! Prepare through a session: simulated cells first, then real ones.

mod bench;
mod labels;
mod marker_files;
mod real;
mod workflow;
