//! Every numeric setting, described once for the page's form, the command's options and the checks.

use super::{Method, Settings, SettingsError};

pub struct Knob {
    /// The field of [`Settings`]. With hyphens, it is the command's option.
    pub name: &'static str,
    pub title: &'static str,
    pub help: &'static str,
    pub least: f64,
    pub most: f64,
    pub whole: bool,
    only_spseudomap: bool,
    get: fn(&Settings) -> f64,
    store: fn(&mut Settings, f64),
}

impl Knob {
    pub fn applies_to(&self, method: Method) -> bool {
        !self.only_spseudomap || method == Method::SpSeudoMap
    }

    pub fn get(&self, settings: &Settings) -> f64 {
        (self.get)(settings)
    }

    pub fn set(&self, settings: &mut Settings, value: f64) -> Result<(), SettingsError> {
        self.check(value).map(|()| self.store(settings, value))
    }

    pub(super) fn store(&self, settings: &mut Settings, value: f64) {
        (self.store)(settings, value);
    }

    pub(super) fn check(&self, value: f64) -> Result<(), SettingsError> {
        let Self { title, least, most, whole, .. } = *self;
        let fits = (least..=most).contains(&value) && (!whole || value.fract() == 0.0);
        fits.then_some(()).ok_or(SettingsError::OutOfRange { title, least, most, whole })
    }
}

macro_rules! knobs {
    ($($field:ident: $kind:ty, $least:literal..=$most:literal, $only:ident, $title:literal, $help:literal;)*) => {
        &[$(Knob {
            name: stringify!($field),
            title: $title,
            help: $help,
            least: $least as f64,
            most: $most as f64,
            whole: 0.5 as $kind == 0 as $kind,
            only_spseudomap: $only,
            get: |settings| settings.$field as f64,
            store: |settings, value| settings.$field = value as $kind,
        }),*]
    };
}

const SPSEUDOMAP: bool = true;
const BOTH: bool = false;

pub static KNOBS: &[Knob] = knobs! {
    missing_fraction: f64, 0..=0.99, SPSEUDOMAP, "Missing fraction",
        "The share of the tissue's cells whose types are not among those kept (M). It sets the level of Others.";
    missing_sd: f64, 0..=1, SPSEUDOMAP, "Spread of the missing fraction",
        "How much that share is presumed to vary between spots, as a standard deviation (s).";
    markers: usize, 1..=2_000, BOTH, "Markers per type",
        "How many top-ranked genes each type adds to the gene panel (n).";
    marker_ratio: f64, 0.05..=100, SPSEUDOMAP, "Marker ratio",
        "Markers of the known types for each marker of Others.";
    others_markers: usize, 0..=5_000, SPSEUDOMAP, "Markers of Others",
        "How many markers Others gets (k). With 0, the marker ratio decides.";
    score_genes: usize, 1..=1_000, SPSEUDOMAP, "Genes in the module score",
        "How many top markers of Others estimate each spot's missing fraction.";
    cells_per_pseudospot: usize, 1..=200, BOTH, "Cells per pseudospot",
        "How many reference cells are mixed into each pseudospot (nmix).";
    pseudospots: usize, 10..=1_000_000, BOTH, "Pseudospots",
        "How many mixtures of known make-up the network learns from.";
    epochs: usize, 0..=1_000, BOTH, "Pre-training epochs",
        "Passes over the pseudospots before the network sees the slide.";
    iterations: usize, 0..=1_000_000, BOTH, "Adversarial iterations",
        "Steps that teach the network to treat spots and pseudospots alike.";
    batch_size: usize, 2..=4_096, BOTH, "Batch size",
        "Pseudospots in each step. An adversarial step takes as many spots.";
    learning_rate: f64, 1e-6..=1, BOTH, "Learning rate",
        "Adam's step size.";
    alpha: f64, 0..=100, BOTH, "Alpha",
        "The weight of the domain loss beside the fraction loss.";
    alpha_lr: f64, 0..=100, BOTH, "Alpha learning rate",
        "The domain head's learning rate, as a multiple of the other.";
    hidden_units: usize, 1..=4_096, BOTH, "Hidden units",
        "The width of the extractor's first layer.";
    feature_units: usize, 1..=1_024, BOTH, "Feature units",
        "The width of the extractor's second layer.";
    domain_units: usize, 1..=1_024, BOTH, "Domain units",
        "The width of the domain head's hidden layer.";
    dropout: f64, 0..=0.95, BOTH, "Dropout",
        "The share of the domain head's units switched off in each step.";
    seed: u32, 0..=4_294_967_295_u32, BOTH, "Seed",
        "Starts every random choice. The same seed gives the same result.";
};
