//! The kept cells with their counts and labels, as the file that Spatial takes for its reference.

use ndarray::{Array2, Axis};

use super::run::Run;
use crate::data::{Labels, Monitor, limits, text};
use crate::formats::{Annotations, CellsOutput, ObsColumn};
use crate::potency::{State, UNCERTAIN};
use crate::prepare::Prepared;

/// Writing in the page holds each count twice, at eight bytes, beside the cells in memory.
fn most_entries(held_bytes: u64) -> u64 {
    (limits::WORKING_BYTES - held_bytes) / 16
}

pub(super) fn of(run: &Run, prepared: &Prepared, monitor: &impl Monitor) -> CellsOutput {
    let (pool, kept) = (&run.plan.pool, &prepared.filtered.kept);
    let sizes = Vec::from_iter(kept.iter().map(|&row| pool.counts.row(row).len() as u64));
    let mut cells = within(&sizes, |cell| prepared.cell_type(cell), most_entries(pool.counts.bytes()));
    if cells.len() < kept.len() {
        let [written, kept] = [cells.len(), kept.len()].map(text::number);
        monitor.note(format!(
            "To fit the browser's memory, reference.h5ad holds {written} of the {kept} cells, with fewer of the \
             commonest types. cells.csv labels them all, and the command writes them all."
        ));
    }
    let origin = |cell: usize| pool.counts.origin(kept[cell]);
    cells.sort_by_key(|&cell| origin(cell));

    let numbers =
        |value: &dyn Fn(usize) -> f32| Some(ObsColumn::Numbers(cells.iter().map(|&cell| value(cell)).collect()));
    let flags = |flags: &[bool]| Some(ObsColumn::Flags(cells.iter().map(|&cell| flags[cell]).collect()));
    let numbered = |number: &dyn Fn(usize) -> Option<u16>| {
        let texts = Vec::from_iter(cells.iter().map(|&cell| number(cell).map(|number| number.to_string())));
        Labels::collect(texts.iter().map(Option::as_deref)).map(ObsColumn::Labels)
    };
    let (stem_scores, stem_clusters) = (prepared.stem_scores(), prepared.among_malignant(|found| &found.clusters));
    let potency = prepared.potency();
    let state = |&cell: &usize| Some(potency[cell]?.chances.call().map_or(UNCERTAIN, State::key));
    let own = [
        ("cell_type", Labels::collect(cells.iter().map(|&cell| prepared.cell_type(cell))).map(ObsColumn::Labels)),
        ("cluster", numbered(&|cell| Some(prepared.clusters[cell]))),
        ("malignant", flags(&prepared.malignant)),
        ("malignant_cluster", numbered(&|cell| stem_clusters[cell])),
        ("csc", flags(&prepared.stem_flags())),
        ("stem_score", numbers(&|cell| stem_scores[cell])),
        ("potency", Labels::collect(cells.iter().map(state)).map(ObsColumn::Labels)),
        ("potency_score", numbers(&|cell| potency[cell].map_or(f32::NAN, |own| own.chances.score()))),
        ("copy_number_score", prepared.proposed.copy_number.as_ref().and_then(|scores| numbers(&|cell| scores[cell]))),
        ("doublet_score", numbers(&|cell| prepared.filtered.doublet_scores[kept[cell]])),
        ("n_genes", numbers(&|cell| pool.measures.genes[kept[cell]])),
        ("total_counts", numbers(&|cell| pool.measures.totals[kept[cell]])),
        ("pct_counts_mt", numbers(&|cell| pool.measures.mitochondrial[kept[cell]])),
    ];
    let mut taken = Vec::from_iter(own.iter().map(|(name, _)| (*name).to_owned()).chain(["_index".into()]));
    let mut columns = Vec::from_iter(own.into_iter().filter_map(|(name, column)| Some((name.to_owned(), column?))));
    for column in &pool.columns {
        // An HDF5 name holds no slash, and no given column may pass for the types.
        let mut name = column.name.replace(['/', '\0'], "_");
        if Annotations::label_rank(&name).is_some() || name.trim_matches('.').is_empty() {
            name.insert_str(0, "given_");
        }
        while taken.contains(&name) {
            name.insert_str(0, "given_");
        }
        taken.push(name.clone());
        let labels = Labels::collect(cells.iter().map(|&cell| column.labels.name(origin(cell))));
        columns.extend(labels.map(|labels| (name, ObsColumn::Labels(labels))));
    }

    let umap = Array2::from_shape_fn((cells.len(), 2), |(place, axis)| prepared.umap[cells[place]][axis]);
    CellsOutput {
        counts: pool.counts.select(cells.iter().map(|&cell| kept[cell])),
        names: cells.iter().map(|&cell| pool.names[origin(cell)].clone()).collect(),
        columns,
        embeddings: vec![("X_pca", prepared.points.select(Axis(0), &cells)), ("X_umap", umap)],
    }
}

/// As many cells as have at most `most` entries in all. The commonest types are thinned evenly, so that
/// rare ones lose nothing.
fn within<T: Ord>(sizes: &[u64], type_of: impl Fn(usize) -> T, most: u64) -> Vec<usize> {
    let mut by_type = Vec::from_iter(0..sizes.len());
    by_type.sort_by_key(|&cell| type_of(cell));
    let types = Vec::from_iter(by_type.chunk_by(|&a, &b| type_of(a) == type_of(b)));
    let thinned = |cap: usize| {
        types.iter().flat_map(move |cells| {
            let (all, taken) = (cells.len() as u64, cells.len().min(cap) as u64);
            (0..taken).map(move |place| cells[(place * all / taken) as usize])
        })
    };
    let caps = Vec::from_iter(1..=sizes.len());
    thinned(caps.partition_point(|&cap| thinned(cap).map(|cell| sizes[cell]).sum::<u64>() <= most)).collect()
}

#[cfg(test)]
mod tests {
    use super::within;

    #[test]
    fn a_rare_type_loses_nothing() {
        let is_rare = |cell: usize| cell >= 8;
        assert_eq!(within(&[10; 10], is_rare, 100), Vec::from_iter(0..10));
        assert_eq!(within(&[10; 10], is_rare, 65), [0, 2, 4, 6, 8, 9]);
    }
}
