//! The spatial job, from a setup to one slide's maps and files.

use ndarray::{Array2, ArrayView1, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::backend::open_device;
use super::map_files::{Points, Unwritten};
use super::map_result::{MapResult, PartOfOthers, by_type};
use super::outputs::{self, Record, SpotDetails};
use super::plan::{ReferencePlan, SlidePlan};
use super::reporter::Reporter;
use super::{BackendChoice, Host, Input, JobError, Session, Setup, SpotColumn};
use crate::data::{Counts, Fractions, Monitor, OTHERS, Positions, Silent, Stage, Unfitted, genes, text};
use crate::formats::{ALL_SECTIONS, Topic};
use crate::spatial::{CheckedSettings, Detail, Example, Method, OthersPart, Settings, SlideMap, map_slide};
use crate::stats::{self, Spread};

/// Markers of the absent types that an evaluation scores, where the method has no number of its own.
const USUAL_MARKERS: usize = 100;
/// With fewer, `auto` takes about a second on the CPU, which leaves a GPU nothing to gain.
const FEWEST_SPOTS_FOR_A_GPU: usize = 20_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpatialRequest {
    pub setup: Setup,
    /// Which of the setup's slides to map.
    pub slide: usize,
    pub settings: Settings,
    pub backend: BackendChoice,
}

fn agreement(estimate: &Fractions, truth: &Fractions) -> Vec<f32> {
    let widen = |column: ArrayView1<f32>| column.mapv(f64::from).to_vec();
    let pairs = estimate.values.columns().into_iter().zip(truth.values.columns());
    pairs.map(|(estimate, truth)| stats::pearson(&widen(estimate), &widen(truth)).unwrap_or(0.0) as f32).collect()
}

impl Session {
    pub async fn spatial(&mut self, request: &SpatialRequest, host: &impl Host) -> Result<MapResult, JobError> {
        let monitor = Reporter::new(host);
        let settings = request.settings.clone().check()?;
        monitor.advance(Stage::Opening, 0.0).await?;
        let reference = self.plan_reference(&request.setup)?;
        let slide = self.plan_slide(request.setup.pair(request.slide)?, host).await?;
        let map = self.map(&reference, &slide, &settings, request.backend, host, &monitor).await?;
        let counts = self.slide(&slide, &Silent).await?;
        let (spots, genes) = (spot_details(&slide, &counts, &map), counts.genes().to_vec());
        drop(counts);
        self.held.release_large_slide();
        if request.slide + 1 == request.setup.slides.len() {
            self.held.release_large_reference();
        }
        let checksums = [
            self.checksums.of(&reference.input, &reference.dataset, &monitor).await?,
            self.checksums.of(&slide.inputs[1], &slide.dataset, &monitor).await?,
        ];
        match spots.iter().filter(|spot| spot.unfitted.is_some()).count() {
            0 => {}
            unfitted => monitor.note(format!(
                "{} had no counts in the marker genes, and so no fractions. spots.csv lists them.",
                text::count(unfitted, "spot")
            )),
        }

        let notes = monitor.notes.take();
        let record = Record { request, reference: &reference, slide: &slide, map: &map, checksums, notes: &notes };
        let downloads = outputs::write(&record, &spots);
        let of_others = map.genes.iter().filter(|gene| gene.marks == [OTHERS]).count();
        let markers_to_score = if map.presumed.is_some() { of_others } else { USUAL_MARKERS };
        let (kept, listed) = (request.setup.keep_types.as_ref(), reference.column.labels.names());
        let columns =
            slide.dataset.annotations.columns.iter().filter_map(|column| SpotColumn::of(column, &slide.spots));
        let SlideMap { fractions, detail, .. } = map;
        let truth = truth(request, &fractions.types);
        let columns_of_types = fractions.values.axis_iter(Axis(1)).into_par_iter();
        let spreads: Vec<_> = columns_of_types.map(|column| Spread::of(column.iter().copied())).collect();
        let [lower, upper] = detail.as_ref().map(|all| [&all.lower, &all.upper].map(by_type)).unwrap_or_default();
        let (fit, others_genes, parts, warnings) =
            detail.map(|all| (all.fit, all.others_genes, all.parts, all.warnings)).unwrap_or_default();
        let of_spots = |points: &Positions| Points(slide.spots.iter().map(|&spot| points[spot]).collect());
        let embeddings =
            slide.dataset.annotations.embeddings.iter().map(|(name, all)| (name.clone(), of_spots(all))).collect();
        let has_positions = slide.dataset.annotations.positions().is_some();
        Ok(MapResult {
            request: request.clone(),
            slide: name_with_section(&slide.dataset.name, &slide.inputs[1]),
            settings: request.settings.clone(),
            spots: spots.iter().flat_map(|spot| [&spot.name, "\n"]).collect(),
            shares: map.shares,
            means: spreads.iter().map(|spread| spread.mean).collect(),
            spreads,
            agreement: truth.as_ref().map(|truth| agreement(&fractions, truth)).unwrap_or_default(),
            fractions: by_type(&fractions.values),
            lower,
            upper,
            truth: truth.map(|truth| by_type(&truth.values)).unwrap_or_default(),
            types: fractions.types,
            fit,
            others_genes,
            parts: parts.into_iter().enumerate().map(|(index, part)| PartOfOthers::new(index, part)).collect(),
            missing_fraction: map.missing_fraction,
            markers_to_score,
            leaves_types_out: kept.is_some_and(|kept| !listed.iter().all(|name| kept.contains(name))),
            columns: columns.collect(),
            genes,
            positions: spots.iter().filter(|_| has_positions).map(|spot| spot.position).collect(),
            image: slide.dataset.image.clone(),
            trained_on: map.trained_on,
            training_seconds: map.training_seconds,
            warnings,
            notes,
            downloads,
            unwritten: Some(Unwritten { embeddings }),
        })
    }

    /// Fits one slide. The map's rows are the plan's spots, in the file's order and with the empty ones.
    pub(super) async fn map(
        &mut self,
        reference: &ReferencePlan,
        slide: &SlidePlan,
        settings: &CheckedSettings,
        backend: BackendChoice,
        host: &impl Host,
        monitor: &impl Monitor,
    ) -> Result<SlideMap, JobError> {
        settings.method.accepts(&reference.labels.sizes())?;
        settings.check_size(slide.spots.len(), reference.labels.names().len())?;
        self.held.release_other_slide(&slide.inputs);
        let cells = self.reference(reference, &slide.genes, settings.seed, monitor).await?;
        let counts = self.slide(slide, monitor).await?;
        let by_row = |all: &Positions| Vec::from_iter((0..counts.cells()).map(|row| all[counts.origin(row)]));
        let positions = slide.dataset.annotations.positions().map(by_row);
        let is_quick = settings.method == Method::Auto && counts.cells() < FEWEST_SPOTS_FOR_A_GPU;
        let backend = if is_quick && backend == BackendChoice::Auto { BackendChoice::Cpu } else { backend };
        let atlas = self.load_atlas(host).await?;
        let device = open_device(backend, monitor).await;
        let map = map_slide(&cells, &counts, positions.as_deref(), &atlas, settings, device, monitor).await?;
        Ok(in_file_order(map, &slide.rows(&counts)))
    }

    /// One gene of the slide that `request` mapped, in the result's order of spots: scaled to
    /// 10,000 counts, then log1p. NaN for a spot with no counts at all.
    pub async fn gene(&mut self, request: &SpatialRequest, name: &str, host: &impl Host) -> Result<Vec<f32>, JobError> {
        let slide = self.plan_slide(request.setup.pair(request.slide)?, host).await?;
        let counts = self.slide(&slide, &Reporter::new(host)).await?;
        let Ok(gene) = counts.genes().binary_search_by_key(&genes::key(name), |listed| genes::key(listed)) else {
            let (file, name) = (&slide.dataset.name, text::excerpt(name));
            return Err(JobError::Setup(format!("{file}: it has no gene called \"{name}\".")));
        };
        Ok(reordered(&counts.logged_gene(gene), &slide.rows(&counts)))
    }
}

fn name_with_section(file: &str, input: &Input) -> String {
    let within = [Topic::Part, Topic::Section].into_iter().filter_map(|topic| input.answers.get(&topic));
    let bins = input.answers.get(&Topic::BinSize).map(|size| format!("bins of {size} µm"));
    within.filter(|part| *part != ALL_SECTIONS).chain(&bins).fold(file.into(), |name, part| format!("{name}, {part}"))
}

/// Known for the simulated example alone.
fn truth(request: &SpatialRequest, types: &[String]) -> Option<Fractions> {
    let (setup, example) = (&request.setup, Setup::example());
    let simulated = setup.reference == example.reference && setup.slides == example.slides;
    (simulated && setup.merges.is_empty()).then(|| Example::simulate().truth(types))?
}

/// The values of the counts' rows, for each of a result's spots.
pub(super) fn reordered(values: &[f32], rows: &[Option<usize>]) -> Vec<f32> {
    rows.iter().map(|row| row.map_or(f32::NAN, |row| values[row])).collect()
}

fn in_file_order(map: SlideMap, rows: &[Option<usize>]) -> SlideMap {
    let table = |values: Array2<f32>| {
        let value = |(spot, column): (usize, usize)| rows[spot].map_or(f32::NAN, |row| values[[row, column]]);
        Array2::from_shape_fn((rows.len(), values.ncols()), value)
    };
    let part = |part: OthersPart| OthersPart { fractions: reordered(&part.fractions, rows), ..part };
    SlideMap {
        fractions: Fractions { values: table(map.fractions.values), ..map.fractions },
        presumed: map.presumed.map(|presumed| reordered(&presumed, rows)),
        detail: map.detail.map(|detail| Detail {
            lower: table(detail.lower),
            upper: table(detail.upper),
            fit: reordered(&detail.fit, rows),
            parts: detail.parts.into_iter().map(part).collect(),
            ..detail
        }),
        ..map
    }
}

fn spot_details<'a>(plan: &'a SlidePlan, counts: &Counts, map: &SlideMap) -> Vec<SpotDetails<'a>> {
    let details = plan.spots.iter().zip(plan.rows(counts)).enumerate().map(|(index, (&spot, row))| SpotDetails {
        name: match &plan.dataset.cells[spot] {
            name if name.contains('\n') => name.replace('\n', " ").into(),
            name => name.into(),
        },
        position: plan.dataset.annotations.positions().map_or([f32::NAN; 2], |positions| positions[spot]),
        counts: row.map_or(0.0, |row| counts.total(row) as f32),
        unfitted: match row {
            None => Some(Unfitted::NoCounts),
            Some(_) => (!map.fractions.is_fitted(index)).then_some(Unfitted::NoPanelCounts),
        },
    });
    details.collect()
}
