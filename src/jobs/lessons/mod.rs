//! The lessons' experiments. Each runs the engine on simulated data, and sets the result beside the truth.

mod adaptation;
mod missing;
mod mixing;
mod ranks;
mod tissue;

use serde::{Deserialize, Serialize};

use super::reporter::Reporter;
use super::{Host, JobError, Report, Session};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lesson {
    /// A spot of so many cells of each of [`Self::TYPES`], read to so many counts.
    Mixing {
        cells: [u8; 4],
        counts: u32,
    },
    Missing {
        removed: Option<usize>,
        allows_others: bool,
    },
    /// Its figures are the frames of one film.
    Adaptation {
        alpha: f32,
    },
    /// The other platform raises each value to `power`, and gives each gene a factor whose log has this spread.
    Ranks {
        power: f32,
        bias: f32,
    },
}

impl Lesson {
    pub const TYPES: [&str; 4] = ["B cell", "Macrophage", "NK cell", "T cell"];
}

impl Session {
    pub async fn lesson(&mut self, lesson: Lesson, host: &impl Host) -> Result<Report, JobError> {
        let monitor = Reporter::new(host);
        let mut report = match lesson {
            Lesson::Mixing { cells, counts } => mixing::report(cells, counts, &monitor).await?,
            Lesson::Missing { removed, allows_others } => missing::report(removed, allows_others, &monitor).await?,
            Lesson::Adaptation { alpha } => adaptation::report(alpha, &monitor).await?,
            Lesson::Ranks { power, bias } => {
                ranks::report(&*self.potency_model(None, host).await?, power, bias, &monitor).await?
            }
        };
        report.mark_as_simulated();
        report.tables.clear();
        Ok(report)
    }
}
