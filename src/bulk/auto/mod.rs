//! `auto`: how much of each sample is the reference's, by the model that Spatial uses too, and then how that divides
//! among the types. The latter is weighted least squares on the logs of marker genes, first for each sample alone and
//! then with what the cohort shows of the platform. The cost is linear in the samples.

mod fit;
mod goodness;
mod intervals;
mod panel;
mod platform;
mod share;

use ndarray::{Array1, Array2, Axis, concatenate};

use super::{BulkError, Cells, Cohort, Estimate, Profiles};
use crate::atlas::Atlas;
use crate::compute::Device;
use crate::data::{Monitor, Portion, Stage};
use crate::level;
use fit::{Fit, Noise};
pub use goodness::Match;
pub use panel::Marker;
use panel::Panel;
use platform::Platform;
use share::KnownShare;

/// Times that the platform is learned and the samples fitted again.
const ROUNDS: usize = 2;
/// A shorter signature matrix holds markers alone, and so none of the genes that other cells would show in.
const LEAST_SIGNATURE_GENES: usize = 5_000;

/// How each sample's known RNA divides among the types.
struct Division {
    panel: Panel,
    /// Samples by markers, as if the known types were the whole sample.
    values: Array2<f32>,
    /// Samples by types.
    amounts: Array2<f32>,
    matches: Vec<Match>,
}

impl Division {
    /// `known` is the share of each sample's RNA that is like the reference's.
    async fn fit(
        profiles: &Profiles,
        cohort: &Cohort,
        known: &Array1<f32>,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Self, BulkError> {
        let progress = |span| Portion { whole: monitor, stage: Stage::Unmixing, span };
        let panel = Panel::choose(profiles).ok_or(BulkError::NoMarkers)?;
        let dilution = known.mapv(|known| known.max(level::LEAST_KNOWN_SHARE)).insert_axis(Axis(1));
        let values = cohort.values.select(Axis(1), &panel.genes()) / dilution;
        let mut amounts = Array2::from_elem((cohort.samples(), profiles.types()), 1.0 / profiles.types() as f32);
        let alone = Fit { panel: &panel, values: values.view(), noise: Noise::Unknown };
        alone.improve(&mut amounts, device, &progress([0.0, 0.4])).await?;
        let expected = panel.design.predict(amounts.view(), device, monitor).await?;
        let matches = goodness::judge(values.view(), expected.view(), amounts.view(), known);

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
        Ok(Self { panel, values, amounts, matches })
    }
}

/// Samples by types: shares of the cells, for samples that hold nothing else and are of the reference's own study.
pub async fn known_cells(
    profiles: &Profiles,
    cohort: &Cohort,
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<Array2<f32>, BulkError> {
    let division = Division::fit(profiles, cohort, &Array1::ones(cohort.samples()), device, monitor).await?;
    Ok(shares(division.amounts / ndarray::aview1(&profiles.content)))
}

pub async fn estimate(
    cells: &Cells,
    profiles: &Profiles,
    cohort: &Cohort,
    atlas: &Atlas,
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<Estimate, BulkError> {
    let mut share = KnownShare::measure(cells, profiles, cohort, atlas, monitor).await?;
    let measures_others = !cells.are_profiles() || cells.listed_genes >= LEAST_SIGNATURE_GENES;
    if !measures_others {
        share.known.fill(1.0);
        share.own_tumour.fill(0.0);
    }
    let KnownShare { known, own_tumour, error, content, lineages, uses_atlas, tumour_note } = share;
    let as_in_reference = &known - &own_tumour;
    let Division { panel, values, mut amounts, matches } =
        Division::fit(profiles, cohort, &as_in_reference, device, monitor).await?;
    let alone = Fit { panel: &panel, values: values.view(), noise: Noise::Unknown };
    let progress = Portion { whole: monitor, stage: Stage::Unmixing, span: [0.8, 1.0] };
    let errors = intervals::errors(&alone, &amounts, &content, device, &progress).await?;

    // The malignant types share the patient's own tumour as they share the rest.
    let is_malignant = Array1::from_iter(cells.reference.malignant_types().into_iter().map(f32::from));
    let of_tumour = shares((&amounts + 1e-6) * is_malignant);
    amounts = shares(amounts) * as_in_reference.insert_axis(Axis(1)) + of_tumour * own_tumour.insert_axis(Axis(1));
    let of_known = shares(amounts / ndarray::aview1(&content));
    let by_sample = known.view().insert_axis(Axis(1));
    Ok(Estimate {
        fractions: concatenate![Axis(1), &of_known * &by_sample, 1.0 - &by_sample],
        ends: Some(intervals::ends(&of_known, &errors, &known, if measures_others { error } else { 0.0 })),
        matches,
        markers: panel.markers,
        content,
        unfit: level::unfit_reference(&known.to_vec(), "these samples", lineages.into_iter()),
        tumour_note: tumour_note.filter(|_| measures_others),
        uses_atlas: uses_atlas && measures_others,
        measures_others,
        network: None,
    })
}

/// Scales each row to sum to 1. A row of zeros becomes even.
fn shares(mut amounts: Array2<f32>) -> Array2<f32> {
    for mut row in amounts.rows_mut() {
        let (total, even) = (row.sum(), 1.0 / row.len() as f32);
        row.mapv_inplace(|amount| if total > 0.0 { amount / total } else { even });
    }
    amounts
}
