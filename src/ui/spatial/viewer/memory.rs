//! Carries the user's choices from one result to the next, so that slides and runs can be compared.

use leptos::prelude::*;

use super::model::{GeneState, Mode, Viewer};
use crate::jobs::Look;

/// Types and genes go by name, since another result may list them differently or lack them.
#[derive(Clone)]
struct Choices {
    mode: Mode,
    chosen: String,
    gene: Option<String>,
    look: Look,
    set_aside: Vec<String>,
    opacity: f32,
    spot_size: f32,
    shows_tissue: bool,
}

/// One for the page.
#[derive(Clone, Copy, Default)]
pub struct Memory(StoredValue<Option<Choices>>);

impl Memory {
    /// Gives a new viewer the choices made so far, and keeps its own from then on.
    pub(super) fn attach(self, viewer: Viewer) {
        if let Some(choices) = self.0.get_value() {
            restore(viewer, choices);
        }
        Effect::new(move || self.0.set_value(Some(choices(viewer))));
    }
}

fn choices(viewer: Viewer) -> Choices {
    let (map_layers, look) = (viewer.map_layers(), viewer.look.get());
    Choices {
        mode: viewer.mode.get(),
        chosen: map_layers.name(&viewer.chosen.read()),
        gene: match &*viewer.gene.read() {
            GeneState::Reading(name) => Some(name.clone()),
            GeneState::Read(levels) => Some(levels.name.clone()),
            GeneState::NoneChosen | GeneState::Failed(_) => None,
        },
        set_aside: look.set_aside.iter().map(|&index| map_layers.result.types[index].clone()).collect(),
        look,
        opacity: viewer.opacity.get(),
        spot_size: viewer.camera.spot_size.get(),
        shows_tissue: viewer.shows_tissue.get(),
    }
}

fn restore(viewer: Viewer, choices: Choices) {
    let map_layers = viewer.map_layers();
    let result = &map_layers.result;
    if let Some(subject) =
        map_layers.types().chain(map_layers.parts()).find(|subject| map_layers.name(subject) == choices.chosen)
    {
        viewer.chosen.set(subject);
    }
    if choices.mode != Mode::Fit || !result.fit.is_empty() {
        viewer.mode.set(choices.mode);
    }
    if let Some(gene) = choices.gene.filter(|_| choices.mode == Mode::Gene) {
        viewer.show_gene(gene);
    }
    let set_aside = (0..result.types.len()).filter(|&index| choices.set_aside.contains(&result.types[index]));
    viewer.look.set(Look { set_aside: set_aside.collect(), ..choices.look });
    viewer.opacity.set(choices.opacity);
    viewer.camera.spot_size.set(choices.spot_size);
    viewer.shows_tissue.set(choices.shows_tissue);
}
