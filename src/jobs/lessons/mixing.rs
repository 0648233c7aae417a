//! Cells are mixed into a spot, and `auto` unmixes it.

use super::tissue::Tissue;
use crate::atlas::Atlas;
use crate::compute::Device;
use crate::data::{Monitor, text};
use crate::jobs::report::{Cell, header};
use crate::jobs::{JobError, Report};
use crate::plot::charts::{self, Bars};
use crate::plot::type_colours;
use crate::spatial::{Settings, map_slide};

/// Of the slide's other spots, from which `auto` learns the platform, one in this many is used.
const THINNING: usize = 5;

pub async fn report(cells: [u8; 4], counts: u32, monitor: &impl Monitor) -> Result<Report, JobError> {
    let total: usize = cells.iter().map(|&cells| usize::from(cells)).sum();
    if total == 0 {
        return Err(JobError::Setup("Put at least one cell into the spot.".into()));
    }
    let mut tissue = Tissue::simulate(0.35);
    let own = tissue.truth.nrows();
    tissue.add_spot(cells, counts.max(50) as f32);
    let slide = tissue.slide([own].into_iter().chain((0..own).step_by(THINNING)));
    let map = map_slide(
        &tissue.reference(None),
        &slide,
        None,
        &Atlas::default(),
        &Settings::default().check()?,
        Device::cpu(),
        monitor,
    )
    .await?;
    let (types, found) = (&map.fractions.types, map.fractions.values.row(0).to_vec());
    let truth = Vec::from_iter(tissue.truth.row(own).iter().copied().chain([0.0]));

    let worst = found.iter().zip(&truth).map(|(found, truth)| (found - truth).abs()).fold(0.0, f32::max);
    let finding = format!(
        "From {} counts of {}, every type is within {:.0} percentage points of the truth.",
        text::number(tissue.spots.row(own).sum() as u64),
        text::count(total, "cell"),
        (100.0 * worst).ceil()
    );
    let mut report =
        Report::new("Your spot", finding, "The engine saw only the spot's counts, and other cells than these.");
    let ends = map.detail.as_ref().map(|detail| [&detail.lower, &detail.upper]).expect("auto gives intervals");
    let rows = types.iter().enumerate().map(|(kind, name)| {
        let numbers = [truth[kind], found[kind], ends[0][[0, kind]], ends[1][[0, kind]]];
        [name.into()].into_iter().chain(numbers.map(Cell::Fraction)).collect()
    });
    report.add_table("spot", header(&["cell type", "mixed", "estimated", "90% interval from", "to"], []), rows);
    let groups = &["What you mixed", "What the engine found"].map(String::from);
    let bars = Bars {
        measure: "Share of the cells",
        groups,
        parts: types,
        colours: &type_colours(types),
        shares: &[truth, found],
    };
    report.add_figure("spot", "Mixed and unmixed", |title| charts::stacked_bars(title, &bars));
    Ok(report)
}
