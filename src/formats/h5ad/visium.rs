//! Positions in `obsm`, and the image that scanpy and squidpy keep in `uns/spatial`.

use crate::data::{Positions, TissueImage};
use crate::formats::dataset::Contents;
use crate::formats::hdf5::Node;
use crate::formats::{Problem, image};

pub(super) fn read(root: &Node, contents: &mut Contents) -> Result<(), Problem> {
    let positions = read_positions(root, contents.cells.len())?;
    contents.annotations.settle_positions(positions);

    let Some(libraries) = root.group("uns")?.map(|uns| uns.group("spatial")).transpose()?.flatten() else {
        return Ok(());
    };
    let names = libraries.group.groups()?;
    let [name] = names.as_slice() else { return Ok(()) };
    let Some(library) = libraries.group(name)? else { return Ok(()) };
    let Some(factors) = library.group("scalefactors")? else { return Ok(()) };
    contents.spot_diameter = positive_number(&factors, "spot_diameter_fullres")?;
    if let Some(images) = library.group("images")? {
        contents.image = match read_image(&images, &factors, "hires")? {
            None => read_image(&images, &factors, "lowres")?,
            hires => hires,
        };
    }
    Ok(())
}

fn read_positions(root: &Node, spots: usize) -> Result<Option<Positions>, Problem> {
    let Some(obsm) = root.group("obsm")? else { return Ok(None) };
    for name in ["spatial", "X_spatial"] {
        let Some(array) = obsm.array(name)? else { continue };
        if !matches!(array.shape[..], [rows, 2 | 3] if rows == spots as u64) {
            continue;
        }
        // Some releases of scanpy read Space Ranger's positions as text.
        let values = match array.is_text()? {
            true => array.strings()?.iter().map(|text| text.parse().unwrap_or(f64::NAN)).collect(),
            false => array.numbers()?,
        };
        let positions = values.chunks_exact(array.shape[1] as usize).map(|at| [at[0] as f32, at[1] as f32]);
        return Ok(Some(positions.collect::<Vec<_>>()).filter(|positions| positions.len() == spots));
    }
    Ok(None)
}

fn positive_number(node: &Node, name: &str) -> Result<Option<f32>, Problem> {
    let Some(array) = node.array(name)? else { return Ok(None) };
    let values = if array.is_numeric()? { array.numbers()? } else { Vec::new() };
    Ok(values.first().map(|&value| value as f32).filter(|value| value.is_normal() && *value > 0.0))
}

fn read_image(images: &Node, factors: &Node, size: &str) -> Result<Option<TissueImage>, Problem> {
    let (Some(array), Some(scale)) = (images.array(size)?, positive_number(factors, &format!("tissue_{size}_scalef"))?)
    else {
        return Ok(None);
    };
    let [height @ 1..=image::MOST_SIDE, width @ 1..=image::MOST_SIDE, channels @ (3 | 4)] = array.shape[..] else {
        return Ok(None);
    };
    if array.len() > image::MOST_ARRAY_VALUES {
        return Ok(None);
    }
    let values = array.numbers()?;
    let full = if values.iter().any(|&value| value > 1.0) { 1.0 } else { 255.0 };
    let rgb = values.chunks_exact(channels as usize).flat_map(|pixel| &pixel[..3]);
    let rgb: Vec<_> = rgb.map(|value| (value * full).round() as u8).collect();
    Ok(image::encode([width as usize, height as usize], &rgb, scale))
}
