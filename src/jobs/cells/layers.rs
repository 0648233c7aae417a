//! The UMAP of a result, in every colouring.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::{CellView, Grouping};
use crate::data::text;
use crate::jobs::{self, GeneLevels};
use crate::plot::map::{Figure, Key, Layer, PlaceName, SpotMap};
use crate::plot::{ColourScale, MUTED, Ramp};

pub const EXPRESSION: &str = "Expression: ln(1 + counts per 10,000)";

/// Groupings and scores go by their titles, which hold from one result to the next.
#[derive(Clone, Debug, PartialEq)]
pub enum Colouring {
    Groups(String),
    Score(String),
    Gene(Arc<GeneLevels>),
}

/// The user's choices of colour.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CellLook {
    pub ramp: Ramp,
    /// The labels of the groups that are drawn pale.
    pub set_aside: BTreeSet<String>,
    pub hides_names: bool,
}

/// A result that has a UMAP.
pub trait HasCells: Send + Sync {
    fn cells(&self) -> &CellView;
}

impl HasCells for CellView {
    fn cells(&self) -> &Self {
        self
    }
}

pub struct CellLayers<R: ?Sized = dyn HasCells> {
    pub result: Arc<R>,
    pub map: Arc<SpotMap>,
}

impl<R: HasCells + 'static> CellLayers<R> {
    pub fn new(result: Arc<R>) -> Self {
        // On a map y runs down, and in a plot up.
        let umap = &result.cells().umap;
        let map = SpotMap::new(umap.iter().map(|&[x, y]| [x, -y]).collect());
        let in_rows = || SpotMap::in_rows(&Vec::from_iter(0..umap.len().max(1))).expect("there is a spot");
        Self { map: map.unwrap_or_else(in_rows).into(), result }
    }

    /// For the next result. It shares this one's map if it has the same cells in the same places.
    pub fn followed_by(&self, result: Arc<R>) -> Self {
        let (old, new) = (self.cells(), result.cells());
        let is_same = old.umap == new.umap && old.names == new.names && old.genes == new.genes;
        if is_same { Self { result, map: Arc::clone(&self.map) } } else { Self::new(result) }
    }

    /// The same, for views that serve any workflow.
    pub fn of_any_workflow(&self) -> CellLayers {
        CellLayers { result: self.result.clone(), map: Arc::clone(&self.map) }
    }
}

impl<R: HasCells + ?Sized> CellLayers<R> {
    pub fn cells(&self) -> &CellView {
        self.result.cells()
    }

    /// `None` if the result has no such grouping or score.
    pub fn plain_figure(&self, name: &str, colouring: &Colouring) -> Option<jobs::Figure> {
        let layers = [self.layer(colouring, &CellLook::default())?];
        Some(jobs::Figure { name: name.into(), title: layers[0].title.clone(), svg: self.figure(&layers).svg() })
    }

    /// Each cell's value, for a colouring that has one.
    pub fn values<'a>(&'a self, colouring: &'a Colouring) -> Option<&'a [f32]> {
        match colouring {
            Colouring::Groups(_) => None,
            Colouring::Score(title) => Some(&self.cells().score(title)?.values),
            Colouring::Gene(gene) => Some(&gene.values),
        }
    }

    /// `None` if the result has no such grouping or score.
    pub fn layer(&self, colouring: &Colouring, look: &CellLook) -> Option<Layer> {
        let (title, measure, scale) = match colouring {
            Colouring::Groups(title) => return Some(self.groups(self.cells().grouping(title)?, look)),
            Colouring::Score(title) => (title, "", ColourScale::for_score(self.values(colouring)?)),
            Colouring::Gene(gene) => (&gene.name, EXPRESSION, ColourScale::for_expression(&gene.values)),
        };
        Some(Layer::values(title.clone(), measure.into(), self.values(colouring)?, scale, look.ramp))
    }

    fn groups(&self, grouping: &Grouping, look: &CellLook) -> Layer {
        let key = |(name, colour): (&String, _)| Key {
            name: name.clone(),
            colour: if look.set_aside.contains(name) { MUTED } else { colour },
        };
        let keys = grouping.labels.iter().zip(grouping.colours.iter().copied()).map(key).collect();
        let mut layer = Layer::groups(grouping.title.clone(), keys, &grouping.codes);
        if grouping.has_places && !look.hides_names {
            let places = Vec::from_iter((0..grouping.codes.len()).map(|cell| self.map.position(cell)));
            let mut groups = Vec::from_iter(grouping.labels.iter().zip(grouping.groups().split(&places)));
            groups.retain(|(name, _)| !look.set_aside.contains(*name));
            groups.sort_by_key(|(_, members)| Reverse(members.len()));
            layer.names = groups.into_iter().filter_map(|(name, members)| PlaceName::amid(name, members)).collect();
        }
        layer
    }

    /// Of all the cells. The caller may change any field.
    pub fn figure<'a>(&'a self, layers: &'a [Layer]) -> Figure<'a> {
        let simulated = self.cells().is_simulated.then(|| "Simulated data.".to_owned());
        let source = format!("UMAP of {}; Unblend.", text::count(self.cells().umap.len(), "cell"));
        Figure {
            map: &self.map,
            area: self.map.area,
            image: None,
            layers,
            regions: Vec::new(),
            notes: simulated.into_iter().chain([source]).collect(),
            opacity: 1.0,
            spot_size: 1.0,
        }
    }
}
