//! The first look at a result: each sample's make-up as bars, a heat map and a table.

use ndarray::Array2;

use super::{Fitted, MakeUp};
use crate::data::{OTHERS, text};
use crate::jobs::Report;
use crate::jobs::report::{Cell, header};
use crate::plot::charts::{self, Bars, HeatScale, MOST_TYPES};
use crate::plot::type_colours;
use crate::stats::{Spread, best_first};

/// With more samples the bars stand upright, in order of the commonest type.
const MOST_ROWS: usize = 20;
const MOST_COLUMNS: usize = 400;

pub(super) fn report(fitted: &Fitted, make_up: &MakeUp) -> Report {
    let types = &make_up.types;
    let spreads = Vec::from_iter((0..types.len()).map(|kind| Spread::of(make_up.of_type(kind).iter().copied())));
    let ranked = best_first(&Vec::from_iter(spreads.iter().map(|spread| spread.mean)));
    let mut sound = Vec::from_iter((0..make_up.samples.len()).filter(|&sample| fitted.counts(sample)));
    let commonest = ranked.iter().filter(|&&kind| types[kind] != OTHERS).take(3);
    let commonest = Vec::from_iter(
        commonest.map(|&kind| format!("{} ({:.0}%)", text::excerpt(&types[kind]), 100.0 * spreads[kind].mean)),
    );
    let others = types
        .iter()
        .position(|name| name == OTHERS)
        .map(|kind| format!(" Others, which the reference lacks, make {:.0}%.", 100.0 * spreads[kind].mean));
    let finding = match sound.len() {
        0 => "No sample matches the reference.".into(),
        _ if fitted.estimate.unfit.is_some() => {
            format!("The reference does not fit these samples.{}", others.unwrap_or_default())
        }
        count => format!(
            "The commonest types in the {} are {}.{}",
            text::count(count, "sample"),
            commonest.join(", "),
            others.unwrap_or_default()
        ),
    };
    let mut report = Report::new(
        "Make-up of the samples",
        finding,
        "Fractions are shares of the cells. Differences between samples are surer than the levels themselves. \
         The fit runs from 0 to 1, and is usually above 0.4 for the reference's own tissue.",
    );
    let rows = make_up.samples.iter().enumerate().map(|(sample, name)| {
        let fractions = (0..types.len()).map(|kind| Cell::Fraction(make_up.of_type(kind)[sample]));
        [name.into(), Cell::Number(fitted.goodness(sample))].into_iter().chain(fractions).collect()
    });
    report.add_table("make_up", header(&["sample", "fit"], types), rows);
    // The result's own files hold these numbers.
    report.tables.clear();
    if sound.is_empty() {
        return report;
    }

    if sound.len() > MOST_ROWS {
        let of_commonest = make_up.of_type(ranked[0]);
        sound.sort_by(|&a, &b| of_commonest[b].total_cmp(&of_commonest[a]));
    }
    let some = |most: usize, title: &str| {
        let shown = Vec::from_iter(sound.iter().copied().step_by(sound.len().div_ceil(most)));
        let of_all = (shown.len() < sound.len())
            .then(|| format!(": {} of {}, evenly picked", shown.len(), text::number(sound.len())));
        let names = Vec::from_iter(shown.iter().map(|&sample| make_up.samples[sample].clone()));
        (shown, names, format!("{title}{}", of_all.unwrap_or_default()))
    };
    let (shown, groups, title) = some(MOST_COLUMNS, "Make-up of each sample");
    let shares = Vec::from_iter(
        shown.iter().map(|&sample| (0..types.len()).map(|kind| make_up.of_type(kind)[sample]).collect()),
    );
    let bars = Bars {
        measure: "Share of the cells",
        groups: &groups,
        parts: types,
        colours: &type_colours(types),
        shares: &shares,
    };
    let draw = if sound.len() > MOST_ROWS { charts::stacked_columns } else { charts::stacked_bars };
    report.add_figure("make_up", &title, |title| draw(title, &bars));
    if sound.len() > 2 {
        let (shown, names, title) = some(MOST_TYPES, "Each type against its mean over the samples");
        let standard = |(kind, column): (usize, usize)| {
            (make_up.of_type(kind)[shown[column]] - spreads[kind].mean) / spreads[kind].sd
        };
        let values = Array2::from_shape_fn((types.len(), shown.len()), standard);
        let scale = HeatScale { title: "Standard deviations", ends: [-2.0, 2.0] };
        report.add_figure("heat_map", &title, |title| charts::heat_map(title, [types, &names], values.view(), scale));
    }
    report
}
