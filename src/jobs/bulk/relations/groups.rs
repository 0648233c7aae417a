//! Whether a type's fraction differs between groups of samples.

use super::{MOST_GROUPS, MakeUp};
use crate::data::text;
use crate::formats::SampleColumn;
use crate::jobs::Report;
use crate::jobs::report::{Cell, header};
use crate::stats::{Spread, false_discovery_rates, rank_test};

/// A smaller group is drawn, but not tested.
const LEAST_TESTED: usize = 2;

pub fn report(make_up: &MakeUp, column: &SampleColumn) -> Result<Report, String> {
    let (name, mut notes) = (text::excerpt(&column.name), Vec::new());
    let labels = column.labels(&mut notes).filter(|labels| labels.names().len() <= MOST_GROUPS);
    let labels = labels.ok_or_else(|| format!("{name} has more than {MOST_GROUPS} values, so it makes no groups."))?;
    let mut groups = Vec::from_iter(labels.names().iter().cloned().zip(labels.members()));
    groups.iter_mut().for_each(|(_, members)| members.retain(|&sample| make_up.is_usable(sample)));
    groups.retain(|(_, members)| !members.is_empty());
    groups.sort_by_key(|(name, _)| text::natural_order(name));
    if groups.len() < 2 {
        return Err(format!("{name} does not part the fitted samples into two groups or more."));
    }
    let (tested, small): (Vec<_>, Vec<_>) = groups.iter().partition(|(_, members)| members.len() >= LEAST_TESTED);
    let small = text::some_of(small.iter().map(|(name, _)| name), 8);
    notes.extend((!small.is_empty()).then(|| format!("Groups of one sample are drawn, but not tested: {small}.")));

    let types = &make_up.types;
    let values =
        |kind: usize, members: &[usize]| Vec::from_iter(members.iter().map(|&sample| make_up.of_type(kind)[sample]));
    let p_values = Vec::from_iter((0..types.len()).map(|kind| {
        let groups = Vec::from_iter(
            tested.iter().map(|(_, members)| values(kind, members).into_iter().map(f64::from).collect()),
        );
        if groups.len() < 2 { f64::NAN } else { rank_test(&groups) }
    }));
    let rates = false_discovery_rates(&p_values);
    let differing = text::some_of((0..types.len()).filter(|&kind| rates[kind] < 0.05).map(|kind| &types[kind]), 8);
    let finding = match (tested.len(), differing.is_empty()) {
        (..2, _) => "There are too few samples in the groups for a test.".into(),
        (_, true) => format!("No type differs by {name} at a false discovery rate of 5%."),
        _ => format!("These types differ by {name} at a false discovery rate of 5%: {differing}."),
    };
    let test = if tested.len() > 2 { "Kruskal-Wallis" } else { "Mann-Whitney" };
    let reading = format!(
        "Each type has a {test} test, corrected for the number of types by Benjamini and Hochberg's rule. \
         Fractions sum to 1, so a rise in one type lowers the others."
    );
    let mut report = Report { notes, ..Report::new(&format!("Fractions by {name}"), finding, &reading) };

    let of_group =
        |(_, members): &(_, Vec<usize>)| Vec::from_iter((0..types.len()).map(|kind| Spread::of(values(kind, members))));
    let spreads = Vec::from_iter(groups.iter().map(of_group));
    let names = Vec::from_iter(groups.iter().map(|(name, members)| format!("{name} ({})", members.len())));
    let rows = types.iter().enumerate().map(|(kind, name)| {
        let medians = spreads.iter().map(|of_group| Cell::Fraction(of_group[kind].median()));
        [name.into(), Cell::P(p_values[kind]), Cell::P(rates[kind])].into_iter().chain(medians).collect()
    });
    let medians = Vec::from_iter(groups.iter().map(|(name, _)| format!("median in {name}")));
    report.add_table("groups", header(&["cell_type", "p", "adjusted_p"], &medians), rows);
    report.add_spreads("groups", ["group", "sample"], [&names, types], &spreads);
    Ok(report)
}
