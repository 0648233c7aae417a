//! Estimates beside fractions that were measured, as by flow cytometry.

use super::MakeUp;
use crate::data::text;
use crate::formats::SampleData;
use crate::jobs::Report;
use crate::jobs::report::{Cell, header, score};
use crate::plot::charts::{self, Cloud};
use crate::stats::Agreement;

/// With this many types, both sides are made shares of them, whatever else was or was not counted.
const LEAST_RESCALED: usize = 3;

/// R writes `CD4 T` as `CD4.T`.
fn loose(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric() && c != '+', "")
}

pub fn report(make_up: &MakeUp, data: &SampleData) -> Result<Report, String> {
    let (mut types, mut columns, mut unused) = (Vec::new(), Vec::new(), Vec::new());
    for column in &data.columns {
        let alike =
            Vec::from_iter((0..make_up.types.len()).filter(|&kind| loose(&make_up.types[kind]) == loose(&column.name)));
        let only = alike.first().copied().filter(|_| alike.len() == 1);
        let Some(kind) = make_up.types.iter().position(|name| *name == column.name).or(only) else {
            unused.push(&column.name);
            continue;
        };
        let measured =
            column.numbers.as_ref().map_err(|cause| format!("under {}, {cause}", text::excerpt(&column.name)))?;
        if let Some(value) = measured.iter().find(|value| **value < 0.0 || **value > 100.0) {
            return Err(format!("{} holds {value}, which is no fraction or percentage.", text::excerpt(&column.name)));
        }
        types.push(make_up.types[kind].clone());
        columns.push(Vec::from_iter(
            measured.iter().zip(make_up.of_type(kind)).map(|(&truth, &found)| [truth as f32, found]),
        ));
    }
    if columns.is_empty() {
        let (theirs, ours) = (text::some_of(unused, 5), text::some_of(&make_up.types, 10));
        return Err(format!("none of its columns ({theirs}) is named as a type of the reference ({ours})."));
    }

    let is_rescaled = columns.len() >= LEAST_RESCALED;
    let unit = if columns.iter().flatten().any(|[truth, _]| *truth > 1.0) { 100.0 } else { 1.0 };
    for sample in 0..make_up.samples.len() {
        let known = || columns.iter().map(|pairs| pairs[sample]).filter(|[truth, _]| !truth.is_nan());
        let totals = if is_rescaled { [0, 1].map(|side| known().map(|pair| pair[side]).sum()) } else { [unit, 1.0] };
        columns.iter_mut().for_each(|pairs| pairs[sample] = [0, 1].map(|side| pairs[sample][side] / totals[side]));
    }
    let Agreement { ccc, rmse, .. } = Agreement::of(columns.iter().flatten().copied());
    let finding =
        format!("Over {}, the CCC is {} and the RMSE {rmse:.3}.", text::count(types.len(), "type"), score(ccc));
    let reading = "CCC is 1 where the points lie on the diagonal, and r is 1 on any rising line. The overall CCC can be \
                   high for a method that gives every sample the same answer, so read each type's r too.";
    let mut report = Report::new("Against measured fractions", finding, reading);
    report.notes.extend(is_rescaled.then(|| "Both sides are rescaled to sum to 1 over the measured types.".into()));
    let unused = text::some_of(unused, 8);
    report
        .notes
        .extend((!unused.is_empty()).then(|| format!("These columns name no type, and are left out: {unused}.")));
    add_agreements(&mut report, "measured", "Measured fraction", &types, &columns);
    Ok(report)
}

/// A table of scores and a scatter plot for each type, from its pairs of a true and an estimated fraction.
pub fn add_agreements(
    report: &mut Report,
    name: &str,
    truth: &str,
    types: &[String],
    pairs: &[Vec<[f32; 2]>],
) -> Vec<Agreement> {
    let scores = Vec::from_iter(pairs.iter().map(|pairs| Agreement::of(pairs.iter().copied())));
    let rows = types
        .iter()
        .zip(&scores)
        .map(|(name, at)| vec![name.into(), Cell::Number(at.ccc), Cell::Number(at.rmse), Cell::Number(at.r)]);
    report.add_table(name, header(&["cell_type", "ccc", "rmse", "r"], []), rows);
    let clouds = Vec::from_iter(types.iter().zip(&scores).zip(pairs).map(|((name, at), pairs)| {
        let headings = [name.clone(), format!("CCC {}, r {}", score(at.ccc), score(at.r))];
        Cloud::new(headings, pairs.iter().copied(), types.len())
    }));
    let title = format!("Estimated against {}s", truth.to_lowercase());
    report.add_figure(name, &title, |title| charts::scatter_plots(title, [truth, "Estimated fraction"], true, &clouds));
    report.note_undrawn(types.len());
    scores
}
