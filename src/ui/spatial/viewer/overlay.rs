//! What lies over a slide's map: the outlines of regions, and the values of the spot pointed at.

use leptos::prelude::*;

use super::model::Viewer;
use crate::jobs::{Layers, Subject};
use crate::plot::Unit;
use crate::ui::stage::polygon;

/// The types that a spot of a pie or of the dominant type lists. The table beside the map has all.
const LARGEST_TYPES: usize = 3;

pub fn outlines(viewer: Viewer) -> impl IntoView {
    let (frame, chosen) = (viewer.camera.frame(), viewer.region.get());
    viewer.with_regions(|regions| {
        let outlines = regions.iter().enumerate().map(|(index, drawn)| {
            let name = drawn.region.name.clone();
            let label = drawn.outline.label_at(frame, &name).map(|[x, y]| view! { <text x=x y=y>{name}</text> });
            view! { <g class:chosen=chosen == Some(index)>{polygon(drawn.outline.svg_points(frame))}{label}</g> }
        });
        outlines.collect_view()
    })
}

/// The ends of a spot's 90% interval, if the subject has one.
pub fn interval(map_layers: &Layers, subject: &Subject, spot: usize) -> Option<[f32; 2]> {
    let Subject::Type(index) = *subject else { return None };
    Some(map_layers.result.interval_of(index)?.map(|ends| ends[spot])).filter(|[lower, _]| !lower.is_nan())
}

pub fn interval_text([lower, upper]: [f32; 2]) -> String {
    format!("{:.1}–{:.1}%", 100.0 * lower, 100.0 * upper)
}

fn line(map_layers: &Layers, subject: &Subject, spot: usize) -> Option<impl IntoView + use<>> {
    let (values, unit) = map_layers.values(subject)?;
    let range = interval(map_layers, subject, spot).map(|ends| format!(" (90% interval {})", interval_text(ends)));
    let value = if values[spot].is_nan() { "no value".into() } else { unit.show(values[spot]) };
    Some(view! { <div>{map_layers.name(subject)} ": " <strong>{value}</strong>{range}</div> })
}

fn largest_types(viewer: Viewer, spot: usize) -> Vec<Subject> {
    let (result, look) = (&viewer.map_layers().result, viewer.look.read());
    let mut types = Vec::from_iter((0..result.types.len()).filter(|index| !look.set_aside.contains(index)));
    types.sort_by(|&a, &b| result.fractions_of(b)[spot].total_cmp(&result.fractions_of(a)[spot]));
    types.into_iter().take(LARGEST_TYPES).map(Subject::Type).collect()
}

pub fn describe(viewer: Viewer, subject: Option<Subject>, spot: usize) -> AnyView {
    let map_layers = viewer.map_layers();
    let subjects = match subject {
        Some(Subject::Dominant | Subject::Pies) => largest_types(viewer, spot),
        other => Vec::from_iter(other),
    };
    let lines = subjects.iter().filter_map(|subject| line(&map_layers, subject, spot)).collect_view();
    let fit = map_layers.result.fit.get(spot).filter(|fit| !fit.is_nan() && subjects != [Subject::Fit]);
    let fit = fit.map(|&fit| format!(", fit {}", Unit::Plain.show(fit)));
    view! { <div class="hint">{map_layers.spot_name(spot).to_owned()}{fit}</div>{lines} }.into_any()
}
