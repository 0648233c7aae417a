//! Expression along the chromosomes, as a picture whose size does not grow with the cells.

use super::Labelling;
use super::changes::Genome;
use super::profile::{mean_profile, members};
use crate::data::blocks::{each, spaced};
use crate::data::{Cancelled, Monitor, Portion};
use crate::prepare::CopyNumberMap;
use crate::stats::median;

/// Rows are shared among the groups by their cells, but each group gets a few.
const ROWS: usize = 200;
const FEWEST_ROWS: usize = 4;
const MOST_CLUSTERS: usize = 40;
const COLUMNS: usize = 400;
/// The cells of a row, where there are enough.
const ROW_CELLS: [usize; 2] = [3, 30];
/// inferCNV's window of 101 genes.
const HALF_WINDOW: usize = 50;
/// Counts in 10,000, in the reference and in the other cells.
const LEAST_LEVEL: f32 = 0.1;
/// A gene counts for no more than this many times its level in the reference.
const MOST_FOLD: f32 = 4.0;

pub(super) async fn heat_map(
    labelling: &Labelling<'_>,
    genome: &Genome,
    reference: &[usize],
    malignant: &[bool],
    progress: &Portion<'_, impl Monitor>,
) -> Result<Option<CopyNumberMap>, Cancelled> {
    let Labelling { counts, clusters, batches, .. } = *labelling;
    let mut groups = vec![("Immune cells".to_owned(), reference.to_vec())];
    for (number, mut cells) in members(clusters).into_iter().enumerate() {
        let all = cells.len();
        cells.retain(|cell| reference.binary_search(cell).is_err());
        // A few strays of an immune cluster are no group.
        if 10 * cells.len() > all && groups.len() <= MOST_CLUSTERS {
            groups.push((format!("Cluster {number}"), cells));
        }
    }
    let (mut titles, mut rows) = (Vec::new(), Vec::new());
    for (title, cells) in &mut groups {
        cells.sort_by_key(|&cell| (malignant[cell], batches[cell], clusters[cell]));
        let wanted = (cells.len() as f64 / counts.cells() as f64 * ROWS as f64) as usize;
        let runs = cells.chunks(cells.len().div_ceil(wanted.max(FEWEST_ROWS)).max(ROW_CELLS[0]));
        titles.push((title.clone(), runs.len()));
        rows.extend(runs.map(|run| spaced(run, ROW_CELLS[1])));
    }

    let [expected, overall] = [reference, &rows.concat()].map(|cells| mean_profile(counts, cells));
    let genes = Vec::from_iter(genome.0.iter().filter(|&&(_, gene)| expected[gene].min(overall[gene]) >= LEAST_LEVEL));
    let (step, mut chromosomes, mut windows, mut start) = (genes.len().div_ceil(COLUMNS), Vec::new(), Vec::new(), 0);
    for own in genes.chunk_by(|a, b| a.0.chromosome == b.0.chromosome) {
        let end = start + own.len();
        let centres = (start..end).step_by(step);
        chromosomes.push((own[0].0.chromosome.to_string(), centres.len()));
        windows.extend(
            centres.map(|centre| [centre.saturating_sub(HALF_WINDOW).max(start), end.min(centre + HALF_WINDOW + 1)]),
        );
        start = end;
    }

    let row = |row: usize| {
        let (cells, mut sums) = (&rows[row], vec![[0.0; 2]]);
        let profile = mean_profile(counts, cells);
        // What one count adds to the row. A gene that is expected below that tells little.
        let unit = cells.iter().map(|&cell| counts.scaled(cell, 1.0)).sum::<f32>() / (cells.len() * cells.len()) as f32;
        for &&(_, gene) in &genes {
            let ([seen, due], level) = (sums[sums.len() - 1], expected[gene]);
            let clipped = profile[gene].min(MOST_FOLD * (level + unit));
            sums.push([seen + f64::from(clipped / (level + unit)), due + f64::from(level / (level + unit))]);
        }
        let ratio = |&[start, end]: &[usize; 2]| {
            let [seen, due] = [0, 1].map(|side| sums[end][side] - sums[start][side] + 1.0);
            libm::log2(seen / due) as f32
        };
        let ratios = Vec::from_iter(windows.iter().map(ratio));
        let centre = median(ratios.iter().copied());
        Vec::from_iter(ratios.iter().map(|ratio| ratio - centre))
    };
    let values = each(rows.len(), 8, row, progress).await?.concat();
    Ok((!values.is_empty()).then_some(CopyNumberMap { chromosomes, groups: titles, values }))
}
