//! The files of a spatial result. `docs/spatial.md` describes them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::SpatialRequest;
use super::load::Checksum;
use super::plan::Plan;
use crate::data::{Fractions, Unfitted};
use crate::formats::csv_output::{CsvOutput, number};
use crate::formats::{Dataset, H5adOutput, InputFile};
use crate::spatial::{SlideMap, UsedGene};

/// `run.json` is last, so that it marks a complete result.
pub const OUTPUT_NAMES: [&str; 5] = ["fractions.csv", "fractions.h5ad", "spots.csv", "genes.csv", "run.json"];

/// Leaves out any earlier result that was saved in a sample's folder, since it would pass for input.
pub fn without_results(mut files: Vec<InputFile>) -> Vec<InputFile> {
    let folder = |file: &InputFile| file.path[..file.path.len() - file.name().len()].to_owned();
    let folders_with = |name| HashSet::<_>::from_iter(files.iter().filter(|file| file.name() == name).map(folder));
    let results = &folders_with("run.json") & &folders_with("fractions.csv");
    files.retain(|file| !(OUTPUT_NAMES.contains(&file.name()) && results.contains(&folder(file))));
    files
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Download {
    pub name: String,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

pub(super) struct SpotDetails<'a> {
    pub name: &'a str,
    pub position: [f32; 2],
    pub counts: f32,
    pub presumed: f32,
    pub unfitted: Option<Unfitted>,
}

/// How a result came about.
pub(super) struct Record<'a> {
    pub request: &'a SpatialRequest,
    pub plan: &'a Plan,
    pub map: &'a SlideMap,
    /// The reference's, then the slide's.
    pub checksums: [Vec<Checksum>; 2],
    pub notes: &'a [String],
}

pub(super) fn write(record: &Record, fractions: &Fractions, spots: &[SpotDetails]) -> Vec<Download> {
    let files = [
        fractions_csv(fractions, spots),
        fractions_h5ad(record.plan, fractions, spots),
        spots_csv(spots),
        genes_csv(&record.map.genes),
        run_json(record),
    ];
    OUTPUT_NAMES.into_iter().zip(files).map(|(name, bytes)| Download { name: name.into(), bytes }).collect()
}

fn fractions_csv(fractions: &Fractions, spots: &[SpotDetails]) -> Vec<u8> {
    let mut csv = CsvOutput::new(["spot"].into_iter().chain(fractions.types.iter().map(String::as_str)));
    for (spot, row) in spots.iter().zip(fractions.values.rows()) {
        csv.row([spot.name.to_owned()].into_iter().chain(row.iter().copied().map(number)));
    }
    csv.finish()
}

fn fractions_h5ad(plan: &Plan, fractions: &Fractions, spots: &[SpotDetails]) -> Vec<u8> {
    let annotations = &plan.slide.annotations;
    let embeddings = annotations.embeddings.iter().map(|(name, points)| (name.as_str(), points));
    let named = annotations.positions().map(|positions| ("spatial", positions)).into_iter().chain(embeddings);
    let coordinates = named.map(|(name, points)| (name.into(), plan.spots.iter().map(|&spot| points[spot]).collect()));
    let output = H5adOutput {
        spots: spots.iter().map(|spot| spot.name).collect(),
        fractions,
        coordinates: coordinates.collect(),
    };
    output.write().expect("the names are plain and distinct, and the shapes fit")
}

fn spots_csv(spots: &[SpotDetails]) -> Vec<u8> {
    let mut csv = CsvOutput::new(["spot", "x", "y", "counts", "presumed_others", "not_fitted_because"]);
    for spot in spots {
        let [x, y, counts, presumed] = [spot.position[0], spot.position[1], spot.counts, spot.presumed].map(number);
        csv.row([spot.name, &x, &y, &counts, &presumed, spot.unfitted.map_or("", Unfitted::reason)]);
    }
    csv.finish()
}

fn genes_csv(genes: &[UsedGene]) -> Vec<u8> {
    let mut csv = CsvOutput::new(["gene", "marker_of"]);
    genes.iter().for_each(|gene| csv.row([&gene.name, &gene.marks.join("; ")]));
    csv.finish()
}

fn run_json(Record { request, plan, map, checksums, notes }: &Record) -> Vec<u8> {
    let input = |dataset: &Dataset, files: &[Checksum]| {
        let choices = dataset.choices.iter().filter(|choice| choice.options.len() > 1);
        let choices: serde_json::Map<_, _> =
            choices.map(|choice| (choice.topic.wording().key.into(), json!(choice.chosen))).collect();
        json!({ "format": dataset.format, "files": files, "choices": choices, "notes": dataset.notes })
    };
    let record = json!({
        "program": "unblend",
        "version": env!("CARGO_PKG_VERSION"),
        "workflow": "spatial",
        "seed": request.settings.seed,
        "settings": request.settings,
        "reference": input(&plan.reference, &checksums[0]),
        "slide": input(&plan.slide, &checksums[1]),
        "label": plan.label_column,
        "keep_types": request.setup.keep_types,
        "merges": request.setup.merges,
        "shared_genes": plan.genes.shared,
        "panel_genes": map.genes.len(),
        "trained_on": map.trained_on,
        "training_seconds": map.training_seconds,
        "notes": ([&plan.notes[..], notes].concat()),
    });
    format!("{record:#}\n").into_bytes()
}
