//! Unblend's engine: which cells make up a tissue.
//!
//! Imports point one way: `ui`, [`jobs`], [`plot`] and [`formats`], [`evaluate`], [`spatial`], [`bulk`] and
//! [`prepare`], [`potency`] and [`level`], [`atlas`], [`nn`] and [`stats`], [`compute`], [`data`].

// Jobs stay on one thread, so their futures need not be `Send`.
#![allow(async_fn_in_trait)]

pub mod atlas;
pub mod bulk;
pub mod compute;
pub mod data;
pub mod evaluate;
pub mod formats;
pub mod jobs;
pub mod level;
pub mod nn;
pub mod plot;
pub mod potency;
pub mod prepare;
pub mod spatial;
pub mod stats;
#[cfg(all(feature = "page", target_arch = "wasm32"))]
pub mod ui;
