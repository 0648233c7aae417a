//! Which part of a slide is in view.

pub type Point = [f32; 2];

/// A rectangle in slide coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub corner: Point,
    pub size: [f32; 2],
}

impl Area {
    /// The smallest that holds the points, if there are any.
    pub fn around(points: impl IntoIterator<Item = Point>) -> Option<Self> {
        let join = |[least, most]: [Point; 2], [low, high]: [Point; 2]| {
            [[least[0].min(low[0]), least[1].min(low[1])], [most[0].max(high[0]), most[1].max(high[1])]]
        };
        let [least, most] = points.into_iter().map(|point| [point; 2]).reduce(join)?;
        Some(Self { corner: least, size: [most[0] - least[0], most[1] - least[1]] })
    }

    pub fn far_corner(self) -> Point {
        [0, 1].map(|axis| self.corner[axis] + self.size[axis])
    }

    pub fn centre(self) -> Point {
        [0, 1].map(|axis| self.corner[axis] + self.size[axis] / 2.0)
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { corner: self.corner.map(|start| start - margin), size: self.size.map(|length| length + 2.0 * margin) }
    }

    /// With a margin that is a share of the longer side.
    pub fn grown_by(self, share: f32) -> Self {
        self.grown(share * self.size[0].max(self.size[1]))
    }

    pub fn holds(self, point: Point) -> bool {
        (0..2).all(|axis| (self.corner[axis]..=self.corner[axis] + self.size[axis]).contains(&point[axis]))
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let corner = [0, 1].map(|axis| self.corner[axis].max(other.corner[axis]));
        let size = [0, 1].map(|axis| self.far_corner()[axis].min(other.far_corner()[axis]) - corner[axis]);
        (size[0] > 0.0 && size[1] > 0.0).then_some(Self { corner, size })
    }
}

/// A window of `size` pixels onto a slide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// In slide coordinates.
    pub centre: Point,
    /// Pixels for each slide unit.
    pub zoom: f32,
    pub size: [f32; 2],
}

impl Frame {
    /// All of `area`, as large as fits in `size`.
    pub fn fitting(area: Area, size: [f32; 2]) -> Self {
        Self { centre: area.centre(), zoom: (size[0] / area.size[0]).min(size[1] / area.size[1]), size }
    }

    /// As [`Self::fitting`], without the empty bands at the sides.
    pub fn hugging(area: Area, most: [f32; 2]) -> Self {
        let frame = Self::fitting(area, most);
        Self { size: area.size.map(|length| (length * frame.zoom).round().max(1.0)), ..frame }
    }

    /// The same view with `factor` times the pixels along each side.
    pub fn scaled(self, factor: f32) -> Self {
        Self { zoom: self.zoom * factor, size: self.size.map(|length| (length * factor).round().max(1.0)), ..self }
    }

    pub fn to_frame(self, [x, y]: Point) -> Point {
        [(x - self.centre[0]) * self.zoom + self.size[0] / 2.0, (y - self.centre[1]) * self.zoom + self.size[1] / 2.0]
    }

    pub fn to_slide(self, in_frame: Point) -> Point {
        [0, 1].map(|axis| (in_frame[axis] - self.size[axis] / 2.0) / self.zoom + self.centre[axis])
    }

    pub fn area(self) -> Area {
        Area { corner: self.to_slide([0.0; 2]), size: self.size.map(|length| length / self.zoom) }
    }

    pub fn pixels(self) -> [u32; 2] {
        self.size.map(|length| length as u32)
    }

    /// The corner and the size of an area, in frame coordinates.
    pub fn place(self, area: Area) -> [Point; 2] {
        [self.to_frame(area.corner), area.size.map(|length| length * self.zoom)]
    }
}

pub(super) fn squared_distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}
