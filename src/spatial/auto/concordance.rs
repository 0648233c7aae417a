//! Whether each type's map follows that type's own markers.
//!
//! A type can win counts by a few abundant genes that other cells have too. The spots richest in it then have less of
//! its typical marker than the average spot.

use ndarray::{Array1, Array2};

use super::panel::Panel;
use super::summary::Summary;
use crate::compute::SparseRows;
use crate::data::{genes, text};
use crate::level::{markers, rival_of};

const MARKERS: usize = 10;
/// A rarer type has no map to speak of.
const LEAST_MEAN: f64 = 0.005;
/// Pseudocount that shrinks a marker's enrichment towards 1.
const PSEUDOCOUNT: f64 = 5.0;
/// The typical marker's enrichment must be below this. Chance alone leaves a flat map's a little off 1.
const DEPLETED: f64 = 0.95;

/// A sum over the spots: plain, and with each weighted by the square of a type's fraction.
#[derive(Clone, Copy, Default)]
struct Sums {
    plain: f64,
    weighted: f64,
}

impl Sums {
    fn add(&mut self, value: f32, fraction: f32) {
        self.plain += f64::from(value);
        self.weighted += f64::from(value * fraction * fraction);
    }
}

pub struct Concordance {
    /// Each type's markers, best first, as columns of the panel with their weights.
    markers: Vec<Vec<(usize, f32)>>,
    /// For each column that marks a type: that type, and the column's counts.
    counts: Vec<Option<(usize, Sums)>>,
    /// For each type: all counts, and its fractions.
    depths: Vec<Sums>,
    fractions: Vec<f64>,
    spots: f64,
}

impl Concordance {
    /// A marker must exceed `elsewhere`, as well as the other types.
    pub fn new(summary: &Summary, panel: &Panel, elsewhere: &Array1<f32>) -> Self {
        let (types, mut counts) = (&summary.types, vec![None; panel.width()]);
        // Immunoglobulin genes tell one patient's clones from another's, and flood a spot from a single cell.
        let is_used = |gene| panel.column_of(gene).is_some() && !genes::is_immunoglobulin(summary.genes[gene]);
        let used = Array1::from_shape_fn(summary.genes.len(), |gene| f32::from(is_used(gene)));
        let of_type = |kind: usize| {
            let own = (&types.shares.row(kind) - &types.errors.row(kind)) * &used;
            let found = markers(own.view(), rival_of(&types.shares, kind, elsewhere).view(), MARKERS).into_iter();
            let columns = Vec::from_iter(found.filter_map(|(gene, weight)| Some((panel.column_of(gene)?, weight))));
            columns.iter().for_each(|&(column, _)| counts[column] = Some((kind, Sums::default())));
            columns
        };
        let markers = Vec::from_iter((0..panel.types()).map(of_type));
        Self {
            depths: vec![Sums::default(); markers.len()],
            fractions: vec![0.0; markers.len()],
            markers,
            counts,
            spots: 0.0,
        }
    }

    /// `fractions` are those of the first rows of `counts`.
    pub fn add(&mut self, counts: &SparseRows, fractions: &Array2<f32>) {
        for (counts, fractions) in counts.iter().zip(fractions.rows()).filter(|(_, fractions)| !fractions[0].is_nan()) {
            let mut depth = 0.0;
            for at in counts {
                self.counts[at.column as usize]
                    .iter_mut()
                    .for_each(|(kind, sums)| sums.add(at.value, fractions[*kind]));
                depth += at.value;
            }
            for ((depths, sum), &fraction) in self.depths.iter_mut().zip(&mut self.fractions).zip(fractions) {
                depths.add(depth, fraction);
                *sum += f64::from(fraction);
            }
            self.spots += 1.0;
        }
    }

    /// The geometric mean, over a type's markers, of their share of its richest spots over their share of all.
    fn enrichment(&self, kind: usize) -> f64 {
        let (depth, markers) = (self.depths[kind], &self.markers[kind]);
        let log = |&(column, weight): &(usize, f32)| {
            let (_, counts) = self.counts[column]?;
            let in_richest = counts.weighted * depth.plain / depth.weighted;
            Some(f64::from(weight) * libm::log((in_richest + PSEUDOCOUNT) / (counts.plain + PSEUDOCOUNT)))
        };
        libm::exp(markers.iter().filter_map(log).sum::<f64>() / markers.iter().map(|at| f64::from(at.1)).sum::<f64>())
    }

    /// A sentence for each type whose map goes against its markers.
    pub fn warnings(&self, types: &[String], panel: &Panel) -> Vec<String> {
        let is_against =
            |&kind: &usize| self.fractions[kind] > LEAST_MEAN * self.spots && self.enrichment(kind) < DEPLETED;
        let warning = |kind: usize| {
            let genes = Vec::from_iter(self.markers[kind].iter().take(4).map(|at| panel.genes[at.0].name.as_str()));
            format!(
                "The map of \"{}\" goes against its own markers, such as {}: they are scarcer where it peaks than \
                 elsewhere. Do not trust that map.",
                text::excerpt(&types[kind]),
                genes.join(", ")
            )
        };
        (0..types.len()).filter(is_against).map(warning).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Counts, Labels, Reference};

    #[test]
    fn flags_a_map_that_peaks_where_its_markers_are_absent() {
        let names = |count| Vec::from_iter((0..count).map(|index| format!("n{index:02}")));
        // The first ten genes mark the first type. Its share rises along twenty spots.
        let mixtures = |shares: &[f32]| {
            let count =
                |(row, gene): (usize, usize)| (100.0 * if gene < 10 { shares[row] } else { 1.0 - shares[row] }).round();
            Counts::from_dense(
                &names(shares.len()),
                &names(20),
                Array2::from_shape_fn((shares.len(), 20), count).view(),
            )
        };
        let shares = Vec::from_iter((0..20).map(|spot| spot as f32 / 19.0));
        let (slide, labels) = (mixtures(&shares), Labels::collect([Some("B"), Some("T")]).unwrap());
        let reference = Reference::new(mixtures(&[1.0, 0.0]), &labels).unwrap();
        let summary = Summary::new(&reference, &slide).unwrap();
        let panel = Panel::new(&summary, reference.types(), std::iter::empty(), 1_000.0);
        let counts = SparseRows::new(panel.width(), (0..20).map(|spot| panel.spot(spot)));
        let warnings = |first: &dyn Fn(f32) -> f32| {
            let mut concordance = Concordance::new(&summary, &panel, &Array1::zeros(20));
            let fraction = |(spot, kind): (usize, usize)| [first(shares[spot]), 1.0 - shares[spot]][kind];
            concordance.add(&counts, &Array2::from_shape_fn((20, 2), fraction));
            concordance.warnings(reference.types(), &panel)
        };
        assert!(warnings(&|share| share).is_empty() && warnings(&|_| 0.3).is_empty());
        let [warning] = &warnings(&|share| 1.0 - share)[..] else { panic!("one type goes against its markers") };
        assert!(warning.starts_with("The map of \"B\" goes against its own markers, such as n00"), "{warning}");
    }
}
