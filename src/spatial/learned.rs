//! spSeudoMap (Bae, Choi and Lee) and CellDART.
//!
//! Both mix the reference's cells into *pseudospots* of known make-up, train a network to recover
//! that make-up, and then train it to treat real spots and pseudospots alike. spSeudoMap also
//! mixes in a share of real spots, to stand for the types that the reference lacks.

use super::fit::Training;
use super::presumed::presumed_fractions;
use super::pseudospots::TrainingSet;
use super::{Panel, Settings, Shares, SlideMap, SpatialError, UsedGene};
use crate::compute::Device;
use crate::data::{Counts, Fractions, Monitor, OTHERS, Reference};

/// With a missing fraction this is spSeudoMap, and without one CellDART.
pub async fn map(
    reference: &Reference,
    slide: &Counts,
    missing_fraction: Option<f64>,
    settings: &Settings,
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<SlideMap, SpatialError> {
    let panel = Panel::choose(reference, slide, settings, monitor).await?;
    let presumed = missing_fraction.map(|mean| presumed_fractions(slide, &panel, mean, settings));
    let spots = panel.on_slide(slide);
    let set = TrainingSet::mix(reference, &spots, &panel, presumed.as_deref(), settings, monitor).await?;

    let start = web_time::Instant::now();
    let values = device.run(&Training { set: &set, slide: &spots, settings }, monitor).await?;
    let types = reference.types().iter().cloned().chain(presumed.is_some().then(|| OTHERS.into()));
    Ok(SlideMap {
        fractions: Fractions { types: types.collect(), values },
        // Every cell is scaled to the same total before it is mixed.
        shares: Shares::Rna,
        genes: panel.genes.into_iter().map(|gene| UsedGene { name: gene.name, marks: gene.marks }).collect(),
        missing_fraction,
        presumed,
        detail: None,
        trained_on: device.describe(),
        training_seconds: start.elapsed().as_secs_f32(),
    })
}
