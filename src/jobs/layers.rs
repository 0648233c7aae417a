//! Every map that can be drawn of one result. The page's viewer and the command's figures share it.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

use super::MapResult;
use crate::data::{OTHERS, Region, TissueImage, genes, text};
use crate::plot::map::{Figure, Key, Layer, Mixture, SpotMap};
use crate::plot::{ColourScale, MUTED, Ramp, Rgb, Unit, palette, type_colours};
use crate::spatial::Shares;

/// Low enough that the tissue shows through.
pub const DEFAULT_OPACITY: f32 = 0.9;

/// One gene in each spot or cell: scaled to 10,000 counts, then log1p.
#[derive(Debug)]
pub struct GeneLevels {
    pub name: String,
    pub values: Vec<f32>,
}

/// Within one result, the name decides the values.
impl PartialEq for GeneLevels {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// What a map shows.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Type(usize),
    /// A type's true fractions, in the simulated example.
    Truth(usize),
    /// A part of `Others`.
    Part(usize),
    Fit,
    Gene(Arc<GeneLevels>),
    Dominant,
    Pies,
}

/// The user's choices of colour.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    pub ramp: Ramp,
    /// Scales run from 0 to 1, in place of spanning each map's values.
    pub whole_scale: bool,
    /// The types that pies and the map of the dominant type leave out.
    pub set_aside: BTreeSet<usize>,
}

pub struct Layers<R = Arc<MapResult>> {
    pub result: R,
    /// What tells the slide from the others of its run, if there are any.
    pub title: Option<String>,
    pub map: Arc<SpotMap>,
    /// If not, the spots lie in rows, sorted by their dominant type.
    pub has_positions: bool,
    /// Of each type.
    pub colours: Vec<Rgb>,
    /// Where each name starts in the result's `spots`, and where the last ends.
    name_starts: Vec<usize>,
}

/// The genes that hold `query`, whatever the case: itself, those that start with it, the rest.
pub fn find_genes<'a>(names: &'a [String], query: &str) -> Vec<&'a str> {
    let query = genes::key(query.trim());
    let rank = |name: &str| {
        let key = genes::key(name);
        key.find(&query).map(|at| (at > 0, key.len() > query.len()))
    };
    let mut found = Vec::from_iter(names.iter().filter_map(|name| Some((rank(name)?, name.as_str()))));
    found.sort_by_key(|&(rank, _)| rank);
    found.into_iter().map(|(_, name)| name).collect()
}

fn mixture<'a>(result: &'a MapResult, colours: &[Rgb], set_aside: &BTreeSet<usize>) -> Mixture<'a> {
    let colour = |index| if set_aside.contains(&index) { MUTED } else { colours[index] };
    let keys = result.types.iter().enumerate().map(|(index, name)| Key { name: name.clone(), colour: colour(index) });
    Mixture { keys: keys.collect(), columns: (0..result.types.len()).map(|index| result.fractions_of(index)).collect() }
}

fn in_rows(mixture: &Mixture) -> SpotMap {
    let dominant = Vec::from_iter(mixture.dominant().into_iter().map(|best| best.unwrap_or((usize::MAX, 0.0))));
    let mut order = Vec::from_iter(0..dominant.len());
    order.sort_by(|&a, &b| dominant[a].0.cmp(&dominant[b].0).then(dominant[b].1.total_cmp(&dominant[a].1)));
    SpotMap::in_rows(&order).expect("a result has spots")
}

impl<R: Deref<Target = MapResult>> Layers<R> {
    pub fn new(result: R) -> Self {
        let (colours, placed) = (type_colours(&result.types), SpotMap::new(result.positions.clone()));
        let has_positions = placed.is_some();
        let map = placed.unwrap_or_else(|| in_rows(&mixture(&result, &colours, &BTreeSet::new()))).into();
        let name_starts = [0].into_iter().chain(result.spots.match_indices('\n').map(|(end, _)| end + 1)).collect();
        Self { result, title: None, map, has_positions, colours, name_starts }
    }

    pub fn titled(self, title: Option<String>) -> Self {
        Self { title, ..self }
    }

    pub fn spot_name(&self, spot: usize) -> &str {
        &self.result.spots[self.name_starts[spot]..self.name_starts[spot + 1] - 1]
    }

    pub fn image(&self) -> Option<&TissueImage> {
        self.result.image.as_ref().filter(|_| self.has_positions)
    }

    pub fn is_simulated(&self) -> bool {
        self.result.truth_of(0).is_some()
    }

    /// The place of `Others` among the types, unless the method has none.
    pub fn others(&self) -> Option<usize> {
        self.result.types.iter().position(|name| name == OTHERS)
    }

    pub fn types(&self) -> impl Iterator<Item = Subject> + use<R> {
        (0..self.result.types.len()).map(Subject::Type)
    }

    /// The parts of `Others`. A lone part is `Others` itself, and so is left out.
    pub fn parts(&self) -> impl Iterator<Item = Subject> + use<R> {
        let count = self.result.parts.len();
        (0..if count > 1 { count } else { 0 }).map(Subject::Part)
    }

    pub fn find_genes(&self, query: &str) -> Vec<&str> {
        find_genes(&self.result.genes, query)
    }

    pub fn name(&self, subject: &Subject) -> String {
        match subject {
            Subject::Type(index) => self.result.types[*index].clone(),
            Subject::Truth(index) => format!("{}, true", self.result.types[*index]),
            Subject::Part(index) => self.result.parts[*index].name.clone(),
            Subject::Fit => "Fit".into(),
            Subject::Gene(gene) => gene.name.clone(),
            Subject::Dominant => "Dominant type".into(),
            Subject::Pies => "Make-up of each spot".into(),
        }
    }

    /// Each spot's value, for a subject that has one.
    pub fn values<'a>(&'a self, subject: &'a Subject) -> Option<(&'a [f32], Unit)> {
        match subject {
            Subject::Type(index) => Some((self.result.fractions_of(*index), Unit::Percent)),
            Subject::Truth(index) => Some((self.result.truth_of(*index)?, Unit::Percent)),
            Subject::Part(index) => Some((&self.result.parts[*index].fractions, Unit::Percent)),
            Subject::Fit => Some((&self.result.fit, Unit::Plain)),
            Subject::Gene(gene) => Some((&gene.values, Unit::Plain)),
            Subject::Dominant | Subject::Pies => None,
        }
    }

    /// "cells" or "RNA".
    pub fn share_of(&self) -> &'static str {
        match self.result.shares {
            Shares::Cells => "cells",
            Shares::Rna => "RNA",
        }
    }

    fn measure(&self, subject: &Subject, look: &Look) -> String {
        let of = self.share_of();
        match subject {
            Subject::Pies if !look.set_aside.is_empty() => format!("Share of the {of} of these types alone"),
            Subject::Type(_) | Subject::Part(_) | Subject::Pies => format!("Share of the spot's {of}"),
            Subject::Truth(_) => "True share of the spot".into(),
            Subject::Fit => "How well the fit reproduces the spot's counts (1 is best)".into(),
            Subject::Gene(_) => "Expression: ln(1 + counts per 10,000)".into(),
            Subject::Dominant if look.set_aside.is_empty() => format!("The type with most of the spot's {of}"),
            Subject::Dominant => format!("Of these types, the one with most of the spot's {of}"),
        }
    }

    pub fn layer(&self, subject: &Subject, look: &Look) -> Layer {
        let (mut title, measure) = (self.name(subject), self.measure(subject, look));
        let Some((values, unit)) = self.values(subject) else {
            let mixture = mixture(&self.result, &self.colours, &look.set_aside);
            let draw = if *subject == Subject::Pies { Layer::pies } else { Layer::dominant };
            return draw(title, measure, &mixture);
        };
        let scale = match *subject {
            Subject::Gene(_) => ColourScale::for_expression(values),
            _ if look.whole_scale => ColourScale::whole(unit),
            // An estimate and its truth share a scale, so that they can be compared.
            Subject::Type(index) | Subject::Truth(index) => {
                let both =
                    self.result.fractions_of(index).iter().chain(self.result.truth_of(index).unwrap_or_default());
                ColourScale::spanning(both.copied(), unit)
            }
            _ => ColourScale::spanning(values.iter().copied(), unit),
        };
        if let Subject::Type(index) = *subject
            && let Some(r) = self.result.agreement.get(index)
        {
            title += &format!(", estimated (r = {r:.2})");
        }
        Layer::values(title, measure, values, scale, look.ramp)
    }

    /// What a reader must know about where the spots lie, if anything.
    pub fn placing(&self) -> Option<String> {
        let unplaced = self.result.spot_count() - self.map.placed();
        if !self.has_positions {
            Some("The slide has no positions, so its spots are set out in rows, sorted by dominant type.".into())
        } else {
            (unplaced > 0).then(|| format!("The map leaves out {} without a position.", text::count(unplaced, "spot")))
        }
    }

    /// The slide, coloured by regions that do not overlap.
    pub fn regions_figure(&self, title: &str, regions: &[Region]) -> super::Figure {
        let mut codes = vec![u16::MAX; self.result.spot_count()];
        regions.iter().zip(0..).for_each(|(region, code)| region.spots.iter().for_each(|&spot| codes[spot] = code));
        let keys = regions
            .iter()
            .zip(palette(regions.len()))
            .map(|(region, colour)| Key { name: region.name.clone(), colour });
        let layers = [Layer::groups(title.into(), keys.collect(), &codes)];
        super::Figure { name: "regions".into(), title: title.into(), svg: self.figure(&layers).svg() }
    }

    /// Of the whole slide over its image. The caller may change any field.
    pub fn figure<'a>(&'a self, layers: &'a [Layer]) -> Figure<'a> {
        let simulated = self.is_simulated().then(|| "Simulated data.".to_owned());
        // A figure travels, and the folders of the user's computer should not go with it.
        let file = self.result.slide.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default();
        let source =
            format!("{}; Unblend, {}.", self.title.as_deref().unwrap_or(file), self.result.settings.method.title());
        Figure {
            map: &self.map,
            area: self.map.area,
            image: self.image(),
            layers,
            regions: Vec::new(),
            notes: [simulated, Some(source), self.placing()].into_iter().flatten().collect(),
            opacity: DEFAULT_OPACITY,
            spot_size: 1.0,
        }
    }
}
