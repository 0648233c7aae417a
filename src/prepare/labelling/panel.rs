//! How strongly cells show each list of markers.
//!
//! A marker counts from 0 to 1 as its level rises, and a list's evidence is the mean of its better half. The scale is
//! absolute, so it holds in a sample of one type, and a type that is absent finds no cells.

use std::sync::Arc;

use crate::data::Meaning;
use crate::data::blocks::spaced;
use crate::data::cell_types::{LISTS, Lineage};
use crate::data::genes::GeneIndex;
use crate::data::{Counts, Entry, MarkerSet};

/// A marker counts a half at this many counts in 10,000,
const HALF_LEVEL: f32 = 0.5;
/// or at this share of its level in the highest cluster, since abundant RNA leaks into every droplet.
const HALF_SHARE: f32 = 0.15;
/// The evidence that names a type.
pub(super) const CLEAR: f32 = 0.4;
/// The better half of a list is held within these numbers of genes.
const COUNTED: [usize; 2] = [4, 10];
/// Of each list, from its start.
const MOST_MARKERS: usize = 50;
const CELLS_PER_CLUSTER: usize = 500;

pub(super) struct List {
    pub name: Arc<str>,
    pub lineage: Lineage,
    /// Places in the panel of the genes that the type has, and of those that it lacks.
    pub high: Vec<usize>,
    pub low: Vec<usize>,
    counted: usize,
}

/// The genes of the bundled lists and of the user's. Levels are log1p of counts in 10,000, in the panel's order.
pub(super) struct Panel {
    /// The bundled ones come first.
    pub lists: Vec<List>,
    /// The bundled list that each cluster shows best, if it shows one clearly.
    pub of_cluster: Vec<Option<usize>>,
    places: Vec<Option<u32>>,
    half_levels: Vec<f32>,
}

/// The first of the highest, with its value.
pub(super) fn highest(values: impl IntoIterator<Item = (usize, f32)>) -> Option<(usize, f32)> {
    values.into_iter().reduce(|best, next| if next.1 > best.1 { next } else { best })
}

impl Panel {
    pub fn new(counts: &Counts, genes: &GeneIndex, own: &[MarkerSet], clusters: &[Vec<usize>]) -> Self {
        let (mut places, mut size) = (vec![None; counts.genes().len()], 0);
        let mut list = |name: &str, lineage, names: Vec<&str>| {
            let [mut high, mut low] = [Vec::new(), Vec::new()];
            for name in &names {
                let (side, name) =
                    name.strip_prefix(MarkerSet::LOW).map_or((&mut high, *name), |name| (&mut low, name));
                let Some(gene) = genes.find(name).filter(|_| side.len() < MOST_MARKERS) else { continue };
                let place = *places[gene].get_or_insert(size);
                size += u32::from(place == size);
                side.extend(Some(place as usize).filter(|place| !side.contains(place)));
            }
            let listed = names.iter().filter(|name| !name.starts_with(MarkerSet::LOW)).count();
            let counted = high.len().div_ceil(2).clamp(COUNTED[0].min(listed).max(1), COUNTED[1]);
            List { name: name.into(), lineage, high, low, counted }
        };
        let mut lists =
            Vec::from_iter(LISTS.iter().map(|&(name, lineage, genes)| list(name, lineage, genes.split(' ').collect())));
        for MarkerSet { name, genes } in own {
            let lineage = if Meaning::of(name) == Meaning::Immune { Lineage::OtherBlood } else { Lineage::Tissue };
            lists.push(list(name, lineage, genes.iter().map(String::as_str).collect()));
        }

        let mut panel = Self { lists, of_cluster: Vec::new(), places, half_levels: vec![HALF_LEVEL; size as usize] };
        let profiles = Vec::from_iter(clusters.iter().map(|cells| {
            let rows =
                Vec::from_iter(spaced(cells, CELLS_PER_CLUSTER).into_iter().map(|cell| panel.logged(counts, cell)));
            panel.mean(&Vec::from_iter(&rows))
        }));
        for (half, &level) in profiles.iter().flat_map(|profile| (0..).zip(profile)) {
            panel.half_levels[half] = panel.half_levels[half].max(HALF_SHARE * libm::expm1f(level));
        }
        let shown =
            |levels: &Vec<f32>| Some(Self::best_bundled(&panel.evidence(levels))).filter(|best| best.1 >= CLEAR);
        panel.of_cluster = profiles.iter().map(|levels| Some(shown(levels)?.0)).collect();
        panel
    }

    /// A cell's levels that are not zero.
    pub fn logged(&self, counts: &Counts, cell: usize) -> Vec<Entry> {
        let log = counts.logger(cell);
        let logged = |entry: Entry| Some(Entry { gene: self.places[entry.gene as usize]?, value: log(entry.value) });
        counts.row(cell).filter_map(logged).collect()
    }

    pub fn mean(&self, cells: &[&Vec<Entry>]) -> Vec<f32> {
        let (mut levels, share) = (vec![0.0; self.half_levels.len()], 1.0 / cells.len() as f32);
        cells.iter().copied().flatten().for_each(|entry| levels[entry.gene as usize] += share * entry.value);
        levels
    }

    /// From 0 to 1, for each list.
    pub fn evidence(&self, levels: &[f32]) -> Vec<f32> {
        let mut shown = Vec::with_capacity(MOST_MARKERS);
        let evidence = |list: &List| {
            shown.clear();
            shown.extend(list.high.iter().filter(|&&place| levels[place] > 0.0).map(|&place| {
                let level = libm::expm1f(levels[place]);
                level / (level + self.half_levels[place])
            }));
            shown.sort_unstable_by(|a: &f32, b| b.total_cmp(a));
            shown.iter().take(list.counted).sum::<f32>() / list.counted as f32
        };
        self.lists.iter().map(evidence).collect()
    }

    pub fn best_bundled(evidence: &[f32]) -> (usize, f32) {
        highest(evidence.iter().copied().enumerate().take(LISTS.len())).expect("lists are bundled")
    }
}
