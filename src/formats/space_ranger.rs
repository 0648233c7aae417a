//! The `spatial` folder of Space Ranger: positions, scale factors and images.

use std::collections::HashMap;

use serde::Deserialize;

use super::dataset::Contents;
use super::delimited::Rows;
use super::error::unusable;
use super::samples::Neighbours;
use super::{InputFile, Problem, image};
use crate::data::{limits, text};

/// Space Ranger 1 writes these without a header.
const COLUMNS: [&str; 6] =
    ["barcode", "in_tissue", "array_row", "array_col", "pxl_row_in_fullres", "pxl_col_in_fullres"];

#[derive(Deserialize)]
struct ScaleFactors {
    spot_diameter_fullres: Option<f32>,
    tissue_hires_scalef: Option<f32>,
    tissue_lowres_scalef: Option<f32>,
}

pub(super) fn attach(contents: &mut Contents, neighbours: &Neighbours) -> Result<(), Problem> {
    if let Some(file) = neighbours.find(&["tissue_positions.csv", "tissue_positions_list.csv"])? {
        file.read(|file| join_positions(contents, file))?;
    }
    if contents.annotations.positions.is_none() {
        return Ok(());
    }
    let [hires, lowres] = ["tissue_hires_image.png", "tissue_lowres_image.png"].map(|name| neighbours.find(&[name]));
    let (hires, lowres) = (hires?, lowres?);
    let Some(file) = neighbours.find(&["scalefactors_json.json"])? else {
        if let Some(image) = hires.or(lowres) {
            contents.notes.push(format!("{} cannot be placed without scalefactors_json.json.", image.name()));
        }
        return Ok(());
    };
    let factors: ScaleFactors = file.read(|file| {
        serde_json::from_slice(&file.whole(1_000_000)?).map_err(|error| unusable!("this is not sound JSON ({error})."))
    })?;
    let positive = |value: Option<f32>| value.filter(|value| value.is_normal() && *value > 0.0);
    contents.spot_diameter = positive(factors.spot_diameter_fullres);
    contents.companions.push(file.clone());
    let hires = hires.zip(positive(factors.tissue_hires_scalef));
    if let Some((file, scale)) = hires.or(lowres.zip(positive(factors.tissue_lowres_scalef))) {
        contents.image = Some(file.read(|file| image::read_png(file, scale))?);
        contents.companions.push(file.clone());
    }
    Ok(())
}

fn join_positions(contents: &mut Contents, file: &InputFile) -> Result<(), Problem> {
    let mut rows = Rows::open(file)?.collect(limits::CELLS)?;
    let has_header = rows.first().is_some_and(|row| row.iter().any(|field| field == COLUMNS[1]));
    let header = if has_header { rows.remove(0) } else { COLUMNS.map(String::from).to_vec() };
    let by_barcode: HashMap<_, _> = rows.iter().map(|row| (row[0].as_str(), row)).collect();
    let joined: Vec<_> = contents.cells.iter().map(|cell| by_barcode.get(cell.as_str())).collect();
    let unmatched = joined.iter().filter(|row| row.is_none()).count();
    if unmatched == joined.len() {
        return Ok(());
    }
    for (column, name) in header.iter().enumerate().skip(1) {
        contents.annotations.add_text(name, joined.iter().map(|row| Some((*row)?.get(column)?.as_str())));
    }
    if !contents.annotations.take_positions_from_columns() {
        return Err(unusable!("it has no columns of positions."));
    }
    if unmatched > 0 {
        contents.notes.push(format!("{} without a position.", text::count(unmatched, "barcode")));
    }
    contents.companions.push(file.clone());
    Ok(())
}
