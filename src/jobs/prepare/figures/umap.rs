//! The UMAP of a result, in every colouring.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

use super::charts::EXPRESSION;
use crate::data::text;
use crate::jobs::{GeneLevels, PrepareResult};
use crate::plot::map::{Figure, Key, Layer, PlaceName, SpotMap};
use crate::plot::{ColourScale, MUTED, Ramp};
use crate::prepare::Grouping;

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

pub struct CellAtlas<R = Arc<PrepareResult>> {
    pub result: R,
    pub map: Arc<SpotMap>,
}

impl PrepareResult {
    /// Whether each group lies in a place of its own, where its name can stand. Batches, say, should not.
    pub fn has_places(grouping: &str) -> bool {
        [Self::CELL_TYPE, Self::CLUSTER, Self::STEM_CLUSTER].contains(&grouping)
    }
}

impl<R: Deref<Target = PrepareResult>> CellAtlas<R> {
    pub fn new(result: R) -> Self {
        // On a map y runs down, and in a plot up.
        let map = SpotMap::new(result.umap.iter().map(|&[x, y]| [x, -y]).collect());
        let in_rows = || SpotMap::in_rows(&Vec::from_iter(0..result.umap.len().max(1))).expect("there is a spot");
        Self { map: map.unwrap_or_else(in_rows).into(), result }
    }

    /// For the next result. It shares this one's map if it has the same cells in the same places.
    pub fn followed_by(&self, result: R) -> Self {
        let (old, new) = (&*self.result, &*result);
        let is_same =
            old.umap == new.umap && old.cells == new.cells && old.request.setup.samples == new.request.setup.samples;
        if is_same { Self { result, map: Arc::clone(&self.map) } } else { Self::new(result) }
    }

    /// Each cell's value, for a colouring that has one.
    pub fn values<'a>(&'a self, colouring: &'a Colouring) -> Option<&'a [f32]> {
        match colouring {
            Colouring::Groups(_) => None,
            Colouring::Score(title) => Some(&self.result.score(title)?.values),
            Colouring::Gene(gene) => Some(&gene.values),
        }
    }

    /// `None` if the result has no such grouping or score.
    pub fn layer(&self, colouring: &Colouring, look: &CellLook) -> Option<Layer> {
        let (title, measure, scale) = match colouring {
            Colouring::Groups(title) => return Some(self.groups(self.result.grouping(title)?, look)),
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
        let keys = grouping.labels.iter().zip(self.result.colours(grouping)).map(key).collect();
        let mut layer = Layer::groups(grouping.title.clone(), keys, &grouping.codes);
        if PrepareResult::has_places(&grouping.title) && !look.hides_names {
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
        let simulated = self.result.is_simulated().then(|| "Simulated data.".to_owned());
        let source = format!("UMAP of {}; Unblend.", text::count(self.result.umap.len(), "cell"));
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
