//! Pseudospots and spots as the network sees them, at several steps of its adversarial training.

use ndarray::{Array1, Array2, Axis, s};

use super::tissue::{Tissue, small_network};
use crate::data::Monitor;
use crate::jobs::report::{Cell, header};
use crate::jobs::{JobError, Report};
use crate::plot::charts::{self, Points};
use crate::plot::{DOMAIN_COLOUR, FRACTION_COLOUR};
use crate::spatial::{Settings, features_during_training};
use crate::stats::vectors::{row, squared_distance};

const STEPS: [usize; 9] = [0, 25, 50, 100, 200, 350, 500, 750, 1_000];
/// Of each kind.
const SHOWN: usize = 250;

/// The share of points whose nearest neighbour is of the other kind. It is a half where the two are alike.
fn mixing(features: &Array2<f32>) -> f32 {
    let crosses = |point: usize| {
        let distance = |other: &usize| squared_distance(row(features, point), row(features, *other));
        let nearest = (0..2 * SHOWN).filter(|&other| other != point).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.is_some_and(|nearest| nearest / SHOWN != point / SHOWN)
    };
    (0..2 * SHOWN).filter(|&point| crosses(point)).count() as f32 / (2 * SHOWN) as f32
}

/// Across runs the line between the two kinds' means, which shows them at their most distinct. Down runs the widest
/// of the other directions, found by power iteration from the frame before so that the picture does not flip.
fn flattened(features: &Array2<f32>, down: &mut Array1<f32>) -> Vec<[f32; 2]> {
    let unit = |direction: Array1<f32>| &direction / direction.dot(&direction).sqrt().max(1e-9);
    let centred = features - features.sum_axis(Axis(0)) / features.nrows() as f32;
    let across = unit(centred.slice(s![SHOWN.., ..]).sum_axis(Axis(0)));
    for _ in 0..30 {
        let widest = centred.t().dot(&centred.dot(down));
        *down = unit(&widest - widest.dot(&across) * &across);
    }
    centred.rows().into_iter().map(|point| [point.dot(&across), point.dot(down)]).collect()
}

pub async fn report(alpha: f32, monitor: &impl Monitor) -> Result<Report, JobError> {
    let (tissue, settings) = (Tissue::simulate(0.8), Settings { alpha: alpha.into(), ..small_network() }.check()?);
    let slide = tissue.slide(0..tissue.spots.nrows());
    let frames = features_during_training(&tissue.reference(None), &slide, &settings, SHOWN, &STEPS, monitor).await?;
    let shares = Vec::from_iter(frames.iter().map(mixing));
    let finding = format!(
        "At first, {:.0}% of the points have one of the other kind as their nearest neighbour. At the end, {:.0}% do.",
        100.0 * shares[0],
        100.0 * shares[STEPS.len() - 1]
    );
    let mut report =
        Report::new("Adversarial training", finding, "At 50%, nothing would tell a spot from a pseudospot.");
    let mut down = Array1::ones(settings.feature_units);
    for ((features, step), share) in frames.iter().zip(STEPS).zip(&shares) {
        let places = flattened(features, &mut down);
        // The kinds take turns, so that neither covers the other.
        let points =
            (0..SHOWN).flat_map(|at| [(places[at], FRACTION_COLOUR), (places[SHOWN + at], DOMAIN_COLOUR)]).collect();
        let frame = [Points { heading: format!("Step {step}: {:.0}% mixed", 100.0 * share), points }];
        report.add_figure("features", "What the network sees", |title| {
            charts::point_maps(title, "Blue: pseudospots. Orange: spots", &frame)
        });
    }
    let rows = STEPS.into_iter().zip(shares).map(|(step, share)| vec![Cell::Count(step), Cell::Fraction(share)]);
    report.add_table("mixing", header(&["step", "mixed"], []), rows);
    Ok(report)
}
