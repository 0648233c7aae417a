//! What the parts of the viewer share: the user's choices, and what follows from them.

use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;

use super::Memory;
use super::draw::Tissue;
use crate::jobs::{Atlas, DEFAULT_OPACITY, Download, GeneLevels, Look, MapResult, Subject};
use crate::plot::map::{Area, Frame, Layer, Point, View};
use crate::ui::browser;
use crate::ui::state::{DrawnRegion, State};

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

/// `None` where there is nothing to show yet.
pub type LayerMemo = Memo<Option<Arc<Layer>>>;

#[derive(Clone, Copy)]
pub struct Viewer {
    pub state: State,
    atlas: StoredValue<Arc<Atlas>>,
    pub element: NodeRef<Div>,
    tissue: RwSignal<Option<Tissue>, LocalStorage>,
    pub mode: RwSignal<Mode>,
    /// The type, or the part of Others, that [`Mode::One`] shows.
    pub chosen: RwSignal<Subject>,
    pub gene: RwSignal<GeneState>,
    pub look: RwSignal<Look>,
    pub opacity: RwSignal<f32>,
    pub spot_size: RwSignal<f32>,
    pub shows_tissue: RwSignal<bool>,
    pub shows_truth: RwSignal<bool>,
    pub view: RwSignal<View>,
    /// Of a large map, in the page's pixels.
    pub size: RwSignal<[f32; 2]>,
    pub hovered: RwSignal<Option<usize>>,
    /// Whether a drag draws a region, in place of moving the map.
    pub is_lassoing: RwSignal<bool>,
    /// The place of the region whose make-up is shown.
    pub region: RwSignal<Option<usize>>,
    /// Why the latest lasso made no region.
    pub lasso_note: RwSignal<Option<&'static str>>,
    pub failure: RwSignal<Option<String>>,
}

impl Viewer {
    pub fn new(result: Arc<MapResult>) -> Self {
        let state = State::current();
        let title = state.results.with_untracked(|slides| {
            let own = slides.iter().find(|slide| slide.outcome.as_ref().is_ok_and(|own| Arc::ptr_eq(own, &result)));
            own.filter(|_| slides.len() > 1).map(|slide| slide.title.clone())
        });
        let atlas = Arc::new(Atlas::new(result).titled(title));
        let viewer = Self {
            state,
            atlas: StoredValue::new(Arc::clone(&atlas)),
            element: NodeRef::new(),
            tissue: RwSignal::new_local(None),
            mode: RwSignal::new(Mode::One),
            chosen: RwSignal::new(Subject::Type(0)),
            gene: RwSignal::new(GeneState::NoneChosen),
            look: RwSignal::default(),
            opacity: RwSignal::new(DEFAULT_OPACITY),
            spot_size: RwSignal::new(1.0),
            shows_tissue: RwSignal::new(true),
            shows_truth: RwSignal::new(atlas.is_simulated()),
            view: RwSignal::new(View::whole(&atlas.map)),
            size: RwSignal::new([600.0; 2]),
            hovered: RwSignal::default(),
            is_lassoing: RwSignal::default(),
            region: RwSignal::default(),
            lasso_note: RwSignal::default(),
            failure: RwSignal::default(),
        };
        spawn_local(async move {
            let Some(image) = atlas.image() else { return };
            viewer.report(Tissue::decode(image).await.map(|tissue| _ = viewer.tissue.try_set(Some(tissue))));
        });
        expect_context::<Memory>().attach(viewer);
        viewer
    }

    pub fn atlas(self) -> Arc<Atlas> {
        self.atlas.get_value()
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
        let layer = move |_: Option<&_>| Some(Arc::new(self.atlas().layer(&subject.get()?, &self.look.read())));
        Memo::new_with_compare(layer, |_, _| true)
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

    pub fn frame(self) -> Frame {
        self.view.get().frame(&self.atlas().map, self.size.get())
    }

    /// The part of the slide that shows.
    pub fn area(self) -> Area {
        self.view.get().area(&self.atlas().map, self.size.get())
    }

    pub fn middle(self) -> Point {
        self.size.get().map(|length| length / 2.0)
    }

    /// See [`View::moved`].
    pub fn move_view(self, drag: [Point; 2], factor: f32) {
        self.view.set(self.view.get().moved(&self.atlas().map, self.size.get(), drag, factor));
    }

    pub fn is_whole(self) -> bool {
        self.view.get() == View::whole(&self.atlas().map)
    }

    pub fn reset_view(self) {
        self.view.set(View::whole(&self.atlas().map));
    }

    pub fn show(self, subject: Subject) {
        self.chosen.set(subject);
        self.mode.set(Mode::One);
    }

    pub fn show_gene(self, name: String) {
        let (reading, atlas) = (GeneState::Reading(name.clone()), self.atlas());
        self.mode.set(Mode::Gene);
        self.gene.set(reading.clone());
        spawn_local(async move {
            let values = self.state.gene_values(&atlas.result, &name).await;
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
        self.state.with_drawn_regions(&self.atlas().result, read)
    }

    pub fn save(self, file: &Download) {
        let blob = browser::blob(&file.bytes, "application/octet-stream");
        self.report(blob.and_then(|blob| browser::save(&blob, &file.name)));
    }

    pub fn report(self, outcome: Result<(), JsValue>) {
        if let Err(error) = outcome {
            self.failure.try_set(Some(format!("The browser could not do that: {}.", browser::describe(&error))));
        }
    }
}
