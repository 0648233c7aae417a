//! The UMAP of a result's cells, for every workflow that has one.

mod groups;
mod levels;
mod umap;

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;

use super::line::Line;
use crate::jobs::{CellLayers, CellView, GeneLevels, Request};
pub use levels::Levels;
pub use umap::{MapChoices, Shown, Umap};

/// What the views of one UMAP share. Later results of the same cells keep it.
#[derive(Clone, Copy)]
pub struct CellMap {
    line: Line,
    cell_layers: Memo<Arc<CellLayers>>,
    choices: MapChoices,
    /// Makes the request for some genes' levels, unless these cells have been replaced.
    request_genes: Callback<Vec<String>, Option<Request>>,
    levels: StoredValue<BTreeMap<String, Arc<GeneLevels>>>,
    viewer: NodeRef<Div>,
}

impl CellMap {
    pub fn new(
        cell_layers: impl Fn() -> CellLayers + Send + Sync + 'static,
        choices: MapChoices,
        request_genes: impl Fn(Vec<String>) -> Option<Request> + Send + Sync + 'static,
    ) -> Self {
        Self {
            line: Line::current(),
            cell_layers: Memo::new_with_compare(move |_| Arc::new(cell_layers()), |_, _| true),
            choices,
            request_genes: Callback::new(request_genes),
            levels: StoredValue::default(),
            viewer: NodeRef::new(),
        }
    }

    /// A part of the cells, which tells of a change only when that part changes.
    fn part<T: PartialEq + Send + Sync + 'static>(
        self,
        read: impl Fn(&CellView) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        Memo::new(move |_| read(self.cell_layers.get().cells()))
    }

    /// Also scrolls up to the UMAP.
    pub fn show(self, shown: Shown) {
        self.choices.shown.set(shown);
        let Some(viewer) = self.viewer.get_untracked() else { return };
        if viewer.get_bounding_client_rect().top() < 0.0 {
            viewer.scroll_into_view();
        }
    }
}
