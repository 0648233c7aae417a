//! Malignant cells by their gains and losses, inferred from expression along the chromosomes against immune cells.
//!
//! The idea is inferCNV's. Each batch's part of each cluster is tested by itself, since patients carry different
//! changes, and then each cell is scored for the changes that were found. It costs two passes over the counts.

use std::collections::{BTreeMap, BTreeSet};

use super::Labelling;
use super::changes::{Comparison, FEWEST_GENES, Genome};
use super::heat_map::heat_map;
use super::profile::mean_profile;
use crate::data::blocks::{each, spaced};
use crate::data::cell_types::Lineage;
use crate::data::{Cancelled, Counts, Monitor, Portion, Stage, text};
use crate::prepare::Malignancy;
use crate::stats::mean;

/// Of a group that is tested, and of the reference.
const FEWEST_CELLS: usize = 10;
/// These can be the reference, in order of trust. Plasma cells and progenitors are too often the cancer.
const MATURE: [Lineage; 3] = [Lineage::TOrNk, Lineage::B, Lineage::Myeloid];
/// The cells that fix each end of the scale of scores.
const GAUGED_CELLS: usize = 200;
/// A group that is not convincing by itself is malignant if it carries another's changes this far.
const FOLLOWING: f32 = 2.0 / 3.0;
/// A cell's score is averaged with its neighbours' in its group, and with the group's, counted as this many cells.
const GROUP_WEIGHT: f32 = 2.0;

pub(super) struct Inferred {
    pub malignant: Vec<bool>,
    pub scores: Option<Vec<f32>>,
    pub malignancy: Malignancy,
}

/// Cells of one cluster and batch, and of one mature lineage or none.
struct Group {
    cluster: u16,
    batch: u16,
    lineage: Option<Lineage>,
    cells: Vec<usize>,
}

/// A changed group, as a measure for other cells.
struct Gauge {
    pattern: Vec<Option<(f32, f32)>>,
    /// The readings of the reference and of the group.
    ends: [f32; 2],
}

impl Gauge {
    fn new(counts: &Counts, comparison: &Comparison, ends: [&[usize]; 2]) -> Self {
        let mut gauge = Self { pattern: comparison.pattern(counts.genes().len()), ends: [0.0, 1.0] };
        let reading =
            |cells| mean(spaced(cells, GAUGED_CELLS).into_iter().map(|cell| gauge.score(counts, cell).into()));
        gauge.ends = ends.map(|cells| reading(cells) as f32);
        gauge
    }

    /// The mean shift of the genes that a cell expresses. No gene weighs more than 1.
    fn score(&self, counts: &Counts, cell: usize) -> f32 {
        let (factor, mut sum, mut weights) = (counts.scaled(cell, 1.0), 0.0, f32::MIN_POSITIVE);
        for entry in counts.row(cell) {
            if let Some((level, shift)) = self.pattern[entry.gene as usize] {
                let weight = entry.value * factor / (entry.value * factor + level);
                (sum, weights) = (sum + weight * shift, weights + weight);
            }
        }
        (sum / weights - self.ends[0]) / (self.ends[1] - self.ends[0]).max(1e-6)
    }
}

fn groups(labelling: &Labelling, lineages: &[Option<Lineage>]) -> Vec<Group> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (cell, lineage) in lineages.iter().enumerate() {
        let lineage = lineage.filter(|lineage| MATURE.contains(lineage));
        groups.entry((labelling.clusters[cell], labelling.batches[cell], lineage)).or_default().push(cell);
    }
    groups.into_iter().map(|((cluster, batch, lineage), cells)| Group { cluster, batch, lineage, cells }).collect()
}

/// The lineage that the fewest others differ from, with its profile. A blood cancer's own lineage differs from all.
fn anchor(counts: &Counts, genome: &Genome, lineages: &[Option<Lineage>]) -> Option<(Lineage, Vec<f32>)> {
    let profiles = Vec::from_iter(MATURE.into_iter().filter_map(|lineage| {
        let cells = Vec::from_iter((0..lineages.len()).filter(|&cell| lineages[cell] == Some(lineage)));
        (cells.len() >= FEWEST_CELLS).then(|| (lineage, mean_profile(counts, &cells)))
    }));
    let differs = |one, other| genome.compare(one, other).is_some_and(|found| found.is_changed());
    profiles.iter().min_by_key(|one| profiles.iter().filter(|other| differs(&other.1, &one.1)).count()).cloned()
}

pub(super) async fn infer(
    labelling: &Labelling<'_>,
    lineages: &[Option<Lineage>],
    monitor: &impl Monitor,
) -> Result<Inferred, Cancelled> {
    let counts = labelling.counts;
    let none = |why: String, map| {
        let finding = format!("{why} No cells are proposed as malignant. Mark any clusters that you know to be.");
        Ok(Inferred { malignant: vec![false; counts.cells()], scores: None, malignancy: Malignancy { finding, map } })
    };
    let too_few_genes = format!(
        "Copy number could not be inferred: that takes {} well-expressed human or mouse genes.",
        text::number(FEWEST_GENES)
    );
    let part = |span| Portion { whole: monitor, stage: Stage::CopyNumber, span };
    monitor.advance(Stage::CopyNumber, 0.0).await?;
    let (genome, groups) = (Genome::new(labelling.genes, counts.genes().len()), groups(labelling, lineages));
    if genome.0.len() < FEWEST_GENES {
        return none(too_few_genes, None);
    }
    let Some((anchor, anchor_profile)) = anchor(counts, &genome, lineages) else {
        let why = format!("it is measured against T, NK, B or myeloid cells, and takes {FEWEST_CELLS} of one kind");
        return none(format!("Copy number could not be inferred: {why}."), None);
    };

    // Only changed groups keep their comparison, since there may be thousands of groups.
    let test = |group: &Group, reference: &[f32]| {
        let profile = (group.cells.len() >= FEWEST_CELLS).then(|| mean_profile(counts, &group.cells))?;
        genome.compare(&profile, reference).map(|found| Some(found).filter(Comparison::is_changed))
    };
    let against_anchor =
        |group: &Group| group.lineage.filter(|&own| own != anchor).and_then(|_| test(group, &anchor_profile));
    let immune = each(groups.len(), 1, |group| against_anchor(&groups[group]), &part([0.05, 0.2])).await?;
    let unchanged =
        groups.iter().zip(&immune).filter(|(group, found)| group.lineage.is_some() && !matches!(found, Some(Some(_))));
    let mut reference = Vec::from_iter(unchanged.flat_map(|(group, _)| &group.cells).copied());
    reference.sort_unstable();
    let profile = mean_profile(counts, &reference);
    let against_all = |group: &Group| group.lineage.is_none().then(|| test(group, &profile))?;
    let others = each(groups.len(), 1, |group| against_all(&groups[group]), &part([0.2, 0.5])).await?;
    let tested = Vec::from_iter(immune.into_iter().zip(others).map(|(immune, other)| immune.or(other)));
    if tested.iter().all(Option::is_none) && genome.compare(&profile, &profile).is_none() {
        return none(too_few_genes, None);
    }

    let changed = Vec::from_iter(
        groups.iter().zip(&tested).filter_map(|(group, found)| Some((group, found.as_ref()?.as_ref()?))),
    );
    let against = text::count(reference.len(), "immune cell");
    if changed.is_empty() {
        let map = heat_map(labelling, &genome, &reference, &vec![false; counts.cells()], &part([0.5, 1.0])).await?;
        let why = format!(
            "No gain or loss stands out along the chromosomes against {against}, as in normal tissue and in many leukaemias."
        );
        return none(why, map);
    }
    let (malignant, scores) = score_cells(labelling, &groups, &changed, &reference, &part([0.5, 0.8])).await?;
    reference.retain(|&cell| !malignant[cell]);
    let map = heat_map(labelling, &genome, &reference, &malignant, &part([0.8, 1.0])).await?;
    let finding = describe(labelling, &changed, &malignant, &against);
    Ok(Inferred { malignant, scores: Some(scores), malignancy: Malignancy { finding, map } })
}

/// Whether each cell is malignant, and its score.
async fn score_cells(
    labelling: &Labelling<'_>,
    groups: &[Group],
    changed: &[(&Group, &Comparison)],
    reference: &[usize],
    progress: &Portion<'_, impl Monitor>,
) -> Result<(Vec<bool>, Vec<f32>), Cancelled> {
    let Labelling { counts, neighbours, .. } = *labelling;
    let (mut malignant, mut scores) = (vec![false; counts.cells()], vec![0.0; counts.cells()]);
    let nearest = |group: &Group| {
        let kinship = |(other, _): &(&Group, _)| {
            (
                other.batch == group.batch,
                other.cluster == group.cluster,
                other.lineage == group.lineage,
                other.cells.len(),
            )
        };
        (0..changed.len()).max_by_key(|&place| kinship(&changed[place]))
    };
    let (nearest, mut done) = (Vec::from_iter(groups.iter().map(nearest)), 0);
    for (place, &(model, comparison)) in changed.iter().enumerate() {
        let gauge = Gauge::new(counts, comparison, [reference, &model.cells]);
        for (group, _) in groups.iter().zip(&nearest).filter(|(_, nearest)| **nearest == Some(place)) {
            let (cells, start) = (&group.cells, done);
            done += cells.len();
            let span = [start, done].map(|cells| cells as f32 / counts.cells() as f32);
            let part = Portion { whole: progress, stage: progress.stage, span };
            let own = each(cells.len(), 1_024, |place| gauge.score(counts, cells[place]), &part).await?;
            let typical = mean(own.iter().map(|&score| score.into())) as f32;
            let is_followed = typical >= FOLLOWING && (cells.len() >= FEWEST_CELLS || group.cluster == model.cluster);
            for &cell in cells {
                let near = neighbours.of(cell).iter().filter_map(|&near| cells.binary_search(&(near as usize)).ok());
                let start = (GROUP_WEIGHT * typical, GROUP_WEIGHT);
                let (sum, weight) = near.fold(start, |(sum, weight), place| (sum + own[place], weight + 1.0));
                scores[cell] = sum / weight;
                malignant[cell] = is_followed && scores[cell] >= 0.5;
            }
        }
    }
    Ok((malignant, scores))
}

fn describe(labelling: &Labelling, changed: &[(&Group, &Comparison)], malignant: &[bool], against: &str) -> String {
    let clusters = Vec::from_iter(labelling.clusters.iter().zip(malignant).filter(|cell| *cell.1).map(|cell| *cell.0));
    let (cells, clusters) = (text::count(clusters.len(), "cell"), BTreeSet::from_iter(clusters));
    let place = if clusters.len() == 1 { "cluster" } else { "clusters" };
    let changes = [("Gains", true), ("Losses", false)].map(|(kind, is_gain)| {
        let all = changed.iter().flat_map(|(_, found)| &found.changes).filter(|change| (change.shift > 0.0) == is_gain);
        let chromosomes = BTreeSet::from_iter(all.map(|change| change.chromosome));
        let list = text::some_of(chromosomes.iter().map(u8::to_string), 22);
        match chromosomes.len() {
            0 => String::new(),
            1 => format!(" {kind} are on chromosome {list}."),
            _ => format!(" {kind} are on chromosomes {list}."),
        }
    });
    let batches = BTreeSet::from_iter(labelling.batches).len();
    let missed = match batches - BTreeSet::from_iter(changed.iter().map(|(group, _)| group.batch)).len() {
        0 => String::new(),
        unchanged => format!(", and no change stands out in {unchanged} of the {batches} batches"),
    };
    format!(
        "Copy number, set against {against}, marks {cells} as malignant, in {place} {}.{} Malignant cells without large \
         changes would be missed{missed}.",
        text::some_of(clusters.iter().map(u16::to_string), 12),
        changes.concat()
    )
}
