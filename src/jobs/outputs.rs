//! The files of a spatial result. `docs/spatial.md` describes them.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::SpatialRequest;
use super::load::Checksum;
use super::plan::Plan;
use crate::data::{Fractions, Unfitted};
use crate::formats::Dataset;
use crate::formats::csv_output::{CsvOutput, number};
use crate::spatial::{Panel, SlideMap};

/// `run.json` is last, so that it marks a complete result.
pub const OUTPUT_NAMES: [&str; 4] = ["fractions.csv", "spots.csv", "genes.csv", "run.json"];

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
    let files = [fractions_csv(fractions, spots), spots_csv(spots), genes_csv(&record.map.panel), run_json(record)];
    OUTPUT_NAMES.into_iter().zip(files).map(|(name, bytes)| Download { name: name.into(), bytes }).collect()
}

fn fractions_csv(fractions: &Fractions, spots: &[SpotDetails]) -> Vec<u8> {
    let mut csv = CsvOutput::new(["spot"].into_iter().chain(fractions.types.iter().map(String::as_str)));
    for (spot, row) in spots.iter().zip(fractions.values.rows()) {
        csv.row([spot.name.to_owned()].into_iter().chain(row.iter().copied().map(number)));
    }
    csv.finish()
}

fn spots_csv(spots: &[SpotDetails]) -> Vec<u8> {
    let mut csv = CsvOutput::new(["spot", "x", "y", "counts", "presumed_others", "not_fitted_because"]);
    for spot in spots {
        let [x, y, counts, presumed] = [spot.position[0], spot.position[1], spot.counts, spot.presumed].map(number);
        csv.row([spot.name, &x, &y, &counts, &presumed, spot.unfitted.map_or("", Unfitted::reason)]);
    }
    csv.finish()
}

fn genes_csv(panel: &Panel) -> Vec<u8> {
    let mut csv = CsvOutput::new(["gene", "marker_of"]);
    panel.genes.iter().for_each(|gene| csv.row([&gene.name, &gene.marks.join("; ")]));
    csv.finish()
}

fn run_json(Record { request, plan, map, checksums, notes }: &Record) -> Vec<u8> {
    let input = |dataset: &Dataset, files: &[Checksum]| {
        let choices = dataset.choices.iter().filter(|choice| choice.options.len() > 1);
        let choices: serde_json::Map<_, _> =
            choices.map(|choice| (choice.topic.key().into(), json!(choice.chosen))).collect();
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
        "shared_genes": plan.shared_genes,
        "panel_genes": map.panel.genes.len(),
        "trained_on": map.trained_on,
        "training_seconds": map.training_seconds,
        "notes": ([&plan.notes[..], notes].concat()),
    });
    format!("{record:#}\n").into_bytes()
}
