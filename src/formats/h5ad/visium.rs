//! The image that scanpy and squidpy keep in `uns/spatial`.

use crate::data::TissueImage;
use crate::formats::hdf5::Node;
use crate::formats::{Problem, image};

pub(super) fn read_image(libraries: &Node, name: &str) -> Result<Option<TissueImage>, Problem> {
    let Some(library) = libraries.group(name)? else { return Ok(None) };
    let Some((images, factors)) = library.group("images")?.zip(library.group("scalefactors")?) else { return Ok(None) };
    for size in ["hires", "lowres"] {
        if let Some(array) = images.array(size)?
            && let [height, width, channels] = array.shape[..]
            && let Some(factor) = factors.array(&format!("tissue_{size}_scalef"))?
            && let [scale] = factor.numbers()?[..]
            && let steps = [width.saturating_mul(channels), channels, 1]
            && let Some(image) = image::from_array([height, width, channels], steps, scale as f32, || array.numbers())?
        {
            return Ok(Some(image));
        }
    }
    Ok(None)
}
