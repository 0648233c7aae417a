//! The marker genes, and how much each counts.

use std::collections::BTreeMap;

use ndarray::{Array1, Axis};
use rayon::prelude::*;

use crate::bulk::Profiles;
use crate::bulk::design::Design;
use crate::stats::best_first;

/// Of a type, against the next type and again against the mean of the rest.
const MARKERS: usize = 50;
/// With many types each has fewer, so that the design fits a GPU's buffer.
const MOST_MARKERS: usize = 5_000;
/// The marker of this rank counts half as much as the best.
const HALF_WEIGHT_RANK: f32 = 8.0;
/// Per million. It keeps the fold change of a faint gene from passing for a large one.
const FOLD_FLOOR: f32 = 10.0;
/// Per million. Differences below this are noise in any gene.
pub const FLOOR: f32 = 5.0;
/// So are differences below this share of a marker's level in its own type: no reference knows the rest so well.
const LEAK: f32 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct Marker {
    pub gene: usize,
    pub of_type: usize,
    /// Up to 1.
    pub weight: f32,
}

pub struct Panel {
    /// By rising gene.
    pub markers: Vec<Marker>,
    /// Markers by types.
    pub design: Design,
    /// Added to a marker's values before their log is taken.
    pub offsets: Array1<f32>,
}

impl Panel {
    pub fn choose(profiles: &Profiles) -> Option<Self> {
        let count = MARKERS.min(MOST_MARKERS / 2 / profiles.types());
        let highs = &profiles.levels + &profiles.errors;
        let tops = highs.map_axis(Axis(1), |highs| {
            highs.fold([0.0; 3], |[sum, first, second]: [f32; 3], &high| {
                [sum + high, first.max(high), second.max(first.min(high))]
            })
        });
        let of_type = |of_type: usize| {
            // Each side of a fold change takes the less favourable end of its range.
            let (against_next, against_rest): (Vec<_>, Vec<_>) = (tops.iter().enumerate())
                .map(|(gene, &[sum, first, second])| {
                    let at = [gene, of_type];
                    let own = (profiles.levels[at] - profiles.spreads[at]).max(0.0) + FOLD_FLOOR;
                    let next = if highs[at] == first { second } else { first };
                    let rest = (sum - highs[at]).max(0.0) / (profiles.types() - 1) as f32;
                    (own / (next + FOLD_FLOOR), own / (rest + FOLD_FLOOR))
                })
                .unzip();
            let best = |folds: Vec<f32>| {
                let genes = best_first(&folds).into_iter().take(count).take_while(move |&gene| folds[gene] > 1.001);
                let weights = (0..).map(|rank| 1.0 / (1.0 + rank as f32 / HALF_WEIGHT_RANK));
                genes.zip(weights).map(move |(gene, weight)| Marker { gene, of_type, weight })
            };
            best(against_next).chain(best(against_rest))
        };
        let mut found: Vec<_> = (0..profiles.types()).into_par_iter().flat_map_iter(of_type).collect();
        found.sort_by(|a, b| a.weight.total_cmp(&b.weight));
        // A gene that marks several types keeps its highest weight.
        let mut markers = BTreeMap::new();
        found.into_iter().for_each(|marker| _ = markers.insert(marker.gene, marker));
        let levels = profiles.levels.select(Axis(0), &Vec::from_iter(markers.keys().copied()));
        let offsets = levels.map_axis(Axis(1), |levels| FLOOR + LEAK * levels.fold(0.0, |a: f32, &b| a.max(b)));
        (!markers.is_empty()).then(|| Self {
            markers: markers.into_values().collect(),
            design: Design::new(levels),
            offsets,
        })
    }

    pub fn genes(&self) -> Vec<usize> {
        self.markers.iter().map(|marker| marker.gene).collect()
    }
}
