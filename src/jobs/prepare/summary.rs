//! Turns the steps' results into what the page shows.

use std::collections::BTreeSet;

use super::PrepareResult;
use super::run::Run;
use crate::data::genes::is_ribosomal;
use crate::data::text;
use crate::jobs::{CellView, Grouping};
use crate::potency::{State, UNCERTAIN};
use crate::prepare::{ClusterSummary, DOUBLETS_NEED, Prepared, Stem, StemCluster, StemReport, UNKNOWN, tally};
use crate::stats;

const MARKERS_SHOWN: usize = 10;
/// No lane of droplets yields more.
const LARGEST_LANE: usize = 25_000;

pub(super) fn of(run: &Run, prepared: &Prepared) -> PrepareResult {
    PrepareResult {
        request: run.request.clone(),
        tally: run.plan.pool.measures.tally(&run.request.settings),
        lanes: prepared.filtered.lanes.clone(),
        cells: cells(run, prepared),
        clustering: prepared.clustering,
        clusters: clusters(run, prepared),
        malignancy: prepared.proposed.malignancy.clone(),
        stem: stem_report(run, prepared),
        ran: prepared.ran.clone(),
        notes: notes(run, prepared),
    }
}

fn cells(run: &Run, prepared: &Prepared) -> CellView {
    let (pool, filtered, potency) = (&run.plan.pool, &prepared.filtered, prepared.potency());
    let types = (0..filtered.kept.len()).map(|cell| Some(prepared.cell_type(cell).unwrap_or(UNKNOWN)));
    let malignant = prepared.malignant.iter().map(|&is| Some(if is { "malignant" } else { "not malignant" }));
    let groupings = [
        Grouping::named(PrepareResult::CELL_TYPE, types).map(Grouping::with_places),
        Grouping::numbered(PrepareResult::CLUSTER, prepared.clusters.iter().copied().map(Some)),
        Grouping::named("Malignancy", malignant).filter(|grouping| grouping.labels.len() > 1),
        Grouping::numbered(PrepareResult::STEM_CLUSTER, prepared.among_malignant(|found| &found.clusters).into_iter()),
        Grouping::of_potency(potency.iter().copied()),
        Grouping::named("Lane", filtered.kept.iter().map(|&row| run.plan.lanes.name(row)))
            .filter(|_| filtered.lanes.len() > 1),
    ];
    let of_kept = |values: &[f32]| Vec::from_iter(filtered.kept.iter().map(|&row| values[row]));
    let scores = [
        (PrepareResult::STEM_SCORE, prepared.stem_scores()),
        ("Potency score", potency.iter().map(|cell| cell.map_or(f32::NAN, |own| own.chances.score())).collect()),
        ("Copy-number score", prepared.proposed.copy_number.clone().unwrap_or_default()),
        ("Doublet score", of_kept(&filtered.doublet_scores)),
        ("Genes", of_kept(&pool.measures.genes)),
        ("Counts", of_kept(&pool.measures.totals)),
        ("Mitochondrial counts (%)", of_kept(&pool.measures.mitochondrial)),
    ];
    CellView::new(pool, &filtered.kept, prepared.umap.to_vec(), groupings, scores)
}

pub(super) fn clusters(run: &Run, prepared: &Prepared) -> Vec<ClusterSummary> {
    let mut members = vec![Vec::new(); prepared.markers.len()];
    prepared.clusters.iter().enumerate().for_each(|(cell, &cluster)| members[usize::from(cluster)].push(cell));
    let genes = run.plan.pool.counts.genes();
    let summary = |(number, cells): (usize, Vec<usize>)| {
        let types = tally(cells.iter().map(|&cell| prepared.cell_type(cell).unwrap_or(UNKNOWN)));
        // Genes that every cell is rich in pass the test first, and tell a reader least.
        let mut markers = Vec::from_iter(&prepared.markers[number]);
        markers.sort_by_key(|marker| marker.log2_fold < 1.0 || is_ribosomal(&genes[marker.gene]));
        ClusterSummary {
            number: number as u16,
            cells: cells.len(),
            proposed_name: prepared.proposed.cluster_names[number].clone(),
            markers: markers.iter().take(MARKERS_SHOWN).map(|marker| genes[marker.gene].clone()).collect(),
            types: types.into_iter().map(|(name, cells)| (name.to_owned(), cells)).collect(),
            proposed_malignant: 2 * cells.iter().filter(|&&cell| prepared.proposed.malignant[cell]).count()
                > cells.len(),
        }
    };
    members.into_iter().enumerate().filter(|(_, cells)| !cells.is_empty()).map(summary).collect()
}

pub(super) fn stem_report(run: &Run, prepared: &Prepared) -> StemReport {
    let source = run.stem_markers.as_ref().map(|(source, _)| source.clone()).unwrap_or_default();
    let Some(Stem { found, clustering, called, potency, .. }) = &prepared.stem else {
        let finding = match prepared.malignant.contains(&true) {
            true => "Stem cells were not sought, as no cancer or set of stem markers is chosen.",
            false => "Stem cells were not sought, as no cell is malignant.",
        };
        return StemReport { finding: finding.into(), source, ..StemReport::default() };
    };
    let cluster = |&number: &u16| {
        let own = || found.clusters.iter().zip(&found.scores).filter(move |(cluster, _)| **cluster == number);
        let cells = found.clusters.iter().zip(potency.as_ref().as_deref().unwrap_or_default());
        let states = cells
            .filter(|(cluster, _)| **cluster == number)
            .map(|(_, own)| own.chances.call().map_or(UNCERTAIN, State::key));
        StemCluster {
            states: tally(states).into_iter().map(|(state, cells)| (state.into(), cells)).collect(),
            number,
            cells: own().count(),
            mean_score: stats::mean(own().map(|(_, &score)| f64::from(score))) as f32,
            proposed: found.proposed.contains(&number),
            called: called.contains(&number),
        }
    };
    StemReport {
        finding: found.finding.clone(),
        source,
        markers: found.markers.iter().map(|&gene| run.plan.pool.counts.genes()[gene].clone()).collect(),
        clustering: *clustering,
        clusters: BTreeSet::from_iter(&found.clusters).into_iter().map(cluster).collect(),
    }
}

pub(super) fn notes(run: &Run, prepared: &Prepared) -> Vec<String> {
    let mut notes = run.plan.notes.clone();
    let lanes = |keep: &dyn Fn(usize) -> bool| {
        let chosen = prepared.filtered.lanes.iter().filter(|lane| keep(lane.cells));
        Some(text::some_of(chosen.map(|lane| &lane.name), 5)).filter(|names| !names.is_empty())
    };
    notes.extend(
        lanes(&|cells| cells < DOUBLETS_NEED)
            .map(|names| format!("Doublets were not sought in lanes of under {DOUBLETS_NEED} cells: {names}.")),
    );
    notes.extend(lanes(&|cells| cells > LARGEST_LANE).map(|names| {
        format!("These hold more cells than one lane yields: {names}. If they are several, choose the column of lanes.")
    }));
    let unjudged = prepared.stem.as_ref().and_then(|stem| stem.potency.as_ref().as_ref().err());
    notes.extend(unjudged.map(|why| format!("The stem cells have no states. {why}")));
    let has_cluster_edits = run.request.edits.clusters.values().any(|edits| *edits != Default::default());
    if has_cluster_edits && prepared.edits == Default::default() {
        notes.push(
            "Your names, merges and marks were made on other clusters. They return with the settings that gave those."
                .into(),
        );
    }
    notes
}
