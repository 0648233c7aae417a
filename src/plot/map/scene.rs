//! What to draw of a layer while the view moves, so that a frame's cost follows its pixels and not
//! the number of spots.
//!
//! From afar, a large slide is one picture, painted once. From near, it is the marks in and around
//! the view, gathered again only when the view leaves them.

use std::rc::Rc;
use std::sync::Arc;

use super::{Area, Frame, Layer, Marks, Picture, SpotMap};

/// So few are drawn one by one at any zoom.
const FEW_SPOTS: usize = 20_000;
/// The side of a texture that every WebGL2 device takes.
const OVERVIEW_SIDE: f32 = 2_048.0;
/// The overview's pixels from one spot to the next, if it has room.
const OVERVIEW_PITCH: f32 = 2.5;
/// Enlarged by more than this, the overview would hide the gaps between discs.
const MOST_ENLARGEMENT: f32 = 1.7;
/// How far beyond the view marks are gathered, as a share of its longer side.
const MARGIN: f32 = 0.15;

#[derive(Clone)]
pub enum Spots {
    Picture(Rc<Picture>),
    /// With their radius in pixels.
    Marks(Rc<Marks>, f32),
}

struct Gathered {
    area: Area,
    pool_width: Option<f32>,
    marks: Rc<Marks>,
}

pub struct Scene {
    pub layer: Arc<Layer>,
    pub spot_size: f32,
    overview: Option<Rc<Picture>>,
    gathered: Option<Gathered>,
}

impl Scene {
    pub fn new(layer: Arc<Layer>, spot_size: f32) -> Self {
        Self { layer, spot_size, overview: None, gathered: None }
    }

    /// `map` is the same in every call.
    pub fn spots(&mut self, map: &SpotMap, frame: Frame) -> Spots {
        let (layer, is_large) = (&self.layer, map.placed() > FEW_SPOTS);
        let most = map.area.size.map(|length| (length / map.wide_spacing * OVERVIEW_PITCH).min(OVERVIEW_SIDE));
        let overview = Frame::hugging(map.area, most);
        if is_large && !layer.has_pies() && frame.zoom < MOST_ENLARGEMENT * overview.zoom {
            let picture = self.overview.get_or_insert_with(|| layer.paint(map, overview, 1.0, self.spot_size).into());
            return Spots::Picture(Rc::clone(picture));
        }
        let (radius, pool_width) = (layer.radius(map, frame.zoom, self.spot_size), layer.pool_width(map, frame.zoom));
        let needed = frame.area().grown(radius / frame.zoom);
        self.gathered.take_if(|gathered| {
            let is_far_too_much = is_large && gathered.area.size[0] > 2.0 * needed.grown_by(MARGIN).size[0];
            let covers = gathered.area.holds(needed.corner) && gathered.area.holds(needed.far_corner());
            is_far_too_much || !covers || gathered.pool_width != pool_width
        });
        let gathered = self.gathered.get_or_insert_with(|| {
            let area = needed.grown_by(MARGIN);
            Gathered { area, pool_width, marks: layer.marks(map, area, frame.zoom).into() }
        });
        Spots::Marks(Rc::clone(&gathered.marks), radius)
    }
}
