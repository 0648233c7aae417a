//! The files of a result of Prepare. `docs/prepare.md` describes them.

use serde_json::json;

use super::run::Run;
use super::{PrepareRequest, reference, summary};
use crate::data::{Monitor, Stage};
use crate::formats::CellsOutput;
use crate::formats::csv_output::{CsvOutput, number};
use crate::jobs::download::PREPARED_REFERENCE;
use crate::jobs::reporter::Reporter;
use crate::jobs::{Download, Host, JobError, Session, Workflow};
use crate::potency::{State, UNCERTAIN};
use crate::prepare::{Dropped, Prepared, UNKNOWN};

impl Session {
    /// For a host that can write the reference straight to a disk.
    pub async fn prepared_reference(
        &mut self,
        request: &PrepareRequest,
        host: &impl Host,
    ) -> Result<CellsOutput, JobError> {
        let monitor = &Reporter::new(host);
        let (run, prepared) = &self.run_steps(request, monitor).await?;
        monitor.advance(Stage::Writing, 0.5).await?;
        Ok(reference::of(run, prepared, monitor))
    }

    pub async fn prepared_files(
        &mut self,
        request: &PrepareRequest,
        with_reference: bool,
        host: &impl Host,
    ) -> Result<Vec<Download>, JobError> {
        let monitor = &Reporter::new(host);
        let (run, prepared) = &self.run_steps(request, monitor).await?;
        let samples = self.record_samples(&run.plan.pool, monitor).await?;
        monitor.advance(Stage::Writing, 0.0).await?;
        let mut files = vec![
            Download::new("cells.csv", cells_csv(run, prepared)),
            Download::new("clusters.csv", clusters_csv(run, prepared)),
            Download::new("markers.csv", markers_csv(run, prepared)),
        ];
        monitor.advance(Stage::Writing, 0.2).await?;
        if with_reference {
            let bytes = reference::of(run, prepared, monitor).to_bytes();
            files.push(Download::new(
                PREPARED_REFERENCE,
                bytes.expect("the names are plain and distinct, and the shapes fit"),
            ));
        }
        let file_name = |place: Option<usize>| place.map(|place| self.files[place].name());
        let (setup, stem) = (&request.setup, summary::stem_report(run, prepared));
        let given = run.plan.given.iter().flat_map(|(labels, treatments)| labels.names().iter().zip(treatments));
        let record = json!({
            "seed": request.settings.seed,
            "settings": request.settings,
            "samples": samples,
            "batch": setup.batch,
            "lane": setup.lane,
            "label": setup.label,
            "given_labels": serde_json::Map::from_iter(given.map(|(label, treatment)| (label.clone(), json!(treatment)))),
            "marker_file": file_name(setup.marker_file),
            "model_file": file_name(setup.model_file),
            "quality": run.plan.pool.measures.tally(&request.settings),
            "doublets": prepared.filtered.lanes,
            "edits": prepared.edits,
            "malignancy": prepared.proposed.malignancy.finding,
            "stem_cells": { "markers": stem.source, "finding": stem.finding, "clusters": stem.clusters },
            "notes": ([summary::notes(run, prepared), monitor.notes.take()].concat()),
        });
        files.push(Workflow::Prepare.record(record));
        Ok(files)
    }
}

const CELL_COLUMNS: [&str; 19] = [
    "cell",
    "kept",
    "doublet_score",
    "cluster",
    "cell_type",
    "stem_score",
    "csc",
    "malignant",
    "malignant_cluster",
    "potency",
    "potency_score",
    "copy_number_score",
    "umap_1",
    "umap_2",
    "dropped_because",
    "lane",
    "genes",
    "counts",
    "mitochondrial_percent",
];

/// Every cell of the input, in the files' order.
fn cells_csv(run: &Run, prepared: &Prepared) -> Vec<u8> {
    let (pool, filtered) = (&run.plan.pool, &prepared.filtered);
    let potency = prepared.potency();
    let (is_stem, stem_scores) = (prepared.stem_flags(), prepared.stem_scores());
    let stem_clusters = prepared.among_malignant(|found| &found.clusters);
    let mut csv = CsvOutput::new(CELL_COLUMNS);
    for (name, row) in pool.names.iter().zip(pool.rows()) {
        let cell = row.and_then(|row| filtered.kept.binary_search(&row).ok());
        let of_row = |values: &[f32]| row.map(|row| number(values[row])).unwrap_or_default();
        let of_cell = |text: &dyn Fn(usize) -> String| cell.map(text).unwrap_or_default();
        let flag = |flags: &[bool]| cell.is_some_and(|cell| flags[cell]).to_string();
        csv.row([
            name.clone(),
            cell.is_some().to_string(),
            of_row(&filtered.doublet_scores),
            of_cell(&|cell| prepared.clusters[cell].to_string()),
            of_cell(&|cell| prepared.cell_type(cell).unwrap_or(UNKNOWN).into()),
            of_cell(&|cell| number(stem_scores[cell])),
            flag(&is_stem),
            flag(&prepared.malignant),
            of_cell(&|cell| stem_clusters[cell].map(|cluster| cluster.to_string()).unwrap_or_default()),
            of_cell(&|cell| potency[cell].map_or("", |own| own.chances.call().map_or(UNCERTAIN, State::key)).into()),
            of_cell(&|cell| number(potency[cell].map_or(f32::NAN, |own| own.chances.score()))),
            of_cell(&|cell| number(prepared.proposed.copy_number.as_ref().map_or(f32::NAN, |scores| scores[cell]))),
            of_cell(&|cell| number(prepared.umap[cell][0])),
            of_cell(&|cell| number(prepared.umap[cell][1])),
            row.map_or("no counts", |row| filtered.dropped[row].map_or("", Dropped::reason)).into(),
            row.and_then(|row| run.plan.lanes.name(row)).unwrap_or_default().into(),
            of_row(&pool.measures.genes),
            of_row(&pool.measures.totals),
            of_row(&pool.measures.mitochondrial),
        ]);
    }
    csv.finish()
}

fn clusters_csv(run: &Run, prepared: &Prepared) -> Vec<u8> {
    let mut csv = CsvOutput::new(["cluster", "cells", "name", "proposed_malignant", "cell_types", "markers"]);
    for cluster in summary::clusters(run, prepared) {
        let types = cluster.types.iter().map(|(name, cells)| format!("{name} ({cells})"));
        let name = prepared.edits.names.get(&cluster.number).filter(|name| !name.trim().is_empty());
        csv.row([
            cluster.number.to_string(),
            cluster.cells.to_string(),
            name.unwrap_or(&cluster.proposed_name).clone(),
            cluster.proposed_malignant.to_string(),
            Vec::from_iter(types).join("; "),
            cluster.markers.join("; "),
        ]);
    }
    csv.finish()
}

fn markers_csv(run: &Run, prepared: &Prepared) -> Vec<u8> {
    let mut csv = CsvOutput::new([
        "cluster",
        "rank",
        "gene",
        "z_score",
        "log2_fold",
        "adjusted_p",
        "share_inside",
        "share_outside",
    ]);
    for (cluster, markers) in prepared.markers.iter().enumerate() {
        for (rank, marker) in (1..).zip(markers) {
            csv.row([
                format!("{cluster}"),
                format!("{rank}"),
                run.plan.pool.counts.genes()[marker.gene].clone(),
                format!("{:.3}", marker.score),
                format!("{:.3}", marker.log2_fold),
                format!("{:.2e}", marker.adjusted_p),
                format!("{:.4}", marker.share_inside),
                format!("{:.4}", marker.share_outside),
            ]);
        }
    }
    csv.finish()
}
