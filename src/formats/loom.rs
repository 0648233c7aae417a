//! Loom files: a dense matrix of genes by cells, with attributes of the rows and the columns.

use super::Problem;
use super::contents::{Contents, Layer};
use super::error::unusable;
use super::hdf5::{Array, DenseMatrix, Node};
use super::matrix::RowsAre;
use crate::data::genes::GeneNames;

const GENE_NAMES: [&str; 6] = ["Gene", "var_names", "gene_name", "gene_names", "name", "Accession"];
const CELL_NAMES: [&str; 6] = ["CellID", "obs_names", "cell_names", "cell_name", "barcode", "cell_id"];

/// The attribute of that name in any letter case, as text.
fn attribute(attributes: &Node, wanted: &str) -> Result<Option<(String, Vec<String>)>, Problem> {
    let Some(name) = attributes.children().into_iter().find(|name| name.eq_ignore_ascii_case(wanted)) else {
        return Ok(None);
    };
    let values = attributes.required(&name)?.strings()?;
    Ok(Some((name, values)))
}

fn names(root: &Node, group: &str, wanted: &[&str]) -> Result<(Node, String, Vec<String>), Problem> {
    let missing = || unusable!("this loom file has no attribute {} in {group}, so names are missing.", wanted[0]);
    let attributes = root.group(group)?.ok_or_else(missing)?;
    let found = wanted.iter().find_map(|wanted| attribute(&attributes, wanted).transpose());
    let (name, values) = found.ok_or_else(missing)??;
    Ok((attributes, name, values))
}

pub(super) fn read(root: &Node) -> Result<Contents, Problem> {
    let (of_genes, _, index) = names(root, "row_attrs", &GENE_NAMES)?;
    let genes = GeneNames::from_columns(index, |wanted| attribute(&of_genes, wanted).map(|found| Some(found?.1)))?;
    let (of_cells, names_attribute, cells) = names(root, "col_attrs", &CELL_NAMES)?;
    let shape = [cells.len(), genes.names.len()];
    let mut contents = Contents { format: "loom", cells, ..Contents::default() };

    for name in of_cells.children().into_iter().filter(|name| *name != names_attribute) {
        match of_cells.array(&name)? {
            Some(array) if array.shape != [shape[0] as u64] => {
                contents.annotations.add_embedding(&name, array.coordinates(shape[0])?)
            }
            Some(array) if array.is_text()? => {
                contents.annotations.add_text(&name, array.strings()?.iter().map(|text| Some(text.as_str())))
            }
            Some(array) if array.is_numeric()? => contents.annotations.add_numbers(&name, &array.numbers()?),
            _ => {}
        }
    }

    let layer = |name: String, array: Array| {
        let matrix = Box::new(DenseMatrix::open(array, RowsAre::Genes, shape)?);
        Ok(Some(Layer { name, genes: genes.clone(), matrix }))
    };
    contents.add_layer(layer("matrix".into(), root.required("matrix")?));
    if let Some(layers) = root.group("layers")? {
        for name in layers.children().into_iter().filter(|name| !Layer::is_partial(name)) {
            contents.add_layer(layers.required(&name).and_then(|array| layer(format!("layers/{name}"), array)));
        }
    }
    contents.layers.sort_by_key(|layer| layer.name != "layers/counts");
    Ok(contents)
}
