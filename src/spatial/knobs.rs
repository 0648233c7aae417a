//! The numeric settings of a spatial run.

use super::{Method, Settings};
use crate::data::{self, knobs};

pub type Knob = data::Knob<Settings, &'static [Method]>;

impl Knob {
    pub fn applies_to(&self, method: Method) -> bool {
        self.scope.contains(&method)
    }
}

const SPSEUDOMAP: &[Method] = &[Method::SpSeudoMap];
const NETWORKS: &[Method] = &[Method::SpSeudoMap, Method::CellDart];
const ALL: &[Method] = &[Method::Auto, Method::SpSeudoMap, Method::CellDart];

pub static KNOBS: &[Knob] = knobs! {
    missing_fraction: Option<f64>, 0..=0.99, SPSEUDOMAP, "Missing fraction",
        "The share of the tissue whose types are not among those kept (M). If none is given, auto estimates it.";
    missing_sd: f64, 0..=1, SPSEUDOMAP, "Spread of the missing fraction",
        "How much that share is presumed to vary between spots, as a standard deviation (s).";
    markers: usize, 1..=2_000, NETWORKS, "Markers per type",
        "How many top-ranked genes each type adds to the gene panel (n).";
    marker_ratio: f64, 0.05..=100, SPSEUDOMAP, "Marker ratio",
        "Markers of the known types for each marker of Others.";
    others_markers: usize, 0..=5_000, SPSEUDOMAP, "Markers of Others",
        "How many markers Others gets (k). With 0, the marker ratio decides.";
    score_genes: usize, 1..=1_000, SPSEUDOMAP, "Genes in the module score",
        "How many top markers of Others estimate each spot's missing fraction.";
    cells_per_pseudospot: usize, 1..=200, NETWORKS, "Cells per pseudospot",
        "How many reference cells are mixed into each pseudospot (nmix).";
    pseudospots: usize, 10..=1_000_000, NETWORKS, "Pseudospots",
        "How many mixtures of known make-up the network learns from.";
    epochs: usize, 0..=1_000, NETWORKS, "Pre-training epochs",
        "Passes over the pseudospots before the network sees the slide.";
    iterations: usize, 0..=1_000_000, NETWORKS, "Adversarial iterations",
        "Steps that teach the network to treat spots and pseudospots alike.";
    batch_size: usize, 2..=4_096, NETWORKS, "Batch size",
        "Pseudospots in each step. An adversarial step takes as many spots.";
    learning_rate: f64, 1e-6..=1, NETWORKS, "Learning rate",
        "Adam's step size.";
    alpha: f64, 0..=100, NETWORKS, "Alpha",
        "The weight of the domain loss beside the fraction loss.";
    alpha_lr: f64, 0..=100, NETWORKS, "Alpha learning rate",
        "The domain head's learning rate, as a multiple of the other.";
    hidden_units: usize, 1..=4_096, NETWORKS, "Hidden units",
        "The width of the extractor's first layer.";
    feature_units: usize, 1..=1_024, NETWORKS, "Feature units",
        "The width of the extractor's second layer.";
    domain_units: usize, 1..=1_024, NETWORKS, "Domain units",
        "The width of the domain head's hidden layer.";
    dropout: f64, 0..=0.95, NETWORKS, "Dropout",
        "The share of the domain head's units switched off in each step.";
    seed: u32, 0..=4_294_967_295_u32, ALL, "Seed",
        "Starts every random choice. The same seed gives the same result.";
};
