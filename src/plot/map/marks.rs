//! The discs or pies of one part of a slide, and their painting into pixels.

use std::f32::consts::TAU;

use super::frame::squared_distance;
use super::{Area, Frame, Point};
use crate::plot::Rgb;

/// Below this radius in pixels, a disc could fall between the centres of pixels.
const LEAST_PAINTED_RADIUS: f32 = 0.72;

pub struct Marks {
    /// In slide coordinates.
    pub centres: Vec<Point>,
    pub fill: Fill,
}

pub enum Fill {
    /// A colour for each mark.
    Plain(Vec<Rgb>),
    /// A colour for each slice. Mark after mark, where each slice ends, in 255ths of a turn
    /// clockwise from the top. A mark's last end is 255.
    Slices { colours: Vec<Rgb>, ends: Vec<u8> },
}

/// Rows of RGBA on a clear ground, not premultiplied.
pub struct Picture {
    pub rgba: Vec<u8>,
    pub size: [u32; 2],
    pub area: Area,
}

impl Marks {
    /// A mark's slices that are not empty, each with its start and end as shares of a turn.
    pub(super) fn slices(&self, mark: usize) -> impl Iterator<Item = (Rgb, [f32; 2])> {
        let (colours, ends) = match &self.fill {
            Fill::Plain(colours) => (&colours[mark..=mark], &[u8::MAX][..]),
            Fill::Slices { colours, ends } => (&colours[..], &ends[mark * colours.len()..][..colours.len()]),
        };
        let turns = [&0].into_iter().chain(ends).zip(ends).map(|(&start, &end)| [start, end]);
        let slices = colours.iter().zip(turns).filter(|(_, [start, end])| start < end);
        slices.map(|(&colour, turn)| (colour, turn.map(|at| f32::from(at) / 255.0)))
    }

    /// `radius` is in the frame's pixels.
    pub fn paint(&self, frame: Frame, radius: f32) -> Picture {
        let pixels = match &self.fill {
            Fill::Plain(colours) if radius < LEAST_PAINTED_RADIUS => self.paint_means(colours, frame),
            _ => self.paint_nearest(frame, radius),
        };
        Picture { rgba: pixels.into_flattened(), size: frame.pixels(), area: frame.area() }
    }

    /// Marks that share a pixel are averaged, so that a small picture does not depend on their order.
    fn paint_means(&self, colours: &[Rgb], frame: Frame) -> Vec<[u8; 4]> {
        let [width, height] = frame.pixels().map(|length| length as usize);
        let mut sums = vec![[0u32; 4]; width * height];
        for (&centre, &[red, green, blue]) in self.centres.iter().zip(colours) {
            let [x, y] = frame.to_frame(centre);
            if (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y) {
                let sum = &mut sums[y as usize * width + x as usize];
                *sum = [sum[0] + u32::from(red), sum[1] + u32::from(green), sum[2] + u32::from(blue), sum[3] + 1];
            }
        }
        let mean = |[red, green, blue, count]: [u32; 4]| [red, green, blue, 255 * count].map(|sum| sum / count.max(1));
        sums.into_iter().map(|sum| mean(sum).map(|channel| channel as u8)).collect()
    }

    /// Where marks overlap the nearest shows, so that every colour is one of the legend's.
    fn paint_nearest(&self, frame: Frame, radius: f32) -> Vec<[u8; 4]> {
        let [width, height] = frame.pixels().map(|length| length as usize);
        let middle = |x: usize, y: usize| [x as f32 + 0.5, y as f32 + 0.5];
        let mut nearest = vec![((radius + 0.5).powi(2), u32::MAX); width * height];
        for (mark, &centre) in (0..).zip(&self.centres) {
            let centre = frame.to_frame(centre);
            let span = |at: f32, length: usize| (at - radius) as usize..length.min((at + radius + 1.0) as usize);
            let across = span(centre[0], width);
            for y in span(centre[1], height) {
                for x in across.clone() {
                    let (gap, best) = (squared_distance(middle(x, y), centre), &mut nearest[y * width + x]);
                    if gap < best.0 {
                        *best = (gap, mark);
                    }
                }
            }
        }
        let pixel = |(index, &(gap, mark)): (usize, &(f32, u32))| {
            let Some(&centre) = self.centres.get(mark as usize) else { return [0; 4] };
            let [red, green, blue] = match &self.fill {
                Fill::Plain(colours) => colours[mark as usize],
                Fill::Slices { .. } => {
                    let (at, centre) = (middle(index % width, index / width), frame.to_frame(centre));
                    let turn = (libm::atan2f(at[0] - centre[0], centre[1] - at[1]) / TAU).rem_euclid(1.0);
                    self.slices(mark as usize).find(|(_, [_, end])| turn <= *end).map_or([0; 3], |slice| slice.0)
                }
            };
            [red, green, blue, ((radius + 0.5 - gap.sqrt()) * 255.0) as u8]
        };
        nearest.iter().enumerate().map(pixel).collect()
    }
}
