//! Each cell's type by its markers: SCINA for immune cells, and the best list for the others.

use std::sync::Arc;

use super::Labelling;
use super::panel::{CLEAR, Panel, highest};
use super::profile::members;
use super::scina::{Cell, Scina};
use crate::data::blocks::{each, spaced};
use crate::data::cell_types::{LISTS, Lineage};
use crate::data::{Cancelled, Entry, Monitor, Portion, Stage};

/// A cell misses many of the genes that it expresses, so its nearest neighbours join it until they have detected this
/// many between them,
const POOLED_GENES: usize = 6_000;
/// or are this many.
const POOLED_CELLS: usize = 10;
/// A cell may belong to a list whose evidence is this much, and half its best.
const POSSIBLE: f32 = 0.25;
/// A cell takes its cluster's non-immune type if the evidence for it is this share of its best.
const AS_CLUSTER: f32 = 2.0 / 3.0;
const FITTED_CELLS: usize = 10_000;
const BLOCK: usize = 1_024;

#[derive(Clone)]
pub(super) struct Typed {
    pub name: Option<Arc<str>>,
    /// By the bundled lists, whichever gave the name.
    pub lineage: Option<Lineage>,
}

struct Reader<'a> {
    labelling: &'a Labelling<'a>,
    panel: &'a Panel,
    logged: &'a [Vec<Entry>],
}

impl Reader<'_> {
    /// The cell as SCINA sees it, and the bundled list that it shows.
    fn read(&self, cell: usize) -> (Cell, Option<usize>) {
        let (Labelling { counts, neighbours, clusters, lists: own, .. }, lists) = (self.labelling, &self.panel.lists);
        let (mut pool, mut genes) = (Vec::new(), 0);
        for &near in neighbours.of(cell).iter().take(POOLED_CELLS) {
            pool.push(&self.logged[near as usize]);
            genes += counts.row(near as usize).len();
            if genes >= POOLED_GENES {
                break;
            }
        }
        let levels = self.panel.mean(&pool);
        let evidence = self.panel.evidence(&levels);
        let (best, most) = Panel::best_bundled(&evidence);

        let is_tissue = |list: &usize| lists[*list].lineage == Lineage::Tissue;
        let of_cluster = self.panel.of_cluster[usize::from(clusters[cell])].filter(is_tissue);
        let shown = of_cluster.filter(|&list| evidence[list] >= AS_CLUSTER * most).or((most >= CLEAR).then_some(best));
        let is_open = |list: &usize| match (own, shown.filter(is_tissue)) {
            (None, tissue) => tissue.is_none() && !is_tissue(list),
            (Some(_), tissue) => *list >= LISTS.len() && (tissue.is_none() || is_tissue(list)),
        };
        let open = (0..lists.len()).filter(is_open);
        let candidates = Vec::from_iter(open.filter(|&list| evidence[list] >= POSSIBLE.max(most / 2.0)));
        let seed = highest(candidates.iter().map(|&list| (list, evidence[list]))).filter(|seed| seed.1 >= CLEAR);
        (Cell { levels, candidates, seed: seed.map(|seed| seed.0) }, shown)
    }
}

pub(super) async fn cell_types(labelling: &Labelling<'_>, monitor: &impl Monitor) -> Result<Vec<Typed>, Cancelled> {
    let Labelling { counts, genes, clusters, lists, .. } = *labelling;
    let part = |span| Portion { whole: monitor, stage: Stage::Labelling, span };
    monitor.advance(Stage::Labelling, 0.0).await?;
    let panel = &Panel::new(counts, genes, lists.unwrap_or_default(), &members(clusters));
    let logged = each(counts.cells(), BLOCK, |cell| panel.logged(counts, cell), &part([0.1, 0.4])).await?;
    let reader = Reader { labelling, panel, logged: &logged };

    let fitted = spaced(&Vec::from_iter(0..counts.cells()), FITTED_CELLS);
    let sample = each(fitted.len(), BLOCK, |place| reader.read(fitted[place]).0, &part([0.4, 0.5])).await?;
    monitor.advance(Stage::Labelling, 0.5).await?;
    let scina = Scina::fit(&panel.lists, &sample);

    let typed = |cell| {
        let (cell, shown) = reader.read(cell);
        let lineage = shown.map(|list| panel.lists[list].lineage);
        let list = scina.label(&cell).or(shown.filter(|_| lineage == Some(Lineage::Tissue)));
        Typed { name: list.map(|list| panel.lists[list].name.clone()), lineage }
    };
    each(counts.cells(), BLOCK, typed, &part([0.6, 1.0])).await
}
