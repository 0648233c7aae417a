//! What can be asked of a session, and what comes back.

use serde::{Deserialize, Serialize};

use super::{
    BulkRequest, BulkResult, CellSetup, Download, EvaluationRequest, Input, Lesson, MapResult, ModelCard, Opened,
    PotencyRequest, PotencyResult, PrepareRequest, PrepareResult, Preview, Project, RelateRequest, Report, Role,
    SampleColumns, Setup, SpatialRequest, SpotTable, Stamp, Summary, Survey, Target, TrainingRequest, TrainingResult,
};
use crate::bulk::BulkError;
use crate::compute::Halt;
use crate::data::packed;
use crate::data::{Cancelled, LossPoint, Stage, Validation};
use crate::evaluate::{EvaluationError, Expectation};
use crate::formats::{Choice, ReadError};
use crate::potency::PotencyError;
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
    /// Works newly dropped files into a set of samples.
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
    /// Opens samples, and reads none of their counts.
    Describe(Vec<Input>),
    /// Of the potency model in one of the session's files, or of the bundled one.
    ModelCard(Option<usize>),
    Potency(Box<PotencyRequest>),
    /// Genes' values in all the cells of a setup, one gene after another.
    PotencyGenes {
        of: Box<CellSetup>,
        names: Vec<String>,
    },
    Train(Box<TrainingRequest>),
    /// As [`Self::Add`]. With no role, their contents decide.
    AddToBulk {
        setup: Setup,
        files: Vec<usize>,
        role: Option<Role>,
    },
    CheckBulk(Setup),
    Bulk(Box<BulkRequest>),
    /// One type's expression in each sample of an earlier request.
    SampleExpression {
        of: Box<BulkRequest>,
        cell_type: usize,
    },
    SelfTest(Box<BulkRequest>),
    /// Joins one of the session's files to these samples.
    SampleColumns {
        file: usize,
        samples: Vec<String>,
    },
    Relate(Box<RelateRequest>),
    Lesson(Lesson),
    SaveProject {
        project: Box<Project>,
        with_inputs: bool,
    },
    WriteUp(Box<Project>),
    /// From one of the session's files.
    OpenProject(usize),
    /// Looks among some of the session's files for a project's inputs.
    Recognise {
        wanted: Vec<(usize, Stamp)>,
        files: Vec<usize>,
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
    /// As [`Self::Added`], with any of the files that is a table of sample data.
    AddedToBulk {
        setup: Box<Setup>,
        sample_data: Option<usize>,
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
    Described(Vec<Summary>),
    ModelCard(ModelCard),
    Called(Box<PotencyResult>),
    Trained(Box<TrainingResult>),
    Unmixed(Box<BulkResult>),
    SampleColumns(SampleColumns),
    Opened(Box<Opened>),
    /// Pairs of a wanted place and the file that has its stamp.
    Recognised(Vec<[usize; 2]>),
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
    Validation(Validation),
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
