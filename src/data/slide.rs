//! Where spots lie, and the picture under them.

use serde::{Deserialize, Serialize};

/// `[x, y]` of each spot in the slide's own units, full-resolution pixels for Visium. x runs right
/// and y down. A spot without a position holds NaN.
pub type Positions = Vec<[f32; 2]>;

/// A named part of a slide, such as a layer or a tumour's margin. Regions may overlap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub name: String,
    /// Places in a result's order of spots.
    pub spots: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TissueImage {
    #[serde(with = "serde_bytes")]
    pub png: Vec<u8>,
    pub width: u32,
    pub height: u32,
    /// Image pixels per unit of position.
    pub scale: f32,
}
