//! How far the slide's platform is from the reference's.

use ndarray::{Array1, Array2};

use super::learning::{Evidence, Learnt, Lesson};
use super::panel::Panel;
use crate::compute::Backend;
use crate::data::Monitor;
use crate::spatial::SpatialError;
use crate::stats::median;

/// Up to the first mismatch the two count as one platform, and from the second as different ones.
const MISMATCHES: [f32; 2] = [0.25, 0.6];

pub struct Platform {
    /// A typical abundant gene's log ratio of slide to reference, without its sign.
    pub mismatch: f32,
    /// From 0, for the reference's own platform, to 1.
    pub foreignness: f32,
    /// A first guess for each gene.
    pub factors: Array1<f32>,
}

impl Platform {
    /// `loose` comes from [`loose_fit`], and has taken up any missing types too. So it is
    /// believed only as far as most genes show a real difference of platform.
    pub fn new(loose: &Array1<f32>, on_slide: &Array1<f32>) -> Self {
        let (logs, middle) = (loose.mapv(libm::logf), median(on_slide.iter().copied()));
        let abundant = logs.iter().zip(on_slide).filter(|gene| *gene.1 >= middle).map(|gene| *gene.0);
        let centre = median(abundant.clone());
        let mismatch = median(abundant.map(|log| (log - centre).abs()));
        let foreignness = ((mismatch - MISMATCHES[0]) / (MISMATCHES[1] - MISMATCHES[0])).clamp(0.0, 1.0);
        Self { mismatch, foreignness, factors: logs.mapv(|log| libm::expf(foreignness * (log - centre))) }
    }
}

/// The known types alone, with the factors that make them fit the spots as well as they can.
pub async fn loose_fit(
    evidence: &Evidence<'_>,
    panel: &Panel<'_>,
    progress: [f32; 2],
    backend: &mut impl Backend,
    monitor: &impl Monitor,
) -> Result<Learnt, SpatialError> {
    let lesson = Lesson {
        fixed: &panel.profiles,
        types: panel.types(),
        free: Array2::zeros((panel.width(), 0)),
        platform: &Array1::ones(panel.width()),
        steps: 6,
        pull: 0.02,
        adapts_types: false,
        floor: 0.0,
        progress,
    };
    evidence.learn(lesson, backend, monitor).await
}
