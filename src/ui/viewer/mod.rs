//! The viewer: a result's maps, to move about in, to read values from and to draw regions on.

mod controls;
mod draw;
mod export;
mod gallery;
mod genes;
mod gestures;
mod legend;
mod make_up;
mod memory;
mod model;
mod others;
mod overlay;
mod regions;
mod stage;

use leptos::prelude::*;

use crate::plot::map::POOLED;
pub use memory::Memory;
pub use model::Viewer;
use model::{LayerMemo, Mode};
pub use others::Others;
use stage::Stage;

#[component]
pub fn Maps(viewer: Viewer) -> impl IntoView {
    let is_in = move |mode| Memo::new(move |_| viewer.mode.get() == mode);
    let (is_gallery, is_gene) = (is_in(Mode::Gallery), is_in(Mode::Gene));
    let (subject, truth) = (Memo::new(move |_| viewer.subject()), Memo::new(move |_| viewer.truth()));
    let (layer, has_truth) = (viewer.layer(subject), Memo::new(move |_| truth.read().is_some()));
    let atlas = viewer.atlas();
    view! {
        <div class="viewer" class:wide=is_gallery node_ref=viewer.element>
            <controls::Modes viewer/>
            <div class="viewer-main">
                <Show when=move || is_gene.get()><genes::GeneSearch viewer/></Show>
                <Show when=move || is_gallery.get()><gallery::Gallery viewer/></Show>
                // Hidden and not removed, so that it keeps its WebGL context and its textures.
                <div hidden=is_gallery>
                    <controls::Tools viewer/>
                    <div class="stages">
                        <Stage viewer subject layer/>
                        <Show when=move || has_truth.get()><Stage viewer subject=truth layer=viewer.layer(truth)/></Show>
                    </div>
                    {move || layer.get().map(|layer| legend::full(&layer.legend))}
                    <Pooling viewer layer/>
                </div>
                {atlas.placing().map(|note| view! { <p class="hint centred">{note}</p> })}
                <controls::Style viewer/>
                <export::Export viewer/>
            </div>
            <div class="viewer-side" hidden=is_gallery>
                {atlas.has_positions.then(|| view! { <regions::Regions viewer/> })}
                <make_up::MakeUp viewer/>
            </div>
        </div>
    }
}

#[component]
fn Pooling(viewer: Viewer, layer: LayerMemo) -> impl IntoView {
    let is_pooled =
        move || layer.get().and_then(|layer| layer.pool_width(&viewer.atlas().map, viewer.frame().zoom)).is_some();
    view! { <Show when=is_pooled><p class="hint centred">{POOLED} " Zoom in for single spots."</p></Show> }
}
