//! Figures: maps of spots and cells, charts, and the loss curve.

pub mod charts;
mod colour;
mod export;
mod loss_curve;
pub mod map;
mod palette;
#[cfg(not(target_arch = "wasm32"))]
mod rasterise;

pub use colour::{ColourScale, MUTED, NOT_FITTED, Ramp, Rgb, Unit, hex};
pub use export::{Format, PRINT_SCALE, encode_png, file_stem, print_size};
pub use loss_curve::{DOMAIN_COLOUR, FRACTION_COLOUR, loss_curve, validation_curve};
pub use palette::{palette, type_colours};
#[cfg(not(target_arch = "wasm32"))]
pub use rasterise::{RasteriseError, svg_to_png};
