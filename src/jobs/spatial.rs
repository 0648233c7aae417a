//! The spatial job, from a setup to maps and files.

use ndarray::{Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use super::load::{checksums, read_counts};
use super::outputs::{self, Record, SpotDetails};
use super::plan::Plan;
use super::reporter::Reporter;
use super::{Download, Host, JobError, Session, Setup, packed};
use crate::compute::{Cpu, Gpu};
use crate::data::{Counts, Fractions, Monitor, Positions, Reference, Stage, TissueImage, Unfitted, text};
use crate::spatial::{Device, Example, Settings, SlideMap, map_slide};
use crate::stats;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BackendChoice {
    /// A real GPU if there is one.
    #[default]
    Auto,
    Cpu,
    /// Any WebGPU device, even one emulated on the CPU.
    Gpu,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpatialRequest {
    pub setup: Setup,
    pub settings: Settings,
    pub backend: BackendChoice,
}

/// What the page draws, and the files to save. Spots are in the order of the slide's file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MapResult {
    pub slide: String,
    pub settings: Settings,
    /// One name a line.
    pub spots: String,
    pub types: Vec<String>,
    /// Each type's mean over the fitted spots.
    pub means: Vec<f32>,
    /// Each type's Pearson r with the truth, for the simulated example. Otherwise empty.
    pub agreement: Vec<f32>,
    /// Type after type; NaN where a spot was not fitted.
    #[serde(with = "packed")]
    fractions: Vec<f32>,
    /// As `fractions`, for the simulated example. Otherwise empty.
    #[serde(with = "packed")]
    truth: Vec<f32>,
    /// Empty if the slide has none.
    #[serde(with = "packed")]
    pub positions: Positions,
    pub image: Option<TissueImage>,
    pub trained_on: String,
    pub training_seconds: f32,
    /// From the run itself; the check has given the others.
    pub notes: Vec<String>,
    pub downloads: Vec<Download>,
}

impl MapResult {
    pub fn fractions_of(&self, cell_type: usize) -> &[f32] {
        let spots = self.fractions.len() / self.types.len();
        &self.fractions[cell_type * spots..][..spots]
    }

    pub fn truth_of(&self, cell_type: usize) -> Option<&[f32]> {
        self.truth.chunks(self.fractions_of(0).len()).nth(cell_type)
    }
}

fn by_type(values: ArrayView2<f32>) -> Vec<f32> {
    values.t().iter().copied().collect()
}

fn fitted_mean(values: ArrayView1<f32>) -> f32 {
    stats::mean(values.iter().filter(|value| !value.is_nan()).map(|&value| value.into())) as f32
}

fn agreement(estimate: &Fractions, truth: &Fractions) -> Vec<f32> {
    let widen = |column: ArrayView1<f32>| column.mapv(f64::from).to_vec();
    let pairs = estimate.values.columns().into_iter().zip(truth.values.columns());
    pairs.map(|(estimate, truth)| stats::pearson(&widen(estimate), &widen(truth)).unwrap_or(0.0) as f32).collect()
}

async fn open_device(choice: BackendChoice, monitor: &impl Monitor) -> Device {
    let gpu = match choice {
        BackendChoice::Cpu => None,
        _ => match Gpu::open().await {
            Ok(gpu) if gpu.is_software() && choice == BackendChoice::Auto => {
                monitor.note("Training on the CPU: the only WebGPU device is emulated, and slower.".into());
                None
            }
            opened => opened.inspect_err(|error| monitor.note(format!("Training on the CPU: {error}."))).ok(),
        },
    };
    Device { gpu, cpu: Cpu::default() }
}

impl Session {
    pub async fn spatial(&mut self, request: &SpatialRequest, host: &impl Host) -> Result<MapResult, JobError> {
        let monitor = Reporter::new(host);
        let settings = request.settings.clone().check()?;
        monitor.advance(Stage::Opening, 0.0).await?;
        let plan = self.plan(&request.setup, host).await?;
        let (reference, slide) = read_inputs(&plan, settings.seed, &monitor).await?;
        let checksums =
            [checksums(&plan.reference.files, &monitor).await?, checksums(&plan.slide.files, &monitor).await?];

        let device = open_device(request.backend, &monitor).await;
        let by_row = |all: &Positions| Vec::from_iter((0..slide.cells()).map(|row| all[slide.origin(row)]));
        let positions = plan.slide.annotations.positions().map(by_row);
        let map = map_slide(&reference, &slide, positions.as_deref(), &settings, device, &monitor).await?;
        let (fractions, details) = in_file_order(&plan, &slide, &map);
        drop((reference, slide));
        match details.iter().filter(|spot| spot.unfitted.is_some()).count() {
            0 => {}
            unfitted => monitor.note(format!(
                "{} had no counts in the marker genes, and so no fractions. spots.csv lists them.",
                text::count(unfitted, "spot")
            )),
        }

        let notes = monitor.notes.take();
        let record = Record { request, plan: &plan, map: &map, checksums, notes: &notes };
        let downloads = outputs::write(&record, &fractions, &details);
        let simulated =
            request.setup.reference == Setup::example().reference && request.setup.slide == Setup::example().slide;
        let truth = (simulated && request.setup.merges.is_empty()).then(|| Example::simulate().truth(&fractions.types));
        let truth = truth.flatten();
        let has_positions = plan.slide.annotations.positions().is_some();
        Ok(MapResult {
            slide: plan.slide.name.clone(),
            settings: request.settings.clone(),
            spots: details.iter().map(|spot| spot.name.replace('\n', " ") + "\n").collect(),
            fractions: by_type(fractions.values.view()),
            means: fractions.values.columns().into_iter().map(fitted_mean).collect(),
            agreement: truth.as_ref().map(|truth| agreement(&fractions, truth)).unwrap_or_default(),
            truth: truth.map(|truth| by_type(truth.values.view())).unwrap_or_default(),
            types: fractions.types,
            positions: details.iter().filter(|_| has_positions).map(|spot| spot.position).collect(),
            image: plan.slide.image.clone(),
            trained_on: map.trained_on,
            training_seconds: map.training_seconds,
            notes,
            downloads,
        })
    }
}

async fn read_inputs(plan: &Plan, seed: u32, monitor: &impl Monitor) -> Result<(Reference, Counts), JobError> {
    let cells = plan.cells(seed);
    let chosen = cells.len();
    let counts = read_counts(&plan.reference, cells, &plan.genes.names[0], Stage::ReadingReference, monitor).await?;
    if counts.cells() < chosen {
        monitor.note(format!("Left out {} with no counts.", text::count(chosen - counts.cells(), "reference cell")));
    }
    let reference = Reference::new(counts, &plan.labels).expect("only labelled cells were read, and some have counts");
    let slide =
        read_counts(&plan.slide, plan.spots.clone(), &plan.genes.names[1], Stage::ReadingSlide, monitor).await?;
    Ok((reference, slide))
}

/// Puts the spots back as the slide's file has them, the empty ones included.
fn in_file_order<'a>(plan: &'a Plan, slide: &Counts, map: &SlideMap) -> (Fractions, Vec<SpotDetails<'a>>) {
    let mut row_of = vec![None; plan.slide.cells.len()];
    (0..slide.cells()).for_each(|row| row_of[slide.origin(row)] = Some(row));
    let types = map.fractions.types.clone();
    let values = Array2::from_shape_fn((plan.spots.len(), types.len()), |(spot, column)| {
        row_of[plan.spots[spot]].map_or(f32::NAN, |row| map.fractions.values[[row, column]])
    });
    let details = plan.spots.iter().map(|&spot| {
        let row = row_of[spot];
        SpotDetails {
            name: &plan.slide.cells[spot],
            position: plan.slide.annotations.positions().map_or([f32::NAN; 2], |positions| positions[spot]),
            counts: row.map_or(0.0, |row| slide.total(row) as f32),
            presumed: row.zip(map.presumed.as_ref()).map_or(f32::NAN, |(row, presumed)| presumed[row]),
            unfitted: match row {
                None => Some(Unfitted::NoCounts),
                Some(row) => (!map.fractions.is_fitted(row)).then_some(Unfitted::NoPanelCounts),
            },
        }
    });
    (Fractions { types, values }, details.collect())
}
