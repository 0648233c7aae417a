//! What the viewer shows, as a figure.

use leptos::prelude::*;

use super::model::{Mode, Viewer};
use crate::plot::map::Figure;

/// Its title and its SVG, unless no map is shown.
pub fn figure(viewer: Viewer) -> Option<(String, String)> {
    let (map_layers, subject) = (viewer.map_layers(), viewer.subject()?);
    let (title, subjects): (_, Vec<_>) = match viewer.mode.get() {
        Mode::Gallery => ("All types".into(), map_layers.types().collect()),
        _ => (map_layers.name(&subject), [subject].into_iter().chain(viewer.truth()).collect()),
    };
    let layers = Vec::from_iter(subjects.iter().map(|subject| map_layers.layer(subject, &viewer.look.read())));
    let svg = viewer.with_regions(|regions| {
        let figure = Figure {
            area: viewer.camera.area(),
            image: map_layers.image().filter(|_| viewer.shows_tissue.get()),
            regions: regions.iter().map(|drawn| (drawn.region.name.as_str(), &drawn.outline)).collect(),
            opacity: viewer.opacity.get(),
            spot_size: viewer.camera.spot_size.get(),
            ..map_layers.figure(&layers)
        };
        figure.svg()
    });
    Some((map_layers.title.iter().fold(title, |title, slide| format!("{slide} {title}")), svg))
}
