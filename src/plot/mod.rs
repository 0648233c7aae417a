//! Figures: maps of spots, and the loss curve.

mod loss_curve;
mod spot_map;

pub use loss_curve::{DOMAIN_COLOUR, FRACTION_COLOUR, loss_curve};
pub use spot_map::{Area, ColourScale, SpotMap};
