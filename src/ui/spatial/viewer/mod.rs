//! The viewer: a result's maps, to move about in, to read values from and to draw regions on.

mod controls;
mod export;
mod gallery;
mod genes;
mod make_up;
mod memory;
mod model;
mod others;
mod overlay;
mod regions;

use leptos::prelude::*;

use crate::jobs::Subject;
use crate::plot::map::POOLED;
use crate::ui::stage::{Lasso, LayerMemo, SaveMap, Stage, Tools, legend};
pub use memory::Memory;
pub use model::Viewer;
use model::{GeneState, Mode};
pub use others::Others;

#[component]
pub fn Maps(viewer: Viewer) -> impl IntoView {
    let is_in = move |mode| Memo::new(move |_| viewer.mode.get() == mode);
    let (is_gallery, is_gene) = (is_in(Mode::Gallery), is_in(Mode::Gene));
    let (subject, truth) = (Memo::new(move |_| viewer.subject()), Memo::new(move |_| viewer.truth()));
    let (layer, has_truth) = (viewer.layer(subject), Memo::new(move |_| truth.read().is_some()));
    let advice = Signal::derive(move || match (viewer.is_lassoing.get(), viewer.mode.get()) {
        (true, _) => Some("Drag around the spots that you want."),
        (_, Mode::Fit) => Some("A patch of low fit may hold cells that no type describes."),
        _ => None,
    });
    let map_layers = viewer.map_layers();
    view! {
        <div class="viewer" class:wide=is_gallery node_ref=viewer.element>
            <controls::Modes viewer/>
            <div class="viewer-main">
                <Show when=move || is_gene.get()><genes::GeneChoice viewer/></Show>
                <Show when=move || is_gallery.get()><gallery::Gallery viewer/></Show>
                // Hidden and not removed, so that it keeps its WebGL context and its textures.
                <div hidden=is_gallery>
                    <Tools camera=viewer.camera advice/>
                    <div class="stages">
                        <LargeMap viewer subject layer/>
                        <Show when=move || has_truth.get()><LargeMap viewer subject=truth layer=viewer.layer(truth)/></Show>
                    </div>
                    {move || layer.get().map(|layer| legend::full(&layer.legend))}
                    <Pooling viewer layer/>
                </div>
                {map_layers.placing().map(|note| view! { <p class="hint centred">{note}</p> })}
                <controls::Style viewer/>
                <SaveMap figure=move || export::figure(viewer) is_empty=move || viewer.subject().is_none() failure=viewer.failure/>
            </div>
            <div class="viewer-side" hidden=is_gallery>
                {map_layers.has_positions.then(|| view! { <regions::Regions viewer/> })}
                <make_up::MakeUp viewer/>
            </div>
        </div>
    }
}

#[component]
fn LargeMap(viewer: Viewer, subject: Memo<Option<Subject>>, layer: LayerMemo) -> impl IntoView {
    let untitled = Signal::derive(move || match viewer.gene.get() {
        GeneState::Reading(name) => format!("Reading {name}…"),
        _ => "Choose a gene".into(),
    });
    let describe = Callback::new(move |spot| overlay::describe(viewer, subject.get(), spot));
    let close = Callback::new(move |outline| regions::add(viewer, outline));
    let lasso = viewer.map_layers().has_positions.then_some(Lasso { is_on: viewer.is_lassoing, close });
    let ground = Signal::derive_local(move || viewer.ground());
    view! {
        <Stage camera=viewer.camera layer noun="spot" untitled describe failure=viewer.failure ground lasso>
            {move || overlay::outlines(viewer)}
        </Stage>
    }
}

#[component]
fn Pooling(viewer: Viewer, layer: LayerMemo) -> impl IntoView {
    let is_pooled = move || {
        layer.get().and_then(|layer| layer.pool_width(&viewer.map_layers().map, viewer.camera.frame().zoom)).is_some()
    };
    view! { <Show when=is_pooled><p class="hint centred">{POOLED} " Zoom in for single spots."</p></Show> }
}
