//! The self-test as a report: which of the reference's types Bulk can tell apart.

use super::relations::add_agreements;
use crate::bulk::SelfTest;
use crate::data::text;
use crate::jobs::backend::open_device;
use crate::jobs::report::{Cell, header};
use crate::jobs::reporter::Reporter;
use crate::jobs::{BulkRequest, Host, JobError, Report, Session};
use crate::plot::charts::{self, HeatScale};
use crate::stats::best_first;

/// A type with a lower CCC is named as unreliable.
const LEAST_CCC: f32 = 0.7;
/// Another type that takes this much of it is named too.
const LEAST_CONFUSION: f32 = 0.15;

impl Session {
    pub async fn self_test(&mut self, request: &BulkRequest, host: &impl Host) -> Result<Report, JobError> {
        let monitor = Reporter::new(host);
        let (reference, plan) = self.plan_bulk(&request.setup, host).await?;
        let cells = self.bulk_cells(request, &reference, &plan.genes, |_| true, &monitor).await?;
        let device = &mut open_device(request.backend, &monitor).await;
        let SelfTest { donors, truth, estimates, confusion } =
            SelfTest::run(&cells, request.settings.seed, device, &monitor).await?;
        if truth.is_empty() {
            return Err(JobError::Setup(
                "The self-test needs two types with ten cells or more, both among those held out and among the rest."
                    .into(),
            ));
        }
        let types = cells.reference.types();
        let held_out = match donors {
            Some(donors) => format!("Each of the reference's {donors} donors was held out in turn"),
            None => {
                "The reference names no donors, so each half of its cells was held out in turn, which is an easier test"
                    .into()
            }
        };
        let reading = format!(
            "{held_out}. Held-out cells were mixed and unmixed by auto. Real samples, from another platform, do worse."
        );
        let mut report = Report::new("Self-test of the reference", String::new(), &reading);
        let pairs = |kind| truth.column(kind).into_iter().zip(estimates.column(kind)).map(|(&a, &b)| [a, b]).collect();
        let pairs = Vec::from_iter((0..types.len()).map(pairs));
        let scores = add_agreements(&mut report, "self_test", "True fraction", types, &pairs);

        let weak = (0..types.len()).filter(|&kind| scores[kind].ccc < LEAST_CCC).map(|kind| {
            let rival =
                best_first(&confusion.row(kind).to_vec()).into_iter().find(|&other| other != kind).unwrap_or(kind);
            match confusion[[kind, rival]] >= LEAST_CONFUSION {
                true => format!("{} (partly taken for {})", types[kind], types[rival]),
                false => types[kind].clone(),
            }
        });
        report.finding = match &Vec::from_iter(weak)[..] {
            [] => format!("Every tested type is told apart, with a CCC of {LEAST_CCC} or more."),
            weak => format!(
                "These types have a CCC below {LEAST_CCC}, so read their fractions with care, or merge them: {}.",
                text::some_of(weak, 8)
            ),
        };
        let untested =
            text::some_of((0..types.len()).filter(|&kind| scores[kind].ccc.is_nan()).map(|kind| &types[kind]), 8);
        report
            .notes
            .extend((!untested.is_empty()).then(|| format!("Too few donors or cells to hold any out: {untested}.")));
        let rows = types.iter().zip(confusion.rows()).map(|(name, shares)| {
            [name.into()].into_iter().chain(shares.iter().map(|&share| Cell::Fraction(share))).collect()
        });
        report.add_table("self_test_confusion", header(&["true_type"], types), rows);
        let scale = HeatScale { title: "Estimated fraction", ends: [-1.0, 1.0] };
        report.add_figure("self_test_confusion", "What each type alone (rows) is taken for (columns)", |title| {
            charts::heat_map(title, [types, types], confusion.view(), scale)
        });
        Ok(report)
    }
}
