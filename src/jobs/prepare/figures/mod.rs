//! The figures of Prepare. The page and the command share them.

mod charts;
mod quality;

use std::sync::Arc;

use super::PrepareResult;
use crate::jobs::{CellLayers, Colouring, Figure, GeneLevels, Grouping};
use crate::plot::charts::mark_as_simulated;
pub use charts::GenePlot;
pub use quality::QualityPlots;

fn chart(name: &str, title: &str, is_simulated: bool, draw: impl FnOnce(&str) -> String) -> Figure {
    let mut svg = draw(title);
    if is_simulated {
        mark_as_simulated(&mut svg);
    }
    Figure { name: name.into(), title: title.into(), svg }
}

impl PrepareResult {
    pub fn is_simulated(&self) -> bool {
        self.cells.is_simulated
    }

    /// The genes that [`Self::figures`] draws.
    pub fn figure_genes(&self) -> Vec<String> {
        let mut genes =
            [self.marker_genes(GenePlot::Dots), self.marker_genes(GenePlot::Violins), self.stem_genes()].concat();
        genes.sort_unstable();
        genes.dedup();
        genes
    }

    /// The figures that the page shows first, given the levels of [`Self::figure_genes`].
    pub fn figures(&self, genes: &[GeneLevels]) -> Vec<Figure> {
        let named = |names: Vec<String>| {
            Vec::from_iter(names.iter().filter_map(|name| genes.iter().find(|gene| gene.name == *name)))
        };
        let cell_layers = CellLayers::new(Arc::new(self.cells.clone()));
        let colourings = [
            ("umap_cell_type", Colouring::Groups(Self::CELL_TYPE.into())),
            ("umap_cluster", Colouring::Groups(Self::CLUSTER.into())),
            ("umap_potency", Colouring::Groups(Grouping::POTENCY.into())),
            ("umap_stem_score", Colouring::Score(Self::STEM_SCORE.into())),
        ];
        let umaps = colourings.into_iter().filter_map(|(name, colouring)| cell_layers.plain_figure(name, &colouring));
        let of_genes =
            GenePlot::BOTH.map(|plot| self.gene_figure(plot, Self::CLUSTER, &named(self.marker_genes(plot))));
        let findings = [self.doublet_figure(), self.copy_number_figure(), self.stem_figure(&named(self.stem_genes()))];
        umaps.chain(of_genes.into_iter().chain(findings).flatten()).collect()
    }

    /// The UMAP of each of the user's genes, and all of them by cell type.
    pub fn figures_of_genes(&self, genes: Vec<GeneLevels>) -> Vec<Figure> {
        let plots = GenePlot::BOTH.map(|plot| self.gene_figure(plot, Self::CELL_TYPE, &Vec::from_iter(&genes)));
        let plots = plots.into_iter().flatten().map(|plot| Figure { name: format!("genes_{}", plot.name), ..plot });
        let cell_layers = CellLayers::new(Arc::new(self.cells.clone()));
        let of_gene = |gene: GeneLevels| {
            cell_layers.plain_figure(&format!("umap_gene_{}", gene.name), &Colouring::Gene(gene.into()))
        };
        plots.chain(genes.into_iter().filter_map(of_gene)).collect()
    }
}
