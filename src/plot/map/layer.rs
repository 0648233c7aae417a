//! How spots look: a colour or a pie for each, and the legend that explains them.

use super::pies::Pies;
use super::{Area, Fill, Frame, Marks, Picture, PlaceName, SpotMap};
use crate::plot::{ColourScale, MUTED, NOT_FITTED, Ramp, Rgb};

/// What to tell the reader while [`Layer::pool_width`] is not `None`.
pub const POOLED: &str = "Each pie is the mean of the spots around it.";
/// Less than this is too little to colour a spot, even if the types that are set aside have all the rest.
pub(super) const LEAST_SHARE: f32 = 0.01;
/// In pixels. A smaller disc would not show.
const LEAST_RADIUS: f32 = 0.7;

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub name: String,
    pub colour: Rgb,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Legend {
    /// Says what the values are.
    pub measure: String,
    pub bar: Option<(ColourScale, Ramp)>,
    pub keys: Vec<Key>,
}

/// The fractions of every type.
pub struct Mixture<'a> {
    /// Each type's name, and its colour: [`MUTED`] to set it aside.
    pub keys: Vec<Key>,
    /// Each type's fraction in every spot, or NaN.
    pub columns: Vec<&'a [f32]>,
}

impl Mixture<'_> {
    pub(super) fn spots(&self) -> usize {
        self.columns.first().map_or(0, |column| column.len())
    }

    /// Each spot's largest type that is not set aside, and its fraction. The first wins a tie.
    pub fn dominant(&self) -> Vec<Option<(usize, f32)>> {
        let mut best = vec![None; self.spots()];
        for (cell_type, column) in self.columns.iter().enumerate().filter(|&(at, _)| self.keys[at].colour != MUTED) {
            for (best, &fraction) in best.iter_mut().zip(*column) {
                if fraction > best.map_or(LEAST_SHARE, |(_, most)| most) {
                    *best = Some((cell_type, fraction));
                }
            }
        }
        best
    }

    fn legend(&self, measure: String) -> Legend {
        let (rest, mut keys): (Vec<_>, Vec<_>) = self.keys.iter().cloned().partition(|key| key.colour == MUTED);
        keys.extend((!rest.is_empty()).then(|| Key { name: "1% or less".into(), colour: MUTED }));
        keys.extend(self.columns.first().and_then(|column| unfitted_key(column)));
        Legend { measure, bar: None, keys }
    }
}

fn unfitted_key(values: &[f32]) -> Option<Key> {
    values.iter().any(|value| value.is_nan()).then(|| Key { name: "No value".into(), colour: NOT_FITTED })
}

enum Kind {
    Discs(Vec<Rgb>),
    Pies(Pies),
}

pub struct Layer {
    pub title: String,
    pub legend: Legend,
    /// Those that matter most come first.
    pub names: Vec<PlaceName>,
    kind: Kind,
}

impl Layer {
    pub fn values(title: String, measure: String, values: &[f32], scale: ColourScale, ramp: Ramp) -> Self {
        let legend = Legend { measure, bar: Some((scale, ramp)), keys: Vec::from_iter(unfitted_key(values)) };
        Self { title, legend, names: Vec::new(), kind: Kind::Discs(scale.colours(values, ramp)) }
    }

    /// `codes` has each spot's place among the keys, or any other number for none.
    pub fn groups(title: String, mut keys: Vec<Key>, codes: &[u16]) -> Self {
        let colours =
            Vec::from_iter(codes.iter().map(|&code| keys.get(usize::from(code)).map_or(NOT_FITTED, |key| key.colour)));
        keys.retain(|key| key.colour != MUTED);
        let greys =
            [("The rest", MUTED), ("In no group", NOT_FITTED)].into_iter().filter(|grey| colours.contains(&grey.1));
        keys.extend(greys.map(|(name, colour)| Key { name: name.into(), colour }));
        let legend = Legend { measure: String::new(), bar: None, keys };
        Self { title, legend, names: Vec::new(), kind: Kind::Discs(colours) }
    }

    pub fn dominant(title: String, measure: String, mixture: &Mixture) -> Self {
        let colour = |(spot, best): (usize, Option<(usize, f32)>)| match best {
            Some((cell_type, _)) => mixture.keys[cell_type].colour,
            None if mixture.columns[0][spot].is_nan() => NOT_FITTED,
            None => MUTED,
        };
        let kind = Kind::Discs(mixture.dominant().into_iter().enumerate().map(colour).collect());
        Self { title, legend: mixture.legend(measure), names: Vec::new(), kind }
    }

    pub fn pies(title: String, measure: String, mixture: &Mixture) -> Self {
        Self { title, legend: mixture.legend(measure), names: Vec::new(), kind: Kind::Pies(Pies::new(mixture)) }
    }

    pub(super) fn has_pies(&self) -> bool {
        matches!(self.kind, Kind::Pies(_))
    }

    /// In slide units, if each pie stands for several spots at this zoom.
    pub fn pool_width(&self, map: &SpotMap, zoom: f32) -> Option<f32> {
        Pies::pool_width(map, zoom).filter(|_| self.has_pies())
    }

    /// Of a mark, in pixels.
    pub fn radius(&self, map: &SpotMap, zoom: f32, spot_size: f32) -> f32 {
        match self.pool_width(map, zoom) {
            Some(width) => 0.48 * width * zoom * spot_size.min(1.0),
            None => map.radius(zoom, spot_size).max(LEAST_RADIUS),
        }
    }

    /// Those whose centres lie in the area, as they look at this zoom.
    pub fn marks(&self, map: &SpotMap, area: Area, zoom: f32) -> Marks {
        match &self.kind {
            Kind::Pies(pies) => pies.marks(map, area, zoom),
            Kind::Discs(colours) => {
                let (centres, colours) = map.within(area).map(|(spot, at)| (at, colours[spot])).unzip();
                Marks { centres, fill: Fill::Plain(colours) }
            }
        }
    }

    /// All the marks that reach into the frame, and their radius in pixels.
    pub fn in_frame(&self, map: &SpotMap, frame: Frame, spot_size: f32) -> (Marks, f32) {
        let radius = self.radius(map, frame.zoom, spot_size);
        (self.marks(map, frame.area().grown(radius / frame.zoom), frame.zoom), radius)
    }

    /// As it looks in the frame, with `sharpness` pixels along each of the frame's.
    pub fn paint(&self, map: &SpotMap, frame: Frame, sharpness: f32, spot_size: f32) -> Picture {
        let (marks, radius) = self.in_frame(map, frame, spot_size);
        // Painting needs no least radius, since it marks a pixel for any disc.
        let radius = if self.has_pies() { radius } else { map.radius(frame.zoom, spot_size) };
        marks.paint(frame.scaled(sharpness), radius * sharpness)
    }
}
