//! The files that say how one slide's map came about. `docs/spatial.md` describes them.

use std::borrow::Cow;

use serde_json::json;

use super::checksums::Checksum;
use super::map_result::PartOfOthers;
use super::plan::{ReferencePlan, SlidePlan};
use super::{Download, SpatialRequest};
use crate::data::{OTHERS, Unfitted};
use crate::formats::Dataset;
use crate::formats::csv_output::{CsvOutput, number};
use crate::spatial::{Detail, Likeness, SlideMap, UsedGene};

pub(super) struct SpotDetails<'a> {
    /// On one line, as a result keeps it.
    pub name: Cow<'a, str>,
    pub position: [f32; 2],
    pub counts: f32,
    pub unfitted: Option<Unfitted>,
}

/// How a result came about.
pub(super) struct Record<'a> {
    pub request: &'a SpatialRequest,
    pub reference: &'a ReferencePlan,
    pub slide: &'a SlidePlan,
    /// In the file's order.
    pub map: &'a SlideMap,
    /// The reference's, then the slide's.
    pub checksums: [Vec<Checksum>; 2],
    pub notes: &'a [String],
}

pub(super) fn write(record: &Record, spots: &[SpotDetails]) -> Vec<Download> {
    let map = record.map;
    let mut files =
        vec![Download::new("spots.csv", spots_csv(spots, map)), Download::new("genes.csv", genes_csv(&map.genes))];
    files.extend(map.detail.iter().map(|detail| Download::new("others_genes.csv", others_genes_csv(detail))));
    files.extend(map.detail.iter().map(|detail| Download::new("others_names.csv", others_names_csv(detail))));
    files.push(run_json(record));
    files
}

fn others_genes_csv(detail: &Detail) -> Vec<u8> {
    let mut csv = CsvOutput::new(["part", "rank", "gene", "fold"]);
    let parts = (0..).map(PartOfOthers::name_of).zip(detail.parts.iter().map(|part| &part.genes));
    for (part, genes) in [(OTHERS.to_owned(), &detail.others_genes)].into_iter().chain(parts) {
        (1..).zip(genes).for_each(|(rank, gene)| csv.row([&part, &format!("{rank}"), &gene.name, &number(gene.fold)]));
    }
    csv.finish()
}

fn others_names_csv(detail: &Detail) -> Vec<u8> {
    let mut csv = CsvOutput::new(["part", "proposed_name", "genes"]);
    for (index, like) in detail.parts.iter().map(|part| part.likeness.as_ref()).enumerate() {
        let genes = like.map(|like| like.genes.join("; ")).unwrap_or_default();
        csv.row([PartOfOthers::name_of(index), Likeness::title(like), genes]);
    }
    csv.finish()
}

fn spots_csv(spots: &[SpotDetails], map: &SlideMap) -> Vec<u8> {
    let mut csv = CsvOutput::new(["spot", "x", "y", "counts", "presumed_others", "not_fitted_because", "fit"]);
    for (index, spot) in spots.iter().enumerate() {
        let presumed = map.presumed.as_ref().map_or(f32::NAN, |presumed| presumed[index]);
        let fit = map.detail.as_ref().map_or(f32::NAN, |detail| detail.fit[index]);
        let [x, y, counts, presumed, fit] =
            [spot.position[0], spot.position[1], spot.counts, presumed, fit].map(number);
        csv.row([&*spot.name, &x, &y, &counts, &presumed, spot.unfitted.map_or("", Unfitted::reason), &fit]);
    }
    csv.finish()
}

fn genes_csv(genes: &[UsedGene]) -> Vec<u8> {
    let mut csv = CsvOutput::new(["gene", "marker_of"]);
    genes.iter().for_each(|gene| csv.row([&gene.name, &gene.marks.join("; ")]));
    csv.finish()
}

/// An input, as `run.json` records it.
pub(super) fn describe_input(dataset: &Dataset, files: &[Checksum]) -> serde_json::Value {
    let choices = dataset.choices.iter().filter(|choice| choice.options.len() > 1);
    let choices: serde_json::Map<_, _> =
        choices.map(|choice| (choice.topic.wording().key.into(), json!(choice.chosen))).collect();
    json!({ "format": dataset.format, "files": files, "choices": choices, "notes": dataset.notes })
}

fn run_json(Record { request, reference, slide, map, checksums, notes }: &Record) -> Download {
    super::Workflow::Spatial.record(json!({
        "seed": request.settings.seed,
        "settings": request.settings,
        "reference": describe_input(&reference.dataset, &checksums[0]),
        "slide": describe_input(&slide.dataset, &checksums[1]),
        "label": reference.column.name,
        "keep_types": request.setup.keep_types,
        "merges": request.setup.merges,
        "shared_genes": slide.genes.shared,
        "panel_genes": map.genes.len(),
        "shares": map.shares,
        "missing_fraction": map.missing_fraction,
        "platform_mismatch": map.detail.as_ref().map(|detail| detail.platform_mismatch),
        "uses_atlas": map.detail.as_ref().is_some_and(|detail| detail.uses_atlas),
        "warnings": map.detail.as_ref().map_or(&[][..], |detail| &detail.warnings),
        "trained_on": map.trained_on,
        "training_seconds": map.training_seconds,
        "notes": ([&reference.notes[..], &slide.notes, notes].concat()),
    }))
}
