//! AnnData's h5ad files, from anndata 0.5 on.

mod frame;
mod visium;

use super::choices::Chooser;
use super::contents::{Contents, Layer};
use super::error::unusable;
use super::hdf5::{CompressedMatrix, DenseMatrix, Node};
use super::matrix::{MatrixSource, RowsAre};
use super::{Annotations, Problem};
use crate::data::genes::GeneNames;

use frame::{Column, Frame};

pub(super) fn read(root: &Node, chooser: &mut Chooser) -> Result<Contents, Problem> {
    let obs = Frame::open(root, "obs")?;
    let mut contents = Contents { format: "h5ad", cells: obs.index()?, ..Contents::default() };
    for name in obs.column_names() {
        match obs.column(name, contents.cells.len())? {
            Some(Column::Numbers(values)) => contents.annotations.add_numbers(name, &values),
            Some(column) => contents.annotations.add_text(name, column.texts()),
            None => {}
        }
    }
    let cells = contents.cells.len();
    if let Some(obsm) = root.group("obsm")? {
        for name in obsm.arrays.iter() {
            contents.annotations.add_embedding(name, obsm.required(name)?.coordinates(cells)?);
        }
        if obsm.group("spatial")?.is_some() {
            let frame = Frame::open(&obsm, "spatial")?;
            for name in frame.column_names().iter().filter(|name| Annotations::is_coordinate(name)) {
                if let Some(Column::Numbers(values)) = frame.column(name, cells)? {
                    contents.annotations.add_numbers(name, &values);
                }
            }
        }
    }
    contents.annotations.settle_positions();
    let libraries = root.group("uns")?.map(|uns| uns.group("spatial")).transpose()?.flatten();
    let names = libraries.as_ref().map(|libraries| libraries.groups.clone()).unwrap_or_default();
    let section = contents.annotations.choose_section(&names, chooser)?;
    if let Some((libraries, name)) = libraries.zip(section.as_ref().or(names.first().filter(|_| names.len() == 1))) {
        contents.image = visium::read_image(&libraries, name)?;
    } else if names.len() > 1 {
        contents
            .notes
            .push(format!("It has images of {} sections, and no one of them fits all its spots.", names.len()));
    }

    let mut add_layer = |name: &str, parent: &Node, child: &str, genes: &GeneNames| {
        let matrix = open_matrix(parent, child, [cells, genes.names.len()]);
        contents
            .add_layer(matrix.map(|matrix| Some(Layer { name: name.into(), genes: genes.clone(), matrix: matrix? })));
    };
    let genes = read_genes(&Frame::open(root, "var")?)?;
    add_layer("X", root, "X", &genes);
    if let Some(raw) = root.group("raw")? {
        add_layer("raw", &raw, "X", &read_genes(&Frame::open(&raw, "var")?)?);
    } else if root.array("raw.var")?.is_some() {
        add_layer("raw", root, "raw.X", &read_genes(&Frame::open(root, "raw.var")?)?);
    }
    if let Some(layers) = root.group("layers")? {
        for name in layers.children().into_iter().filter(|name| !Layer::is_partial(name)) {
            add_layer(&format!("layers/{name}"), &layers, &name, &genes);
        }
    }
    contents.layers.sort_by_key(|layer| layer.name != "layers/counts");
    Ok(contents)
}

fn open_matrix(parent: &Node, name: &str, shape: [usize; 2]) -> Result<Option<Box<dyn MatrixSource>>, Problem> {
    if let Some(array) = parent.array(name)? {
        // anndata writes an absent matrix as an array with no dimensions.
        let present = array.shape.len() == 2;
        return Ok(if present { Some(Box::new(DenseMatrix::open(array, RowsAre::Cells, shape)?)) } else { None });
    }
    let Some(node) = parent.group(name)? else { return Ok(None) };
    let encoding = node.text_attribute("encoding-type")?.or(node.text_attribute("h5sparse_format")?);
    let rows_are = match encoding.as_deref() {
        Some("csr_matrix" | "csr") => RowsAre::Cells,
        Some("csc_matrix" | "csc") => RowsAre::Genes,
        _ => return Err(unusable!("its matrix \"{name}\" is in an unknown encoding.")),
    };
    Ok(Some(Box::new(CompressedMatrix::open(&node, rows_are, shape)?)))
}

fn read_genes(var: &Frame) -> Result<GeneNames, Problem> {
    let index = var.index()?;
    let genes = index.len();
    GeneNames::from_columns(index, |wanted| {
        let Some(name) = var.column_names().iter().find(|name| name.eq_ignore_ascii_case(wanted)) else {
            return Ok(None);
        };
        Ok(var.column(name, genes)?.map(Column::into_strings))
    })
}
