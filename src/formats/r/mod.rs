//! R's `.rds` files and workspaces: Seurat objects, SingleCellExperiments and bare matrices.

mod experiment;
mod matrix;
mod object;
mod seurat;
mod seurat_images;
mod unserialize;

use super::choices::Chooser;
use super::contents::{Contents, Layer};
use super::error::unusable;
use super::{Annotations, InputFile, Problem, Topic};
use crate::data::genes::GeneNames;
use crate::data::text;
use matrix::RMatrix;
use object::Object;

type Reader = fn(&Object, &mut Chooser) -> Result<Contents, Problem>;

pub(super) fn has_signature(head: &[u8]) -> bool {
    [&b"X\n\0\0\0"[..], b"A\n2\n", b"A\n3\n", b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n"]
        .iter()
        .any(|start| head.starts_with(start))
}

fn reader_for(object: &Object) -> Option<Reader> {
    match object.class() {
        Some("Seurat") => Some(seurat::read),
        _ if object.get("assays").is_some() && object.get("colData").is_some() => Some(experiment::read),
        _ if object.strings().is_none() && object.dimnames(0).is_some() && object.dimnames(1).is_some() => {
            Some(read_bare_matrix)
        }
        _ => None,
    }
}

pub(super) fn read(file: &InputFile, chooser: &mut Chooser) -> Result<Contents, Problem> {
    let top = unserialize::read(file)?;
    let mut usable = Vec::new();
    for (name, object) in &top {
        match reader_for(object) {
            Some(reader) => usable.push((name.clone(), &**object, reader)),
            // A plain list of objects, one for each sample.
            None => usable.extend((1..).zip(object.entries()).filter_map(|(place, (key, inner))| {
                let key = if key.is_empty() { place.to_string() } else { key.to_owned() };
                Some((if name.is_empty() { key } else { format!("{name}${key}") }, inner, reader_for(inner)?))
            })),
        }
    }
    if usable.is_empty() {
        let classes = text::some_of(top.iter().map(|(_, object)| object.class().unwrap_or("plain object")), 5);
        let advice = match classes.as_str() {
            "seurat" => "This is Seurat 2's class: run UpdateSeuratObject on it and save it again.",
            "data.frame" => "Save it with write.csv, or as a matrix.",
            _ => "Unblend needs a Seurat object, a SingleCellExperiment, or a matrix with row and column names.",
        };
        return Err(unusable!("this R file holds: {classes}. {advice}"));
    }
    let (_, object, reader) =
        usable[chooser.pick(Topic::Part, usable.iter().map(|x| x.0.clone()).collect(), || Ok(None))?];
    reader(object, chooser)
}

fn read_bare_matrix(object: &Object, _: &mut Chooser) -> Result<Contents, Problem> {
    let [names, cells] = [0, 1].map(|side| object.dimnames(side).unwrap_or_default());
    let layers = layer("matrix", object, GeneNames { names, ids: None }, cells.len())?.into_iter().collect();
    Ok(Contents { format: "R matrix", cells, layers, ..Contents::default() })
}

/// A layer whose columns are all the cells, in order.
fn layer(name: &str, object: &Object, genes: GeneNames, cells: usize) -> Result<Option<Layer>, Problem> {
    let Some(matrix) = RMatrix::open(object)? else { return Ok(None) };
    if [matrix.genes, matrix.cells] != [genes.names.len(), cells] {
        return Err(unusable!("the shape of its matrix \"{name}\" does not fit its cells and genes."));
    }
    Ok(Some(Layer { name: name.into(), genes, matrix: Box::new(matrix) }))
}

/// Adds a column of a data frame, if it has a value for each cell.
fn add_column(annotations: &mut Annotations, name: &str, column: &Object, cells: usize) -> Result<(), Problem> {
    if let Some(strings) = column.strings().filter(|strings| strings.iter().len() == cells) {
        annotations.add_text(name, strings.iter());
        return Ok(());
    }
    let levels = column.get("levels").and_then(Object::strings);
    // A pass over the file is too dear for a column that is probably a measurement.
    if column.is_in_file() && levels.is_none() && !Annotations::is_about_place(name) {
        return Ok(());
    }
    let values = column.numbers()?;
    match levels {
        _ if values.len() != cells => {}
        Some(levels) => {
            annotations.add_text(name, values.iter().map(|&code| levels.get((code as usize).checked_sub(1)?)))
        }
        None => annotations.add_numbers(name, &values),
    }
    Ok(())
}

/// The rows of a matrix with two or three columns and a row for each cell.
fn coordinates(matrix: &Object, cells: usize) -> Result<Option<Vec<[f32; 2]>>, Problem> {
    if !matches!(matrix.numbers_at(&["dim"])?[..], [rows, 2.0 | 3.0] if rows == cells as f64) {
        return Ok(None);
    }
    let values = matrix.numbers()?;
    Ok((values.len() >= 2 * cells)
        .then(|| (0..cells).map(|cell| [values[cell] as f32, values[cells + cell] as f32]).collect()))
}
