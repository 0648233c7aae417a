//! The files that come beside a matrix: tables of labels and positions, scale factors and images.

use serde::Deserialize;

use super::contents::Contents;
use super::error::unusable;
use super::samples::Neighbours;
use super::table::side::Joined;
use super::{InputFile, Problem, image};

/// Space Ranger's.
#[derive(Deserialize)]
struct ScaleFactors {
    tissue_hires_scalef: Option<f32>,
    tissue_lowres_scalef: Option<f32>,
}

const POSITIONS: [&str; 3] = ["tissue_positions.csv", "tissue_positions_list.csv", "tissue_positions.parquet"];

pub(super) fn attach(contents: &mut Contents, neighbours: &Neighbours) -> Result<(), Problem> {
    let (mut placed_by, mut is_placed_elsewhere) = (None, false);
    let is_visium = |file: &&InputFile| POSITIONS.iter().any(|ending| file.plain_path().ends_with(ending));
    let tables = neighbours.tables().filter(|file| !is_visium(file));
    for file in neighbours.find(&POSITIONS)?.into_iter().chain(tables) {
        let joined = match Joined::read(file, &contents.cells) {
            Ok(joined) if joined.is_of_another_slide() && neighbours.shares(file) => {
                contents.notes.push(format!("{} is not used: it outlines the tissue of another slide.", file.name()));
                is_placed_elsewhere = true;
                continue;
            }
            Ok(joined) if joined.matched() > 0 => joined,
            // A table that came with several samples may be another's.
            Ok(_) if neighbours.has_other_samples() => continue,
            Ok(joined) => {
                contents.notes.push(format!("{} is not used: {}", file.name(), joined.why_unused(&contents.cells)));
                continue;
            }
            // A list or a note in the same folder.
            Err(Problem::NoTable) if file.plain_path().ends_with(".txt") => continue,
            Err(problem @ (Problem::NoTable | Problem::Csv(_))) if !is_visium(&file) => {
                contents.notes.push(format!("{} is not used: {problem}", file.name()));
                continue;
            }
            Err(problem) => return Err(problem.in_file(&file.path).into()),
        };
        if joined.has_positions() {
            match placed_by.replace(file) {
                None => {}
                Some(earlier) => {
                    return Err(unusable!(
                        "both {} and {} give its positions. Leave one out.",
                        earlier.path,
                        file.path
                    ));
                }
            }
        } else if is_visium(&file) {
            return Err(unusable!("it has no columns of positions.").in_file(&file.path).into());
        }
        file.read(|file| joined.add_to(contents, file))?;
    }
    contents.annotations.place_by_names(&contents.cells);
    let has_image = contents.annotations.positions().is_some() && !is_placed_elsewhere;
    if has_image { attach_image(contents, neighbours) } else { Ok(()) }
}

fn attach_image(contents: &mut Contents, neighbours: &Neighbours) -> Result<(), Problem> {
    let (hires, lowres) =
        (neighbours.find(&["tissue_hires_image.png"])?, neighbours.find(&["tissue_lowres_image.png"])?);
    let Some(file) = neighbours.find(&["scalefactors_json.json"])? else {
        if let Some(image) = hires.or(lowres) {
            contents.notes.push(format!("{} cannot be placed until scalefactors_json.json is added.", image.name()));
            contents.companions.push(image.clone());
        }
        return Ok(());
    };
    let factors: ScaleFactors = file.read(|file| {
        serde_json::from_slice(&file.whole(1_000_000)?).map_err(|error| unusable!("this is not sound JSON ({error})."))
    })?;
    contents.companions.push(file.clone());
    let positive = |value: Option<f32>| value.filter(|value| value.is_normal() && *value > 0.0);
    let hires = hires.zip(positive(factors.tissue_hires_scalef));
    if let Some((file, scale)) = hires.or(lowres.zip(positive(factors.tissue_lowres_scalef))) {
        contents.image = Some(file.read(|file| image::read_png(file, scale))?);
        contents.companions.push(file.clone());
    }
    Ok(())
}
