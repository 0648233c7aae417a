//! Bioconductor's SummarizedExperiment and its kin: SingleCellExperiment and SpatialExperiment.

use super::object::Object;
use super::{add_column, coordinates, layer};
use crate::data::genes::GeneNames;
use crate::formats::Problem;
use crate::formats::choices::Chooser;
use crate::formats::contents::Contents;
use crate::formats::error::{unusable, within};

/// The elements of a SimpleList or the columns of a DataFrame.
fn listed(object: Option<&Object>) -> Vec<(&str, &Object)> {
    object.and_then(|object| object.get("listData")).map(Object::entries).unwrap_or_default()
}

pub(super) fn read(object: &Object, _: &mut Chooser) -> Result<Contents, Problem> {
    // Before Bioconductor 3.10, the assays lay in an environment.
    let assays = listed(object.at(&["assays", "data"]).or(object.at(&["assays", ".xData", ".->data"])));
    let from_assays = |side| assays.iter().find_map(|(_, assay)| assay.dimnames(side));

    let cells = match object.strings_at(&["colData", "rownames"]).or_else(|| from_assays(1)) {
        Some(names) => names,
        None => {
            let count = object.numbers_at(&["colData", "nrows"])?.first().map_or(0, |&count| count as u64);
            (1..=within(count, crate::data::limits::CELLS, "cells")?).map(|number| number.to_string()).collect()
        }
    };
    let index = [&["rowRanges", "partitioning", "NAMES"][..], &["rowRanges", "ranges", "NAMES"], &["NAMES"]]
        .into_iter()
        .find_map(|path| object.strings_at(path))
        .or_else(|| from_assays(0))
        .ok_or_else(|| unusable!("its rows have no names, so its genes are unknown."))?;
    let gene_columns = listed(object.at(&["rowRanges", "elementMetadata"]).or(object.get("elementMetadata")));
    let genes = GeneNames::from_columns(index, |wanted| {
        let column = gene_columns.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        Ok::<_, Problem>(column.and_then(|(_, column)| column.strings()).map(|strings| strings.to_vec()))
    })?;

    let mut contents = Contents { format: "SingleCellExperiment", cells, ..Contents::default() };
    let count = contents.cells.len();
    for (place, (name, assay)) in (1..).zip(assays.iter()) {
        let name = if name.is_empty() { format!("assay {place}") } else { (*name).to_owned() };
        contents.add_layer(layer(&name, assay, genes.clone(), count));
    }
    contents.layers.sort_by_key(|layer| layer.name != "counts");
    for (name, column) in listed(object.get("colData")) {
        add_column(&mut contents.annotations, name, column, count)?;
    }
    let internal = object.at(&["int_colData", "listData"]);
    for (name, matrix) in listed(internal.and_then(|internal| internal.get("reducedDims"))) {
        contents.annotations.add_embedding(name, coordinates(matrix, count)?);
    }
    if let Some(matrix) = internal.and_then(|internal| internal.get("spatialCoords")) {
        contents.annotations.add_embedding("spatial", coordinates(matrix, count)?);
    }
    Ok(contents)
}
