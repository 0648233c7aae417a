//! The UMAP, coloured by a grouping, a score or a gene.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use leptos::prelude::*;

use super::Scope;
use super::groups::GroupTable;
use super::levels::Levels;
use crate::data::text;
use crate::jobs::{CellAtlas, CellLook, Colouring, GenePlot, PrepareResult};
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
    pub shown: RwSignal<Shown>,
    /// The labels that are drawn pale, by grouping.
    pub set_aside: RwSignal<BTreeMap<String, BTreeSet<String>>>,
    ramp: RwSignal<Ramp>,
    shows_names: RwSignal<bool>,
}

impl Default for MapChoices {
    fn default() -> Self {
        let shown = RwSignal::new(Shown::Groups(PrepareResult::CELL_TYPE.into()));
        Self { shown, set_aside: RwSignal::default(), ramp: RwSignal::default(), shows_names: RwSignal::new(true) }
    }
}

fn is_on_map(scope: Scope, gene: &str) -> bool {
    matches!(&*scope.map.shown.read(), Shown::Gene(name) if name == gene)
}

/// A button that colours the UMAP by the gene.
pub fn gene_button(scope: Scope, name: String) -> impl IntoView {
    gene_search::gene_button(name, move |name| is_on_map(scope, name), move |name| scope.show_on_map(Shown::Gene(name)))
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

fn describe(atlas: &CellAtlas, colouring: Option<Colouring>, cell: usize) -> AnyView {
    let result = &atlas.result;
    let label = |title: &str| {
        let grouping = result.grouping(title)?;
        Some((title.to_owned(), grouping.labels.get(usize::from(*grouping.codes.get(cell)?))?.clone()))
    };
    let value = |title: &str| Some((title.to_owned(), amount(*atlas.values(colouring.as_ref()?)?.get(cell)?)));
    let shown = colouring.as_ref().and_then(|colouring| match colouring {
        Colouring::Groups(title) => label(title),
        Colouring::Score(title) => value(title),
        Colouring::Gene(gene) => value(&gene.name),
    });
    let usual = [PrepareResult::CELL_TYPE, PrepareResult::CLUSTER].map(label).into_iter().filter(|line| *line != shown);
    let lines = [shown.clone()].into_iter().chain(usual).flatten();
    let lines = lines.map(
        |(title, value)| view! { <div>{text::excerpt(&title)} ": " <strong>{text::excerpt(&value)}</strong></div> },
    );
    view! { <div class="hint">{result.cells.split('\n').nth(cell).map(text::excerpt)}</div>{lines.collect_view()} }
        .into_any()
}

#[component]
pub fn Umap(scope: Scope) -> impl IntoView {
    let (choices, first, failure) = (scope.map, scope.atlas.get_untracked(), Failure::default());
    let camera = Camera::new(Arc::clone(&first.map));
    // A new result may lack what was chosen for the one before.
    let shown = scope.part(move |result| match choices.shown.get() {
        Shown::Groups(title) if result.grouping(&title).is_some() => Shown::Groups(title),
        Shown::Score(title) if result.score(&title).is_some() => Shown::Score(title),
        Shown::Gene(name) if result.genes.contains(&name) => Shown::Gene(name),
        _ => Shown::Groups(PrepareResult::CELL_TYPE.into()),
    });
    let gene = Memo::new(move |_| if let Shown::Gene(name) = shown.get() { vec![name] } else { Vec::new() });
    let levels = Levels::of(scope, gene);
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
        scope.atlas.read().layer(&colouring.get()?, &look)
    });
    let figure = move || {
        let (atlas, layer) = (scope.atlas.get(), layer.get()?);
        let figure = Figure {
            area: camera.area(),
            spot_size: camera.spot_size.get(),
            ..atlas.figure(std::slice::from_ref(&*layer))
        };
        Some((format!("UMAP {}", layer.title), figure.svg()))
    };

    let untitled = Signal::derive(move || format!("Reading {}…", gene.read().concat()));
    let describe = Callback::new(move |cell| describe(&scope.atlas.get(), colouring.get(), cell));
    let suggested = ("Markers:", first.result.marker_genes(GenePlot::Violins).into_iter().take(4).collect());
    let names = first.result.genes.clone();
    let has_places = move || grouping.get().is_some_and(|title| PrepareResult::has_places(&title));
    view! {
        <div class="viewer umap" node_ref=scope.viewer>
            <div class="colouring">
                <ColourChoice scope shown/>
                <GeneSearch names suggested owner="These cells have" is_on=move |name| is_on_map(scope, name)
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
            <div class="viewer-side"><GroupTable scope grouping colouring/></div>
        </div>
    }
}

#[component]
fn ColourChoice(scope: Scope, shown: Memo<Shown>) -> impl IntoView {
    let offered = scope.part(move |result| {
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
        picked.into_iter().for_each(|picked| scope.map.shown.set(picked));
    };
    view! { <label class="choice"><span>"Colour by"</span><select on:change=choose>{options}</select></label> }
}
