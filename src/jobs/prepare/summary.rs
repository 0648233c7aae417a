//! Turns the steps' results into what the page shows.

use std::collections::BTreeSet;

use super::PrepareResult;
use super::run::Run;
use crate::data::genes::is_ribosomal;
use crate::data::text;
use crate::prepare::{
    ClusterSummary, DOUBLETS_NEED, Grouping, Prepared, Score, Stem, StemCluster, StemReport, UNKNOWN, tally,
};
use crate::stats;

const MARKERS_SHOWN: usize = 10;
/// No lane of droplets yields more.
const LARGEST_LANE: usize = 25_000;

pub(super) fn of(run: &Run, prepared: &Prepared) -> PrepareResult {
    let (pool, kept) = (&run.plan.pool, &prepared.filtered.kept);
    let name = |&row: &usize| pool.names[pool.counts.origin(row)].replace('\n', " ") + "\n";
    PrepareResult {
        request: run.request.clone(),
        tally: pool.measures.tally(&run.request.settings),
        lanes: prepared.filtered.lanes.clone(),
        cells: kept.iter().map(name).collect(),
        umap: prepared.umap.to_vec(),
        groupings: groupings(run, prepared),
        scores: scores(run, prepared),
        clustering: prepared.clustering,
        clusters: clusters(run, prepared),
        malignancy: prepared.proposed.malignancy.clone(),
        stem: stem_report(run, prepared),
        genes: pool.counts.genes().to_vec(),
        ran: prepared.ran.clone(),
        notes: notes(run, prepared),
    }
}

/// Numbers within labels are sorted by value. `None` if no cell has a label.
fn grouping<'a>(title: &str, values: impl Iterator<Item = Option<&'a str>> + Clone) -> Option<Grouping> {
    let present = Vec::from_iter(BTreeSet::from_iter(values.clone().flatten()));
    let mut order = Vec::from_iter(0..present.len());
    order.sort_by_cached_key(|&place| text::natural_order(present[place]));
    let mut code_at = vec![0; present.len()];
    (0..).zip(&order).for_each(|(code, &place)| code_at[place] = code);
    let code = |value: Option<&str>| {
        value.map_or(Grouping::NONE, |value| code_at[present.partition_point(|&other| other < value)])
    };
    let labels = order.iter().map(|&place| present[place].to_owned()).collect();
    (!present.is_empty()).then(|| Grouping { title: title.into(), labels, codes: values.map(code).collect() })
}

fn numbered(title: &str, numbers: &[Option<u16>]) -> Option<Grouping> {
    let texts = Vec::from_iter((0..=*numbers.iter().flatten().max()?).map(|number| number.to_string()));
    grouping(title, numbers.iter().map(|number| Some(texts[usize::from((*number)?)].as_str())))
}

fn groupings(run: &Run, prepared: &Prepared) -> Vec<Grouping> {
    let (pool, kept) = (&run.plan.pool, &prepared.filtered.kept);
    let malignant = prepared.malignant.iter().map(|&is| Some(if is { "malignant" } else { "not malignant" }));
    let lanes = kept.iter().map(|&row| run.plan.lanes.name(row));
    let own = [
        grouping(
            PrepareResult::CELL_TYPE,
            (0..kept.len()).map(|cell| Some(prepared.cell_type(cell).unwrap_or(UNKNOWN))),
        ),
        numbered(PrepareResult::CLUSTER, &Vec::from_iter(prepared.clusters.iter().copied().map(Some))),
        grouping("Malignancy", malignant).filter(|grouping| grouping.labels.len() > 1),
        numbered(PrepareResult::STEM_CLUSTER, &prepared.among_malignant(|found| &found.clusters)),
        grouping("Lane", lanes).filter(|_| prepared.filtered.lanes.len() > 1),
    ];
    let mut groupings = Vec::from_iter(own.into_iter().flatten());
    for column in &pool.columns {
        let is_taken =
            column.name == PrepareResult::STEM_CLUSTER || groupings.iter().any(|own| own.title == column.name);
        let title = if is_taken { format!("{} (given)", column.name) } else { column.name.clone() };
        groupings.extend(grouping(&title, kept.iter().map(|&row| column.labels.name(pool.counts.origin(row)))));
    }
    groupings
}

fn scores(run: &Run, prepared: &Prepared) -> Vec<Score> {
    let (measures, filtered) = (&run.plan.pool.measures, &prepared.filtered);
    let of_kept = |values: &[f32]| Vec::from_iter(filtered.kept.iter().map(|&row| values[row]));
    let all = [
        (PrepareResult::STEM_SCORE, prepared.stem_scores()),
        ("Copy-number score", prepared.proposed.copy_number.clone().unwrap_or_default()),
        ("Doublet score", of_kept(&filtered.doublet_scores)),
        ("Genes", of_kept(&measures.genes)),
        ("Counts", of_kept(&measures.totals)),
        ("Mitochondrial counts (%)", of_kept(&measures.mitochondrial)),
    ];
    let known = all.into_iter().filter(|(_, values)| values.iter().any(|value| !value.is_nan()));
    known.map(|(title, values)| Score { title: title.into(), values }).collect()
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
    let Some(Stem { found, clustering, called, .. }) = &prepared.stem else {
        let finding = match prepared.malignant.contains(&true) {
            true => "Stem cells were not sought, as no cancer or set of stem markers is chosen.",
            false => "Stem cells were not sought, as no cell is malignant.",
        };
        return StemReport { finding: finding.into(), source, ..StemReport::default() };
    };
    let cluster = |&number: &u16| {
        let own = || found.clusters.iter().zip(&found.scores).filter(move |(cluster, _)| **cluster == number);
        StemCluster {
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
    let has_cluster_edits = run.request.edits.clusters.values().any(|edits| *edits != Default::default());
    if has_cluster_edits && prepared.edits == Default::default() {
        notes.push(
            "Your names, merges and marks were made on other clusters. They return with the settings that gave those."
                .into(),
        );
    }
    notes
}
