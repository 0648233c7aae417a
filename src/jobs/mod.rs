//! The requests, progress events and results that the page and the command share.
//!
//! A [`Session`] holds the user's files and answers one [`Request`] at a time. It keeps nothing
//! that a request does not bring along, other than a cache, so a new session can replace one that
//! crashed.

mod assign;
mod check;
mod inspect;
mod load;
mod look_alikes;
mod outputs;
mod packed;
mod plan;
mod protocol;
mod reporter;
mod session;
mod setup;
mod spatial;
#[cfg(all(feature = "worker", target_arch = "wasm32"))]
pub mod worker;

pub use check::{Column, Pairing, Preview, Summary};
pub use inspect::Inspection;
pub use outputs::{Download, OUTPUT_NAMES, without_results};
pub use protocol::{Event, FromWorker, JobError, Progress, Reply, Request};
pub use reporter::Host;
pub use session::Session;
pub use setup::{Input, Role, Setup, Source};
pub use spatial::{BackendChoice, MapResult, SpatialRequest};
