//! The regions that the user draws: making, naming, choosing, saving and removing them.

use leptos::html::Input;
use leptos::prelude::*;

use super::model::Viewer;
use crate::data::{Region, text};
use crate::jobs::DrawnRegion;
use crate::jobs::{Download, Layers};
use crate::plot::map::Outline;

const LONGEST_NAME: usize = 60;

fn is_taken(regions: &[DrawnRegion], name: &str) -> bool {
    regions.iter().any(|drawn| drawn.region.name == name)
}

/// Makes a region of the spots inside, and shows its make-up.
pub fn add(viewer: Viewer, outline: Outline) {
    let map_layers = viewer.map_layers();
    let spots = map_layers.map.inside(&outline);
    viewer
        .lasso_note
        .set(spots.is_empty().then_some("That holds no spots. Hold the button down, and draw around some."));
    if spots.is_empty() {
        return;
    }
    viewer.is_lassoing.set(false);
    viewer.state.edit_regions(&map_layers.result, |regions| {
        let name = (regions.len() + 1..).map(|number| format!("Region {number}")).find(|name| !is_taken(regions, name));
        viewer.region.set(Some(regions.len()));
        regions.push(DrawnRegion { region: Region { name: name.unwrap_or_default(), spots }, outline });
    });
}

/// Keeps the old name if the new one is empty or another region's.
fn rename(viewer: Viewer, index: usize, name: &str) {
    let is_other = |regions: &[DrawnRegion]| {
        regions.iter().position(|drawn| drawn.region.name == name).is_some_and(|at| at != index)
    };
    let refusal = match name {
        "" => Some("A region needs a name."),
        _ => viewer.with_regions(is_other).then_some("Another region has that name."),
    };
    viewer.lasso_note.set(refusal);
    viewer.state.edit_regions(&viewer.map_layers().result, |regions| {
        if let (Some(drawn), None) = (regions.get_mut(index), refusal) {
            drawn.region.name = name.into();
        }
    });
}

#[component]
fn Entry(viewer: Viewer, index: usize) -> impl IntoView {
    let read = move |field: fn(&Region) -> String| {
        viewer.with_regions(|regions| regions.get(index).map(|drawn| field(&drawn.region)).unwrap_or_default())
    };
    let name = move || read(|region| region.name.clone());
    let is_chosen = move || viewer.region.get() == Some(index);
    // A region that has just been drawn is ready to be named.
    let input = NodeRef::<Input>::new();
    if untrack(is_chosen) {
        input.on_load(|input| request_animation_frame(move || _ = input.focus().map(|()| input.select())));
    }
    let renamed = move |event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        // The browser also sends this while it removes the list.
        if !viewer.region.is_disposed() {
            rename(viewer, index, input.value().trim());
            input.set_value(&name());
        }
    };
    let remove = move |_| {
        viewer.region.set(None);
        viewer.state.edit_regions(&viewer.map_layers().result, |regions| drop(regions.remove(index)));
    };
    view! {
        <li class:chosen=is_chosen>
            <input type="text" node_ref=input aria-label=format!("Name of region {}", index + 1) maxlength=LONGEST_NAME
                prop:value=name on:change=renamed on:focus=move |_| viewer.region.set(Some(index))/>
            <button class="link" aria-pressed=move || is_chosen().to_string() title="Show or hide its make-up"
                on:click=move |_| viewer.region.set((!is_chosen()).then_some(index))>
                {move || read(|region| text::count(region.spots.len(), "spot"))}
            </button>
            <button class="remove" aria-label=move || format!("Remove {}", name()) on:click=remove>"×"</button>
        </li>
    }
}

#[component]
pub fn Regions(viewer: Viewer) -> impl IntoView {
    let count = Memo::new(move |_| viewer.with_regions(<[_]>::len));
    let toggle = move |_| {
        viewer.is_lassoing.set(!viewer.is_lassoing.get());
        viewer.lasso_note.set(None);
    };
    let save = move |write: fn(&Layers, &[Region]) -> Download| {
        move |_| viewer.failure.save(&write(&viewer.map_layers(), &viewer.state.regions(&viewer.map_layers().result)))
    };
    view! {
        <div class="regions" role="group" aria-label="Your regions">
            <div class="buttons small">
                <button aria-pressed=move || viewer.is_lassoing.get().to_string() on:click=toggle>"Lasso a region"</button>
                <button class="link" hidden=move || viewer.camera.is_whole() on:click=move |_| add(viewer, Outline::around(viewer.camera.area()))>
                    "Take all that is in view"
                </button>
            </div>
            <p class="hint wrong" role="status">{viewer.lasso_note}</p>
            <ul><For each=move || 0..count.get() key=|&index| index let:index><Entry viewer index/></For></ul>
            <Show when=move || count.get() != 0>
                <div class="buttons small">
                    <button class="link" on:click=save(Layers::make_up_csv)>"↓ region_make_up.csv"</button>
                    <button class="link" on:click=save(Layers::region_spots_csv)>"↓ region_spots.csv"</button>
                </div>
            </Show>
        </div>
    }
}
