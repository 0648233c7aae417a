//! The calls within each group of cells, with the genes behind them.

use super::calls::Calls;
use crate::compute::Device;
use crate::data::{Monitor, Stage, text};
use crate::jobs::report::{Cell, header};
use crate::jobs::{Grouping, JobError, Report};
use crate::plot::charts::{self, Bars, MOST_TYPES};
use crate::potency::{Predictor, State};
use crate::prepare::tally;
use crate::stats::mean;

/// Each costs a pass over some of its cells.
const MOST_EXPLAINED: usize = 100;

/// `kind` is "state", "cluster" or "label".
pub(super) async fn report(
    calls: &Calls<'_>,
    kind: &str,
    grouping: &Grouping,
    predictor: &Predictor<'_>,
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<Report, JobError> {
    let (states, colours): (Vec<_>, Vec<_>) = Grouping::potency_keys().unzip();
    let members = grouping.groups().split(&Vec::from_iter(0..calls.assessments.len()));
    let (mut rows, mut shares) = (Vec::new(), Vec::new());
    for (label, cells) in grouping.labels.iter().zip(&members) {
        monitor.advance(Stage::Writing, rows.len() as f32 / members.len() as f32).await?;
        let called = |state| {
            Vec::from_iter(cells.iter().copied().filter(|&cell| calls.assessments[cell].chances.call() == state))
        };
        let by_call = Vec::from_iter(State::ALL.map(Some).into_iter().chain([None]).map(called));
        let own = Vec::from_iter(by_call.iter().map(|part| part.len() as f32 / cells.len() as f32));
        let scores = cells.iter().map(|&cell| f64::from(calls.assessments[cell].chances.score()));
        let commonest = State::ALL.into_iter().zip(&by_call).max_by_key(|(_, part)| part.len());
        let (mut programme, mut genes) = ("", Vec::new());
        if let Some((state, part)) = commonest.filter(|(_, part)| !part.is_empty() && rows.len() < MOST_EXPLAINED) {
            programme = tally(part.iter().filter_map(|&cell| calls.programme(cell))).first().map_or("", |top| top.0);
            genes = predictor.genes_behind(state, &calls.pool.counts, part, device, monitor).await?;
        }
        let mut row = vec![label.into(), Cell::Count(cells.len())];
        row.extend(own.iter().filter(|_| kind != "state").map(|&share| Cell::Fraction(share)));
        row.extend([
            Cell::Number(mean(scores.filter(|score| !score.is_nan())) as f32),
            programme.into(),
            genes.join(" ").into(),
        ]);
        rows.push(row);
        shares.push(own);
    }

    let title = format!("Potency by {}", if kind == "label" { &grouping.title } else { kind });
    let reading = "The score runs from 0 (differentiated) to 1 (pluripotent). The programme and the genes are those behind \
                   the group's commonest call.";
    let mut report = Report::new(&title, finding(kind, &grouping.labels, &members, &shares), reading);
    let mut headings = header(&[kind, "cells"], states.iter().filter(|_| kind != "state"));
    headings.extend(["score", "programme", "genes"].map(String::from));
    report.add_table(&format!("potency_by_{kind}"), headings, rows);
    if kind != "state" {
        let groups = &grouping.labels[..shares.len().min(MOST_TYPES)];
        let bars = Bars { measure: "Share of the cells", groups, parts: &states, colours: &colours, shares: &shares };
        report.add_figure(&format!("potency_by_{kind}"), &title, |title| charts::stacked_bars(title, &bars));
        report.note_undrawn(shares.len());
    }
    Ok(report)
}

fn finding(kind: &str, labels: &[String], members: &[Vec<usize>], shares: &[Vec<f32>]) -> String {
    if kind == "state" {
        let parts = labels.iter().zip(members).map(|(label, cells)| format!("{} {label}", text::number(cells.len())));
        return format!("The calls: {}.", Vec::from_iter(parts).join(", "));
    }
    let stem_like =
        labels.iter().zip(shares).filter(|(_, own)| own[..State::Differentiated as usize].iter().sum::<f32>() > 0.5);
    match text::some_of(stem_like.map(|(label, _)| label), 12) {
        none if none.is_empty() => format!("No {kind} is mostly of stem-like cells."),
        names => format!("Mostly stem-like: {}{names}.", if kind == "cluster" { "cluster " } else { "" }),
    }
}
