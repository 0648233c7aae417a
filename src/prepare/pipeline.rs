//! Runs the steps in order. Each runs again only if its own inputs or settings have changed.

use std::collections::{BTreeMap, BTreeSet};

use super::cluster::{ClusterMarker, cluster_markers, umap};
use super::clustering::{Cells, Clusterer};
use super::doublets::DoubletScores;
use super::memo::{Key, Log, Memo};
use super::typing::{self, MALIGNANT, Proposal, STEM_CELL};
use super::{
    Dropped, Edits, Filtered, Fingerprint, Labelled, Labelling, Measures, PrepareError, Prepared, Settings, Stem,
    StemCells, StemSearch, Treatment,
};
use crate::compute::Device;
use crate::data::genes::GeneIndex;
use crate::data::{Counts, Labels, MarkerSet, Monitor, Stage};
use crate::potency::{Assessment, Model, Predictor};

/// Fewer cells make no clusters.
pub(super) const FEWEST_CELLS: usize = 20;

/// All that a run depends on. Lists by cell follow the rows of `counts`.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub counts: &'a Counts,
    /// Stands for the counts, and for the back end, which changes the rounding.
    pub key: Key,
    pub measures: &'a Measures,
    pub genes: &'a GeneIndex,
    pub lanes: &'a Labels,
    pub batches: &'a [u16],
    pub given: Option<&'a [Option<(&'a str, Treatment)>]>,
    pub marker_lists: Option<&'a [MarkerSet]>,
    /// Places among the genes. `None` seeks no stem cells.
    pub stem_markers: Option<&'a [usize]>,
    /// The model that gives stem cells their states, with a number that tells it from others.
    pub potency: Option<(&'a Model, Option<usize>)>,
    pub settings: &'a Settings,
    pub edits: &'a Edits,
}

/// The latest result of each step.
#[derive(Default)]
pub struct Pipeline {
    doublets: Memo<DoubletScores>,
    clusterer: Clusterer,
    layout: Memo<Vec<[f32; 2]>>,
    labelled: Memo<Labelled>,
    markers: Memo<Vec<Vec<ClusterMarker>>>,
    stem: Memo<StemCells>,
    potency: Memo<Result<Vec<Assessment>, String>>,
}

/// The batches of some cells, numbered again without gaps.
fn batches_of(batches: &[u16], cells: &[usize]) -> Vec<u16> {
    let present = Vec::from_iter(BTreeSet::from_iter(cells.iter().map(|&cell| batches[cell])));
    cells.iter().map(|&cell| present.partition_point(|&batch| batch < batches[cell]) as u16).collect()
}

fn survivors(dropped: &[Option<Dropped>]) -> Result<Vec<usize>, PrepareError> {
    let kept = Vec::from_iter((0..dropped.len()).filter(|&cell| dropped[cell].is_none()));
    if kept.len() < FEWEST_CELLS { Err(PrepareError::FewCells(kept.len())) } else { Ok(kept) }
}

/// The edits that were made on a clustering, and the fingerprint that says so.
fn edits_of<'a, T>(edits: &'a BTreeMap<Fingerprint, T>, cells: Key, clusters: &[u16]) -> (Fingerprint, Option<&'a T>) {
    let fingerprint = cells.and(clusters).fingerprint();
    (fingerprint, edits.get(&fingerprint).or(edits.get(&Fingerprint::ANY)))
}

fn check_numbers(
    mut named: impl Iterator<Item = u16>,
    clusters: &[u16],
    among: &'static str,
) -> Result<(), PrepareError> {
    let last = clusters.iter().copied().max().unwrap_or_default();
    named.find(|&number| number > last).map_or(Ok(()), |number| Err(PrepareError::NoCluster { number, last, among }))
}

impl Pipeline {
    pub async fn run(
        &mut self,
        inputs: &Inputs<'_>,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Prepared, PrepareError> {
        let (Inputs { settings, genes, marker_lists, .. }, log) = (*inputs, &Log::default());
        let filtered = self.drop_cells(inputs, device, log, monitor).await?;
        let kept = &filtered.kept[..];
        let (counts, batches) = (&inputs.counts.select(kept.iter().copied()), &batches_of(inputs.batches, kept));
        let kept_key = inputs.key.and(kept);

        let found =
            self.clusterer.run(Cells { counts, key: kept_key, batches }, settings, device, log, monitor).await?;
        let (neighbours, proposed_clusters) = (&found.neighbours.0, &found.clusters[..]);
        let work = umap(neighbours, found.points.view(), settings.seed, monitor);
        let umap = self.layout.get(found.neighbours_key, Stage::Layout, log, work).await?;

        let given = inputs.given.map(|given| Vec::from_iter(kept.iter().map(|&row| given[row])));
        let lists = marker_lists.map(|lists| Vec::from_iter(lists.iter().map(|list| (&list.name, &list.genes))));
        let key = found.neighbours_key.and((proposed_clusters, &given, lists));
        let (clusters, lists) = (proposed_clusters, marker_lists);
        let labelling = Labelling { counts, genes, neighbours, clusters, batches, given: given.as_deref(), lists };
        let proposed = self.labelled.get(key, Stage::Labelling, log, labelling.run(monitor)).await?;

        let (clustering, edits) = edits_of(&inputs.edits.clusters, kept_key, proposed_clusters);
        let edits = edits.cloned().unwrap_or_default();
        check_numbers(edits.numbers(), proposed_clusters, "cells")?;
        let proposal = |cell: usize| Proposal {
            cluster: proposed_clusters[cell],
            malignant: proposed.malignant[cell],
            as_malignant: match given.as_ref().and_then(|given| given[cell]) {
                Some((label, Treatment::Malignant)) if label.chars().any(char::is_alphabetic) => label,
                _ => MALIGNANT,
            },
            as_normal: proposed.types[cell].as_deref(),
        };
        let cells = typing::edited(&Vec::from_iter((0..kept.len()).map(proposal)), &edits);
        let (clusters, malignant): (Vec<_>, Vec<_>) = cells.iter().map(|cell| (cell.cluster, cell.malignant)).unzip();
        let work = cluster_markers(counts, &clusters, monitor);
        let markers = self.markers.get(kept_key.and(&clusters), Stage::Markers, log, work).await?;

        let tumour = Cells { counts, key: kept_key, batches };
        let stem = self.seek_stem_cells(inputs, tumour, &malignant, device, log, monitor).await?;
        let mut types = Vec::from_iter(cells.iter().map(Proposal::cell_type));
        for (cell, potency) in stem.iter().flat_map(Stem::stem_cells) {
            types[cell] = Some(potency.map_or(STEM_CELL, |own| typing::stem_cell_type(own.chances.call())));
        }
        let types = Labels::collect(types);
        Ok(Prepared {
            filtered,
            points: found.points,
            umap,
            clustering,
            edits,
            clusters,
            markers,
            proposed,
            malignant,
            types,
            stem,
            ran: log.0.take(),
        })
    }

    /// The steps that decide which cells are kept, and no more.
    pub async fn filter(
        &mut self,
        inputs: &Inputs<'_>,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<Filtered, PrepareError> {
        self.drop_cells(inputs, device, &Log::default(), monitor).await
    }

    async fn drop_cells(
        &mut self,
        inputs: &Inputs<'_>,
        device: &mut Device,
        log: &Log,
        monitor: &impl Monitor,
    ) -> Result<Filtered, PrepareError> {
        let Inputs { settings, measures, .. } = *inputs;
        settings.check()?;
        if let Some(objection) = measures.tally(settings).objection(settings).filter(|_| !settings.drop_most) {
            return Err(PrepareError::DropsMost(objection));
        }
        let mut dropped = Vec::from_iter((0..inputs.counts.cells()).map(|cell| measures.verdict(cell, settings)));
        let (passed, mut doublet_scores, mut lanes) = (survivors(&dropped)?, vec![f32::NAN; dropped.len()], Vec::new());
        let labels = Labels::collect(passed.iter().map(|&cell| inputs.lanes.name(cell)));
        if let Some(labels) = labels.filter(|_| settings.find_doublets) {
            let counts = inputs.counts.select(passed.iter().copied());
            let key = inputs.key.and((&passed, Vec::from_iter(labels.iter()), settings.seed));
            let work = DoubletScores::of(&counts, &labels, settings.seed, device, monitor);
            let found = self.doublets.get(key, Stage::Doublets, log, work).await?;
            passed.iter().zip(&found.scores).for_each(|(&cell, &score)| doublet_scores[cell] = score);
            let doublets;
            (doublets, lanes) = found.call(&counts, settings.doublet_rate.map(|percentage| percentage / 100.0));
            doublets.into_iter().for_each(|cell| dropped[passed[cell]] = Some(Dropped::Doublet));
        }
        Ok(Filtered { kept: survivors(&dropped)?, dropped, doublet_scores, lanes })
    }

    async fn seek_stem_cells(
        &mut self,
        inputs: &Inputs<'_>,
        kept: Cells<'_>,
        malignant: &[bool],
        device: &mut Device,
        log: &Log,
        monitor: &impl Monitor,
    ) -> Result<Option<Stem>, PrepareError> {
        let cells = Vec::from_iter((0..malignant.len()).filter(|&cell| malignant[cell]));
        let Some((markers, (model, model_number))) =
            inputs.stem_markers.zip(inputs.potency).filter(|_| !cells.is_empty())
        else {
            return Ok(None);
        };
        let Settings { stem_resolution: resolution, seed, .. } = *inputs.settings;
        let (counts, batches) = (&kept.counts.select(cells.iter().copied()), &batches_of(kept.batches, &cells));
        let (search, key) = (StemSearch { counts, batches, markers, resolution, seed }, kept.key.and(&cells));
        let step_key = key.and((batches, markers, resolution, seed));
        let found = self.stem.get(step_key, Stage::StemCells, log, search.run(device, monitor)).await?;
        let (clustering, confirmed) = edits_of(&inputs.edits.stem, key, &found.clusters);
        let called = confirmed.unwrap_or(&found.proposed).clone();
        check_numbers(called.iter().copied(), &found.clusters, "malignant cells")?;
        let work = async {
            match Predictor::new(model, counts, inputs.genes) {
                Ok(predictor) => predictor.assess(counts, device, monitor).await.map(Ok),
                Err(few_genes) => Ok(Err(few_genes.to_string())),
            }
        };
        let potency = self.potency.get(key.and(model_number), Stage::Potency, log, work).await?;
        Ok(Some(Stem { cells, found, clustering, called, potency }))
    }
}
