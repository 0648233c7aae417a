//! The choice of regions: a column of the slide, a table of its spots, the spots' clusters, or those drawn on the map.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Scope;
use crate::data::Region;
use crate::evaluate::Regions;
use crate::jobs::{Input, Layers, Reply, Request, SpotColumn, SpotTable};
use crate::ui::dropped::Dropped;
use crate::ui::messages::{note_list, problems};
use crate::ui::pickers::{FileButton, FileZone, Picks};
use crate::ui::report::chart;

const CLUSTERS: &str = "Clusters of the spots";

#[derive(Clone, PartialEq)]
enum Origin {
    Drawn,
    Clusters,
    Table(String),
    Slide(String),
}

#[derive(Clone, Copy, Default)]
pub struct RegionChoices {
    chosen: RwSignal<Option<Origin>>,
    /// By slide, since Visium slides share their spots' names.
    tables: RwSignal<BTreeMap<Input, SpotTable>>,
    clusters: RwSignal<BTreeMap<Input, SpotTable>>,
}

impl Scope {
    fn with_table<T>(self, read: impl FnOnce(&SpotTable) -> T) -> Option<T> {
        self.choices.regions.tables.read().get(self.result.read_value().input()).map(read)
    }

    fn with_clusters<T>(self, read: impl FnOnce(&SpotTable) -> T) -> Option<T> {
        self.choices.regions.clusters.read().get(self.result.read_value().input()).map(read)
    }

    /// All that are on offer with their titles, and the place of the one in use.
    fn origins(self) -> (Vec<(Origin, String)>, Option<usize>) {
        let result = self.result.get_value();
        let names = |columns: &[SpotColumn]| Vec::from_iter(columns.iter().map(|column| column.name.clone()));
        let (file, in_table) = self.with_table(|table| (table.file.clone(), names(&table.columns))).unwrap_or_default();
        let (in_slide, mut origins, mut likeliest) = (names(&result.columns), Vec::new(), Vec::new());
        if !self.state.regions(&result).is_empty() {
            likeliest.push(0);
            origins.push((Origin::Drawn, "Drawn on the map".into()));
        }
        likeliest.extend((!in_table.is_empty()).then(|| origins.len() + SpotColumn::likeliest(&in_table).unwrap_or(0)));
        origins.extend(in_table.into_iter().map(|name| (Origin::Table(name.clone()), format!("{name} (in {file})"))));
        if self.with_clusters(|_| ()).is_some() {
            likeliest.push(origins.len());
            origins.push((Origin::Clusters, CLUSTERS.into()));
        }
        likeliest.extend(SpotColumn::likeliest(&in_slide).map(|place| origins.len() + place));
        origins
            .extend(in_slide.into_iter().map(|name| (Origin::Slide(name.clone()), format!("{name} (in the slide)"))));
        let chosen = self.choices.regions.chosen.read();
        let place = origins.iter().position(|(origin, _)| chosen.as_ref() == Some(origin));
        (origins, place.or(likeliest.first().copied()))
    }

    pub(super) fn regions(self) -> Option<Vec<Region>> {
        let (result, (origins, place)) = (self.result.get_value(), self.origins());
        let named =
            |columns: &[SpotColumn], name: &str| Some(columns.iter().find(|column| column.name == name)?.regions());
        match &origins[place?].0 {
            Origin::Drawn => Some(Regions::with_rest(self.state.regions(&result), result.spot_count())),
            Origin::Clusters => self.with_clusters(|table| Some(table.columns.first()?.regions()))?,
            Origin::Table(name) => self.with_table(|table| named(&table.columns, name))?,
            Origin::Slide(name) => named(&result.columns, name),
        }
    }
}

#[component]
pub fn RegionPicker(scope: Scope) -> impl IntoView {
    let (choices, failure) = (scope.choices.regions, RwSignal::new(None));
    let take = move |files: Dropped| {
        let Some((&file, result)) = scope.state.line.register(files).first().zip(scope.result.try_get_value()) else {
            return;
        };
        let reply = scope.state.consult(Request::SpotTable { of: result.request.clone().into(), file });
        spawn_local(async move {
            match reply.await {
                Reply::SpotTable(table) => {
                    let likeliest = SpotColumn::likeliest(table.columns.iter().map(|column| &column.name));
                    choices.chosen.set(Some(Origin::Table(table.columns[likeliest.unwrap_or(0)].name.clone())));
                    choices.tables.write().insert(result.input().clone(), table);
                    failure.try_set(None)
                }
                Reply::Failed(cause) => failure.try_set(Some(cause)),
                _ => None,
            };
        });
    };
    let cluster = move |_| {
        let result = scope.result.get_value();
        let reply = scope.state.consult(Request::ClusterSpots(result.request.clone().into()));
        failure.set(None);
        spawn_local(async move {
            match reply.await {
                Reply::SpotTable(table) => {
                    choices.clusters.write().insert(result.input().clone(), table);
                    choices.chosen.set(Some(Origin::Clusters));
                }
                Reply::Failed(cause) => _ = failure.try_set(Some(cause)),
                _ => {}
            }
        });
    };
    let origins = Memo::new(move |_| scope.origins());
    let uses_clusters =
        Memo::new(move |_| origins.with(|(all, used)| used.is_some_and(|used| all[used].0 == Origin::Clusters)));
    // Their numbers say nothing until one sees where they lie.
    let cluster_map = move || {
        let (regions, notes) =
            scope.with_clusters(|table| Some((table.columns.first()?.regions(), table.notes.clone())))??;
        let figure = Layers::new(scope.result.get_value()).regions_figure(CLUSTERS, &regions);
        Some(
            view! { {note_list(notes)} <details open><summary>"Where the clusters lie"</summary>{chart(figure)}</details> },
        )
    };
    let choose = move |event| {
        let place = event_target_value(&event).parse::<usize>().ok();
        choices.chosen.set(place.and_then(|place| Some(origins.read().0.get(place)?.0.clone())));
    };
    let options = move || {
        let (origins, used) = origins.get();
        let options = origins.into_iter().enumerate().map(|(place, (_, title))| {
            view! { <option value=place.to_string() prop:selected=used == Some(place)>{title}</option> }
        });
        view! { <option disabled hidden prop:selected=used.is_none()>"Choose…"</option> {options.collect_view()} }
    };
    let has_origins = move || !origins.read().0.is_empty();
    let hint = move || match has_origins() {
        true => "You can also lasso regions on the map above.",
        false => {
            "This slide has no regions yet. Cluster its spots, lasso some on the map above, or add a table with each spot's name and region."
        }
    };
    view! {
        <FileZone take class="options" label="Regions">
            <div class="buttons">
                <Show when=has_origins>
                    <label class="choice"><span>"Regions"</span><select on:change=choose>{options}</select></label>
                </Show>
                <button disabled=move || scope.state.is_at_work() on:click=cluster
                    title="Groups spots of like expression, as the spSeudoMap paper did">"Cluster the spots"</button>
                <FileButton take title="Add a table of regions" picks=Picks::OneFile/>
                <span class="hint">{hint}</span>
            </div>
            {move || scope.with_table(|table| note_list(table.notes.clone()))}
            <Show when=move || uses_clusters.get()>{cluster_map}</Show>
            {problems(move || failure.get())}
        </FileZone>
    }
}
