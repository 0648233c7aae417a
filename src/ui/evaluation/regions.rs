//! The choice of regions: a column of the slide, a table of its spots, or those drawn on the map.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Scope, problem};
use crate::data::Region;
use crate::evaluate::Regions;
use crate::jobs::{Input, Reply, Request, SpotColumn, SpotTable};
use crate::ui::dropped::Dropped;
use crate::ui::note_list;
use crate::ui::pickers::{FileButton, FileZone, Picks};

#[derive(Clone, PartialEq)]
enum Origin {
    Drawn,
    Table(String),
    Slide(String),
}

#[derive(Clone, Copy, Default)]
pub struct RegionChoices {
    chosen: RwSignal<Option<Origin>>,
    /// By slide, since Visium slides share their spots' names.
    tables: RwSignal<BTreeMap<Input, SpotTable>>,
}

impl Scope {
    fn with_table<T>(self, read: impl FnOnce(&SpotTable) -> T) -> Option<T> {
        self.choices.regions.tables.read().get(self.result.read_value().input()).map(read)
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
            Origin::Table(name) => self.with_table(|table| named(&table.columns, name))?,
            Origin::Slide(name) => named(&result.columns, name),
        }
    }
}

#[component]
pub fn RegionPicker(scope: Scope) -> impl IntoView {
    let (choices, failure) = (scope.choices.regions, RwSignal::new(None));
    let take = move |files: Dropped| {
        let Some((&file, result)) = scope.state.register(files).first().zip(scope.result.try_get_value()) else {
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
    let origins = Memo::new(move |_| scope.origins());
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
            "This slide has no regions yet. Lasso some on the map above, or add a table with each spot's name and region."
        }
    };
    view! {
        <FileZone take class="options" label="Regions">
            <div class="buttons">
                <Show when=has_origins>
                    <label class="choice"><span>"Regions"</span><select on:change=choose>{options}</select></label>
                </Show>
                <FileButton take title="Add a table of regions" picks=Picks::OneFile/>
                <span class="hint">{hint}</span>
            </div>
            {move || scope.with_table(|table| note_list(table.notes.clone()))}
            {problem(failure.into())}
        </FileZone>
    }
}
