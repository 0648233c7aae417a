//! What cells outside the reference may look like, on the scale of the reference's profiles.

use ndarray::{Array1, Array2, Axis, Zip};

use super::{Samples, Types, lower_median};
use crate::atlas::AtlasProfiles;
use crate::stats::{median, quantile};

/// A gene's level in this share of the samples is what cells that it does not mark have of it, at most.
const LOW_SAMPLES: f32 = 0.15;

/// Levels are shares of the genes at hand.
pub struct Outside {
    /// The atlas's lineages by genes. Without the atlas there are no rows.
    pub lineages: Array2<f32>,
    /// These two are as in [`AtlasProfiles`].
    pub defining_genes: Vec<Vec<Option<usize>>>,
    pub coverage: f32,
    /// A cell with no markers.
    pub generic: Array1<f32>,
    /// A level that few kinds of cell exceed.
    pub high: Array1<f32>,
    /// The genes that can be fitted: those of the atlas, or all if it is not used.
    pub is_usable: Vec<bool>,
    /// Covariates by genes. Nuclei hold more of long genes, and reads more of long transcripts.
    pub gene_sizes: Array2<f32>,
}

impl Outside {
    pub fn new(atlas: Option<AtlasProfiles>, types: &Types, samples: &Samples) -> Self {
        let (genes, depths) = (types.shares.ncols(), samples.counts.sum_axis(Axis(1)));
        // Where the atlas is silent, a gene has the level of the middle type, with the emptiest samples as one more.
        let unmarked = |gene: usize| {
            let low =
                quantile(samples.counts.column(gene).iter().zip(&depths).map(|(count, all)| count / all), LOW_SAMPLES);
            lower_median(types.shares.column(gene).iter().copied().chain([low])) + 0.01 / genes as f32
        };
        let Some(AtlasProfiles { has_gene, mut lineages, defining_genes, coverage, mut generic, mut high, gene_sizes }) =
            atlas
        else {
            let generic = Array1::from_shape_fn(genes, unmarked);
            let [lineages, gene_sizes] = [(); 2].map(|()| Array2::zeros((0, genes)));
            return Self {
                defining_genes: Vec::new(),
                coverage: 0.0,
                lineages,
                high: generic.clone(),
                generic,
                is_usable: vec![true; genes],
                gene_sizes,
            };
        };

        // On a gene panel, a lineage with few counts would otherwise stand for very many cells.
        let in_atlas: f32 = types.mean().iter().zip(&has_gene).filter(|gene| *gene.1).map(|gene| gene.0).sum();
        let totals = (lineages.sum_axis(Axis(1)) + 1.0) / in_atlas.max(1e-6);
        lineages /= &totals.view().insert_axis(Axis(1));
        [&mut generic, &mut high].into_iter().for_each(|levels| *levels /= median(totals.iter().copied()));
        for gene in (0..genes).filter(|&gene| !has_gene[gene]) {
            let level = unmarked(gene);
            lineages.column_mut(gene).fill(level);
            (generic[gene], high[gene]) = (level, level);
        }
        // The trend with span bends at the typical gene, since short genes have few introns to retain.
        let mut covariates = gene_sizes.select(Axis(0), &[0, 0, 1]).as_standard_layout().into_owned();
        Zip::indexed(&mut covariates)
            .for_each(|(which, _), log| *log = [*log / 1.4, log.max(0.0) / 1.4, *log / 0.7][which]);
        Self { lineages, defining_genes, coverage, generic, high, is_usable: has_gene, gene_sizes: covariates }
    }
}
