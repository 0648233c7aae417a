//! Figures and tables, and the report that has both.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::browser;
use super::messages::{Failure, note_list};
use crate::jobs::{Figure, Report};
use crate::plot::Format;

/// A larger table is only saved.
const MOST_SHOWN_CELLS: usize = 20_000;

/// A button for each format. The figure is drawn when one is pressed.
pub fn save_buttons(name: &str, svg: impl Fn() -> String + Copy + 'static, failure: Failure) -> AnyView {
    let buttons = Format::BOTH.map(|format| {
        let stem = name.to_owned();
        let save = move |_| {
            let (svg, stem) = (svg(), stem.clone());
            spawn_local(async move { failure.report(browser::save_figure(&svg, &stem, format).await) });
        };
        view! { <button on:click=save>{format!("↓ {name}.{}", format.extension())}</button> }
    });
    view! { <div class="buttons small">{buttons}</div> }.into_any()
}

pub fn chart(Figure { name, title, svg }: Figure) -> impl IntoView {
    let (stored, failure) = (StoredValue::new(svg.clone()), Failure::default());
    view! {
        <figure class="chart">
            <div role="img" aria-label=title inner_html=svg></div>
            {save_buttons(&name, move || stored.get_value(), failure)}
            {failure.view()}
        </figure>
    }
}

#[component]
pub fn ReportView(report: Arc<Report>, #[prop(optional)] shows_table: bool) -> impl IntoView {
    let (stored, failure) = (StoredValue::new(Arc::clone(&report)), Failure::default());
    let figures = report.figures.iter().cloned().map(chart);
    let tables = report.tables.iter().enumerate().map(|(index, table)| {
        view! { <button on:click=move |_| failure.save(&stored.read_value().tables[index])>"↓ "{table.name.clone()}</button> }
    });
    let is_small = report.shown.iter().map(Vec::len).sum::<usize>() <= MOST_SHOWN_CELLS;
    let table = (is_small && !report.shown.is_empty()).then(|| {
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
            {failure.view()}
        </div>
    }
}

/// The first row holds the headings, and so does the first column.
pub fn table(title: &str, shown: &[Vec<String>]) -> impl IntoView + use<> {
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
