//! Finds what the reference lacks, and so the profiles with which every spot is then fitted.

use ndarray::{Array2, ArrayView2, Axis, concatenate, s};
use rand::Rng;

use super::gauge::Gauge;
use super::learning::{Evidence, Lesson, seen_through};
use super::panel::Panel;
use super::platform::{Platform, loose_fit};
use super::presence::Presence;
use super::probes::probes;
use super::verdict::Verdict;
use crate::compute::Backend;
use crate::data::Monitor;
use crate::spatial::SpatialError;

/// Firm enough that the platform factors leave a missing type's genes to the free profiles.
const PULL: f32 = 0.3;
/// A share of the slide.
const SIZEABLE: f32 = 0.04;

pub struct Model {
    /// Genes by components: the types, any blank, then the missing populations.
    pub profiles: Array2<f32>,
    pub types: usize,
    pub populations: usize,
    /// See [`Platform::foreignness`].
    pub foreignness: f32,
    pub presence: Presence,
}

impl Model {
    pub async fn learn(
        evidence: &Evidence<'_>,
        panel: &Panel<'_>,
        rng: &mut impl Rng,
        backend: &mut impl Backend,
        monitor: &impl Monitor,
    ) -> Result<Self, SpatialError> {
        let (types, on_slide) = (panel.types(), evidence.mean_profile());
        let loose = loose_fit(evidence, panel, [0.0, 0.1], backend, monitor).await?;
        let platform = Platform::new(&loose.platform, &on_slide);
        let gauge = Gauge::new(panel, &seen_through(&platform.factors, &panel.profiles), &on_slide);

        let probing = Lesson {
            fixed: &panel.profiles,
            types,
            free: probes(evidence, &loose, backend, rng).await?,
            platform: &platform.factors,
            steps: 30,
            pull: PULL,
            adapts_types: false,
            floor: 0.0,
            progress: [0.15, 0.6],
        };
        let probed = evidence.learn(probing, backend, monitor).await?;
        let verdict = Verdict::new(&probed, &gauge, &platform);
        let fullest = Evidence { counts: &verdict.fullest_spots(evidence.counts), ..*evidence };
        let factors = loose_fit(&fullest, panel, [0.6, 0.65], backend, monitor).await?.platform;
        let (missing, mass) = verdict.missing(evidence, panel, &factors, &platform);
        let populations = missing.ncols();

        // Where much is missing, rarer types will be too. The blank stands for those.
        let blank = panel.blank_profile().insert_axis(Axis(1));
        let blanks = usize::from(mass > SIZEABLE && types > 1);
        let refitting = Lesson {
            fixed: &concatenate![Axis(1), panel.profiles, blank.slice(s![.., ..blanks])],
            types,
            free: missing,
            platform: &probed.platform,
            steps: 10,
            pull: PULL,
            adapts_types: true,
            floor: platform.foreignness,
            progress: [0.65, 0.8],
        };
        let learnt = evidence.learn(refitting, backend, monitor).await?;
        let presence = Presence::new(evidence.counts, &learnt.shares(), &gauge, verdict.full_content);
        Ok(Self { profiles: learnt.profiles, types, populations, foreignness: platform.foreignness, presence })
    }

    /// The missing populations' columns of a matrix that has one for each component.
    pub fn of_populations<'a>(&self, matrix: &'a Array2<f32>) -> ArrayView2<'a, f32> {
        matrix.slice(s![.., matrix.ncols() - self.populations..])
    }
}
