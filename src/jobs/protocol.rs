//! What can be asked of a session, and what comes back.

use serde::{Deserialize, Serialize};

use super::{
    CellSetup, Download, EvaluationRequest, Input, MapResult, PrepareRequest, PrepareResult, Preview, Report, Role,
    Setup, SpatialRequest, SpotTable, Survey, Target,
};
use crate::data::packed;
use crate::data::{Cancelled, LossPoint, Stage};
use crate::evaluate::{EvaluationError, Expectation};
use crate::formats::{Choice, ReadError};
use crate::prepare::PrepareError;
use crate::spatial::{Settings, SettingsError, SpatialError};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Works newly dropped files into a setup.
    Add {
        setup: Setup,
        files: Vec<usize>,
        target: Target,
    },
    /// Makes a slide of each sample and section.
    Split(Setup),
    Check(Setup),
    /// The settings that suit [`Setup::example`].
    ExampleSettings,
    Spatial(Box<SpatialRequest>),
    /// One gene's values on the slide that an earlier request mapped.
    Gene {
        of: Box<SpatialRequest>,
        name: String,
    },
    /// Joins one of the session's files to the spots of the slide that an earlier request mapped.
    SpotTable {
        of: Box<SpatialRequest>,
        file: usize,
    },
    /// Reads one of the session's files as types and their expected regions.
    Expected(usize),
    Evaluate(Box<EvaluationRequest>),
    /// Clusters the spots of the slide that an earlier request mapped.
    ClusterSpots(Box<SpatialRequest>),
    /// Works newly dropped files into the samples of Prepare.
    AddCells {
        setup: CellSetup,
        files: Vec<usize>,
    },
    Survey(CellSetup),
    Prepare(Box<PrepareRequest>),
    /// Genes' values in the cells that an earlier request kept, one gene after another.
    CellGenes {
        of: Box<PrepareRequest>,
        names: Vec<String>,
    },
    PreparedFiles {
        of: Box<PrepareRequest>,
        with_reference: bool,
    },
    /// Stops the request in hand. It has no reply of its own.
    Cancel,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    /// The inputs that the files changed. A file that could not be used is among the problems.
    Added {
        setup: Box<Setup>,
        problems: Vec<String>,
    },
    Split(Vec<Input>),
    Checked(Box<Preview>),
    Settings(Box<Settings>),
    Mapped(Box<MapResult>),
    Gene(#[serde(with = "packed")] Vec<f32>),
    SpotTable(SpotTable),
    Expected(Vec<Expectation>),
    Evaluated(Box<Report>),
    CellsAdded {
        setup: Box<CellSetup>,
        problems: Vec<String>,
    },
    Surveyed(Box<Survey>),
    Prepared(Box<PrepareResult>),
    Files(Vec<Download>),
    Failed(String),
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub stage: Stage,
    pub done: f32,
    /// Of this stage, or of both training stages. `None` until there is a rate to go by.
    pub seconds_left: Option<f32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    Progress(Progress),
    Loss(LossPoint),
    Note(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum FromWorker {
    Ready { threads: bool },
    Event(Event),
    Reply(Reply),
    Crashed(String),
}

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("{file}: {}", .choice.topic.wording().question)]
    OpenChoice { role: Option<Role>, file: String, choice: Choice },
    #[error("The table of gene names could not be loaded ({0}). Check the connection, then add a file again.")]
    GeneTable(String),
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

impl From<EvaluationError> for JobError {
    fn from(error: EvaluationError) -> Self {
        match error {
            EvaluationError::Cancelled(cancelled) => cancelled.into(),
            error => Self::Evaluation(error),
        }
    }
}
