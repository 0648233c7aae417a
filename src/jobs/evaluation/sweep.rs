//! Runs spSeudoMap again and again with other settings, and reports how its map changes.

use std::cell::Cell as Shared;

use super::ExpectedRegions;
use crate::data::{Cancelled, Fractions, Monitor, Stage, text};
use crate::evaluate::{Home, SWEPT, Sweep, SweepScore};
use crate::jobs::report::{Cell, header, score};
use crate::jobs::reporter::Reporter;
use crate::jobs::{Host, JobError, Report, Session, SpatialRequest};
use crate::plot::charts::{Strip, strip_plots};
use crate::spatial::Settings;
use crate::stats::Spread;

/// Shows one run's training as a part of the whole sweep, and keeps its notes and losses to itself.
struct Step<'a, M> {
    whole: &'a M,
    place: usize,
    runs: usize,
    trained: Shared<f32>,
}

impl<M: Monitor> Monitor for Step<'_, M> {
    async fn advance(&self, stage: Stage, done: f32) -> Result<(), Cancelled> {
        if matches!(stage, Stage::Pretraining | Stage::Adversarial) {
            self.trained.set(done);
        }
        self.whole.advance(Stage::Sweeping, (self.place as f32 + self.trained.get()) / self.runs as f32).await
    }
}

struct Run {
    /// Of [`SWEPT`]. M is NaN if it was to be estimated and the run failed.
    values: [f64; 4],
    /// Or why these settings make no map.
    outcome: Result<SweepScore, String>,
}

impl Run {
    /// By type: the AUROCs if there are any, and else the agreement with the map in hand.
    fn scores(&self) -> &[f32] {
        self.outcome
            .as_ref()
            .map_or(&[], |found| if found.aurocs.is_empty() { &found.agreements } else { &found.aurocs })
    }
}

fn median(scores: &[f32]) -> f32 {
    Spread::of(scores.iter().copied()).median()
}

impl Session {
    pub(super) async fn sweep(
        &mut self,
        request: &SpatialRequest,
        map: &Fractions,
        sweep: &Sweep,
        expected: Option<ExpectedRegions>,
        monitor: &Reporter<'_, impl Host>,
    ) -> Result<Report, JobError> {
        let mut start = Sweep::start(&request.settings);
        let (mut planned, mut notes) = (sweep.runs(&start)?, Vec::new());
        let expected = expected.map(|expected| expected.settle(map, &mut notes)).transpose()?;
        let expected = expected.as_ref().map(|(regions, homes)| (regions, &homes[..]));
        let reference = self.plan_reference(&request.setup)?;
        start.method.accepts(&reference.labels.sizes())?;
        let slide = self.plan_slide(request.setup.pair(request.slide)?, monitor.host).await?;

        let mut runs = Vec::new();
        while let Some(mut settings) = planned.get(runs.len()).cloned() {
            let step = Step { whole: monitor, place: runs.len(), runs: planned.len(), trained: Shared::new(0.0) };
            let outcome = match self
                .map(&reference, &slide, &settings.clone().check()?, request.backend, monitor.host, &step)
                .await
            {
                Ok(made) => {
                    settings.missing_fraction = made.missing_fraction;
                    Ok(SweepScore::of(&made.fractions, map, expected))
                }
                Err(JobError::Spatial(cause)) => Err(cause.to_string()),
                Err(error) => return Err(error),
            };
            if runs.is_empty() {
                // The first run settles the missing fraction, if that was left to auto.
                start = Settings { missing_fraction: settings.missing_fraction, ..start };
                planned = sweep.runs(&start)?;
            }
            runs.push(Run { values: SWEPT.map(|swept| swept.knob().get(&settings).unwrap_or(f64::NAN)), outcome });
        }
        let mut report = report(map, sweep, &runs, expected.map_or(&[], |(_, homes)| homes))?;
        report.notes.extend(notes);
        Ok(report)
    }
}

fn report(map: &Fractions, sweep: &Sweep, runs: &[Run], homes: &[Home]) -> Result<Report, JobError> {
    let failures: Vec<_> = runs.iter().filter_map(|run| run.outcome.as_ref().err()).collect();
    if failures.len() == runs.len() {
        return Err(JobError::Setup(format!("No run of the sweep made a map. {}", failures[0])));
    }
    let (measure, mark, reading) = match homes {
        [] => (
            "correlation with this map",
            1.0,
            "Where the line is flat and high, the map does not hang on that setting. With no expected regions, the \
             sweep can show how much the map changes, but not which is better.",
        ),
        _ => (
            "AUROC",
            0.5,
            "Where the line is flat, the map does not hang on that setting. Choose from a range where it stays well \
             above 0.5, as the paper did, and not the single best run, which may owe its place to chance.",
        ),
    };
    let medians = || runs.iter().map(|run| median(run.scores()));
    let [least, most] = [f32::min, f32::max].map(|end| score(medians().fold(f32::NAN, end)));
    let count = text::count(runs.len() - failures.len(), "run");
    let finding = format!("Over {count} of spSeudoMap, the median {measure} lies between {least} and {most}.");
    let mut report = Report::new("Sweep of spSeudoMap's settings", finding, reading);
    if let Some(cause) = failures.first() {
        report.notes.push(format!("{} made no map. {cause}", text::count(failures.len(), "run")));
    }
    add_table(&mut report, map, runs, homes);
    let axis = if homes.is_empty() { "Spearman's ρ with this map" } else { "AUROC in the expected regions" };
    report.add_figure("sweep", "spSeudoMap with other settings", |title| {
        strip_plots(title, axis, mark, &strips(sweep, runs))
    });
    Ok(report)
}

fn add_table(report: &mut Report, map: &Fractions, runs: &[Run], homes: &[Home]) {
    let mut columns = header(&SWEPT.map(|swept| swept.symbol), []);
    columns.extend(header(&["mean_of_others", "median_spearman"], []));
    columns.extend((!homes.is_empty()).then(|| "median_auroc".into()));
    columns.extend(homes.iter().map(|home| format!("{} auroc", map.types[home.cell_type])));
    let width = columns.len();
    let rows = runs.iter().map(|Run { values, outcome }| {
        let mut row =
            Vec::from_iter(values.map(|value| if value.is_nan() { "".into() } else { value.to_string().into() }));
        if let Ok(SweepScore { aurocs, agreements, mean_of_others }) = outcome {
            row.extend([Cell::Fraction(*mean_of_others), Cell::Number(median(agreements))]);
            row.extend(
                (!homes.is_empty()).then(|| median(aurocs)).iter().chain(aurocs).map(|&auroc| Cell::Number(auroc)),
            );
        }
        row.resize_with(width, || Cell::Number(f32::NAN));
        row
    });
    report.add_table("sweep", columns, rows);
}

/// For each setting, the runs that differ in it alone, or all those of the grid.
fn strips(sweep: &Sweep, runs: &[Run]) -> Vec<Strip> {
    let strip = |setting: usize| {
        let fits = |run: &Run, other: usize| match &sweep.values[other] {
            values if sweep.every_combination => values.is_empty() || values.contains(&run.values[other]),
            _ => other == setting || run.values[other].total_cmp(&runs[0].values[other]).is_eq(),
        };
        let mut shown: Vec<_> = runs.iter().filter(|run| (0..SWEPT.len()).all(|other| fits(run, other))).collect();
        shown.retain(|run| !run.values[setting].is_nan());
        shown.sort_by(|a, b| a.values[setting].total_cmp(&b.values[setting]));
        let alike = shown.chunk_by(|a, b| a.values[setting] == b.values[setting]);
        let values =
            alike.map(|same| (same[0].values[setting], same.iter().flat_map(|run| run.scores()).copied().collect()));
        Strip { heading: SWEPT[setting].title.into(), values: values.collect() }
    };
    (0..SWEPT.len()).filter(|&setting| !sweep.values[setting].is_empty()).map(strip).collect()
}
