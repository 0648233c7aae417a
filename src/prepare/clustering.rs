//! The chain of steps from counts to clusters, for cells and spots alike.

use std::rc::Rc;

use ndarray::Array2;

use super::Settings;
use super::cluster::{
    Graph, Neighbours, Pca, harmony, louvain, nearest_neighbours, shared_neighbours, umap, variable_genes,
};
use super::memo::{Key, Log, Memo};
use crate::compute::{Device, Halt};
use crate::data::{Counts, Monitor, Stage};

/// The latest result of each step.
#[derive(Default)]
pub(super) struct Clusterer {
    genes: Memo<Vec<usize>>,
    components: Memo<Array2<f32>>,
    aligned: Memo<Array2<f32>>,
    neighbours: Memo<(Neighbours, Graph)>,
    clusters: Memo<Vec<u16>>,
}

pub(super) struct Cells<'a> {
    pub counts: &'a Counts,
    pub key: Key,
    pub batches: &'a [u16],
}

pub(super) struct Clustering {
    /// Principal components, after any Harmony.
    pub points: Rc<Array2<f32>>,
    pub neighbours: Rc<(Neighbours, Graph)>,
    pub neighbours_key: Key,
    pub clusters: Rc<Vec<u16>>,
}

impl Clusterer {
    pub async fn run(
        &mut self,
        Cells { counts, key, batches }: Cells<'_>,
        settings: &Settings,
        device: &mut Device,
        log: &Log,
        monitor: &impl Monitor,
    ) -> Result<Clustering, Halt> {
        let Settings { components, regress_totals, resolution, seed, .. } = *settings;
        let key = key.and(settings.variable_genes);
        let work = variable_genes(counts, settings.variable_genes, monitor);
        let genes = &self.genes.get(key, Stage::VariableGenes, log, work).await?;

        let key = key.and((components, regress_totals, seed));
        let pca = Pca { counts, genes, components, regress_totals, seed };
        let mut points = self.components.get(key, Stage::Components, log, device.run(&pca, monitor)).await?;

        let key = key.and(batches);
        if batches.iter().any(|&batch| batch != batches[0]) {
            let work = harmony(points.view(), batches, seed, device, monitor);
            points = self.aligned.get(key, Stage::Harmony, log, work).await?;
        }

        let key = key.and(settings.neighbours);
        let work = async {
            let nearest = nearest_neighbours(points.view(), settings.neighbours, seed, device, monitor).await?;
            let graph = shared_neighbours(&nearest, monitor).await?;
            Ok::<_, Halt>((nearest, graph))
        };
        let neighbours = self.neighbours.get(key, Stage::Neighbours, log, work).await?;

        let work = louvain(&neighbours.1, resolution, seed, monitor);
        let clusters = self.clusters.get(key.and(resolution), Stage::Clustering, log, work).await?;
        Ok(Clustering { points, neighbours, neighbours_key: key, clusters })
    }
}

/// Clusters and a UMAP with the default settings, kept for as long as the cells stay the same.
#[derive(Default)]
pub struct Layout {
    clusterer: Clusterer,
    places: Memo<Vec<[f32; 2]>>,
}

impl Layout {
    /// `key` stands for the counts.
    pub async fn of(
        &mut self,
        counts: &Counts,
        key: Key,
        batches: &[u16],
        seed: u32,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<(Vec<u16>, Vec<[f32; 2]>), Halt> {
        let (settings, log) = (&Settings { seed, ..Settings::default() }, &Log::default());
        let found = self.clusterer.run(Cells { counts, key, batches }, settings, device, log, monitor).await?;
        let work = umap(&found.neighbours.0, found.points.view(), seed, monitor);
        Ok((found.clusters.to_vec(), self.places.get(found.neighbours_key, Stage::Layout, log, work).await?.to_vec()))
    }
}

/// A cluster for each spot of a slide, with the spSeudoMap paper's settings.
pub async fn cluster_spots(
    counts: &Counts,
    seed: u32,
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<Vec<u16>, Halt> {
    let (spots, settings) = (Cells { counts, key: Key::default(), batches: &[] }, Settings::for_spots(seed));
    Ok(Clusterer::default().run(spots, &settings, device, &Log::default(), monitor).await?.clusters.to_vec())
}
