//! A project: the inputs, choices and results of all the workflows.
//!
//! These types and all that they hold are a stored format. A change to any of them needs a new version of
//! [`crate::formats::project_file`], and a way to read the old one.

mod files;
mod gathering;
mod soundness;
mod storing;
mod write_up;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    BackendChoice, BulkRequest, BulkResult, CellSetup, Input, PotencyRequest, PotencyResult, PrepareRequest,
    PrepareResult, Report, Setup, SlideResult, Source, TrainingResult, Workflow,
};
use crate::data::Region;
use crate::plot::map::Outline;
pub use storing::Opened;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Project {
    /// By the places that the requests name.
    pub inputs: BTreeMap<usize, Stamp>,
    pub spatial: SpatialWork,
    pub bulk: BulkWork,
    pub prepare: PrepareWork,
    pub potency: PotencyWork,
    /// To the questions that were asked about the results.
    pub answers: Vec<(Workflow, Arc<Report>)>,
}

/// What an input file is known by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub path: String,
    pub bytes: u64,
    /// Of its first 256 MiB.
    pub sha256: String,
}

impl Stamp {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DrawnRegion {
    pub region: Region,
    pub outline: Outline,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SpatialWork {
    pub setup: Setup,
    pub settings: crate::spatial::Settings,
    pub backend: BackendChoice,
    pub results: Vec<SlideResult>,
    /// By slide.
    pub regions: Vec<(Input, Vec<DrawnRegion>)>,
    /// The user's names for slides, by the titles that they stand in for.
    pub names: BTreeMap<String, String>,
}

/// In each workflow, the request is what the user has chosen since, and may differ from the result's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BulkWork {
    pub request: BulkRequest,
    pub sample_data: Option<usize>,
    pub measured: Option<usize>,
    pub result: Option<Arc<BulkResult>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PrepareWork {
    pub request: PrepareRequest,
    pub result: Option<Arc<PrepareResult>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PotencyWork {
    pub request: PotencyRequest,
    pub result: Option<Arc<PotencyResult>>,
    pub studies: CellSetup,
    pub settings: crate::potency::Settings,
    pub trained: Option<Arc<TrainingResult>>,
}

impl Input {
    /// None for an example.
    pub fn places(&self) -> &[usize] {
        if let Source::Files(places) = &self.source { places } else { &[] }
    }
}

impl Setup {
    fn places(&self) -> impl Iterator<Item = usize> {
        self.reference.iter().chain(&self.slides).flat_map(Input::places).copied()
    }
}

impl CellSetup {
    fn places(&self) -> impl Iterator<Item = usize> {
        let further = [self.marker_file, self.stem_file, self.model_file];
        self.samples.iter().flat_map(Input::places).copied().chain(further.into_iter().flatten())
    }
}

impl Project {
    /// Of every file that some part of it uses.
    pub fn places(&self) -> BTreeSet<usize> {
        let Self { spatial, bulk, prepare, potency, .. } = self;
        let maps = spatial.results.iter().flat_map(|slide| &slide.outcome).map(|map| &map.request.setup);
        let setups = [&spatial.setup, &bulk.request.setup]
            .into_iter()
            .chain(maps)
            .chain(bulk.result.iter().map(|made| &made.request.setup));
        let of_potency = || potency.result.iter().map(|made| &made.request).chain([&potency.request]);
        let cells = [&prepare.request.setup, &potency.studies]
            .into_iter()
            .chain(prepare.result.iter().map(|made| &made.request.setup));
        let cells = cells.chain(of_potency().map(|request| &request.setup));
        let single =
            [bulk.sample_data, bulk.measured].into_iter().chain(of_potency().map(|request| request.network_file));
        setups.flat_map(Setup::places).chain(cells.flat_map(CellSetup::places)).chain(single.flatten()).collect()
    }

    pub fn has_results(&self) -> bool {
        let Self { spatial, bulk, prepare, potency, .. } = self;
        !spatial.results.is_empty()
            || bulk.result.is_some()
            || prepare.result.is_some()
            || potency.result.is_some()
            || potency.trained.is_some()
    }
}
