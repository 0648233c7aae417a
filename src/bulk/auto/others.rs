//! The share of a sample that the reference lacks.
//!
//! Every cell expresses the even genes, but only the known types their markers. So other cells show as markers that
//! are too faint beside the even genes. The platform blurs that reading for the cohort as a whole, but not the
//! differences between its samples, so the two parts are judged apart. Each counts only if it stands clear of its
//! own error.

use ndarray::{Array1, Array2, ArrayView1, Axis, Zip};

use super::Match;
use super::panel::{FLOOR, Panel};
use crate::bulk::design::BLOCK;
use crate::bulk::{Cohort, Profiles};
use crate::compute::{Device, Halt, Transpose};
use crate::data::Monitor;

/// A shorter list was picked for the genes that differ, and has none that every cell expresses.
const LEAST_GENES: usize = 5_000;
/// A gene this far above its fit counts as no further.
const HIGHEST_RATIO: f32 = 30.0;
/// A shortfall starts to count at this many standard errors, and counts in full at twice as many. The cohort's is
/// judged once, and a sample's many times over.
const COHORT_ERRORS: f32 = 1.5;
const SAMPLE_ERRORS: f32 = 3.0;
/// Below this, chance in the reading would be magnified too far.
const LEAST_CONTRAST: f32 = 0.6;

#[derive(Clone, Copy, Default)]
pub struct Others {
    pub share: f32,
    /// Its standard error.
    pub error: f32,
}

/// The markers' level beside the even genes'.
#[derive(Clone, Copy)]
struct Reading {
    level: f32,
    error: f32,
}

impl Reading {
    /// `ratios` are of values to their fit, for the markers and then the even genes.
    fn of(ratios: Array1<f32>, marker_weights: &Array1<f32>) -> Self {
        let ratios = ratios.mapv_into(|ratio| ratio.min(HIGHEST_RATIO));
        let (markers, even) = ratios.view().split_at(Axis(0), marker_weights.len());
        let mean = |ratios: ArrayView1<f32>, weights: &Array1<f32>| {
            let weights = weights / weights.sum();
            let mean = ratios.dot(&weights);
            (mean, ((&ratios / mean - 1.0) * weights).pow2().sum())
        };
        let (markers, even) = (mean(markers, marker_weights), mean(even, &Array1::ones(even.len())));
        Self { level: markers.0 / even.0, error: (markers.1 + even.1).sqrt() }
    }

    /// Its level, drawn to 1 where chance could have moved it as far.
    fn believed(self, least_errors: f32) -> f32 {
        let clearness = (self.level - 1.0).abs() / (least_errors * self.error.max(1e-6));
        1.0 + (self.level - 1.0) * (clearness - 1.0).clamp(0.0, 1.0)
    }
}

/// What a cell of no known type would show of the markers and then the even genes: the mean of the types that a gene
/// does not mark.
fn stranger(panel: &Panel, levels: &Array2<f32>) -> Array1<f32> {
    let types = levels.ncols() as f32;
    Array1::from_iter(levels.rows().into_iter().enumerate().map(|(gene, levels)| match panel.markers.get(gene) {
        Some(marker) => (levels.sum() - levels[marker.of_type]).max(0.0) / (types - 1.0),
        None => levels.sum() / types,
    }))
}

/// `shares` are the types' of each sample's known RNA. `None` if these genes cannot show other cells.
pub async fn measure(
    profiles: &Profiles,
    cohort: &Cohort,
    panel: &Panel,
    shares: &Array2<f32>,
    matches: &[Match],
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<Option<Vec<Others>>, Halt> {
    if profiles.levels.nrows() < LEAST_GENES || cohort.even_genes.is_empty() {
        return Ok(None);
    }
    let genes = [panel.genes(), cohort.even_genes.clone()].concat();
    let (levels, values) = (profiles.levels.select(Axis(0), &genes), cohort.values.select(Axis(1), &genes));
    let weights = |expected: ArrayView1<f32>| -> Array1<f32> {
        let markers = panel.markers.iter().zip(&panel.offsets).zip(expected);
        markers.map(|((marker, offset), expected)| marker.weight * (expected + 1e-3) / (expected + offset)).collect()
    };
    let sound = Vec::from_iter((0..matches.len()).filter(|&sample| matches[sample].is_sound()));
    let Some(mean_shares) = shares.select(Axis(0), &sound).mean_axis(Axis(0)) else { return Ok(None) };
    let mean_values =
        sound.iter().fold(Array1::zeros(genes.len()), |sum, &at| sum + values.row(at)) / sound.len() as f32;
    let mean_expected = levels.dot(&mean_shares);
    let usual = (mean_values + FLOOR) / (&mean_expected + FLOOR);
    let of_cohort = Reading::of(usual.clone(), &weights(mean_expected.view()));

    // Other cells still show some of the markers, as the known types do each other's. So they lower the reading by
    // only this much of their share.
    let stranger = (stranger(panel, &levels) + FLOOR) / (&mean_expected + FLOOR);
    let contrast = (1.0 - Reading::of(stranger, &weights(mean_expected.view())).level).max(LEAST_CONTRAST);

    let mut readings = Vec::new();
    for (shares, values) in shares.axis_chunks_iter(Axis(0), BLOCK).zip(values.axis_chunks_iter(Axis(0), BLOCK)) {
        let expected = device.product(shares, levels.view(), Transpose::Right, monitor).await?;
        readings.extend(Zip::from(values.rows()).and(expected.rows()).par_map_collect(|values, expected| {
            Reading::of((&values + FLOOR) / (&expected + FLOOR) / &usual, &weights(expected))
        }));
    }
    let mean_level = sound.iter().map(|&sample| readings[sample].level).sum::<f32>() / sound.len() as f32;

    let others = |own: Reading| {
        let own = Reading { level: own.level / mean_level, ..own };
        let level = of_cohort.believed(COHORT_ERRORS).min(1.0) * own.believed(SAMPLE_ERRORS);
        Others {
            share: ((1.0 - level) / contrast).clamp(0.0, 0.95),
            error: of_cohort.error.hypot(own.error) / contrast,
        }
    };
    Ok(Some(readings.into_iter().map(others).collect()))
}
