//! The report on which types lie together.

use crate::data::{Cancelled, Fractions, Monitor};
use crate::evaluate::correlations;
use crate::jobs::Report;
use crate::jobs::report::{Cell, header};
use crate::plot::charts::{HeatScale, heat_map};

pub async fn report(map: &Fractions, monitor: &impl Monitor) -> Result<Report, Cancelled> {
    let (types, matrix) = (&map.types, correlations(map, monitor).await?);
    let pairs = || matrix.indexed_iter().filter(|((one, other), rho)| one < other && !rho.is_nan());
    let ends =
        [("highest", pairs().max_by(|a, b| a.1.total_cmp(b.1))), ("lowest", pairs().min_by(|a, b| a.1.total_cmp(b.1)))];
    let sentences = ends.into_iter().take(pairs().count()).filter_map(|(end, pair)| {
        pair.map(|((one, other), rho)| {
            format!("The {end} correlation is {rho:.2}, of {} with {}.", types[one], types[other])
        })
    });
    let finding = Some(Vec::from_iter(sentences).join(" ")).filter(|finding| !finding.is_empty());
    let mut report = Report::new(
        "Correlation between types",
        finding.unwrap_or_else(|| "No two types vary between spots.".into()),
        "Red types tend to share spots, and blue ones to avoid each other. Fractions add up to 1, so abundant types \
         lean towards blue by arithmetic alone.",
    );
    let rows = types
        .iter()
        .zip(matrix.rows())
        .map(|(name, row)| [name.into()].into_iter().chain(row.into_iter().map(|&rho| Cell::Number(rho))).collect());
    report.add_table("correlation", header(&["cell_type"], types), rows);
    let scale = HeatScale { title: "Spearman's ρ", ends: [-1.0, 1.0] };
    report.add_figure("correlation", "Correlation between types across spots", |title| {
        heat_map(title, [types, types], matrix.view(), scale)
    });
    report.note_undrawn(types.len());
    Ok(report)
}
