//! The `images` slot of a Seurat object: positions, and the tissue image of a Visium slide.

use std::collections::HashMap;

use super::coordinates;
use super::object::Object;
use crate::data::TissueImage;
use crate::formats::choices::Chooser;
use crate::formats::contents::Contents;
use crate::formats::{Problem, Topic, image};

pub(super) fn read(
    object: &Object,
    places: &HashMap<&str, u32>,
    contents: &mut Contents,
    chooser: &mut Chooser,
) -> Result<(), Problem> {
    let sections = object.get("images").map(Object::entries).unwrap_or_default();
    if sections.is_empty() {
        return Ok(());
    }
    let names = sections.iter().map(|(name, _)| (*name).to_owned()).collect();
    let section = sections[chooser.pick(Topic::Section, names, || Ok(None))?].1;
    let Some(placed) = read_positions(section)? else { return Ok(()) };

    let mut positions = vec![[f32::NAN; 2]; places.values().max().map_or(0, |&last| last as usize + 1)];
    for (spot, position) in &placed {
        places.get(spot.as_str()).into_iter().for_each(|&place| positions[place as usize] = *position);
    }
    let in_section = positions.iter().map(|[x, _]| sections.len() == 1 || !x.is_nan());
    contents.annotations.set_section(in_section.collect());
    let furthest = positions.iter().fold([0.0; 2], |[x, y]: [f32; 2], at| [x.max(at[0]), y.max(at[1])]);
    contents.image = read_image(section, furthest)?;
    contents.annotations.add_embedding("spatial", Some(positions));
    Ok(())
}

type Placed = Vec<(String, [f32; 2])>;

fn read_positions(section: &Object) -> Result<Option<Placed>, Problem> {
    // VisiumV1 and SlideSeq have a data frame.
    if let Some(frame) = section.get("coordinates") {
        let [x, y] = if frame.get("imagecol").is_some() { ["imagecol", "imagerow"] } else { ["x", "y"] };
        let pairs = frame.numbers_at(&[x])?.into_iter().zip(frame.numbers_at(&[y])?).map(|(x, y)| [x as f32, y as f32]);
        return Ok(frame.strings_at(&["row.names"]).map(|spots| spots.into_iter().zip(pairs).collect()));
    }
    let Some(centroids) = section.at(&["boundaries", "centroids"]) else { return Ok(None) };
    let (Some(spots), Some(matrix)) = (centroids.strings_at(&["cells"]), centroids.get("coords")) else {
        return Ok(None);
    };
    // Until this slot was added, VisiumV2 kept the image's row in x.
    let horizontal = section.get("coords_x_orientation").and_then(Object::text) == Some("horizontal");
    let swapped = section.class() == Some("VisiumV2") && !horizontal;
    let pairs = coordinates(matrix, spots.len())?.into_iter().flatten();
    Ok(Some(spots.into_iter().zip(pairs.map(|[x, y]| if swapped { [y, x] } else { [x, y] })).collect()))
}

/// The object does not say which resolution it holds. It is the high one if the spots then fit.
fn read_image(section: &Object, furthest: [f32; 2]) -> Result<Option<TissueImage>, Problem> {
    let Some(array) = section.get("image") else { return Ok(None) };
    let [height, width, channels] = match array.numbers_at(&["dim"])?[..] {
        [height, width, channels] => [height, width, channels].map(|side| side as u64),
        _ => return Ok(None),
    };
    let mut scale = None;
    for size in ["lowres", "hires"] {
        let factor = section.numbers_at(&["scale.factors", size])?.first().map(|&factor| factor as f32);
        let fits =
            |factor: &f32| furthest[0] * factor <= 1.05 * width as f32 && furthest[1] * factor <= 1.05 * height as f32;
        scale = factor.filter(|factor| *factor > 0.0 && (size == "lowres" || fits(factor))).or(scale);
    }
    let Some(scale) = scale else { return Ok(None) };
    image::from_array([height, width, channels], [1, height, height.saturating_mul(width)], scale, || array.numbers())
}
