//! Where the user has panned and zoomed to, whatever the size of the window.

use super::{Area, Frame, Point, SpotMap};

/// At the closest, neighbouring spots are this many pixels apart.
const WIDEST_PITCH: f32 = 120.0;
/// Even a slide of a few spots can be enlarged this much, to see the tissue.
const LEAST_REACH: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// In slide coordinates.
    pub centre: Point,
    /// 1 where the whole slide just fits.
    pub magnification: f32,
}

impl View {
    pub fn whole(map: &SpotMap) -> Self {
        Self { centre: map.area.centre(), magnification: 1.0 }
    }

    pub fn frame(self, map: &SpotMap, size: [f32; 2]) -> Frame {
        Frame { centre: self.centre, zoom: Frame::fitting(map.area, size).zoom * self.magnification, size }
    }

    /// The part of the slide that shows.
    pub fn area(self, map: &SpotMap, size: [f32; 2]) -> Area {
        let part = self.frame(map, size).area().overlap(map.area);
        part.filter(|_| self != Self::whole(map)).unwrap_or(map.area)
    }

    /// Enlarged by `factor`, with what lay under the pixel `from` now under the pixel `to`. The
    /// slide never leaves the middle of the window, and zooming right out centres it.
    pub fn moved(self, map: &SpotMap, size: [f32; 2], [from, to]: [Point; 2], factor: f32) -> Self {
        let fitting = Frame::fitting(map.area, size).zoom;
        let most = (WIDEST_PITCH / (map.spacing * fitting)).max(LEAST_REACH);
        let magnification = (self.magnification * factor).clamp(1.0, most);
        if magnification == 1.0 && factor < 1.0 {
            return Self::whole(map);
        }
        let (held, far) = (self.frame(map, size).to_slide(from), map.area.far_corner());
        let centre = [0, 1].map(|axis| held[axis] - (to[axis] - size[axis] / 2.0) / (fitting * magnification));
        Self { centre: [0, 1].map(|axis| centre[axis].max(map.area.corner[axis]).min(far[axis])), magnification }
    }
}
