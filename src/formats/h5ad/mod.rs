//! AnnData's h5ad files, from anndata 0.5 on.

mod frame;
mod visium;

use super::Problem;
use super::dataset::{Contents, GeneNames, Layer};
use super::error::unusable;
use super::hdf5::{CompressedMatrix, DenseMatrix, Node};
use super::matrix::{MatrixSource, RowsAre};
use crate::data::genes;
use frame::{Column, Frame};

pub(super) fn read(root: &Node) -> Result<Contents, Problem> {
    let obs = Frame::open(root, "obs")?;
    let mut contents = Contents { format: "h5ad", cells: obs.index()?, ..Contents::default() };
    for name in obs.column_names() {
        match obs.column(name, contents.cells.len())? {
            Some(Column::Numbers(values)) => contents.annotations.add_numbers(name, &values),
            Some(column) => contents.annotations.add_text(name, column.texts()),
            None => {}
        }
    }
    visium::read(root, &mut contents)?;

    let cells = contents.cells.len();
    let mut add_layer = |name: &str, parent: &Node, child: &str, genes: &GeneNames| {
        let matrix = open_matrix(parent, child, [cells, genes.names.len()])?;
        contents.layers.extend(matrix.map(|matrix| Layer { name: name.into(), genes: genes.clone(), matrix }));
        Ok::<_, Problem>(())
    };
    let genes = read_genes(&Frame::open(root, "var")?)?;
    add_layer("X", root, "X", &genes)?;
    if let Some(raw) = root.group("raw")? {
        add_layer("raw", &raw, "X", &read_genes(&Frame::open(&raw, "var")?)?)?;
    } else if root.array("raw.var")?.is_some() {
        add_layer("raw", root, "raw.X", &read_genes(&Frame::open(root, "raw.var")?)?)?;
    }
    if let Some(layers) = root.group("layers")? {
        for name in layers.children()? {
            // RNA velocity's layers hold whole numbers, but only a part of each gene's counts.
            if !["unspliced", "ambiguous"].contains(&name.as_str()) {
                add_layer(&format!("layers/{name}"), &layers, &name, &genes)?;
            }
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

/// The index may hold symbols, IDs or mere numbers, with the others in columns.
fn read_genes(var: &Frame) -> Result<GeneNames, Problem> {
    const SYMBOLS: [&str; 9] = [
        "feature_name",
        "gene_symbols",
        "gene_symbol",
        "gene_name",
        "gene_names",
        "symbol",
        "gene_short_name",
        "features",
        "gene",
    ];
    const IDS: [&str; 6] = ["gene_ids", "gene_id", "ensembl_id", "ensembl", "feature_id", "id"];
    let index = var.index()?;
    let column = |wanted: &[&str]| -> Result<Option<Vec<String>>, Problem> {
        let named = |wanted: &&str| var.column_names().iter().find(|name| name.eq_ignore_ascii_case(wanted));
        let Some(name) = wanted.iter().find_map(named) else { return Ok(None) };
        Ok(var.column(name, index.len())?.map(|column| {
            let texts = column.texts().chain(std::iter::repeat(None)).zip(&index);
            texts.map(|(text, own)| text.filter(|text| !text.is_empty()).unwrap_or(own).to_owned()).collect()
        }))
    };
    let ids = if genes::are_ensembl_ids(&index) { Some(index.clone()) } else { column(&IDS)? };
    let ids = ids.filter(|ids| genes::are_ensembl_ids(ids));
    let numbered = index.iter().all(|name| name.parse::<u64>().is_ok());
    let symbols = if numbered || genes::are_ensembl_ids(&index) { column(&SYMBOLS)? } else { None };
    let names = symbols.or(ids.clone().filter(|_| numbered)).unwrap_or(index);
    Ok(GeneNames { names, ids })
}
