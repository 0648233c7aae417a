//! From counts to clusters, a layout and markers, by the steps of Seurat's standard workflow.
//!
//! In order: [`variable_genes`], [`Pca`], [`harmony`], [`nearest_neighbours`], [`shared_neighbours`], [`louvain`],
//! [`umap`] and [`cluster_markers`]. Each takes any input of one cell or more, and gives the same result on any
//! number of threads.

mod graph;
mod harmony;
mod louvain;
mod markers;
mod neighbours;
mod pca;
mod umap;
mod variable_genes;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

pub use graph::{Graph, shared_neighbours};
pub use harmony::harmony;
pub use louvain::louvain;
pub use markers::{ClusterMarker, cluster_markers};
pub use neighbours::{Neighbours, nearest_neighbours};
pub use pca::Pca;
pub use umap::umap;
pub use variable_genes::variable_genes;

/// Each step draws its own numbers, and so does each `part` of it that may run beside others.
#[derive(Clone, Copy)]
enum Stream {
    Components,
    Harmony,
    Neighbours,
    Louvain,
    Layout,
}

fn generator(seed: u32, stream: Stream, part: usize) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed.into());
    rng.set_stream((stream as u64) << 32 | part as u64);
    rng
}
