//! The table beside the UMAP: the key to its groups, or the mean of its score or gene in each group of the main grouping.

use leptos::prelude::*;

use super::CellMap;
use super::umap::amount;
use crate::data::text;
use crate::jobs::Colouring;
use crate::plot::Rgb;
use crate::stats::mean;
use crate::ui::stage::legend::swatch;

/// More rows would hold up the page.
const MOST_LISTED: usize = 200;

#[derive(Clone, PartialEq)]
struct Row {
    label: String,
    /// If the map shows this grouping.
    colour: Option<Rgb>,
    cells: usize,
    /// The number of cells, or their mean.
    value: f32,
}

/// `grouping` is the one that the map shows, if it shows one.
#[component]
pub fn GroupTable(map: CellMap, grouping: Memo<Option<String>>, colouring: Memo<Option<Colouring>>) -> impl IntoView {
    let main = map.part(|cells| cells.groupings[0].title.clone());
    let rows = Memo::new(move |_| {
        let (cell_layers, colouring) = (map.cell_layers.get(), colouring.get()?);
        let listed = cell_layers.cells().grouping(grouping.read().as_deref().unwrap_or(&main.read()))?;
        let (groups, values) = (listed.groups(), cell_layers.values(&colouring));
        let means = values.map(|values| groups.split(values));
        let rows =
            listed.labels.iter().zip(listed.colours.iter().copied()).zip(groups.split(&listed.codes)).enumerate();
        Some(Vec::from_iter(rows.map(|(place, ((label, colour), members))| {
            let value = means
                .as_ref()
                .map_or(members.len() as f64, |parts| mean(parts[place].iter().map(|&value| value.into())));
            Row {
                label: label.clone(),
                colour: means.is_none().then_some(colour),
                cells: members.len(),
                value: value as f32,
            }
        })))
    });
    let set_aside = move |edit: &dyn Fn(&mut std::collections::BTreeSet<String>)| {
        grouping.get().into_iter().for_each(|title| edit(map.choices.set_aside.write().entry(title).or_default()));
    };
    let heading = move |label: String, colour: Option<Rgb>| {
        let Some(colour) = colour else { return label.into_any() };
        let (own, toggled) = (label.clone(), label.clone());
        let is_ticked = move || {
            grouping
                .get()
                .is_none_or(|title| map.choices.set_aside.read().get(&title).is_none_or(|pale| !pale.contains(&own)))
        };
        let toggle = move |_| set_aside(&|pale| _ = pale.remove(&toggled) || pale.insert(toggled.clone()));
        view! { <label><input type="checkbox" prop:checked=is_ticked on:change=toggle/>{swatch(colour)}{label}</label> }
            .into_any()
    };
    let body = move || {
        let rows = rows.get().unwrap_or_default();
        let highest = rows.iter().map(|row| row.value).fold(f32::MIN_POSITIVE, f32::max);
        let lines = rows.into_iter().take(MOST_LISTED).map(|Row { label, colour, cells, value }| view! {
            <tr>
                <th scope="row">{heading(label, colour)}</th>
                <td aria-hidden="true"><div class="track"><span class="fill" style:width=format!("{:.1}%", 100.0 * value.max(0.0) / highest)></span></div></td>
                <td>{if colour.is_some() { text::number(cells) } else if value.is_nan() { "–".into() } else { amount(value) }}</td>
            </tr>
        });
        lines.collect_view()
    };
    let colour_none = move |_| set_aside(&|pale| pale.extend(rows.get().into_iter().flatten().map(|row| row.label)));
    let unlisted = move || {
        rows.read()
            .as_ref()?
            .len()
            .checked_sub(MOST_LISTED + 1)
            .map(|more| format!("And {} more. ", text::number(more + 1)))
    };
    view! {
        <div class="group-list">
            <table class="make-up" aria-label="Groups">
                <colgroup><col/><col class="bars"/><col class="shares"/></colgroup>
                <thead><tr>
                    <th scope="col">{move || grouping.get().unwrap_or_else(|| main.get())}</th>
                    <th scope="col" colspan="2">{move || if grouping.read().is_some() { "Cells" } else { "Mean" }}</th>
                </tr></thead>
                <tbody>{body}</tbody>
            </table>
        </div>
        <Show when=move || grouping.read().is_some()>
            <p class="hint">
                {unlisted} "Untick a group to see past it. "
                <button class="link" on:click=move |_| set_aside(&|pale| pale.clear())>"Colour all"</button> " · "
                <button class="link" on:click=colour_none>"Colour none"</button>
            </p>
        </Show>
    }
}
