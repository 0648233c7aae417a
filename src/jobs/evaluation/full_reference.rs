//! The reports that need a reference with the types that the map's own lacks.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::data::{Fractions, Monitor, OTHERS, text};
use crate::evaluate::{AbsentMarkers, Agreement, EvaluationError, agreement};
use crate::formats::Topic;
use crate::formats::csv_output::table;
use crate::jobs::plan::{ReferencePlan, SlidePlan};
use crate::jobs::report::{Cell, header, score};
use crate::jobs::reporter::Reporter;
use crate::jobs::spatial::reordered;
use crate::jobs::{Download, Host, Input, JobError, Report, Role, Session, Setup, SpatialRequest};
use crate::plot::charts::{Cloud, scatter_plots};
use crate::spatial::Method;
use crate::stats::Spread;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FullReference {
    /// `None` takes the map's own reference, with all its types.
    pub input: Option<Input>,
    /// The column of `input` that holds the cell types. `None` takes the likeliest.
    pub label: Option<String>,
    /// The types that `Others` stands for. `None` takes all that the map lacks.
    pub absent: Option<BTreeSet<String>>,
}

impl FullReference {
    /// With the slide that `request` mapped.
    pub fn setup(&self, request: &SpatialRequest) -> Setup {
        let slides = Vec::from_iter(request.setup.slides.get(request.slide).cloned());
        match &self.input {
            None => Setup { slides, keep_types: None, ..request.setup.clone() },
            input => Setup { reference: input.clone(), slides, label: self.label.clone(), ..Setup::default() },
        }
    }

    /// Takes the user's answer about its file.
    pub fn answer(&mut self, topic: Topic, answer: &str) {
        let mut setup = Setup { reference: self.input.take(), label: self.label.take(), ..Setup::default() };
        setup.answer(Role::Reference, 0, topic, answer);
        (self.input, self.label) = (setup.reference, setup.label);
    }

    fn absent_types(&self, full: &[String], map: &Fractions, monitor: &impl Monitor) -> Result<Vec<String>, JobError> {
        let mut absent: Vec<_> = full.iter().filter(|name| !map.types.contains(name)).cloned().collect();
        if let Some(chosen) = &self.absent {
            let wrong = text::some_of(chosen.iter().filter(|name| !absent.contains(name)), 5);
            if !wrong.is_empty() {
                let known = text::some_of(&absent, 30);
                return Err(JobError::Setup(format!(
                    "{wrong} cannot count as absent. The full reference's types that the map lacks are: {known}."
                )));
            }
            absent.retain(|name| chosen.contains(name));
        }
        if absent.is_empty() {
            return Err(EvaluationError::NoneAbsent.into());
        } else if absent.len() == full.len() {
            return Err(EvaluationError::AllAbsent.into());
        }
        let unmatched = text::some_of(map.types.iter().filter(|name| *name != OTHERS && !full.contains(name)), 10);
        if !unmatched.is_empty() {
            monitor.note(format!(
                "The full reference has no type called {unmatched}. If it names them otherwise, those must not count \
                 as absent."
            ));
        }
        Ok(absent)
    }
}

impl Session {
    async fn plan_full(
        &mut self,
        request: &SpatialRequest,
        map: &Fractions,
        full: &FullReference,
        monitor: &Reporter<'_, impl Host>,
    ) -> Result<(ReferencePlan, SlidePlan, Vec<String>), JobError> {
        let setup = full.setup(request);
        let reference = self.plan_reference(&setup)?;
        let absent = full.absent_types(reference.labels.names(), map, monitor)?;
        Ok((reference, self.plan_slide(setup.pair(0)?, monitor.host).await?, absent))
    }

    pub(super) async fn absent_markers(
        &mut self,
        request: &SpatialRequest,
        map: &Fractions,
        full: &FullReference,
        most: usize,
        monitor: &Reporter<'_, impl Host>,
    ) -> Result<Report, JobError> {
        let others = map.types.iter().position(|name| name == OTHERS).ok_or(EvaluationError::NoOthers)?;
        let (others, seed) = (map.values.column(others), request.settings.seed);
        let (reference, slide, absent) = self.plan_full(request, map, full, monitor).await?;
        let cells = self.reference_counts(&reference, reference.cells(seed), &slide.genes, monitor).await?;
        let counts = self.slide(&slide, monitor).await?;
        let markers = AbsentMarkers::find(cells, &reference.labels, &absent, &counts, most, seed, monitor).await?;
        let scores = reordered(&markers.scores, &slide.rows(&counts));
        let (rho, spots) = AbsentMarkers::correlation(others, &scores);

        let (genes, types) = (text::count(markers.genes.len(), "marker"), text::some_of(&absent, 12));
        let mut report = Report::new(
            "Others against the absent types' markers",
            format!("Others has a Spearman correlation of {} with the score of {genes} of {types}.", score(rho)),
            "Each dot is a spot. If Others stands for the absent types, it rises with their markers' score. This \
             tests its pattern, and says nothing of its level.",
        );
        let row =
            vec![Cell::Number(rho), Cell::Count(spots), Cell::Count(markers.genes.len()), absent.join(";").into()];
        report.add_table("absent_markers", header(&["spearman", "spots", "markers", "absent_types"], []), [row]);
        let rows = markers.genes.iter().map(|(name, marker)| {
            vec![name.into(), Cell::Number(marker.log2_fold as f32), format!("{:.4e}", marker.adjusted_p).into()]
        });
        report.add_table("absent_markers_genes", header(&["gene", "log2_fold_change", "bonferroni_p"], []), rows);
        let (columns, value) = (header(&["module_score", OTHERS], []), |spot: usize| [scores[spot], others[spot]]);
        let by_spot = table("spot", &slide.spot_names(), &columns, |spot, column| value(spot)[column]);
        report.tables.push(Download::new("absent_markers_spots.csv", by_spot));
        let headings = [format!("Spearman's ρ = {}", score(rho)), format!("{}, {genes}", text::count(spots, "spot"))];
        let cloud = Cloud::new(headings, (0..scores.len()).map(value), 1);
        report.add_figure("absent_markers", "Others against the absent types' markers", |title| {
            scatter_plots(title, ["Module score of the absent types' markers", OTHERS], false, &[cloud])
        });
        Ok(report)
    }

    pub(super) async fn agreement(
        &mut self,
        request: &SpatialRequest,
        map: &Fractions,
        full: &FullReference,
        monitor: &Reporter<'_, impl Host>,
    ) -> Result<Report, JobError> {
        let (reference, slide, absent) = self.plan_full(request, map, full, monitor).await?;
        // As in the paper: with nothing missing, spSeudoMap is CellDART.
        let method = if request.settings.method.needs_cells() { Method::CellDart } else { request.settings.method };
        let settings = request.settings.rebased(method, request.settings.preset).check()?;
        let whole = self.map(&reference, &slide, &settings, request.backend, monitor.host, monitor).await?.fractions;
        let found = agreement(map, &whole, &absent, monitor).await?;

        let name = |each: &Agreement| &map.types[each.cell_type];
        let median = Spread::of(found.iter().map(|each| each.spearman)).median();
        let mut finding = format!(
            "Against the map that {} makes from all {} types, the median Spearman correlation is {}.",
            method.title(),
            reference.labels.names().len(),
            score(median)
        );
        if let Some(Agreement { means, .. }) = found.iter().find(|each| name(each) == OTHERS) {
            let [here, there] = means.map(|mean| 100.0 * mean);
            finding += &format!(" Others averages {here:.1}%, and what it stands for {there:.1}%.");
        }
        let mut report = Report::new(
            "Agreement with the full reference",
            finding,
            "Each dot is a spot. On the diagonal, the missing types changed nothing; above it, the type took up some \
             of their share. Others is set against the absent types together. The full map is an estimate too.",
        );
        let rows = found.iter().map(|each| {
            let (scores, means) =
                ([each.spearman, each.pearson, each.rmse].map(Cell::Number), each.means.map(Cell::Fraction));
            [name(each).into()].into_iter().chain(scores).chain(means).collect()
        });
        let columns = ["cell_type", "spearman", "pearson", "rmse", "mean", "mean_with_full_reference"];
        report.add_table("agreement", header(&columns, []), rows);
        let by_spot = table("spot", &slide.spot_names(), &whole.types, |spot, column| whole.values[[spot, column]]);
        report.tables.push(Download::new("agreement_full_fractions.csv", by_spot));
        let clouds = Vec::from_iter(found.iter().map(|each| {
            let points = each.counterpart.iter().zip(map.values.column(each.cell_type)).map(|(&x, &y)| [x, y]);
            Cloud::new(
                [name(each).clone(), format!("ρ = {}, r = {}", score(each.spearman), score(each.pearson))],
                points,
                found.len(),
            )
        }));
        report.add_figure("agreement", "This map against the map from the full reference", |title| {
            scatter_plots(title, ["Fraction with the full reference", "Fraction in this map"], true, &clouds)
        });
        report.note_undrawn(found.len());
        Ok(report)
    }
}

impl SlidePlan {
    fn spot_names(&self) -> Vec<&str> {
        self.spots.iter().map(|&spot| self.dataset.cells[spot].as_str()).collect()
    }
}
