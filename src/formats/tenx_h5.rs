//! Cell Ranger's and Space Ranger's HDF5 matrices: one group `matrix` since version 3, and a group
//! for each genome before.

use super::choices::Chooser;
use super::contents::Contents;
use super::error::unusable;
use super::features::{self, Feature};
use super::hdf5::{CompressedMatrix, Node};
use super::matrix::RowsAre;
use super::{Problem, Topic};

/// The groups that hold a matrix.
pub(super) fn matrices(root: &Node) -> Result<Vec<(String, Node)>, Problem> {
    let mut found = Vec::new();
    for name in root.children() {
        if let Some(node) = root.group(&name)?
            && node.array("barcodes")?.is_some()
            && node.array("indptr")?.is_some()
        {
            found.push((name, node));
        }
    }
    Ok(found)
}

pub(super) fn read(matrices: &[(String, Node)], chooser: &mut Chooser) -> Result<Contents, Problem> {
    let node = match matrices {
        [(_, only)] => only,
        _ => &matrices[chooser.pick(Topic::Genome, matrices.iter().map(|x| x.0.clone()).collect(), || Ok(None))?].1,
    };
    let features = read_features(node)?;
    let mut contents =
        Contents { format: "10x h5", cells: node.required("barcodes")?.strings()?, ..Contents::default() };
    let matrix = CompressedMatrix::open(node, RowsAre::Cells, [contents.cells.len(), features.len()])?;
    features::add_layer(&mut contents, features, Box::new(matrix), chooser)?;
    Ok(contents)
}

fn read_features(matrix: &Node) -> Result<Vec<Feature>, Problem> {
    let (node, mut ids, mut names) = match matrix.group("features")? {
        Some(features) => (features, "id", "name"),
        None => (matrix.clone(), "genes", "gene_names"),
    };
    // A matrix of probes names each probe's gene. Probes of one gene are summed, as repeats are.
    if node.array("gene_name")?.is_some() && node.array("gene_id")?.is_some() {
        (ids, names) = ("gene_id", "gene_name");
    }
    let (ids, names) = (node.required(ids)?.strings()?, node.required(names)?.strings()?);
    if ids.len() != names.len() {
        return Err(unusable!("its lists of gene IDs and gene names differ in length."));
    }
    let optional =
        |name| Ok::<_, Problem>(node.array(name)?.map(|array| array.strings()).transpose()?.into_iter().flatten());
    let (mut kinds, mut genomes) = (optional("feature_type")?, optional("genome")?);
    let feature = |(id, name)| Feature {
        id,
        name,
        kind: kinds.next().unwrap_or_default(),
        genome: genomes.next().unwrap_or_default(),
    };
    Ok(ids.into_iter().zip(names).map(feature).collect())
}
