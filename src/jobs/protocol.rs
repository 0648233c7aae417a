//! What can be asked of a session, and what comes back.

use serde::{Deserialize, Serialize};

use super::{
    BulkRequest, BulkResult, CellSetup, Download, EvaluationRequest, Input, Lesson, MapResult, ModelCard, Opened,
    PotencyRequest, PotencyResult, PrepareRequest, PrepareResult, Preview, Project, RelateRequest, Report, Role,
    SampleColumns, Setup, SpatialRequest, SpotTable, Stamp, Summary, Survey, Target, TrainingRequest, TrainingResult,
};
use crate::data::{LossPoint, Stage, Validation, packed};
use crate::evaluate::Expectation;
use crate::spatial::Settings;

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
