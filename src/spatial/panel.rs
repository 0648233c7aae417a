//! The gene panel: markers of each known type, then markers of whatever the reference lacks.

use std::collections::BTreeMap;

use super::{Method, Settings, SpatialError};
use crate::data::{Counts, Monitor, OTHERS, Reference, genes, text};
use crate::stats::rank_sum_scores;

pub(super) const LEAST_MARKERS: usize = 3;
/// With fewer candidates than this for `Others`, markers of the known types compete too.
const LEAST_OTHERS_MARKERS: usize = 5;

#[derive(Clone, Debug)]
pub struct PanelGene {
    pub name: String,
    /// The types that it marks, or just `Others`.
    pub marks: Vec<String>,
    in_reference: usize,
    on_slide: usize,
}

#[derive(Clone, Debug)]
pub struct Panel {
    /// Markers of known types by name, then those of `Others`, best first.
    pub genes: Vec<PanelGene>,
    /// How many mark known types.
    pub known: usize,
}

impl Panel {
    pub async fn choose(
        reference: &Reference,
        slide: &Counts,
        settings: &Settings,
        monitor: &impl Monitor,
    ) -> Result<Self, SpatialError> {
        let on_slide = genes::join(reference.counts.genes(), slide.genes());
        let slide_totals = slide.gene_totals();
        let mut markers = known_markers(reference, &on_slide, settings.markers, monitor).await?;
        let seen = markers.keys().filter_map(|&gene| on_slide[gene]).filter(|&gene| slide_totals[gene] > 0.0).count();
        if seen < LEAST_MARKERS {
            return Err(SpatialError::FewMarkers(seen));
        }

        let mut others = Vec::new();
        if settings.method == Method::SpSeudoMap {
            let wanted = match settings.others_markers {
                0 => ((markers.len() as f64 / settings.marker_ratio) as usize).max(1),
                given => given,
            };
            let enriched = enriched_on_slide(&reference.counts, &slide_totals, &on_slide);
            others = enriched.iter().copied().filter(|gene| !markers.contains_key(gene)).take(wanted).collect();
            if others.len() < wanted.min(LEAST_OTHERS_MARKERS) {
                others = enriched.into_iter().take(wanted.min(markers.len() / 2)).collect();
                let moved = others.iter().filter_map(|gene| markers.remove(gene)).count();
                monitor.note(format!(
                    "The gene panel is small, so {} more abundant on the slide went from the known types' markers \
                     to those of Others.",
                    text::count(moved, "gene")
                ));
            }
            if others.is_empty() {
                return Err(SpatialError::NothingMissing);
            }
        }

        let unmarked = reference.types().iter().filter(|name| !markers.values().any(|marks| marks.contains(name)));
        let unmarked = text::some_of(unmarked, 10);
        if !unmarked.is_empty() {
            monitor.note(format!("The slide measures no marker of {unmarked}, so do not rely on those fractions."));
        }
        let known = markers.len();
        let listed = markers.into_iter().chain(others.into_iter().map(|gene| (gene, vec![OTHERS.into()])));
        let genes = listed.map(|(in_reference, marks)| {
            let on_slide = on_slide[in_reference].expect("only shared genes are chosen");
            PanelGene { name: slide.genes()[on_slide].clone(), marks, in_reference, on_slide }
        });
        Ok(Self { genes: genes.collect(), known })
    }

    /// The slide's genes that mark `Others`, best first.
    pub fn others_on_slide(&self) -> impl Iterator<Item = usize> {
        self.genes[self.known..].iter().map(|gene| gene.on_slide)
    }

    pub fn on_slide(&self, slide: &Counts) -> PanelCounts {
        PanelCounts::new(slide, self.genes.iter().map(|gene| gene.on_slide))
    }

    pub fn in_reference(&self, reference: &Reference) -> PanelCounts {
        PanelCounts::new(&reference.counts, self.genes.iter().map(|gene| gene.in_reference))
    }
}

/// The reference's genes that are among a type's best and are on the slide, with the types they mark.
async fn known_markers(
    reference: &Reference,
    on_slide: &[Option<usize>],
    per_type: usize,
    monitor: &impl Monitor,
) -> Result<BTreeMap<usize, Vec<String>>, SpatialError> {
    let scores = rank_sum_scores(reference, monitor).await?;
    let mut markers = BTreeMap::<_, Vec<_>>::new();
    for (name, scores) in reference.types().iter().zip(scores.columns()) {
        let mut ranked: Vec<_> = (0..scores.len()).collect();
        ranked.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        for gene in ranked.into_iter().take(per_type).filter(|&gene| on_slide[gene].is_some()) {
            markers.entry(gene).or_default().push(name.clone());
        }
    }
    Ok(markers)
}

/// The reference's genes that have a larger share of the slide's counts than of its own, most first.
fn enriched_on_slide(reference: &Counts, slide_totals: &[f64], on_slide: &[Option<usize>]) -> Vec<usize> {
    let reference_totals = reference.gene_totals();
    let shared = || on_slide.iter().enumerate().filter_map(|(gene, place)| Some((gene, slide_totals[(*place)?])));
    let slide_sum: f64 = shared().map(|(_, total)| total).sum();
    let reference_sum: f64 = shared().map(|(gene, _)| reference_totals[gene]).sum();
    // One count of the shallower side, added to both shares. A gene that the reference never saw
    // then ranks by its abundance on the slide, and a deep reference favours no rare gene.
    let pseudocount = 1.0 / slide_sum.min(reference_sum);
    let mut ratios: Vec<_> = shared()
        .filter(|&(gene, _)| !genes::differs_by_platform(&reference.genes()[gene]))
        .map(|(gene, total)| {
            (gene, (total / slide_sum + pseudocount) / (reference_totals[gene] / reference_sum + pseudocount))
        })
        .filter(|&(_, ratio)| ratio > 1.0)
        .collect();
    ratios.sort_by(|a, b| b.1.total_cmp(&a.1));
    ratios.into_iter().map(|(gene, _)| gene).collect()
}

/// Cells or spots, scaled to 10,000 counts and then cut to the panel.
pub struct PanelCounts {
    /// For each cell, its panel columns and their values.
    rows: Vec<Box<[(u32, f32)]>>,
}

impl PanelCounts {
    fn new(counts: &Counts, genes: impl Iterator<Item = usize>) -> Self {
        let mut column_of = vec![None; counts.genes().len()];
        (0..).zip(genes).for_each(|(column, gene)| column_of[gene] = Some(column));
        let cut = |cell| {
            let entries = counts.row(cell);
            entries
                .filter_map(|entry| Some((column_of[entry.gene as usize]?, counts.scaled(cell, entry.value))))
                .collect()
        };
        Self { rows: (0..counts.cells()).map(cut).collect() }
    }

    pub fn cells(&self) -> usize {
        self.rows.len()
    }

    pub fn row(&self, cell: usize) -> impl Iterator<Item = (usize, f32)> {
        self.rows[cell].iter().map(|&(column, value)| (column as usize, value))
    }

    /// The cells with a count in some panel gene.
    pub fn non_empty(&self) -> Vec<usize> {
        (0..self.rows.len()).filter(|&cell| !self.rows[cell].is_empty()).collect()
    }
}
