//! The slides of one run, side by side.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::download::OUTPUT_FOLDERS;
use super::report::{Cell, header, largest_difference};
use super::{Download, JobError, MapResult, Report};
use crate::data::text;
use crate::formats;
use crate::stats::Spread;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SlideResult {
    pub title: String,
    /// The map, or why there is none.
    pub outcome: Result<Arc<MapResult>, String>,
}

impl SlideResult {
    pub fn files(&self) -> Vec<Download> {
        self.outcome.iter().flat_map(|map| map.files()).collect()
    }
}

/// The sub-folder for each slide's files.
pub fn slide_folders(slides: &[SlideResult]) -> Vec<String> {
    let titles = OUTPUT_FOLDERS.into_iter().chain(slides.iter().map(|slide| slide.title.as_str()));
    text::file_names(titles).split_off(OUTPUT_FOLDERS.len())
}

pub fn compare(slides: &[SlideResult]) -> Report {
    let mapped = || slides.iter().filter_map(|slide| Some((&slide.title, slide.outcome.as_deref().ok()?)));
    let mut types = Vec::new();
    for name in mapped().flat_map(|(_, map)| &map.types) {
        if !types.contains(name) {
            types.push(name.clone());
        }
    }
    let spreads_of = |map: Option<&MapResult>| -> Vec<Spread> {
        let spread = |name| map.and_then(|map| Some(map.spreads[map.types.iter().position(|own| own == name)?]));
        types.iter().map(|name| spread(name).unwrap_or_else(|| Spread::of([]))).collect()
    };
    let (titles, spreads): (Vec<_>, Vec<_>) =
        mapped().map(|(title, map)| (title.clone(), spreads_of(Some(map)))).unzip();

    let count = format!("Mapped {} of {}.", titles.len(), text::count(slides.len(), "slide"));
    let mut report = Report::new(
        "Comparison of the slides",
        Vec::from_iter([count].into_iter().chain(largest_difference([&titles, &types], &spreads))).join(" "),
        "Each slide is mapped by itself, so a small difference may come from its depth or its preparation. \
         To test one between conditions, count slides as the replicates, not spots.",
    );
    let rows = slides.iter().map(|SlideResult { title, outcome }| {
        let map = outcome.as_deref().ok();
        let spots = map.map_or("".into(), |map| Cell::Count(map.spreads[0].count));
        let means = spreads_of(map).into_iter().map(|spread| Cell::Fraction(spread.mean));
        [title.into(), spots].into_iter().chain(means).collect()
    });
    report.add_table("comparison", header(&["slide", "spots"], &types), rows);
    report.add_spreads("comparison", ["slide", "spot"], [&titles, &types], &spreads);
    let failures = slides.iter().filter_map(|slide| Some((&slide.title, slide.outcome.as_ref().err()?)));
    report.notes.extend(failures.map(|(title, cause)| format!("The slide \"{title}\" was not mapped. {cause}")));
    for (title, map) in mapped() {
        report.notes.extend(map.warnings.iter().map(|warning| format!("On the slide \"{title}\": {warning}")));
    }
    if mapped().zip(mapped().skip(1)).any(|((_, one), (_, next))| one.shares != next.shares) {
        report.notes.push("Some slides' fractions are shares of cells, and others' are shares of RNA.".into());
    }
    report
}

/// The `run.json` above the slides' folders, each of which has its own.
pub fn list_of_slides(slides: &[SlideResult]) -> Download {
    let entries =
        slides.iter().zip(slide_folders(slides)).map(|(SlideResult { title, outcome }, folder)| match outcome {
            Ok(_) => json!({ "title": title, "folder": folder }),
            Err(cause) => json!({ "title": title, "not_mapped_because": cause }),
        });
    super::Workflow::Spatial.record(json!({ "slides": Vec::from_iter(entries) }))
}

/// Puts the files of each slide in its folder.
pub fn in_slide_folders(
    slides: &[SlideResult],
    files_by_slide: impl IntoIterator<Item = Vec<Download>>,
) -> impl Iterator<Item = Download> {
    slide_folders(slides).into_iter().zip(files_by_slide).flat_map(|(folder, files)| {
        files.into_iter().map(move |file| Download::new(format!("{folder}/{}", file.name), file.bytes))
    })
}

/// Every slide's files and the comparison's tables, laid out as the command does.
pub fn zip_slides(slides: &[SlideResult]) -> Result<Vec<u8>, JobError> {
    let own = in_slide_folders(slides, slides.iter().map(SlideResult::files));
    let files = compare(slides).tables.into_iter().chain([list_of_slides(slides)]).chain(own);
    formats::zip(files.map(|file| (file.name, file.bytes)))
        .map_err(|error| JobError::Setup(format!("The files could not be packed ({error}).")))
}
