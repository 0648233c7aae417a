//! The grid in which the user says where each type is expected.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Scope;
use crate::evaluate::{Expectation, Home};
use crate::jobs::{ExpectedRegions, Reply, Request};
use crate::ui::dropped::Dropped;
use crate::ui::messages::{note_list, problems};
use crate::ui::pickers::{FileButton, FileZone, Picks};

/// By name, so that they hold for other slides and later runs.
#[derive(Clone, Copy, Default)]
pub struct ExpectedChoices {
    from_file: RwSignal<Vec<Expectation>>,
    /// What was ticked or unticked since, by type and region.
    ticks: RwSignal<BTreeMap<[String; 2], bool>>,
}

impl ExpectedChoices {
    fn start_from(self, expected: Vec<Expectation>) {
        self.from_file.set(expected);
        self.ticks.write().clear();
    }
}

impl Scope {
    /// Types by regions, and what the file has that these lack.
    fn ticked(self, regions: &[String]) -> (Vec<Vec<bool>>, Vec<String>) {
        let (choices, result, mut notes) = (self.choices.expected, self.result.get_value(), Vec::new());
        let mut grid = vec![vec![false; regions.len()]; result.types.len()];
        for home in Home::of(&choices.from_file.read(), &result.types, regions, &mut notes) {
            home.regions.into_iter().for_each(|region| grid[home.cell_type][region] = true);
        }
        for ([cell_type, region], &is_ticked) in choices.ticks.read().iter() {
            let place = |names: &[String], wanted| names.iter().position(|name| name == wanted);
            if let Some((row, column)) = place(&result.types, cell_type).zip(place(regions, region)) {
                grid[row][column] = is_ticked;
            }
        }
        (grid, notes)
    }

    /// `None` while nothing is ticked.
    pub(super) fn expected_regions(self) -> Option<ExpectedRegions> {
        let regions = self.regions()?;
        let names: Vec<_> = regions.iter().map(|region| region.name.clone()).collect();
        let (types, (grid, _)) = (self.result.read_value().types.clone(), self.ticked(&names));
        let expected = types.into_iter().zip(grid).filter(|(_, row)| row.contains(&true)).map(|(cell_type, row)| {
            let regions = names.iter().zip(row).filter(|(_, is_ticked)| *is_ticked).map(|(name, _)| name.clone());
            Expectation { cell_type, regions: regions.collect() }
        });
        Some(ExpectedRegions { expected: expected.collect(), regions }).filter(|found| !found.expected.is_empty())
    }
}

#[component]
pub fn ExpectedGrid(scope: Scope) -> impl IntoView {
    let (choices, failure) = (scope.choices.expected, RwSignal::new(None));
    let take = move |files: Dropped| {
        let Some(&file) = scope.state.line.register(files).first() else { return };
        let reply = scope.state.consult(Request::Expected(file));
        spawn_local(async move {
            match reply.await {
                Reply::Expected(expected) => {
                    choices.start_from(expected);
                    failure.try_set(None)
                }
                Reply::Failed(cause) => failure.try_set(Some(cause)),
                _ => None,
            };
        });
    };
    let regions = Memo::new(move |_| Vec::from_iter(scope.regions().into_iter().flatten().map(|region| region.name)));
    let ticked = Memo::new(move |_| scope.ticked(&regions.read()));
    let grid = move || {
        let regions = regions.get();
        let rows = scope.result.read_value().types.clone().into_iter().enumerate().map(|(row, cell_type)| {
            let cells = regions.iter().enumerate().map(|(column, region)| {
                let pair = [cell_type.clone(), region.clone()];
                let is_ticked = move || ticked.read().0[row].get(column) == Some(&true);
                let toggle = move |event| _ = choices.ticks.write().insert(pair.clone(), event_target_checked(&event));
                let label = format!("{cell_type} in {region}");
                view! { <td><input type="checkbox" aria-label=label prop:checked=is_ticked on:change=toggle/></td> }
            });
            view! { <tr><th scope="row">{cell_type.clone()}</th>{cells.collect_view()}</tr> }
        });
        let header = regions.iter().map(|name| view! { <th scope="col">{name.clone()}</th> });
        view! { <table><thead><tr><td></td>{header.collect_view()}</tr></thead><tbody>{rows.collect_view()}</tbody></table> }
    };
    view! {
        <Show when=move || !regions.read().is_empty()>
            <FileZone take class="options" label="Expected regions">
                <div class="buttons">
                    <span>"Tick where you expect each type, or"</span>
                    <FileButton take title="Add a table of expected regions" picks=Picks::OneFile/>
                    <button class="link" on:click=move |_| choices.start_from(Vec::new())>"Clear the ticks"</button>
                </div>
                <div class="numbers ticks">{grid}</div>
                {move || note_list(ticked.read().1.clone())}
                {problems(move || failure.get())}
            </FileZone>
        </Show>
    }
}
