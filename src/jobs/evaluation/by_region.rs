//! The reports that set a map against the slide's regions.

use super::ExpectedRegions;
use crate::data::{Cancelled, Fractions, Monitor, Stage, text};
use crate::evaluate::{EvaluationError, Home, Regions};
use crate::jobs::Report;
use crate::jobs::report::{Cell, header, largest_difference, score};
use crate::plot::charts::{self, Curve, HeatScale};
use crate::stats::Spread;

/// The table and the figure have a point of each curve in every square of this side that it crosses.
const CURVE_STEP: f64 = 0.002;

fn note_unlabelled(report: &mut Report, map: &Fractions, regions: &Regions) {
    match (0..map.values.nrows()).filter(|&spot| map.is_fitted(spot)).count() - regions.labelled_spots() {
        0 => {}
        spots => report.notes.push(format!("Left out {} in no region.", text::count(spots, "spot"))),
    }
}

pub async fn fractions(map: &Fractions, regions: &Regions, monitor: &impl Monitor) -> Result<Report, Cancelled> {
    let (names, spreads) = (regions.names(), regions.spreads(map, monitor).await?);
    let mut report = Report::new(
        "Fractions by region",
        largest_difference([&names, &map.types], &spreads).unwrap_or_else(|| "The regions do not differ.".into()),
        "The bars give each region's mean make-up, and the boxes how much its spots differ. A type should be \
         highest where you know it to be. Compare one type between regions, more than types with each other.",
    );
    let rows = names.iter().zip(&spreads).map(|(name, spreads)| {
        let means = spreads.iter().map(|spread| Cell::Fraction(spread.mean));
        [name.into(), Cell::Count(spreads[0].count)].into_iter().chain(means).collect()
    });
    report.add_table("fractions_by_region", header(&["region", "spots"], &map.types), rows);
    report.add_spreads("fractions_by_region", ["region", "spot"], [&names, &map.types], &spreads);
    note_unlabelled(&mut report, map, regions);
    Ok(report)
}

pub async fn aurocs(map: &Fractions, regions: &Regions, monitor: &impl Monitor) -> Result<Report, Cancelled> {
    let (names, aurocs) = (regions.names(), regions.aurocs(map, monitor).await?);
    let best = aurocs.indexed_iter().filter(|(_, auroc)| !auroc.is_nan()).max_by(|a, b| a.1.total_cmp(b.1));
    let finding = best.map(|((cell_type, region), auroc)| {
        format!("The clearest pair is {} in {}, with an AUROC of {auroc:.2}.", map.types[cell_type], names[region])
    });
    let mut report = Report::new(
        "AUROC of every type for every region",
        finding.unwrap_or_else(|| "Every region holds all the spots.".into()),
        "The AUROC is the chance that a spot of the region has more of the type than a spot of another region: \
         1 always, 0.5 no better than chance, 0 never. To judge the map, go by the pairs that you expected beforehand.",
    );
    let rows = map.types.iter().zip(aurocs.rows()).map(|(name, row)| {
        [name.into()].into_iter().chain(row.into_iter().map(|&auroc| Cell::Number(auroc))).collect()
    });
    report.add_table("auroc_by_region", header(&["cell_type"], &names), rows);
    report.add_figure("auroc_by_region", "How well each type marks each region", |title| {
        charts::heat_map(title, [&map.types, &names], aurocs.view(), HeatScale { title: "AUROC", ends: [0.0, 1.0] })
    });
    report.note_undrawn(map.types.len().max(names.len()));
    note_unlabelled(&mut report, map, regions);
    Ok(report)
}

impl ExpectedRegions {
    /// The regions, and the types that can be scored against them.
    pub(super) fn settle(
        self,
        map: &Fractions,
        notes: &mut Vec<String>,
    ) -> Result<(Regions, Vec<Home>), EvaluationError> {
        let regions = Regions::new(self.regions, map)?;
        let mut homes = Home::of(&self.expected, &map.types, &regions.names(), notes);
        let everywhere = homes.extract_if(.., |home| regions.hold_every_spot(&home.regions));
        let everywhere = text::some_of(everywhere.map(|home| &map.types[home.cell_type]), 10);
        if !everywhere.is_empty() {
            notes.push(format!("Left out types that are expected everywhere: {everywhere}."));
        }
        if homes.is_empty() { Err(EvaluationError::NothingExpected(notes.join(" "))) } else { Ok((regions, homes)) }
    }
}

pub async fn roc_curves(
    map: &Fractions,
    expected: ExpectedRegions,
    monitor: &impl Monitor,
) -> Result<Report, EvaluationError> {
    let mut notes = Vec::new();
    let (regions, homes) = expected.settle(map, &mut notes)?;
    let (names, mut rows, mut points, mut curves) = (regions.names(), Vec::new(), Vec::new(), Vec::new());
    for (index, home) in homes.iter().enumerate() {
        monitor.advance(Stage::Evaluating, index as f32 / homes.len() as f32).await?;
        let Some(roc) = regions.roc(map.values.column(home.cell_type), &home.regions) else { continue };
        let (name, outline) = (&map.types[home.cell_type], roc.outline(CURVE_STEP));
        let inside = Vec::from_iter(home.regions.iter().map(|&region| names[region].as_str()));
        let [positives, negatives] = [roc.positives, roc.negatives].map(Cell::Count);
        rows.push(vec![name.into(), inside.join(";").into(), Cell::Number(roc.area as f32), positives, negatives]);
        points.extend(outline.iter().map(|point| {
            // The origin has no threshold.
            let threshold = if point.threshold.is_finite() { point.threshold } else { f32::NAN };
            let numbers = [threshold, point.false_rate as f32, point.true_rate as f32].map(Cell::Number);
            Vec::from_iter([name.into()].into_iter().chain(numbers))
        }));
        curves.push(Curve {
            headings: [name.clone(), format!("in {}", inside.join(", "))],
            area: roc.area,
            points: outline.iter().map(|point| [point.false_rate, point.true_rate]).collect(),
        });
    }
    let areas = Spread::of(curves.iter().map(|curve| curve.area as f32));
    let mut report = Report::new(
        "ROC curves",
        match &curves[..] {
            [only] => format!("The AUROC of {} is {}.", only.headings.join(" "), score(areas.mean)),
            all => {
                let [mean, median] = [areas.mean, areas.median()].map(score);
                format!("Over {} types, the mean AUROC is {mean} and the median {median}.", all.len())
            }
        },
        "The further a curve bows to the top left, the better the type's fraction picks out the spots of its \
         expected regions. The AUROC is the area under it: 1 is perfect, and 0.5, the diagonal, is chance.",
    );
    report.notes = notes;
    report.add_table("roc", header(&["cell_type", "regions", "auroc", "spots_inside", "spots_outside"], []), rows);
    let columns = ["cell_type", "threshold", "false_positive_rate", "true_positive_rate"];
    report.add_table("roc_points", header(&columns, []), points);
    report.add_figure("roc", "Each type in its expected regions", |title| charts::roc_curves(title, &curves));
    report.note_undrawn(curves.len());
    note_unlabelled(&mut report, map, &regions);
    Ok(report)
}
