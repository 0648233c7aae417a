//! Cell-type fractions for each spot of a slide: by `auto`, our own method, or by spSeudoMap or CellDART.
//!
//! `docs/auto.md` and `docs/methods.md` give each step.
//!
//! ```
//! use unblend::atlas::Atlas;
//! use unblend::data::Silent;
//! use unblend::compute::Device;
//! use unblend::spatial::{self, Example, Settings};
//!
//! let example = Example::simulate();
//! let (reference, slide, settings) = (example.reference(), example.slide(), Settings::default().check()?);
//! let (positions, atlas) = (Some(&example.positions[..]), Atlas::default());
//! let mapping = spatial::map_slide(&reference, &slide, positions, &atlas, &settings, Device::cpu(), &Silent);
//! assert_eq!(pollster::block_on(mapping)?.fractions.types.last().unwrap(), "Others");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod auto;
mod example;
mod fit;
mod knobs;
mod learned;
mod map;
pub mod network;
mod panel;
mod presumed;
mod pseudospots;
mod settings;
mod snapshots;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use crate::atlas::Atlas;
use crate::compute::{Device, Failure, GpuError};
use crate::data::{Cancelled, Counts, Monitor, Reference, limits, text};
use crate::stats;
pub use example::Example;
pub use knobs::{KNOBS, Knob};
pub use map::{Detail, Likeness, OthersGene, OthersPart, Shares, SlideMap, UsedGene};
pub use panel::{Panel, PanelGene};
pub use settings::{CheckedSettings, Method, Preset, Settings, SettingsError};
pub use snapshots::features_during_training;

#[derive(Debug, thiserror::Error)]
pub enum SpatialError {
    #[error("{} finds markers by comparing types, so it needs at least two. Keep more types, or use auto.", .0.title())]
    OneType(Method),
    #[error(
        "{} mixes single cells, so it needs many labelled cells of each type, and cannot use one profile a type, \
         such as a signature matrix. Use auto.",
        .0.title()
    )]
    NeedsCells(Method),
    #[error(
        "Only {0} of the reference's marker genes have counts on the slide, and at least {least} are needed. \
         Raise the markers per type, or use a reference of the same tissue.",
        least = panel::LEAST_MARKERS
    )]
    FewMarkers(usize),
    #[error(
        "Only {0} of the reference's genes have counts on the slide, and at least {least} are needed. \
         Mitochondrial, ribosomal and haemoglobin genes do not count.",
        least = auto::LEAST_GENES
    )]
    FewGenes(usize),
    #[error(
        "The reference has {0} cell types, and auto takes at most {most}. Merge some, or choose coarser labels.",
        most = limits::AUTO_TYPES
    )]
    ManyTypes(usize),
    #[error(
        "{} spots of {types} types would give more than the limit of {} fractions. Merge some types, or use larger bins.",
        text::number(*.spots as u64),
        text::number(limits::AUTO_FRACTIONS)
    )]
    ManyFractions { spots: usize, types: usize },
    #[error(
        "The cells of \"{0}\" have no counts in the genes that the slide has, so it cannot be mapped. Leave it out."
    )]
    SilentType(String),
    #[error(
        "No gene is more abundant on the slide than in the reference, so nothing points to missing cell types. \
         Use CellDART."
    )]
    NothingMissing,
    #[error(
        "Training on {rows} pseudospots and spots of {genes} genes would hold more than the limit of {} values. \
         Lower the pseudospots or the markers per type.",
        text::number(limits::TRAINING_VALUES)
    )]
    TooLarge { rows: usize, genes: usize },
    #[error("Training diverged. Lower the learning rate.")]
    Diverged,
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Failure for SpatialError {
    fn of_gpu(&self) -> Option<&GpuError> {
        if let Self::Gpu(error) = self { Some(error) } else { None }
    }
}

/// Each use of randomness has its own stream, so that changing one setting disturbs no other step.
#[derive(Clone, Copy)]
enum Stream {
    ControlGenes,
    Pseudospots,
    Weights,
    Pretraining,
    Adversarial,
}

fn generator(settings: &Settings, stream: Stream) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(settings.seed.into());
    rng.set_stream(stream as u64);
    rng
}

impl Settings {
    /// `auto` holds three numbers for each spot and type, also where it only finds spSeudoMap's missing fraction.
    pub fn check_size(&self, spots: usize, types: usize) -> Result<(), SpatialError> {
        let runs_auto = matches!((self.method, self.missing_fraction), (Method::Auto, _) | (Method::SpSeudoMap, None));
        let is_too_large = runs_auto && spots as u64 * types as u64 > limits::AUTO_FRACTIONS;
        if is_too_large { Err(SpatialError::ManyFractions { spots, types }) } else { Ok(()) }
    }
}

/// `positions` has a place for each spot of `slide`, in its order. Only `auto` uses the atlas.
pub async fn map_slide(
    reference: &Reference,
    slide: &Counts,
    positions: Option<&[[f32; 2]]>,
    atlas: &Atlas,
    settings: &CheckedSettings,
    mut device: Device,
    monitor: &impl Monitor,
) -> Result<SlideMap, SpatialError> {
    settings.method.accepts(&reference.type_sizes())?;
    settings.check_size(slide.cells(), reference.types().len())?;
    let missing_fraction = match (settings.method, settings.missing_fraction) {
        (Method::Auto, _) => return auto::map(reference, slide, positions, atlas, &mut device, monitor).await,
        (Method::CellDart, _) => None,
        (Method::SpSeudoMap, Some(given)) => Some(given),
        (Method::SpSeudoMap, None) => {
            let estimate = mean_of_others(&auto::map(reference, slide, positions, atlas, &mut device, monitor).await?);
            monitor.note(format!("spSeudoMap takes its missing fraction, {estimate}, from auto."));
            Some(estimate)
        }
    };
    learned::map(reference, slide, missing_fraction, settings, &mut device, monitor).await
}

/// To two places, so that giving the printed figure repeats the run.
fn mean_of_others(map: &SlideMap) -> f64 {
    let others = map.fractions.values.column(map.fractions.types.len() - 1);
    let mean = stats::mean(others.iter().filter(|value| !value.is_nan()).map(|&value| value.into()));
    ((mean * 100.0).round() / 100.0).min(0.99)
}
