//! Seurat objects of versions 3, 4 and 5.

use std::collections::{BTreeMap, HashMap};

use super::matrix::RMatrix;
use super::object::Object;
use super::{add_column, coordinates, seurat_images};
use crate::data::genes::GeneNames;
use crate::formats::Problem;
use crate::formats::choices::Chooser;
use crate::formats::contents::{Contents, Layer};
use crate::formats::error::unusable;
use crate::formats::matrix::{Rearranged, Stacked};

/// A matrix, and the names of its genes and cells.
struct Piece<'a> {
    matrix: &'a Object,
    genes: Vec<String>,
    cells: Vec<String>,
}

pub(super) fn read(object: &Object, chooser: &mut Chooser) -> Result<Contents, Problem> {
    let cells = object.strings_at(&["meta.data", "row.names"]).or(object.strings_at(&["active.ident", "names"]));
    let cells = cells.ok_or_else(|| unusable!("this Seurat object does not name its cells."))?;
    let places: HashMap<_, _> = cells.iter().map(String::as_str).zip(0..).collect();
    let mut contents = Contents { format: "Seurat", ..Contents::default() };

    let mut assays = object.get("assays").map(Object::entries).unwrap_or_default();
    let active = object.get("active.assay").and_then(Object::text);
    // SCTransform's counts are corrected, and integration's values are no counts at all.
    assays.sort_by_key(|&(name, _)| (!(name == "RNA" || name.starts_with("Spatial")), Some(name) != active));
    for (assay_name, assay) in assays {
        for (name, pieces) in pieces_by_layer(assay)? {
            contents.add_layer(join(format!("{assay_name}/{name}"), pieces, &places));
        }
    }

    for (name, column) in object.get("meta.data").map(Object::entries).unwrap_or_default() {
        add_column(&mut contents.annotations, name, column, cells.len())?;
    }
    let in_order = |names: Option<Vec<String>>| names.is_none_or(|names| names == cells);
    if let Some(identities) = object.get("active.ident").filter(|column| in_order(column.strings_at(&["names"]))) {
        add_column(&mut contents.annotations, "active.ident", identities, cells.len())?;
    }
    for (name, reduction) in object.get("reductions").map(Object::entries).unwrap_or_default() {
        if let Some(matrix) = reduction.get("cell.embeddings").filter(|matrix| in_order(matrix.dimnames(0))) {
            contents.annotations.add_embedding(name, coordinates(matrix, cells.len())?);
        }
    }
    seurat_images::read(object, &places, &mut contents, chooser)?;
    Ok(Contents { cells, ..contents })
}

/// The pieces of `counts` and of `data`. Seurat 5 splits them into `counts.1`, `counts.2` and so on.
fn pieces_by_layer(assay: &Object) -> Result<BTreeMap<&'static str, Vec<Piece<'_>>>, Problem> {
    let mut layers = BTreeMap::<_, Vec<_>>::new();
    for kind in ["counts", "data"] {
        let Some(split) = assay.get("layers").map(Object::entries) else {
            let piece = assay
                .get(kind)
                .and_then(|matrix| Some(Piece { matrix, genes: matrix.dimnames(0)?, cells: matrix.dimnames(1)? }));
            layers.insert(kind, piece.into_iter().collect());
            continue;
        };
        let is_whole = split.iter().any(|(name, _)| *name == kind);
        for (name, matrix) in split {
            if name == kind || !is_whole && name.strip_prefix(kind).is_some_and(|rest| rest.starts_with('.')) {
                let (genes, cells) = (members(assay.get("features"), name)?, members(assay.get("cells"), name)?);
                layers.entry(kind).or_default().push(Piece { matrix, genes, cells });
            }
        }
    }
    Ok(layers)
}

/// The names that a LogMap, a logical matrix of names by layers, marks as in a layer.
fn members(map: Option<&Object>, layer: &str) -> Result<Vec<String>, Problem> {
    let found =
        map.and_then(|map| Some((map, map.dimnames(0)?, map.dimnames(1)?.iter().position(|name| name == layer)?)));
    let (map, names, column) =
        found.ok_or_else(|| unusable!("its layer \"{layer}\" has no names of cells or genes."))?;
    let flags = map.numbers()?.into_iter().skip(column.saturating_mul(names.len()));
    Ok(names.into_iter().zip(flags).filter(|(_, flag)| *flag == 1.0).map(|(name, _)| name).collect())
}

/// As Seurat's JoinLayers does, a gene that a piece lacks is zero in its cells.
fn join(name: String, pieces: Vec<Piece>, places: &HashMap<&str, u32>) -> Result<Option<Layer>, Problem> {
    let (mut names, mut gene_places, mut parts) = (Vec::new(), HashMap::new(), Vec::new());
    let mut taken = vec![false; places.len()];
    for Piece { matrix, genes, cells } in pieces {
        let Some(matrix) = RMatrix::open(matrix)? else { continue };
        if [matrix.genes, matrix.cells] != [genes.len(), cells.len()] {
            return Err(unusable!("the shape of its matrix \"{name}\" does not fit its cells and genes."));
        }
        let gene_place = |gene: String| {
            let place = *gene_places.entry(gene.clone()).or_insert(names.len() as u32);
            names.extend((place as usize == names.len()).then_some(gene));
            Some(place)
        };
        let genes = genes.into_iter().map(gene_place).collect();
        // A cell in two pieces counts once.
        let mut first_time =
            |place: &u32| taken.get_mut(*place as usize).is_some_and(|taken| !std::mem::replace(taken, true));
        let cells = cells.iter().map(|cell| places.get(cell.as_str()).copied().filter(&mut first_time)).collect();
        parts.push(Rearranged { matrix: Box::new(matrix), cells: Some(cells), genes });
    }
    Ok((!parts.is_empty()).then(|| Layer {
        name,
        genes: GeneNames { names, ids: None },
        matrix: Box::new(Stacked(parts)),
    }))
}
