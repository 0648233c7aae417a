//! What the parts of the viewer share: the user's choices, and what follows from them.

use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Memory;
use crate::jobs::DrawnRegion;
use crate::jobs::{DEFAULT_OPACITY, GeneLevels, Layers, Look, MapResult, Subject};
use crate::ui::messages::Failure;
use crate::ui::spatial::state::State;
use crate::ui::stage::draw::Tissue;
use crate::ui::stage::{Camera, LayerMemo, layer_memo};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    One,
    Gallery,
    Dominant,
    Pies,
    Gene,
    Fit,
}

#[derive(Clone, PartialEq)]
pub enum GeneState {
    NoneChosen,
    Reading(String),
    Read(Arc<GeneLevels>),
    Failed(String),
}

#[derive(Clone, Copy)]
pub struct Viewer {
    pub state: State,
    map_layers: StoredValue<Arc<Layers>>,
    pub camera: Camera,
    pub element: NodeRef<Div>,
    tissue: RwSignal<Option<Tissue>, LocalStorage>,
    pub mode: RwSignal<Mode>,
    /// The type, or the part of Others, that [`Mode::One`] shows.
    pub chosen: RwSignal<Subject>,
    pub gene: RwSignal<GeneState>,
    pub look: RwSignal<Look>,
    pub opacity: RwSignal<f32>,
    pub shows_tissue: RwSignal<bool>,
    pub shows_truth: RwSignal<bool>,
    /// Whether a drag draws a region, in place of moving the map.
    pub is_lassoing: RwSignal<bool>,
    /// The place of the region whose make-up is shown.
    pub region: RwSignal<Option<usize>>,
    /// Why the latest lasso made no region.
    pub lasso_note: RwSignal<Option<&'static str>>,
    pub failure: Failure,
}

impl Viewer {
    pub fn new(result: Arc<MapResult>) -> Self {
        let state = State::current();
        let title = state.results.with_untracked(|slides| {
            let own = slides.iter().find(|slide| slide.outcome.as_ref().is_ok_and(|own| Arc::ptr_eq(own, &result)));
            own.filter(|_| slides.len() > 1).map(|slide| slide.title.clone())
        });
        let map_layers = Arc::new(Layers::new(result).titled(title));
        let viewer = Self {
            state,
            map_layers: StoredValue::new(Arc::clone(&map_layers)),
            camera: Camera::new(Arc::clone(&map_layers.map)),
            element: NodeRef::new(),
            tissue: RwSignal::new_local(None),
            mode: RwSignal::new(Mode::One),
            chosen: RwSignal::new(Subject::Type(0)),
            gene: RwSignal::new(GeneState::NoneChosen),
            look: RwSignal::default(),
            opacity: RwSignal::new(DEFAULT_OPACITY),
            shows_tissue: RwSignal::new(true),
            shows_truth: RwSignal::new(map_layers.is_simulated()),
            is_lassoing: RwSignal::default(),
            region: RwSignal::default(),
            lasso_note: RwSignal::default(),
            failure: Failure::default(),
        };
        spawn_local(async move {
            let Some(image) = map_layers.image() else { return };
            viewer.failure.report(Tissue::decode(image).await.map(|tissue| _ = viewer.tissue.try_set(Some(tissue))));
        });
        expect_context::<Memory>().attach(viewer);
        viewer
    }

    pub fn map_layers(self) -> Arc<Layers> {
        self.map_layers.get_value()
    }

    /// What the large map shows. The gallery keeps it ready behind itself.
    pub fn subject(self) -> Option<Subject> {
        match self.mode.get() {
            Mode::One | Mode::Gallery => Some(self.chosen.get()),
            Mode::Dominant => Some(Subject::Dominant),
            Mode::Pies => Some(Subject::Pies),
            Mode::Fit => Some(Subject::Fit),
            Mode::Gene => match self.gene.get() {
                GeneState::Read(levels) => Some(Subject::Gene(levels)),
                _ => None,
            },
        }
    }

    /// What a second map shows beside the first, in the simulated example.
    pub fn truth(self) -> Option<Subject> {
        match self.subject()? {
            Subject::Type(index) if self.shows_truth.get() => Some(Subject::Truth(index)),
            _ => None,
        }
    }

    pub fn layer(self, subject: Memo<Option<Subject>>) -> LayerMemo {
        layer_memo(move || Some(self.map_layers().layer(&subject.get()?, &self.look.read())))
    }

    /// Whether types have colours of their own, and can be set aside.
    pub fn shows_mixture(self) -> bool {
        matches!(self.mode.get(), Mode::Dominant | Mode::Pies)
    }

    /// The image to draw, and the opacity of the spots over it.
    pub fn ground(self) -> (Option<Tissue>, f32) {
        let tissue = self.tissue.get().filter(|_| self.shows_tissue.get());
        let opacity = if tissue.is_some() { self.opacity.get() } else { 1.0 };
        (tissue, opacity)
    }

    pub fn show(self, subject: Subject) {
        self.chosen.set(subject);
        self.mode.set(Mode::One);
    }

    pub fn show_gene(self, name: String) {
        let (reading, map_layers) = (GeneState::Reading(name.clone()), self.map_layers());
        self.mode.set(Mode::Gene);
        self.gene.set(reading.clone());
        spawn_local(async move {
            let values = self.state.gene_values(&map_layers.result, &name).await;
            // The user may have moved on to another gene, or to another result.
            if self.gene.try_get_untracked() == Some(reading) {
                self.gene.set(
                    values.map_or_else(GeneState::Failed, |values| GeneState::Read(GeneLevels { name, values }.into())),
                );
            }
        });
    }

    /// For a choice made far from the map, or one that changes the viewer's height.
    pub fn bring_into_view(self) {
        let Some(element) = self.element.get_untracked() else { return };
        if element.get_bounding_client_rect().top() < 0.0 {
            element.scroll_into_view();
        }
    }

    pub fn with_regions<T>(self, read: impl FnOnce(&[DrawnRegion]) -> T) -> T {
        self.state.with_drawn_regions(&self.map_layers().result, read)
    }
}
