//! Cell-type fractions for each spot of a slide, by spSeudoMap (Bae, Choi and Lee) or CellDART.
//!
//! Both mix the reference's cells into *pseudospots* of known make-up, train a network to recover
//! that make-up, and then train it to treat real spots and pseudospots alike. spSeudoMap also
//! mixes in a share of real spots, to stand for the types that the reference lacks.
//! `docs/methods.md` gives each step.
//!
//! ```
//! use unblend::data::Silent;
//! use unblend::spatial::{self, Device, Example, Settings};
//!
//! let example = Example::simulate();
//! let settings = Settings { pseudospots: 500, iterations: 5, ..example.settings() }.check()?;
//! let (reference, slide) = (example.reference(), example.slide());
//! let map = pollster::block_on(spatial::map_slide(&reference, &slide, &settings, Device::cpu(), &Silent))?;
//! assert_eq!(map.fractions.types.last().unwrap(), "Others");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod example;
mod fit;
mod knobs;
pub mod network;
mod panel;
mod presumed;
mod pseudospots;
mod settings;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use crate::compute::{Cpu, Gpu, GpuError};
use crate::data::{Cancelled, Counts, Fractions, Monitor, OTHERS, Reference, limits, text};
pub use example::Example;
pub use knobs::{KNOBS, Knob};
pub use panel::{Panel, PanelGene};
use pseudospots::TrainingSet;
pub use settings::{CheckedSettings, Method, Preset, Settings, SettingsError};

#[derive(Debug, thiserror::Error)]
pub enum SpatialError {
    #[error("These methods find markers by comparing types, so they need at least two. Keep more types.")]
    OneType,
    #[error(
        "Only {0} of the reference's marker genes have counts on the slide, and at least {least} are needed. \
         Raise the markers per type, or use a reference of the same tissue.",
        least = panel::LEAST_MARKERS
    )]
    FewMarkers(usize),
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

/// Where to train. The CPU takes over if the GPU fails.
pub struct Device {
    pub gpu: Option<Gpu>,
    pub cpu: Cpu,
}

impl Device {
    pub fn cpu() -> Self {
        Self { gpu: None, cpu: Cpu::default() }
    }
}

pub struct SlideMap {
    /// A row for each spot of the slide's counts.
    pub fractions: Fractions,
    pub panel: Panel,
    /// spSeudoMap's presumed share of missing types in each spot.
    pub presumed: Option<Vec<f32>>,
    /// Such as "CPU (2 threads, AVX2)".
    pub trained_on: String,
    pub training_seconds: f32,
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

pub async fn map_slide(
    reference: &Reference,
    slide: &Counts,
    settings: &CheckedSettings,
    device: Device,
    monitor: &impl Monitor,
) -> Result<SlideMap, SpatialError> {
    let panel = Panel::choose(reference, slide, settings, monitor).await?;
    let mut types = reference.types().to_vec();
    let presumed = (settings.method == Method::SpSeudoMap).then(|| {
        types.push(OTHERS.into());
        presumed::presumed_fractions(slide, &panel, settings)
    });
    let spots = panel.on_slide(slide);
    let set = TrainingSet::mix(reference, &spots, &panel, presumed.as_deref(), settings, monitor).await?;

    let start = web_time::Instant::now();
    let (values, trained_on) = 'fitted: {
        let Device { gpu, mut cpu } = device;
        if let Some(mut gpu) = gpu {
            match fit::fit(&mut gpu, &set, &spots, settings, monitor).await {
                Err(SpatialError::Gpu(error)) => monitor.note(format!("Training started again on the CPU: {error}.")),
                fitted => break 'fitted (fitted?, format!("GPU ({})", gpu.describe())),
            }
        }
        (fit::fit(&mut cpu, &set, &spots, settings, monitor).await?, format!("CPU ({})", cpu.describe()))
    };
    let training_seconds = start.elapsed().as_secs_f32();
    Ok(SlideMap { fractions: Fractions { types, values }, panel, presumed, trained_on, training_seconds })
}
