//! Figures: maps of spots, and the loss curve.

pub mod charts;
mod export;
mod loss_curve;
#[cfg(not(target_arch = "wasm32"))]
mod rasterise;
mod spot_map;

pub use export::{Format, PRINT_SCALE, encode_png, file_stem, print_size};
pub use loss_curve::{DOMAIN_COLOUR, FRACTION_COLOUR, loss_curve};
#[cfg(not(target_arch = "wasm32"))]
pub use rasterise::{RasteriseError, svg_to_png};
pub use spot_map::{Area, ColourScale, SpotMap};
