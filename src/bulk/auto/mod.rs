//! `auto`: weighted least squares on the logs of marker genes, first for each sample alone and then with what the
//! cohort shows of the platform. The cost is linear in the samples.

mod fit;
mod goodness;
mod intervals;
mod others;
mod panel;
mod platform;

use ndarray::{Array2, Axis, concatenate};

use super::{BulkError, Cohort, Estimate, Profiles};
use crate::compute::Device;
use crate::data::{Monitor, Portion, Stage};
use fit::{Fit, Noise};
pub use goodness::Match;
pub use panel::Marker;
use panel::Panel;
use platform::Platform;

/// Times that the platform is learned and the samples fitted again.
const ROUNDS: usize = 2;

pub async fn estimate(
    profiles: &Profiles,
    cohort: &Cohort,
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<Estimate, BulkError> {
    let progress = |span| Portion { whole: monitor, stage: Stage::Unmixing, span };
    let panel = Panel::choose(profiles).ok_or(BulkError::NoMarkers)?;
    let values = cohort.values.select(Axis(1), &panel.genes());
    let alone = Fit { panel: &panel, values: values.view(), noise: Noise::Unknown };
    // Each type's RNA, in units of the sample's whole RNA.
    let mut amounts = Array2::from_elem((cohort.samples(), profiles.types()), 1.0 / profiles.types() as f32);
    alone.improve(&mut amounts, device, &progress([0.0, 0.4])).await?;
    let expected = panel.design.predict(amounts.view(), device, monitor).await?;
    let matches = goodness::judge(values.view(), expected.view(), amounts.view());

    let sound = Vec::from_iter((0..matches.len()).filter(|&sample| matches[sample].is_sound()));
    if sound.len() > 1 {
        let (values, mut refitted) = (values.select(Axis(0), &sound), amounts.select(Axis(0), &sound));
        let mut platform = Platform::new(values.ncols());
        for round in 0..ROUNDS {
            let expected = panel.design.predict(refitted.view(), device, monitor).await?;
            platform.learn(&panel, values.view(), expected.view());
            let span = [round, round + 1].map(|done| 0.4 + 0.4 * done as f32 / ROUNDS as f32);
            let together = Fit { panel: &panel, values: values.view(), noise: Noise::Learned(&platform) };
            together.improve(&mut refitted, device, &progress(span)).await?;
        }
        sound.iter().zip(refitted.rows()).for_each(|(&sample, row)| amounts.row_mut(sample).assign(&row));
    }

    let others = others::measure(profiles, cohort, &panel, &shares(amounts.clone()), &matches, device, monitor).await?;
    let (measures_others, others) =
        (others.is_some(), others.unwrap_or_else(|| vec![Default::default(); matches.len()]));
    let cells = shares(&amounts / &ndarray::aview1(&profiles.content));
    let errors = intervals::errors(&alone, &amounts, &profiles.content, device, &progress([0.8, 1.0])).await?;
    let lacking = Array2::from_shape_fn((others.len(), 1), |(sample, _)| others[sample].share);
    let fractions = concatenate![Axis(1), &cells * &(1.0 - &lacking), lacking];
    let ends = intervals::ends(&cells, &errors, &others);
    Ok(Estimate { fractions, ends: Some(ends), matches, markers: panel.markers, measures_others, network: None })
}

/// Scales each row to sum to 1. A row of zeros becomes even.
fn shares(mut amounts: Array2<f32>) -> Array2<f32> {
    for mut row in amounts.rows_mut() {
        let (total, even) = (row.sum(), 1.0 / row.len() as f32);
        row.mapv_inplace(|amount| if total > 0.0 { amount / total } else { even });
    }
    amounts
}
