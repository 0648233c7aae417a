//! The UMAP, coloured by a grouping, a score or a gene.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use leptos::prelude::*;

use super::CellMap;
use super::groups::GroupTable;
use super::levels::Levels;
use crate::data::text;
use crate::jobs::{CellLayers, CellLook, Colouring};
use crate::plot::Ramp;
use crate::plot::map::Figure;
use crate::ui::gene_search::{self, GeneSearch};
use crate::ui::messages::Failure;
use crate::ui::stage::{Camera, RampChoice, SaveMap, Stage, Tools, layer_memo, legend, slider, tick};

/// By its title or name.
#[derive(Clone, PartialEq)]
pub enum Shown {
    Groups(String),
    Score(String),
    Gene(String),
}

/// They outlive a new run.
#[derive(Clone, Copy)]
pub struct MapChoices {
    /// While a result lacks it, that result's main grouping is shown.
    pub(super) shown: RwSignal<Shown>,
    /// The labels that are drawn pale, by grouping.
    pub(super) set_aside: RwSignal<BTreeMap<String, BTreeSet<String>>>,
    ramp: RwSignal<Ramp>,
    shows_names: RwSignal<bool>,
}

impl Default for MapChoices {
    fn default() -> Self {
        let shown = RwSignal::new(Shown::Groups(String::new()));
        Self { shown, set_aside: RwSignal::default(), ramp: RwSignal::default(), shows_names: RwSignal::new(true) }
    }
}

impl CellMap {
    fn shows_gene(self, gene: &str) -> bool {
        matches!(&*self.choices.shown.read(), Shown::Gene(name) if name == gene)
    }

    /// A button that colours the UMAP by the gene.
    pub fn gene_button(self, name: String) -> impl IntoView {
        gene_search::gene_button(name, move |name| self.shows_gene(name), move |name| self.show(Shown::Gene(name)))
    }
}

/// With about as many digits as mean something.
pub fn amount(value: f32) -> String {
    match value.abs() {
        _ if value.is_nan() => "no value".into(),
        100.0.. => text::number(value.round() as u64),
        0.1.. | 0.0 => format!("{value:.2}"),
        _ => format!("{value:.3}"),
    }
}

fn describe(cell_layers: &CellLayers, colouring: Option<Colouring>, cell: usize) -> AnyView {
    let result = cell_layers.cells();
    let label = |title: &str| {
        let grouping = result.grouping(title)?;
        Some((title.to_owned(), grouping.labels.get(usize::from(*grouping.codes.get(cell)?))?.clone()))
    };
    let value = |title: &str| Some((title.to_owned(), amount(*cell_layers.values(colouring.as_ref()?)?.get(cell)?)));
    let shown = colouring.as_ref().and_then(|colouring| match colouring {
        Colouring::Groups(title) => label(title),
        Colouring::Score(title) => value(title),
        Colouring::Gene(gene) => value(&gene.name),
    });
    let usual = result.groupings.iter().take(2).map(|grouping| label(&grouping.title)).filter(|line| *line != shown);
    let lines = [shown.clone()].into_iter().chain(usual).flatten();
    let lines = lines.map(
        |(title, value)| view! { <div>{text::excerpt(&title)} ": " <strong>{text::excerpt(&value)}</strong></div> },
    );
    view! { <div class="hint">{result.names.split('\n').nth(cell).map(text::excerpt)}</div>{lines.collect_view()} }
        .into_any()
}

#[component]
pub fn Umap(
    map: CellMap,
    /// Genes to offer, best first.
    #[prop(optional)]
    markers: Vec<String>,
) -> impl IntoView {
    let (choices, first, failure) = (map.choices, map.cell_layers.get_untracked(), Failure::default());
    let camera = Camera::new(Arc::clone(&first.map));
    let shown = map.part(move |result| match choices.shown.get() {
        Shown::Groups(title) if result.grouping(&title).is_some() => Shown::Groups(title),
        Shown::Score(title) if result.score(&title).is_some() => Shown::Score(title),
        Shown::Gene(name) if result.genes.contains(&name) => Shown::Gene(name),
        _ => Shown::Groups(result.groupings[0].title.clone()),
    });
    let gene = Memo::new(move |_| if let Shown::Gene(name) = shown.get() { vec![name] } else { Vec::new() });
    let levels = Levels::of(map, gene);
    let colouring = Memo::new(move |_| match shown.get() {
        Shown::Groups(title) => Some(Colouring::Groups(title)),
        Shown::Score(title) => Some(Colouring::Score(title)),
        Shown::Gene(_) => levels.genes.get().pop().filter(|_| levels.is_current.get()).map(Colouring::Gene),
    });
    let grouping = Memo::new(move |_| if let Shown::Groups(title) = shown.get() { Some(title) } else { None });
    let layer = layer_memo(move || {
        let set_aside =
            grouping.get().and_then(|title| choices.set_aside.read().get(&title).cloned()).unwrap_or_default();
        let look = CellLook { ramp: choices.ramp.get(), set_aside, hides_names: !choices.shows_names.get() };
        map.cell_layers.read().layer(&colouring.get()?, &look)
    });
    let figure = move || {
        let (cell_layers, layer) = (map.cell_layers.get(), layer.get()?);
        let figure = Figure {
            area: camera.area(),
            spot_size: camera.spot_size.get(),
            ..cell_layers.figure(std::slice::from_ref(&*layer))
        };
        Some((format!("UMAP {}", layer.title), figure.svg()))
    };

    let untitled = Signal::derive(move || format!("Reading {}…", gene.read().concat()));
    let describe = Callback::new(move |cell| describe(&map.cell_layers.get(), colouring.get(), cell));
    let suggested = ("Markers:", markers.into_iter().take(4).collect());
    let names = first.cells().genes.clone();
    let has_places = move || {
        grouping
            .get()
            .is_some_and(|title| map.cell_layers.read().cells().grouping(&title).is_some_and(|shown| shown.has_places))
    };
    view! {
        <div class="viewer umap" node_ref=map.viewer>
            <div class="colouring">
                <ColourChoice map shown/>
                <GeneSearch names suggested owner="These cells have" is_on=move |name| map.shows_gene(name)
                    choose=move |name| choices.shown.set(Shown::Gene(name))/>
            </div>
            <div class="viewer-main">
                {levels.trouble()}
                <Tools camera/>
                <div class="stages"><Stage camera layer noun="cell" untitled describe failure/></div>
                {move || layer.get().filter(|layer| layer.legend.bar.is_some()).map(|layer| legend::full(&layer.legend))}
                <div class="style" role="group" aria-label="Style">
                    {slider("Dot size", camera.spot_size, [0.4, 3.0])}
                    <RampChoice first=choices.ramp.get_untracked() choose=move |ramp| choices.ramp.set(ramp) hidden=move || grouping.read().is_some()/>
                    <span hidden=move || !has_places()>{tick("Names on the map", choices.shows_names)}</span>
                </div>
                <SaveMap figure is_empty=move || layer.read().is_none() failure/>
                {failure.view()}
            </div>
            <div class="viewer-side"><GroupTable map grouping colouring/></div>
        </div>
    }
}

#[component]
fn ColourChoice(map: CellMap, shown: Memo<Shown>) -> impl IntoView {
    let offered = map.part(move |result| {
        let groupings = result.groupings.iter().map(|grouping| Shown::Groups(grouping.title.clone()));
        let scores = result.scores.iter().map(|score| Shown::Score(score.title.clone()));
        Vec::from_iter(groupings.chain(scores).chain(Some(shown.get()).filter(|shown| matches!(shown, Shown::Gene(_)))))
    });
    let group = move |heading: &'static str, title: fn(&Shown) -> Option<&String>| {
        let options = Vec::from_iter(offered.read().iter().enumerate().filter_map(|(place, option)| {
            let (title, option) = (text::excerpt(title(option)?), option.clone());
            Some(view! { <option value=place.to_string() prop:selected=move || *shown.read() == option>{title}</option> })
        }));
        (!options.is_empty()).then(|| view! { <optgroup label=heading>{options}</optgroup> })
    };
    let options = move || {
        [
            group("Groups", |shown| if let Shown::Groups(title) = shown { Some(title) } else { None }),
            group("Scores", |shown| if let Shown::Score(title) = shown { Some(title) } else { None }),
            group("Gene", |shown| if let Shown::Gene(name) = shown { Some(name) } else { None }),
        ]
    };
    let choose = move |event| {
        let picked =
            event_target_value(&event).parse().ok().and_then(|place: usize| offered.read().get(place).cloned());
        picked.into_iter().for_each(|picked| map.choices.shown.set(picked));
    };
    view! { <label class="choice"><span>"Colour by"</span><select on:change=choose>{options}</select></label> }
}
