//! Turns the options into questions about each slide's map, and the answers into files.

use std::collections::BTreeSet;

use unblend::data::{OTHERS, Region};
use unblend::evaluate::{EvaluationError, Expectation, Home, Sweep};
use unblend::formats::{self, InputFile};
use unblend::jobs::{
    Download, ExpectedRegions, FullReference, Layers, MapResult, Preview, Question, Report, Session, SpatialRequest,
};
use unblend::plot;
use unblend::spatial::Settings;

use crate::evaluation_options::{EvaluationOptions, Kind};
use crate::regions::{RegionSource, Table};
use crate::terminal::{self, Terminal};
use crate::{Outcome, files, input, one_file};

pub struct Evaluations {
    /// Each is made or fails. An evaluation outside these is made only where the inputs allow it.
    required: BTreeSet<Kind>,
    adds_possible: bool,
    regions: RegionSource,
    expected: Option<Vec<Expectation>>,
    full: FullReference,
    markers: Option<usize>,
    sweep: Option<Sweep>,
}

impl Evaluations {
    pub fn read(
        options: &EvaluationOptions,
        settings: &Settings,
        session: &mut Session,
        terminal: &Terminal,
    ) -> Outcome<Self> {
        let sweep = options.sweep();
        sweep.as_ref().map(|sweep| sweep.runs(settings)).transpose()?;
        let mut required = BTreeSet::from_iter(options.evaluate.iter().flatten().copied());
        let is_asked = options.evaluate.is_some() || options.names_regions() || options.names_full_reference();
        let adds_possible = required.is_empty() && (is_asked || sweep.is_some());
        if adds_possible {
            required.extend(options.names_regions().then_some(Kind::Regions));
            required.extend(options.expected_regions.is_some().then_some(Kind::Roc));
            required.extend(options.names_full_reference().then_some(Kind::Agreement));
        }
        required.extend(sweep.is_some().then_some(Kind::Sweep));
        if required.contains(&Kind::Roc) && options.expected_regions.is_none() {
            return Err("ROC curves need --expected-regions, a table of cell types and their regions.".into());
        }

        // The session lists them all, so that no result replaces one.
        let mut add = |path: &Option<_>| -> Outcome<Option<(usize, InputFile)>> {
            let file = path.as_deref().map(one_file).transpose()?;
            Ok(file.map(|file| (session.add_files([file.clone()])[0], file)))
        };
        let table = add(&options.regions)?.map(|(place, _)| Table::File(place));
        let table = table.or(options.cluster_spots.then_some(Table::Clusters));
        let expected = add(&options.expected_regions)?.map(|(_, file)| formats::read_expected(&file)).transpose()?;
        let absent = add(&options.absent_types)?.map(|(_, file)| formats::read_names(&file)).transpose()?;
        let full = Some(files(&options.full_reference, terminal)?).filter(|files| !files.is_empty());
        let full = FullReference {
            input: full.map(|files| input(session, files, &options.full_answers.0)),
            label: options.full_label.clone(),
            absent: absent.map(BTreeSet::from_iter),
        };
        let regions = RegionSource { table, column: options.region_column.clone() };
        let markers = options.absent_markers.map(usize::from);
        Ok(Self { required, adds_possible, regions, expected, full, markers, sweep })
    }

    /// Refuses now what would fail for every slide after it has been mapped.
    pub async fn check(
        &self,
        session: &mut Session,
        request: &SpatialRequest,
        preview: &Preview,
        terminal: &Terminal,
    ) -> Outcome {
        let Some(slide) = preview.slides.iter().position(|slide| slide.overlap.is_some()) else { return Ok(()) };
        let request = SpatialRequest { slide, ..request.clone() };
        if self.needs_regions() {
            let regions = self.regions.names(session, &request, preview, terminal).await?;
            let kept = preview.pairing.iter().flat_map(|pairing| &pairing.types).map(|(name, _)| name.clone());
            let (types, mut notes) = (Vec::from_iter(kept.chain([OTHERS.into()])), Vec::new());
            if self
                .expected
                .as_ref()
                .is_some_and(|expected| Home::of(expected, &types, &regions, &mut notes).is_empty())
            {
                return Err(EvaluationError::NothingExpected(notes.join(" ")).into());
            }
        }
        if self.full.input.is_some() {
            let Preview { reference, obstacle, .. } = session.check(&self.full.setup(&request), terminal).await?;
            if let Some(obstacle) = obstacle {
                let open = reference.iter().flat_map(|summary| &summary.choices).find(|choice| choice.chosen.is_none());
                let advice =
                    open.map(|choice| format!("\n{}", terminal::advice(Some("full"), choice))).unwrap_or_default();
                return Err(format!("The full reference cannot be used. {obstacle}{advice}").into());
            }
        } else if request.setup.keep_types.is_none()
            && self.required.iter().any(|kind| [Kind::Markers, Kind::Agreement].contains(kind))
        {
            return Err("No type is absent. Add --full-reference, or leave types out with --keep-types.".into());
        }
        Ok(())
    }

    fn needs_regions(&self) -> bool {
        let needs = |kind: &Kind| {
            matches!(kind, Kind::Regions | Kind::Auroc | Kind::Roc) || *kind == Kind::Sweep && self.expected.is_some()
        };
        self.required.iter().any(needs)
    }

    fn kinds(&self, result: &MapResult, has_regions: bool) -> BTreeSet<Kind> {
        let has_absent = self.full.input.is_some() || result.leaves_types_out;
        let possible = [
            (Kind::Correlation, true),
            (Kind::Regions, has_regions),
            (Kind::Auroc, has_regions),
            (Kind::Markers, has_absent && result.types.iter().any(|name| name == OTHERS)),
            (Kind::Agreement, has_absent),
        ];
        let added = possible.into_iter().filter(|&(_, is_possible)| is_possible && self.adds_possible);
        added.map(|(kind, _)| kind).chain(self.required.iter().copied()).collect()
    }

    /// Each evaluation's name and files. One that fails is said, and stops no other.
    pub async fn run(
        &self,
        session: &mut Session,
        result: &MapResult,
        reports: &mut Vec<Report>,
        terminal: &Terminal,
    ) -> Vec<(String, Outcome<Vec<Download>>)> {
        let regions = match self.adds_possible || self.needs_regions() {
            true => self.regions.regions(session, result, terminal).await,
            false => Err(String::new()),
        };
        let mut outcomes = Vec::new();
        if let Some(clusters) = regions.as_ref().ok().filter(|_| self.regions.table == Some(Table::Clusters)) {
            let table =
                Download::new("evaluation/spot_clusters.csv", Layers::new(result).region_spots_csv(clusters).bytes);
            outcomes.push(("clusters".into(), Ok(vec![table])));
        }
        for kind in self.kinds(result, regions.is_ok()) {
            let outcome: Outcome<_> = async {
                let report =
                    session.evaluate(result.evaluation(self.question(kind, result, &regions)?), terminal).await?;
                terminal.say(&terminal::report(&report));
                reports.push(report.clone());
                report_files(report, ["evaluation/"; 2])
            }
            .await;
            outcome
                .as_ref()
                .err()
                .into_iter()
                .for_each(|error| terminal.say(&format!("error: {}: {error}", kind.name())));
            outcomes.push((kind.name(), outcome));
        }
        outcomes
    }

    fn question(
        &self,
        kind: Kind,
        result: &MapResult,
        regions: &Result<Vec<Region>, String>,
    ) -> Result<Question, String> {
        let with_regions = |expected| regions.clone().map(|regions| ExpectedRegions { regions, expected });
        let full = self.full.clone();
        Ok(match kind {
            Kind::Correlation => Question::Correlation,
            Kind::Regions => Question::FractionsByRegion(regions.clone()?),
            Kind::Auroc => Question::Aurocs(regions.clone()?),
            Kind::Roc => Question::RocCurves(with_regions(self.expected.clone().unwrap_or_default())?),
            Kind::Markers => Question::AbsentMarkers { full, most: self.markers.unwrap_or(result.markers_to_score) },
            Kind::Agreement => Question::Agreement(full),
            Kind::Sweep => Question::Sweep {
                sweep: self.sweep.clone().unwrap_or_default(),
                iterations: result.settings.iterations,
                expected: self.expected.clone().map(with_regions).transpose()?,
            },
        })
    }
}

/// A report's tables in the first folder, and its figures and its words in the second.
pub fn report_files(report: Report, [for_tables, for_figures]: [&str; 2]) -> Outcome<Vec<Download>> {
    let legend = format!("{}\n", terminal::report(&report));
    let mut files = Vec::from_iter(
        report.figures.first().map(|first| Download::new(format!("{for_figures}{}.txt", first.name), legend)),
    );
    files.extend(
        report.tables.into_iter().map(|table| Download::new(format!("{for_tables}{}", table.name), table.bytes)),
    );
    for figure in report.figures {
        files.push(Download::new(format!("{for_figures}{}.png", figure.name), plot::svg_to_png(&figure.svg)?));
        files.push(Download::new(format!("{for_figures}{}.svg", figure.name), figure.svg));
    }
    Ok(files)
}
