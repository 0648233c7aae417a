//! What lies over a large map: the outlines of regions, and the values of the spot pointed at.

use leptos::prelude::*;

use super::model::Viewer;
use crate::jobs::{Atlas, Subject};
use crate::plot::Unit;
use crate::plot::map::{Outline, Point};

/// The types that a spot of a pie or of the dominant type lists. The table beside the map has all.
const LARGEST_TYPES: usize = 3;

/// Twice, first as a white rim, so that it shows on any colour.
fn polygon(points: String) -> impl IntoView {
    view! { <polygon class="rim" points=points.clone()/><polygon points=points/> }
}

#[component]
pub fn Outlines(viewer: Viewer, lasso: RwSignal<Option<Outline>>) -> impl IntoView {
    let regions = move || {
        let (frame, chosen) = (viewer.frame(), viewer.region.get());
        viewer.with_regions(|regions| {
            let outlines = regions.iter().enumerate().map(|(index, drawn)| {
                let name = drawn.region.name.clone();
                let label = drawn.outline.label_at(frame, &name).map(|[x, y]| view! { <text x=x y=y>{name}</text> });
                view! { <g class:chosen=chosen == Some(index)>{polygon(drawn.outline.svg_points(frame))}{label}</g> }
            });
            outlines.collect_view()
        })
    };
    let lasso = move || lasso.read().as_ref().map(|outline| polygon(outline.svg_points(viewer.frame())));
    let ring = move || {
        let (spot, frame, map) = (viewer.hovered.get()?, viewer.frame(), &viewer.atlas().map);
        let ([x, y], r) = (frame.to_frame(map.position(spot)), map.radius(frame.zoom, viewer.spot_size.get()) + 2.0);
        Some(view! { <circle class="rim" cx=x cy=y r=r/><circle cx=x cy=y r=r/> })
    };
    view! { <svg class="outlines" aria-hidden="true">{regions}<g class="drawing">{lasso}</g>{ring}</svg> }
}

/// The ends of a spot's 90% interval, if the subject has one.
pub fn interval(atlas: &Atlas, subject: &Subject, spot: usize) -> Option<[f32; 2]> {
    let Subject::Type(index) = *subject else { return None };
    Some(atlas.result.interval_of(index)?.map(|ends| ends[spot])).filter(|[lower, _]| !lower.is_nan())
}

pub fn interval_text([lower, upper]: [f32; 2]) -> String {
    format!("{:.1}–{:.1}%", 100.0 * lower, 100.0 * upper)
}

fn line(atlas: &Atlas, subject: &Subject, spot: usize) -> Option<impl IntoView + use<>> {
    let (values, unit) = atlas.values(subject)?;
    let range = interval(atlas, subject, spot).map(|ends| format!(" (90% interval {})", interval_text(ends)));
    let value = if values[spot].is_nan() { "no value".into() } else { unit.show(values[spot]) };
    Some(view! { <div>{atlas.name(subject)} ": " <strong>{value}</strong>{range}</div> })
}

fn largest_types(viewer: Viewer, spot: usize) -> Vec<Subject> {
    let (result, look) = (&viewer.atlas().result, viewer.look.read());
    let mut types = Vec::from_iter((0..result.types.len()).filter(|index| !look.set_aside.contains(index)));
    types.sort_by(|&a, &b| result.fractions_of(b)[spot].total_cmp(&result.fractions_of(a)[spot]));
    types.into_iter().take(LARGEST_TYPES).map(Subject::Type).collect()
}

#[component]
pub fn Readout(viewer: Viewer, subject: Memo<Option<Subject>>, pointer: RwSignal<Option<Point>>) -> impl IntoView {
    let spot = Memo::new(move |_| pointer.get().and(viewer.hovered.get()));
    let text = move || {
        let (spot, atlas) = (spot.get()?, viewer.atlas());
        let subjects = match subject.get() {
            Some(Subject::Dominant | Subject::Pies) => largest_types(viewer, spot),
            other => Vec::from_iter(other),
        };
        let lines = subjects.iter().filter_map(|subject| line(&atlas, subject, spot)).collect_view();
        let fit = atlas.result.fit.get(spot).filter(|fit| !fit.is_nan() && subjects != [Subject::Fit]);
        let fit = fit.map(|&fit| format!(", fit {}", Unit::Plain.show(fit)));
        Some(view! { <div class="hint">{atlas.spot_name(spot).to_owned()}{fit}</div>{lines} })
    };
    // It slides from the pointer's right to its left as that crosses the map, and so stays inside.
    let place = move || {
        let ([x, y], [width, height]) = (pointer.get().unwrap_or_default(), viewer.size.get());
        let down = if y < height / 2.0 { format!("{y}px + 1.3rem") } else { format!("{y}px - 100% - 1rem") };
        format!("translate(calc({x}px - {}%), calc({down}))", 100.0 * x / width)
    };
    view! { <div class="readout" role="status" class:shown=move || spot.get().is_some() style:transform=place>{text}</div> }
}
