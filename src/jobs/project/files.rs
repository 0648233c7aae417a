//! A project's contents as ordinary files, a folder for each workflow.

use serde_json::json;

use super::Opened;
use crate::data::text;
use crate::formats::csv_output::{CsvOutput, number};
use crate::jobs::{CellView, Download, Workflow, slide_folders};

/// Each cell with all its labels and scores.
fn labels_csv(cells: &CellView) -> Download {
    let titles =
        cells.groupings.iter().map(|grouping| &*grouping.title).chain(cells.scores.iter().map(|score| &*score.title));
    let mut csv = CsvOutput::new(["cell", "umap_1", "umap_2"].into_iter().chain(titles));
    for (cell, (name, place)) in cells.names.lines().zip(&cells.umap).enumerate() {
        let labels =
            cells.groupings.iter().map(|of| of.labels.get(usize::from(of.codes[cell])).cloned().unwrap_or_default());
        let scores = cells.scores.iter().map(|score| number(score.values[cell]));
        csv.row([name.to_owned()].into_iter().chain(place.map(number)).chain(labels).chain(scores));
    }
    Download::new("labels.csv", csv.finish())
}

/// Keeps a file's endings, by which it is read.
fn safe_name(name: &str) -> String {
    Vec::from_iter(name.split('.').filter(|part| !part.is_empty()).map(text::file_name)).join(".")
}

impl Opened {
    pub fn into_files(self) -> Vec<Download> {
        let (project, mut files) = (&self.project, Vec::new());
        let mut add = |folder: &str, found: &[Download]| {
            files.extend(
                found
                    .iter()
                    .map(|file| Download::new(format!("{folder}/{}", safe_name(&file.name)), file.bytes.clone())),
            );
        };
        for (slide, folder) in project.spatial.results.iter().zip(slide_folders(&project.spatial.results)) {
            let Ok(map) = &slide.outcome else { continue };
            add(&format!("spatial/{folder}"), &map.files());
            let (mut csv, names) = (CsvOutput::new(["spot", "region"]), Vec::from_iter(map.spots.lines()));
            let drawn = Vec::from_iter(
                project.spatial.regions.iter().filter(|(input, _)| input == map.input()).flat_map(|(_, drawn)| drawn),
            );
            for region in drawn.iter().map(|drawn| &drawn.region) {
                region
                    .spots
                    .iter()
                    .filter_map(|&spot| names.get(spot))
                    .for_each(|spot| csv.row([spot, region.name.as_str()]));
            }
            add(
                &format!("spatial/{folder}"),
                (!drawn.is_empty()).then(|| Download::new("regions.csv", csv.finish())).as_slice(),
            );
        }
        project.bulk.result.iter().for_each(|result| add("bulk", &result.downloads));
        project.prepare.result.iter().for_each(|result| add("prepare", &[labels_csv(&result.cells)]));
        let called = project.potency.result.iter().map(|result| ("potency", &result.downloads, &result.reports[..]));
        let trained =
            project.potency.trained.iter().map(|result| ("potency-train", &result.downloads, &result.reports[..]));
        for (folder, downloads, reports) in called.chain(trained) {
            add(folder, downloads);
            reports.iter().for_each(|report| add(folder, &report.tables));
        }
        let folders = text::file_names(project.answers.iter().map(|(_, report)| &report.title));
        for ((workflow, report), folder) in project.answers.iter().zip(folders) {
            add(&format!("{}/evaluation/{folder}", workflow.key()), &report.tables);
        }
        for (place, bytes) in self.files {
            let path =
                Vec::from_iter(project.inputs[&place].path.split('/').map(safe_name).filter(|part| !part.is_empty()))
                    .join("/");
            let is_taken = path.is_empty() || files.iter().any(|file| file.name == format!("inputs/{path}"));
            files.push(Download::new(
                if is_taken { format!("inputs/{place}_{path}") } else { format!("inputs/{path}") },
                bytes.into_vec(),
            ));
        }
        files.push(Workflow::Project.record(json!({ "inputs": Vec::from_iter(project.inputs.values()) })));
        files
    }
}
