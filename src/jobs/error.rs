//! Why a job gave no result.

use super::Role;
use crate::bulk::BulkError;
use crate::compute::Halt;
use crate::data::Cancelled;
use crate::evaluate::EvaluationError;
use crate::formats::{Choice, ReadError};
use crate::potency::PotencyError;
use crate::prepare::PrepareError;
use crate::spatial::{SettingsError, SpatialError};

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("{file}: {}", .choice.topic.wording().question)]
    OpenChoice { role: Option<Role>, file: String, choice: Choice },
    #[error("The {what} could not be loaded ({cause}). Check the connection, then add a file again.")]
    Asset { what: &'static str, cause: String },
    /// The inputs do not make a run. A whole sentence.
    #[error("{0}")]
    Setup(String),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Spatial(SpatialError),
    #[error(transparent)]
    Evaluation(EvaluationError),
    #[error(transparent)]
    Prepare(PrepareError),
    #[error(transparent)]
    Potency(PotencyError),
    #[error(transparent)]
    Bulk(BulkError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<SpatialError> for JobError {
    fn from(error: SpatialError) -> Self {
        match error {
            SpatialError::Cancelled(cancelled) => cancelled.into(),
            error => Self::Spatial(error),
        }
    }
}

impl From<PrepareError> for JobError {
    fn from(error: PrepareError) -> Self {
        match error {
            PrepareError::Cancelled(cancelled) => cancelled.into(),
            error => Self::Prepare(error),
        }
    }
}

impl From<PotencyError> for JobError {
    fn from(error: PotencyError) -> Self {
        match error {
            PotencyError::Halt(halt) => halt.into(),
            error => Self::Potency(error),
        }
    }
}

impl From<BulkError> for JobError {
    fn from(error: BulkError) -> Self {
        match error {
            BulkError::Halt(halt) => halt.into(),
            error => Self::Bulk(error),
        }
    }
}

impl From<Halt> for JobError {
    fn from(halt: Halt) -> Self {
        PrepareError::from(halt).into()
    }
}

impl From<EvaluationError> for JobError {
    fn from(error: EvaluationError) -> Self {
        match error {
            EvaluationError::Cancelled(cancelled) => cancelled.into(),
            error => Self::Evaluation(error),
        }
    }
}
