//! Maps of a slide or of cells, for the page and for figures alike.
//!
//! A [`SpotMap`] says where spots lie, a [`Layer`] how they look, and a [`Frame`] which part is in
//! view. *Slide* coordinates are those of the positions; *frame* coordinates are pixels from the
//! frame's top left corner. In both, x runs right and y down.

mod backdrop;
mod figure;
mod frame;
mod layer;
mod marks;
mod names;
mod outline;
mod pies;
mod scene;
mod spots;
mod svg;
mod view;

pub use figure::Figure;
pub use frame::{Area, Frame, Point};
pub use layer::{Key, Layer, Legend, Mixture, POOLED};
pub use marks::{Fill, Marks, Picture};
pub use names::PlaceName;
pub use outline::Outline;
pub use scene::{Scene, Spots};
pub use spots::SpotMap;
pub use view::View;
