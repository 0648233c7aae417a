//! The requests, progress events and results that the page and the command share.
//!
//! A [`Session`] holds the user's files and answers one [`Request`] at a time. It keeps nothing
//! that a request does not bring along, other than a cache, so a new session can replace one that
//! crashed.

mod assets;
mod assign;
mod backend;
mod bulk;
mod cells;
mod check;
mod checksums;
mod comparison;
mod download;
mod error;
mod evaluation;
mod held;
mod inspect;
mod layers;
mod lessons;
mod load;
mod look_alikes;
mod make_up;
mod map_files;
mod map_result;
mod outputs;
mod plan;
mod potency;
mod prepare;
mod project;
mod protocol;
mod report;
mod reporter;
mod session;
mod setup;
mod slides;
mod spatial;
mod spot_clusters;
mod spot_columns;
#[cfg(target_arch = "wasm32")]
pub mod turns;
#[cfg(all(feature = "worker", target_arch = "wasm32"))]
pub mod worker;

pub use assets::Asset;
pub use assign::Target;
pub use backend::BackendChoice;
pub use bulk::{BulkRequest, BulkResult, MakeUp, RelateRequest, Relation, SampleColumns, SurvivalColumns};
pub use cells::{CellLayers, CellLook, CellSetup, CellView, Colouring, Grouping, HasCells, Score};
pub use check::{Column, Overlap, Pairing, Preview, SlidePreview, Summary};
pub use comparison::{SlideResult, compare, in_slide_folders, list_of_slides, slide_folders, zip_slides};
pub use download::{Download, MANIFEST, PREPARED_REFERENCE, Workflow, without_prepared, without_results};
pub use error::JobError;
pub use evaluation::{EvaluationRequest, ExpectedRegions, FullReference, Question};
pub use inspect::Inspection;
pub use layers::{DEFAULT_OPACITY, GeneLevels, Layers, Look, Subject, find_genes};
pub use lessons::Lesson;
pub use make_up::OthersLevel;
pub use map_files::Pieces;
pub use map_result::{MapResult, PartOfOthers};
pub use potency::{ModelCard, PotencyRequest, PotencyResult, TrainingRequest, TrainingResult};
pub use prepare::{GenePlot, PrepareRequest, PrepareResult, QualityPlots, Survey};
pub use project::{BulkWork, DrawnRegion, Opened, PotencyWork, PrepareWork, Project, SpatialWork, Stamp};
pub use protocol::{Event, FromWorker, Progress, Reply, Request};
pub use report::{Figure, Report};
pub use reporter::Host;
pub use session::Session;
pub use setup::{Input, Role, Setup, Source};
pub use spatial::SpatialRequest;
pub use spot_columns::{SpotColumn, SpotTable};
