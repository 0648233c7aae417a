//! The part of the tissue image that a figure shows, at no more pixels than print needs.

use super::{Area, Frame};
use crate::data::TissueImage;

/// Of 100. A stained section is a photograph, and as PNG it would be most of the figure's file.
const QUALITY: u8 = 92;

pub(super) struct Backdrop {
    pub jpeg: Vec<u8>,
    pub area: Area,
}

impl Backdrop {
    /// `None` if the image lies outside the frame, or cannot be read.
    pub fn new(image: &TissueImage, frame: Frame) -> Option<Self> {
        let mut decoder = png::Decoder::new(std::io::Cursor::new(&image.png));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().ok()?;
        let mut source = vec![0; reader.output_buffer_size()?];
        let info = reader.next_frame(&mut source).ok()?;
        let (channels, sides) = (info.color_type.samples(), [info.width as usize, info.height as usize]);
        let on_white = |x: usize, y: usize| {
            let (colour, alpha) = match source[y * info.line_size + x * channels..][..channels] {
                [grey] => ([grey; 3], 255),
                [grey, alpha] => ([grey; 3], alpha),
                [red, green, blue, alpha] => ([red, green, blue], alpha),
                ref rgb => ([rgb[0], rgb[1], rgb[2]], 255),
            };
            colour.map(|channel| 255 - usize::from(255 - channel) * usize::from(alpha) / 255)
        };

        // Each new pixel is the mean of a square of old ones. One more all round lets the edge blend.
        let step = ((image.scale / frame.zoom) as usize).clamp(1, sides[0].min(sides[1]));
        let (view, per_unit) = (frame.area(), image.scale / step as f32);
        let first = view.corner.map(|start| (start * per_unit - 1.0) as usize);
        let end = [0, 1].map(|axis| ((view.far_corner()[axis] * per_unit + 2.0) as usize).min(sides[axis] / step));
        let size = [end[0].checked_sub(first[0])?, end[1].checked_sub(first[1])?];
        let pixel = |x: usize, y: usize| {
            let square = (0..step * step).map(|index| on_white(x * step + index % step, y * step + index / step));
            let sums = square.fold([0; 3], |sums, colour| [0, 1, 2].map(|channel| sums[channel] + colour[channel]));
            sums.map(|sum| (sum / (step * step)) as u8)
        };
        let rows = (first[1]..end[1]).flat_map(|y| (first[0]..end[0]).map(move |x| (x, y)));
        let pixels: Vec<_> = rows.map(|(x, y)| pixel(x, y)).collect();
        let on_slide = |pixels: [usize; 2]| pixels.map(|length| length as f32 / per_unit);
        let (mut jpeg, [width, height]) = (Vec::new(), size.map(|length| length as u16));
        let encoder = jpeg_encoder::Encoder::new(&mut jpeg, QUALITY);
        encoder.encode(pixels.as_flattened(), width, height, jpeg_encoder::ColorType::Rgb).ok()?;
        Some(Self { jpeg, area: Area { corner: on_slide(first), size: on_slide(size) } })
    }
}
