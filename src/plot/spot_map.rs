//! Paints one value for each spot, as discs on a clear ground that goes over the tissue image.
//!
//! *Slide* coordinates are those of [`Positions`]; *map* coordinates are pixels of the painting.

use plotters::style::colors::colormaps::ViridisRGB;

use crate::data::Positions;

const NOT_FITTED: [u8; 3] = [160, 160, 160];
/// A disc's radius, as a share of the distance between neighbouring spots.
const RADIUS: f32 = 0.47;

/// Viridis between two fractions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColourScale {
    pub low: f32,
    pub high: f32,
}

impl ColourScale {
    /// From the 1st to the 99th percentile, so that a few outliers do not wash out the rest.
    pub fn spanning(values: impl IntoIterator<Item = f32>) -> Self {
        let mut values: Vec<_> = values.into_iter().filter(|value| value.is_finite()).collect();
        let Some(last) = values.len().checked_sub(1) else { return Self { low: 0.0, high: 1.0 } };
        let [low, high] =
            [last / 100, last - last / 100].map(|rank| *values.select_nth_unstable_by(rank, f32::total_cmp).1);
        // Whole percentages, as the legend shows them.
        let low = (low * 100.0).floor().min(99.0);
        Self { low: low / 100.0, high: (high * 100.0).ceil().clamp(low + 1.0, 100.0) / 100.0 }
    }

    /// The colour at a share of the way from low to high.
    pub fn colour(share: f32) -> [u8; 3] {
        let colour = ViridisRGB::get_color(share.clamp(0.0, 1.0));
        [colour.0, colour.1, colour.2]
    }
}

/// A rectangle in slide coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub corner: [f32; 2],
    pub size: [f32; 2],
}

pub struct SpotMap {
    positions: Positions,
    spacing: f32,
    /// The spots and a margin.
    pub area: Area,
}

fn is_placed(at: &[f32; 2]) -> bool {
    at.iter().all(|coordinate| coordinate.abs() < 1e15)
}

fn squared_distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}

/// The median distance to the nearest other spot, over a few spots.
fn spacing(placed: &[[f32; 2]]) -> f32 {
    let nearest = |&at: &[f32; 2]| {
        placed.iter().map(|&other| squared_distance(at, other)).filter(|&gap| gap > 0.0).reduce(f32::min)
    };
    let mut gaps: Vec<_> = placed.iter().step_by(placed.len().div_ceil(31)).filter_map(nearest).collect();
    gaps.sort_unstable_by(f32::total_cmp);
    gaps.get(gaps.len() / 2).map_or(1.0, |gap| gap.sqrt())
}

impl SpotMap {
    /// `None` if no spot has a position.
    pub fn new(positions: Positions) -> Option<Self> {
        let placed: Vec<_> = positions.iter().copied().filter(is_placed).collect();
        let extreme =
            |pick: fn(f32, f32) -> f32| placed.iter().copied().reduce(|a, b| [pick(a[0], b[0]), pick(a[1], b[1])]);
        let (least, most) = (extreme(f32::min)?, extreme(f32::max)?);
        let spacing = spacing(&placed);
        let margin = spacing + 0.03 * (most[0] - least[0]).max(most[1] - least[1]);
        let size = [0, 1].map(|axis| most[axis] - least[axis] + 2.0 * margin);
        Some(Self { positions, spacing, area: Area { corner: least.map(|least| least - margin), size } })
    }

    /// Map pixels per slide unit, for a map whose longer side has `side` pixels.
    pub fn zoom(&self, side: u32) -> f32 {
        side as f32 / self.area.size[0].max(self.area.size[1])
    }

    pub fn size(&self, side: u32) -> [u32; 2] {
        self.area.size.map(|length| ((length * self.zoom(side)).round() as u32).max(1))
    }

    /// RGBA rows of [`Self::size`]. A spot without a value is grey.
    pub fn paint(&self, values: &[f32], scale: ColourScale, side: u32) -> Vec<u8> {
        let ([width, height], zoom) = (self.size(side).map(|length| length as usize), self.zoom(side));
        let palette: Vec<_> = (0..=255).map(|step| ColourScale::colour(step as f32 / 255.0)).collect();
        let radius = (RADIUS * self.spacing * zoom).max(0.8);
        let mut pixels = vec![[0u8; 4]; width * height];
        for (at, value) in self.positions.iter().zip(values).filter(|(at, _)| is_placed(at)) {
            let step = (value - scale.low) / (scale.high - scale.low) * 255.0;
            let [red, green, blue] = if value.is_nan() { NOT_FITTED } else { palette[usize::from(step as u8)] };
            let centre = [0, 1].map(|axis| (at[axis] - self.area.corner[axis]) * zoom);
            let span =
                |centre: f32, length: usize| (centre - radius) as usize..length.min((centre + radius) as usize + 1);
            for y in span(centre[1], height) {
                for x in span(centre[0], width) {
                    let from_rim = radius - squared_distance([x as f32 + 0.5, y as f32 + 0.5], centre).sqrt();
                    let cover = ((from_rim + 0.5) * 255.0) as u8;
                    let pixel = &mut pixels[y * width + x];
                    if cover > pixel[3] {
                        *pixel = [red, green, blue, cover];
                    }
                }
            }
        }
        pixels.into_flattened()
    }

    /// The spot under a point given as shares of the map's width and height.
    pub fn spot_at(&self, shares: [f32; 2]) -> Option<usize> {
        let point = [0, 1].map(|axis| self.area.corner[axis] + shares[axis] * self.area.size[axis]);
        let gaps = self.positions.iter().map(|&at| squared_distance(at, point)).enumerate();
        let near = gaps.filter(|&(_, gap)| gap < (0.7 * self.spacing).powi(2));
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(spot, _)| spot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn x_runs_right_and_y_down() {
        let positions = vec![[100.0, 50.0], [130.0, 50.0], [100.0, 60.0], [f32::NAN; 2]];
        let map = SpotMap::new(positions.clone()).unwrap();
        let pixels = map.paint(&[0.0, 1.0, f32::NAN, 1.0], ColourScale { low: 0.0, high: 1.0 }, 200);
        let [width, height] = map.size(200);
        assert!(width == 200 && height < width && pixels[3] == 0);
        for (spot, colour) in [ColourScale::colour(0.0), ColourScale::colour(1.0), NOT_FITTED].into_iter().enumerate() {
            let shares = [0, 1].map(|axis| (positions[spot][axis] - map.area.corner[axis]) / map.area.size[axis]);
            let pixel = (shares[1] * height as f32) as usize * 200 + (shares[0] * 200.0) as usize;
            assert_eq!(pixels[4 * pixel..][..3], colour);
            assert_eq!(map.spot_at(shares), Some(spot));
        }
    }

    #[test]
    fn a_scale_ignores_outliers_and_is_never_empty() {
        let values = (0..200).map(|spot| if spot == 0 { 1.0 } else { 0.205 });
        assert_eq!(ColourScale::spanning(values), ColourScale { low: 0.2, high: 0.21 });
        assert_eq!(ColourScale::spanning([1.0]), ColourScale { low: 0.99, high: 1.0 });
    }
}
