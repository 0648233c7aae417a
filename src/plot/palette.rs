//! A colour for each cell type, chosen to stay apart for colour-blind readers.
//!
//! The first are from the palettes of Okabe and Ito and of Paul Tol. Each further one is the colour
//! farthest from all before it, where a distance is the least over normal vision, protanopia and
//! deuteranopia (as simulated by Machado, Oliveira and Fernandes, 2009), measured in Oklab.

use super::colour::{MUTED, NOT_FITTED, Rgb};
use crate::data::OTHERS;

const OTHERS_COLOUR: Rgb = [128, 128, 128];
const FIRST: [Rgb; 8] = [
    [0, 114, 178],
    [230, 159, 0],
    [68, 187, 153],
    [86, 180, 233],
    [213, 94, 0],
    [240, 228, 66],
    [51, 34, 136],
    [136, 34, 85],
];
/// Beyond this many, no new colour could be told from the others, so they repeat.
const MOST_COLOURS: usize = 64;

type Matrix = [[f32; 3]; 3];

/// Each acts on linear RGB.
const VISIONS: [Matrix; 3] = [
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
    [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.0520]],
    [[0.3673, 0.8606, -0.2280], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
];
const TO_CONES: Matrix = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]];
const TO_OKLAB: Matrix = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]];

/// A colour in Oklab, for each kind of vision.
#[derive(Clone, Copy)]
struct Looks([[f32; 3]; 3]);

impl Looks {
    fn of(colour: Rgb) -> Self {
        let times = |matrix: Matrix, by: [f32; 3]| matrix.map(|row| row[0] * by[0] + row[1] * by[1] + row[2] * by[2]);
        // libm, so that the page and the command choose the same colours.
        let linear = colour.map(|channel| libm::powf(f32::from(channel) / 255.0, 2.2));
        let seen = VISIONS.map(|vision| times(vision, linear).map(|channel| channel.clamp(0.0, 1.0)));
        Self(seen.map(|seen| times(TO_OKLAB, times(TO_CONES, seen).map(libm::cbrtf))))
    }

    fn distance(&self, other: &Self) -> f32 {
        let squared = |(a, b): (&[f32; 3], &[f32; 3])| (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f32>();
        self.0.iter().zip(&other.0).map(squared).fold(f32::MAX, f32::min).sqrt()
    }

    /// Neither nearly black, nearly white, grey nor glaring.
    fn is_usable(&self) -> bool {
        let [lightness, a, b] = self.0[0];
        (0.28..0.9).contains(&lightness) && (0.06f32.powi(2)..0.21f32.powi(2)).contains(&(a * a + b * b))
    }
}

/// `count` colours. A longer palette starts with the shorter one.
pub fn palette(count: usize) -> Vec<Rgb> {
    let mut colours = [&[OTHERS_COLOUR, NOT_FITTED, MUTED][..], &FIRST].concat();
    let greys = colours.len() - FIRST.len();
    if count > FIRST.len() {
        let grid = (0..4096u32).map(|code| [code >> 8, code >> 4 & 15, code & 15].map(|level| 17 * level as u8));
        let usable = grid.map(|colour| (colour, Looks::of(colour), f32::MAX)).filter(|(_, looks, _)| looks.is_usable());
        let (mut candidates, mut measured): (Vec<_>, _) = (usable.collect(), 0);
        while colours.len() - greys < count.min(MOST_COLOURS) {
            for taken in colours[measured..].iter().map(|&colour| Looks::of(colour)) {
                candidates.iter_mut().for_each(|(_, looks, gap)| *gap = gap.min(looks.distance(&taken)));
            }
            measured = colours.len();
            colours.extend(candidates.iter().max_by(|a, b| a.2.total_cmp(&b.2)).map(|farthest| farthest.0));
        }
    }
    colours[greys..].iter().copied().cycle().take(count).collect()
}

/// By place in the list, so that a type keeps its colour from slide to slide. `Others` is grey.
pub fn type_colours(types: &[String]) -> Vec<Rgb> {
    let colours = types.iter().zip(palette(types.len()));
    colours.map(|(name, colour)| if name == OTHERS { OTHERS_COLOUR } else { colour }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn least_distance(colours: &[Rgb]) -> f32 {
        let looks: Vec<_> = colours.iter().chain([&OTHERS_COLOUR]).map(|&colour| Looks::of(colour)).collect();
        let gaps = looks.iter().enumerate().flat_map(|(index, a)| looks[..index].iter().map(move |b| a.distance(b)));
        gaps.fold(f32::MAX, f32::min)
    }

    #[test]
    fn colours_stay_apart_with_any_vision() {
        // The measure has to see the pair that colour-blind readers confuse.
        assert!(least_distance(&[[214, 39, 40], [44, 160, 44]]) < 0.05);
        for (count, least) in [(8, 0.1), (20, 0.07), (40, 0.05)] {
            let found = least_distance(&palette(count));
            assert!(found > least, "{count} colours come within {found}");
        }
        assert_eq!(palette(1_000)[..20], palette(20));
    }
}
