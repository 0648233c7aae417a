//! The genes that set each cluster apart from all other cells, by Wilcoxon's rank-sum test.
//!
//! The score is scanpy's. The fold change, of mean normalised counts, and Bonferroni's correction are Seurat's.

use serde::{Deserialize, Serialize};

use crate::data::{Cancelled, Counts, Monitor};
use crate::stats::{Standing, adjusted_p, rank_genes};

const MOST_MARKERS: usize = 100;
/// A gene whose own two-sided p is above 0.01 is not listed.
const LEAST_SCORE: f64 = 2.576;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterMarker {
    /// A place among the genes of the counts.
    pub gene: usize,
    /// Wilcoxon's z.
    pub score: f64,
    pub log2_fold: f64,
    /// Two-sided, times the number of genes, and at most 1.
    pub adjusted_p: f64,
    /// Of the cluster's cells, those that have the gene.
    pub share_inside: f32,
    pub share_outside: f32,
}

/// For each cluster number, up to 100 genes that are higher there, best score first.
pub async fn cluster_markers(
    counts: &Counts,
    clusters: &[u16],
    monitor: &impl Monitor,
) -> Result<Vec<Vec<ClusterMarker>>, Cancelled> {
    let mut sizes = vec![0; clusters.iter().max().map_or(0, |&last| usize::from(last) + 1)];
    clusters.iter().for_each(|&cluster| sizes[usize::from(cluster)] += 1);
    let mut markers = vec![Vec::new(); sizes.len()];
    let consider = |gene: usize, standings: &[Standing]| {
        let (sum, detected) = standings.iter().fold((0.0, 0), |all, one| (all.0 + one.sum, all.1 + one.detected));
        for (cluster, own) in standings.iter().enumerate().filter(|(_, own)| own.score > LEAST_SCORE) {
            let (inside, outside) = (sizes[cluster], clusters.len() - sizes[cluster]);
            let level = |sum: f64, cells: usize| libm::log2((sum + 1.0) / cells as f64);
            let log2_fold = level(own.sum, inside) - level(sum - own.sum, outside);
            if log2_fold > 0.0 {
                markers[cluster].push(ClusterMarker {
                    gene,
                    score: own.score,
                    log2_fold,
                    adjusted_p: adjusted_p(own.score, counts.genes().len()).min(1.0),
                    share_inside: own.detected as f32 / inside as f32,
                    share_outside: (detected - own.detected) as f32 / outside as f32,
                });
            }
        }
    };
    rank_genes(counts, |cell| clusters[cell].into(), &sizes, consider, monitor).await?;
    for markers in &mut markers {
        markers.sort_by(|a, b| b.score.total_cmp(&a.score));
        markers.truncate(MOST_MARKERS);
        markers.shrink_to_fit();
    }
    Ok(markers)
}
