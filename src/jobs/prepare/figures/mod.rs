//! The figures of Prepare. The page and the command share them.

mod charts;
mod quality;
mod umap;

use super::PrepareResult;
use crate::jobs::{Figure, GeneLevels};
use crate::plot::charts::mark_as_simulated;
pub use charts::GenePlot;
pub use quality::QualityPlots;
pub use umap::{CellAtlas, CellLook, Colouring};

fn chart(name: &str, title: &str, is_simulated: bool, draw: impl FnOnce(&str) -> String) -> Figure {
    let mut svg = draw(title);
    if is_simulated {
        mark_as_simulated(&mut svg);
    }
    Figure { name: name.into(), title: title.into(), svg }
}

impl PrepareResult {
    pub fn is_simulated(&self) -> bool {
        self.request.setup.is_example()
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
        let atlas = CellAtlas::new(self);
        let colourings = [
            ("umap_cell_type", Colouring::Groups(Self::CELL_TYPE.into())),
            ("umap_cluster", Colouring::Groups(Self::CLUSTER.into())),
            ("umap_stem_score", Colouring::Score(Self::STEM_SCORE.into())),
        ];
        let umaps = colourings.into_iter().filter_map(|(name, colouring)| umap(&atlas, name, &colouring));
        let of_genes =
            GenePlot::BOTH.map(|plot| self.gene_figure(plot, Self::CLUSTER, &named(self.marker_genes(plot))));
        let findings = [self.doublet_figure(), self.copy_number_figure(), self.stem_figure(&named(self.stem_genes()))];
        umaps.chain(of_genes.into_iter().chain(findings).flatten()).collect()
    }

    /// The UMAP of each of the user's genes, and all of them by cell type.
    pub fn figures_of_genes(&self, genes: Vec<GeneLevels>) -> Vec<Figure> {
        let plots = GenePlot::BOTH.map(|plot| self.gene_figure(plot, Self::CELL_TYPE, &Vec::from_iter(&genes)));
        let plots = plots.into_iter().flatten().map(|plot| Figure { name: format!("genes_{}", plot.name), ..plot });
        let atlas = CellAtlas::new(self);
        let of_gene =
            |gene: GeneLevels| umap(&atlas, &format!("umap_gene_{}", gene.name), &Colouring::Gene(gene.into()));
        plots.chain(genes.into_iter().filter_map(of_gene)).collect()
    }
}

fn umap(atlas: &CellAtlas<&PrepareResult>, name: &str, colouring: &Colouring) -> Option<Figure> {
    let layers = [atlas.layer(colouring, &CellLook::default())?];
    Some(Figure { name: name.into(), title: layers[0].title.clone(), svg: atlas.figure(&layers).svg() })
}
