//! A large map of spots or cells, to move about in and to read values from. It knows no workflow.

mod camera;
mod controls;
pub mod draw;
mod gestures;
pub mod legend;
mod overlay;
mod surface;

use std::sync::Arc;

use leptos::prelude::*;

use crate::plot::map::Layer;
pub use camera::Camera;
pub use controls::{RampChoice, SaveMap, Tools, slider, tick};
pub use gestures::Lasso;
pub use overlay::polygon;
pub use surface::Stage;

/// `None` where there is nothing to show yet.
pub type LayerMemo = Memo<Option<Arc<Layer>>>;

pub fn layer_memo(make: impl Fn() -> Option<Layer> + Send + Sync + 'static) -> LayerMemo {
    Memo::new_with_compare(move |_| make().map(Arc::new), |_, _| true)
}
