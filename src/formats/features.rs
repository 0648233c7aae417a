//! 10x feature lists, which may hold antibodies, guides or a second genome beside the genes.

use std::collections::BTreeSet;

use super::choices::Chooser;
use super::contents::{Contents, Layer};
use super::error::unusable;
use super::matrix::{MatrixSource, Rearranged};
use super::{Problem, Topic};
use crate::data::genes::GeneNames;
use crate::data::{genes, text};

const GENE_EXPRESSION: &str = "Gene Expression";

#[derive(Default)]
pub(super) struct Feature {
    pub id: String,
    pub name: String,
    /// Empty where the file does not say.
    pub kind: String,
    pub genome: String,
}

impl Feature {
    /// With several genomes, Cell Ranger writes `GRCh38_ENSG…` and `mm10___Xkr4`.
    fn remove_genome_prefix(&mut self) {
        let length = match self.id.find("_ENS") {
            // Retired probes have a prefix too.
            Some(place) if self.name.starts_with(&self.id[..=place]) && !self.id.starts_with("DEPRECATED") => place + 1,
            _ => return,
        };
        self.genome = self.id[..length].trim_end_matches('_').to_owned();
        self.id.drain(..length);
        self.name.drain(..length);
    }
}

/// Gives `contents` the matrix, cut to the genes of one genome.
pub(super) fn add_layer(
    contents: &mut Contents,
    mut features: Vec<Feature>,
    mut matrix: Box<dyn MatrixSource>,
    chooser: &mut Chooser,
) -> Result<(), Problem> {
    features.iter_mut().for_each(Feature::remove_genome_prefix);
    let is_gene = |feature: &Feature| feature.kind.is_empty() || feature.kind == GENE_EXPRESSION;
    let other_kinds: Vec<_> = features.iter().filter(|feature| !is_gene(feature)).map(|other| &other.kind).collect();
    if !other_kinds.is_empty() {
        let kinds = text::some_of(BTreeSet::from_iter(&other_kinds), 4);
        if other_kinds.len() == features.len() {
            return Err(unusable!("it holds no gene expression, only {kinds}."));
        }
        contents
            .notes
            .push(format!("Left out {} that are not genes: {kinds}.", text::count(other_kinds.len(), "feature")));
    }

    let genomes = features.iter().filter(|feature| is_gene(feature) && !feature.genome.is_empty());
    let genomes = Vec::from_iter(genomes.map(|feature| feature.genome.clone()).collect::<BTreeSet<_>>());
    let genome = match genomes.len() {
        0 | 1 => None,
        _ => Some(&genomes[chooser.pick(Topic::Genome, genomes.clone(), || Ok(None))?]),
    };

    let (mut names, mut ids, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for feature in features {
        let kept = is_gene(&feature) && genome.is_none_or(|genome| *genome == feature.genome);
        places.push(kept.then_some(names.len() as u32));
        if kept {
            names.push(feature.name);
            ids.push(feature.id);
        }
    }
    if names.len() < places.len() {
        matrix = Box::new(Rearranged { matrix, cells: None, genes: places });
    }
    let genes = GeneNames { names, ids: Some(ids).filter(|ids| genes::are_ensembl_ids(ids)) };
    contents.layers.push(Layer { name: "counts".into(), genes, matrix });
    Ok(())
}
