//! Saves what the viewer shows as a figure.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::model::{Mode, Viewer};
use crate::plot::Format;
use crate::plot::map::Figure;
use crate::ui::browser;

/// Its title and its SVG, unless no map is shown.
fn figure(viewer: Viewer) -> Option<(String, String)> {
    let (atlas, subject) = (viewer.atlas(), viewer.subject()?);
    let (title, subjects): (_, Vec<_>) = match viewer.mode.get() {
        Mode::Gallery => ("All types".into(), atlas.types().collect()),
        _ => (atlas.name(&subject), [subject].into_iter().chain(viewer.truth()).collect()),
    };
    let layers = Vec::from_iter(subjects.iter().map(|subject| atlas.layer(subject, &viewer.look.read())));
    let svg = viewer.with_regions(|regions| {
        let figure = Figure {
            area: viewer.area(),
            image: atlas.image().filter(|_| viewer.shows_tissue.get()),
            regions: regions.iter().map(|drawn| (drawn.region.name.as_str(), &drawn.outline)).collect(),
            opacity: viewer.opacity.get(),
            spot_size: viewer.spot_size.get(),
            ..atlas.figure(&layers)
        };
        figure.svg()
    });
    Some((atlas.title.iter().fold(title, |title, slide| format!("{slide} {title}")), svg))
}

#[component]
pub fn Export(viewer: Viewer) -> impl IntoView {
    let is_busy = RwSignal::new(false);
    let buttons = Format::BOTH.map(|format| {
        let save = move |_| {
            if is_busy.get() {
                return;
            }
            is_busy.set(true);
            spawn_local(async move {
                // A large gallery takes seconds, so the page says so first.
                browser::next_paint().await;
                if let Some((title, svg)) = is_busy.try_get_untracked().and_then(|_| untrack(|| figure(viewer))) {
                    viewer.report(browser::save_figure(&svg, &title, format).await);
                }
                is_busy.try_set(false);
            });
        };
        let title = format!("Save this map as {}", format.extension().to_uppercase());
        view! { <button disabled=move || viewer.subject().is_none() on:click=save>{title}</button> }
    });
    view! {
        <div class="buttons small export">
            {buttons}
            <span class="hint" role="status">{move || is_busy.get().then_some("Drawing the figure…")}</span>
        </div>
    }
}
