//! A type is taken out of the reference, and its signal has to go somewhere.

use super::Lesson;
use super::tissue::{Tissue, small_network};
use crate::atlas::Atlas;
use crate::compute::Device;
use crate::data::{Monitor, OTHERS};
use crate::jobs::{JobError, Report};
use crate::plot::charts::{self, Bars, Points};
use crate::plot::{Ramp, type_colours};
use crate::spatial::{Settings, map_slide};
use crate::stats::{best_first, mean};

/// The spots richest in the type, which the bars sum up.
const RICHEST: usize = 80;

pub async fn report(removed: Option<usize>, allows_others: bool, monitor: &impl Monitor) -> Result<Report, JobError> {
    let (tissue, removed) = (Tissue::simulate(0.35), removed.filter(|&kind| kind < Lesson::TYPES.len()));
    let (positions, settings) =
        (&tissue.example.positions, if allows_others { Settings::default() } else { small_network() });
    let slide = tissue.slide(0..positions.len());
    let found = map_slide(
        &tissue.reference(removed),
        &slide,
        Some(positions),
        &Atlas::default(),
        &settings.check()?,
        Device::cpu(),
        monitor,
    )
    .await?
    .fractions;

    let watched = removed.unwrap_or(0);
    let (name, richest) = (Lesson::TYPES[watched], &best_first(&tissue.truth.column(watched).to_vec())[..RICHEST]);
    let types = Vec::from_iter(Lesson::TYPES.into_iter().chain([OTHERS]).map(String::from));
    let there = |values: Option<ndarray::ArrayView1<f32>>| {
        values.map_or(0.0, |values| mean(richest.iter().map(|&spot| values[spot].into())) as f32)
    };
    let truth = Vec::from_iter((0..types.len()).map(|kind| there(tissue.truth.columns().into_iter().nth(kind))));
    let estimate = Vec::from_iter(
        types
            .iter()
            .map(|name| there(found.types.iter().position(|own| own == name).map(|kind| found.values.column(kind)))),
    );
    let gains = Vec::from_iter(estimate.iter().zip(&truth).map(|(estimate, truth)| estimate - truth));
    let (taker, share) = (best_first(&gains)[0], 100.0 * truth[watched]);
    let finding = match removed {
        None => format!(
            "The spots richest in the type {name} hold {share:.0}% of it, and the engine finds {:.0}%.",
            100.0 * estimate[watched]
        ),
        Some(_) => format!(
            "The spots richest in the type {name} hold {share:.0}% of it. Without it, {} gains most: from {:.0}% to {:.0}%.",
            types[taker],
            100.0 * truth[taker],
            100.0 * estimate[taker]
        ),
    };
    let method = if allows_others {
        "This is auto, which may report Others."
    } else {
        "This is CellDART, which must explain everything by the reference."
    };
    let mut report = Report::new("Where the signal goes", finding, method);

    let stops = Vec::from_iter(Ramp::default().stops(101));
    let map = |heading: String, values: ndarray::ArrayView1<f32>| Points {
        heading,
        points: positions
            .iter()
            .zip(values)
            .map(|(&at, value)| (at, stops[((100.0 * value) as usize).min(100)]))
            .collect(),
    };
    let estimates =
        found.types.iter().zip(found.values.columns()).map(|(name, values)| map(format!("Estimated: {name}"), values));
    let maps =
        Vec::from_iter([map(format!("Truth: {name}"), tissue.truth.column(watched))].into_iter().chain(estimates));
    report.add_figure("maps", "The slide", |title| {
        charts::point_maps(title, "From none (purple) to the whole spot (yellow)", &maps)
    });
    let groups = &["Truth", "Estimate"].map(String::from);
    let bars = Bars {
        measure: "Mean share of a spot",
        groups,
        parts: &types,
        colours: &type_colours(&types),
        shares: &[truth, estimate],
    };
    report.add_figure("richest", &format!("The spots richest in the type {name}"), |title| {
        charts::stacked_bars(title, &bars)
    });
    Ok(report)
}
