//! Which clusters stand out in a set of stem markers.
//!
//! Each is set against the clusters that score lowest. It has to be higher in UCell score, cell by cell, and in the
//! markers' mean expression, against other genes of like expression. The second test keeps out clusters that merely
//! have more genes detected, or that differ in every gene.

use std::collections::BTreeSet;

use crate::data::blocks::{each, spaced};
use crate::data::{Cancelled, Counts, Monitor, Portion};
use crate::prepare::labelling::profile::{mean_profile, members};
use crate::stats::{Roc, best_first, mean, mean_and_sd};

pub(super) const FEWEST_CELLS: usize = 10;
/// The lowest clusters that hold this share of the cells are the baseline.
const BASELINE_SHARE: f64 = 0.25;
/// The chance that a cell of the cluster outscores one of the baseline.
const LEAST_AUROC: f64 = 0.7;
/// Standard errors by which the markers rise more than other genes.
const LEAST_RISE: f64 = 3.5;
/// What one marker can add to that.
const MOST_PER_GENE: f64 = 4.0;
/// Counts in 10,000 that damp the ratios of faint genes.
const FAINT: f32 = 0.05;
/// The genes of like expression that a marker is set against.
const PEERS: usize = 200;
const COMPARED_CELLS: usize = 2_000;

pub(super) struct Proposal {
    pub clusters: BTreeSet<u16>,
    /// The mean UCell score of their cells, and of the other cells.
    pub scores: [f64; 2],
    /// Those that are highest in the top cluster come first.
    pub markers: Vec<usize>,
}

/// How far the markers' log ratios lie above those of their peers, in standard errors of their mean.
fn rise(profile: &[f32], baseline: &[f32], markers: &[usize]) -> f64 {
    let level = |gene: usize| profile[gene] + baseline[gene];
    let mut genes = Vec::from_iter((0..profile.len()).filter(|&gene| level(gene) > 0.0));
    genes.sort_by(|&a, &b| level(a).total_cmp(&level(b)));
    let ratio = |gene: usize| f64::from(libm::logf((profile[gene] + FAINT) / (baseline[gene] + FAINT)));
    let mut is_marker = vec![false; profile.len()];
    markers.iter().for_each(|&gene| is_marker[gene] = true);
    genes.retain(|&gene| !is_marker[gene]);
    let ratios = Vec::from_iter(genes.iter().map(|&gene| ratio(gene)));

    let standing = |&marker: &usize| {
        let place = genes.partition_point(|&gene| level(gene) < level(marker));
        let start = place.saturating_sub(PEERS / 2).min(genes.len().saturating_sub(PEERS));
        let (centre, spread) = mean_and_sd(&ratios[start..genes.len().min(start + PEERS)]);
        (spread > 0.0).then(|| ((ratio(marker) - centre) / spread).clamp(-MOST_PER_GENE, MOST_PER_GENE))
    };
    let standings = Vec::from_iter(markers.iter().filter(|&&gene| level(gene) > 0.0).filter_map(standing));
    standings.iter().sum::<f64>() / (standings.len().max(1) as f64).sqrt()
}

pub(super) async fn propose(
    counts: &Counts,
    clusters: &[u16],
    scores: &[f32],
    markers: &[usize],
    progress: &Portion<'_, impl Monitor>,
) -> Result<Proposal, Cancelled> {
    let members = members(clusters);
    let mean_score = |cells: &[usize]| mean(cells.iter().map(|&cell| scores[cell].into()));
    let means = Vec::from_iter(members.iter().map(|cells| mean_score(cells) as f32));
    let (mut ranked, mut baseline) = (best_first(&means), Vec::new());
    while (baseline.len() as f64) < BASELINE_SHARE * scores.len() as f64 {
        baseline.extend(ranked.pop().into_iter().flat_map(|lowest| &members[lowest]));
    }
    ranked.retain(|&cluster| members[cluster].len() >= FEWEST_CELLS);
    let low = mean_profile(counts, &baseline);

    let stands_out = |place: usize| {
        let cells = &members[ranked[place]];
        let side = |cells, is_own| spaced(cells, COMPARED_CELLS).into_iter().map(move |cell| (scores[cell], is_own));
        Roc::of(side(cells, true).chain(side(&baseline, false))).is_some_and(|roc| roc.area >= LEAST_AUROC)
            && rise(&mean_profile(counts, cells), &low, markers) >= LEAST_RISE
    };
    let standing = each(ranked.len(), 1, stands_out, progress).await?;
    let mut high =
        Vec::from_iter(ranked.iter().zip(standing).filter(|(_, stands)| *stands).map(|(&cluster, _)| cluster));
    let top = high.first().or(ranked.first()).copied();
    // A cluster that is nearer to the baseline than to the top is on its way to differentiating.
    let halfway = top.map_or(0.0, |top| (means[top] + mean_score(&baseline) as f32) / 2.0);
    high.retain(|&cluster| means[cluster] >= halfway);

    let highest = top.map_or(low.iter().map(|level| 2.0 * level).collect(), |top| mean_profile(counts, &members[top]));
    let gains = Vec::from_iter(markers.iter().map(|&gene| libm::log1pf(highest[gene]) - libm::log1pf(low[gene])));
    let (inside, outside): (Vec<_>, Vec<_>) =
        (0..scores.len()).partition(|&cell| high.contains(&clusters[cell].into()));
    Ok(Proposal {
        clusters: high.into_iter().map(|cluster| cluster as u16).collect(),
        scores: [mean_score(&inside), mean_score(&outside)],
        markers: best_first(&gains).into_iter().map(|place| markers[place]).collect(),
    })
}
