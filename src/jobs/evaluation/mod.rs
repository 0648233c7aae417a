//! The evaluations of one slide's map, each of which ends in a [`Report`].

mod by_region;
mod correlation;
mod full_reference;
mod sweep;

use ndarray::{Array2, ShapeBuilder};
use serde::{Deserialize, Serialize};

use super::reporter::Reporter;
use super::{Host, JobError, MapResult, Report, Session, Setup, SpatialRequest};
use crate::data::packed;
use crate::data::{Fractions, Monitor, Region, Stage};
use crate::evaluate::{Expectation, Regions, Sweep};
pub use full_reference::FullReference;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Question {
    /// Spearman's correlation between types.
    Correlation,
    FractionsByRegion(Vec<Region>),
    /// The AUROC of every type for every region.
    Aurocs(Vec<Region>),
    RocCurves(ExpectedRegions),
    /// `Others` against the module score of up to `most` markers of the absent types.
    AbsentMarkers {
        full: FullReference,
        most: usize,
    },
    /// With the map from the full reference.
    Agreement(FullReference),
    /// spSeudoMap again, with the map's settings but for these.
    Sweep {
        sweep: Sweep,
        iterations: usize,
        expected: Option<ExpectedRegions>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExpectedRegions {
    pub regions: Vec<Region>,
    pub expected: Vec<Expectation>,
}

/// It brings the map along, so any session with the same files can answer it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EvaluationRequest {
    made_by: SpatialRequest,
    types: Vec<String>,
    /// Type after type.
    #[serde(with = "packed")]
    fractions: Vec<f32>,
    question: Question,
}

impl MapResult {
    pub fn evaluation(&self, question: Question) -> EvaluationRequest {
        let (types, fractions) = (self.types.clone(), self.fractions.clone());
        EvaluationRequest { made_by: self.request.clone(), types, fractions, question }
    }
}

impl Session {
    pub async fn evaluate(&mut self, request: EvaluationRequest, host: &impl Host) -> Result<Report, JobError> {
        let EvaluationRequest { made_by, types, fractions, question } = request;
        let shape = (fractions.len() / types.len(), types.len()).f();
        let map = Fractions { values: Array2::from_shape_vec(shape, fractions).expect("a result is whole"), types };
        let (monitor, is_simulated) = (Reporter::new(host), made_by.setup.slides == Setup::example().slides);
        monitor.advance(Stage::Evaluating, 0.0).await?;
        let mut report = match question {
            Question::Correlation => correlation::report(&map, &monitor).await?,
            Question::FractionsByRegion(all) => by_region::fractions(&map, &Regions::new(all, &map)?, &monitor).await?,
            Question::Aurocs(all) => by_region::aurocs(&map, &Regions::new(all, &map)?, &monitor).await?,
            Question::RocCurves(expected) => by_region::roc_curves(&map, expected, &monitor).await?,
            Question::AbsentMarkers { full, most } => {
                self.absent_markers(&made_by, &map, &full, most, &monitor).await?
            }
            Question::Agreement(full) => self.agreement(&made_by, &map, &full, &monitor).await?,
            Question::Sweep { sweep, iterations, expected } => {
                let mut start = made_by;
                start.settings.iterations = iterations;
                self.sweep(&start, &map, &sweep, expected, &monitor).await?
            }
        };
        if is_simulated {
            report.mark_as_simulated();
        }
        report.notes.extend(monitor.notes.take());
        self.held.release_large_slide();
        self.held.release_large_reference();
        Ok(report)
    }
}
