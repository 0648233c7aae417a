//! A report: its finding, its figures, its first table and its files.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;

use super::{browser, note_list};
use crate::jobs::Report;
use crate::plot::Format;

/// A larger table is only saved.
const MOST_SHOWN_CELLS: usize = 20_000;

#[component]
pub fn ReportView(report: Arc<Report>, #[prop(optional)] shows_table: bool) -> impl IntoView {
    let (stored, failure) = (StoredValue::new(Arc::clone(&report)), RwSignal::new(None));
    let settle = move |outcome: Result<(), JsValue>| {
        failure.try_set(
            outcome.err().map(|error| format!("The browser could not save that: {}.", browser::describe(&error))),
        );
    };
    let figures = report.figures.iter().enumerate().map(|(index, figure)| {
        let buttons = Format::BOTH.map(|format| {
            let save = move |_| {
                let report = stored.get_value();
                spawn_local(async move {
                    let figure = &report.figures[index];
                    settle(browser::save_figure(&figure.svg, &figure.name, format).await);
                });
            };
            view! { <button on:click=save>{format!("↓ {}.{}", figure.name, format.extension())}</button> }
        });
        view! {
            <figure class="chart">
                <div role="img" aria-label=figure.title.clone() inner_html=figure.svg.clone()></div>
                <div class="buttons small">{buttons}</div>
            </figure>
        }
    });
    let tables = report.tables.iter().enumerate().map(|(index, table)| {
        let save = move |_| {
            let file = &stored.read_value().tables[index];
            settle(browser::blob(&file.bytes, "text/csv").and_then(|blob| browser::save(&blob, &file.name)));
        };
        view! { <button on:click=save>"↓ "{table.name.clone()}</button> }
    });
    let is_small = report.shown.iter().map(Vec::len).sum::<usize>() <= MOST_SHOWN_CELLS;
    let table = is_small.then(|| {
        view! {
            <details open=shows_table><summary>"Table"</summary>{table(&report.title, &report.shown)}</details>
        }
    });
    view! {
        <div class="report">
            <p class="finding">{report.finding.clone()}</p>
            <p class="hint">{report.reading.clone()}</p>
            {note_list(report.notes.clone())}
            {figures.collect_view()}
            {table}
            <div class="buttons small">{tables.collect_view()}</div>
            <div role="alert">{move || failure.get().map(|text: String| view! { <p class="problem">{text}</p> })}</div>
        </div>
    }
}

fn table(title: &str, shown: &[Vec<String>]) -> impl IntoView + use<> {
    let header = shown.iter().take(1).flatten().map(|name| view! { <th scope="col">{name.clone()}</th> });
    let rows = shown.iter().skip(1).map(|row| {
        let cells = row[1..].iter().map(|text| view! { <td>{text.clone()}</td> });
        view! { <tr><th scope="row">{row[0].clone()}</th>{cells.collect_view()}</tr> }
    });
    view! {
        <div class="numbers" tabindex="0">
            <table aria-label=title.to_owned()><thead><tr>{header.collect_view()}</tr></thead><tbody>{rows.collect_view()}</tbody></table>
        </div>
    }
}
