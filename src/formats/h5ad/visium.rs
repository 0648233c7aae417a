//! The image that scanpy and squidpy keep in `uns/spatial`.

use crate::data::TissueImage;
use crate::formats::hdf5::Node;
use crate::formats::{Problem, image};

/// The image of the section named, or of the only one.
pub(super) fn read_image(root: &Node, section: Option<&str>) -> Result<Option<TissueImage>, Problem> {
    let Some(libraries) = root.group("uns")?.map(|uns| uns.group("spatial")).transpose()?.flatten() else {
        return Ok(None);
    };
    let names = libraries.group.groups()?;
    let name = section.or(if let [only] = &names[..] { Some(only) } else { None });
    let Some(library) = name.map(|name| libraries.group(name)).transpose()?.flatten() else { return Ok(None) };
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
