//! What the report says of each workflow's result.

use serde_json::Value;

use super::{Chapter, commands, methods};
use crate::data::text;
use crate::jobs::download::record;
use crate::jobs::report::{Cell, header};
use crate::jobs::{Figure, Layers, Look, MapResult, Project, Report, SlideResult, Subject, Workflow, compare};
use crate::stats::Spread;

/// All the notes in it, at any depth.
fn notes(value: &Value) -> Vec<String> {
    match value {
        Value::Object(fields) => {
            Vec::from_iter(fields.iter().flat_map(|(key, field)| match field.as_array().filter(|_| key == "notes") {
                Some(notes) => notes.iter().filter_map(Value::as_str).map(String::from).collect(),
                None => notes(field),
            }))
        }
        Value::Array(items) => items.iter().flat_map(notes).collect(),
        _ => Vec::new(),
    }
}

fn answers(project: &Project, workflow: Workflow) -> impl Iterator<Item = Report> {
    project.answers.iter().filter(move |(of, _)| *of == workflow).map(|(_, report)| Report::clone(report))
}

pub fn of(project: &Project) -> Vec<Chapter> {
    [prepare(project), potency(project), spatial(project), bulk(project)].into_iter().flatten().collect()
}

fn slide(project: &Project, title: &str, map: &MapResult) -> Report {
    let (map_layers, mut report) =
        (Layers::new(map), Report::new(title, map.warnings.join(" "), map.shares.statement()));
    let drawn = Vec::from_iter(
        project.spatial.regions.iter().filter(|(input, _)| input == map.input()).flat_map(|(_, drawn)| drawn),
    );
    for subjects in [map_layers.types().collect(), vec![Subject::Dominant]] {
        let layers = Vec::from_iter(subjects.iter().map(|subject| map_layers.layer(subject, &Look::default())));
        let regions = drawn
            .iter()
            .filter(|_| layers.len() == 1)
            .map(|drawn| (drawn.region.name.as_str(), &drawn.outline))
            .collect();
        let svg = crate::plot::map::Figure { regions, ..map_layers.figure(&layers) }.svg();
        report.figures.push(Figure { name: "map".into(), title: title.into(), svg });
    }
    let rows = map.types.iter().enumerate().map(|(kind, name)| {
        let within = drawn.iter().map(|drawn| {
            Spread::of(drawn.region.spots.iter().filter_map(|&spot| map.fractions_of(kind).get(spot).copied())).mean
        });
        [name.into()].into_iter().chain([map.means[kind]].into_iter().chain(within).map(Cell::Fraction)).collect()
    });
    report.add_table(
        "means",
        header(&["cell type", "mean of the slide"], drawn.iter().map(|drawn| &drawn.region.name)),
        rows,
    );
    let genes = text::some_of(map.others_genes.iter().take(12).map(|gene| &gene.name), 12);
    report.notes.extend((!genes.is_empty()).then(|| format!("The genes that most mark Others are {genes}.")));
    report.notes.extend(map.part_statements());
    report
}

fn spatial(project: &Project) -> Option<Chapter> {
    let renamed = |slide: &SlideResult| {
        let name = project.spatial.names.get(&slide.title).filter(|name| !name.is_empty());
        SlideResult { title: name.unwrap_or(&slide.title).clone(), outcome: slide.outcome.clone() }
    };
    let slides = Vec::from_iter(project.spatial.results.iter().map(renamed));
    let maps = Vec::from_iter(slides.iter().filter_map(|slide| Some((&slide.title, slide.outcome.as_deref().ok()?))));
    let (_, first) = *maps.first()?;
    let mut checks = Vec::new();
    for note in maps.iter().flat_map(|(_, map)| notes(&record(&map.downloads))) {
        if !checks.contains(&note) {
            checks.push(note);
        }
    }
    let (record, comparison) = (record(&first.downloads), (slides.len() > 1).then(|| compare(&slides)));
    let of_slides = maps.iter().map(|(title, map)| slide(project, title, map));
    Some(Chapter {
        title: "Spatial: cell types on the slide".into(),
        places: first.request.setup.places().collect(),
        checks,
        parts: comparison.into_iter().chain(of_slides).chain(answers(project, Workflow::Spatial)).collect(),
        methods: methods::spatial(first, &record),
        command: commands::spatial(project, &first.request, record["label"].as_str()),
    })
}

fn bulk(project: &Project) -> Option<Chapter> {
    let result = project.bulk.result.as_ref()?;
    let (record, answers) = (record(&result.downloads), Vec::from_iter(answers(project, Workflow::Bulk)));
    Some(Chapter {
        title: "Bulk: the make-up of the samples".into(),
        places: result.request.setup.places().chain(project.bulk.sample_data).chain(project.bulk.measured).collect(),
        checks: notes(&record),
        methods: methods::bulk(result, &record, &answers),
        parts: [Report { notes: Vec::from_iter(result.warning.clone()), ..result.overview.clone() }]
            .into_iter()
            .chain(answers)
            .collect(),
        command: commands::bulk(project, &result.request, record["label"].as_str()),
    })
}

fn prepare(project: &Project) -> Option<Chapter> {
    let result = project.prepare.result.as_ref()?;
    let kept = format!(
        "{} of {} were kept.",
        text::number(result.cells.umap.len()),
        text::count(result.tally.cells(), "cell")
    );
    let mut report =
        Report::new("The labelled cells", kept, &format!("{} {}", result.malignancy.finding, result.stem.finding));
    report.figures = result.figures(&[]);
    let rows = result.cells.groupings.iter().take(1).flat_map(|types| {
        (0..)
            .zip(&types.labels)
            .map(|(code, name)| vec![name.into(), Cell::Count(types.codes.iter().filter(|&&own| own == code).count())])
    });
    report.add_table("types", header(&["cell type", "cells"], []), rows);
    Some(Chapter {
        title: "Prepare: from raw cells to a reference".into(),
        places: result.request.setup.places().collect(),
        checks: result.notes.clone(),
        parts: vec![report],
        methods: methods::prepare(result),
        command: commands::prepare(project, result),
    })
}

fn potency(project: &Project) -> Option<Chapter> {
    let result = project.potency.result.as_ref()?;
    let mut umaps = if result.cells.umap.is_empty() { Vec::new() } else { result.figures([].into_iter()) };
    umaps.retain(|figure| figure.name.starts_with("umap"));
    Some(Chapter {
        title: "Potency: stem-cell states".into(),
        places: result.request.setup.places().chain(result.request.network_file).collect(),
        checks: notes(&record(&result.downloads)),
        parts: [Report { figures: umaps, ..Report::default() }]
            .into_iter()
            .chain(result.reports.iter().cloned())
            .collect(),
        methods: methods::potency(result),
        command: commands::potency(project, &result.request),
    })
}
