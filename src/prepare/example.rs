//! A simulated tumour of two patients, with known truth.
//!
//! Its genes have real symbols and places, and each type expresses its bundled markers. All levels are made up: a
//! cell's counts are Poisson around its type's profile, times its patient's effects and a state of its own.

use std::collections::BTreeSet;

use ndarray::{Array1, Array2};
use rand::rngs::ChaCha8Rng;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::{LogNormal, Poisson};

use super::{CANCERS, MALIGNANT, STEM_CELL};
use crate::data::Labels;
use crate::data::cell_types::{is_marker, markers_of};
use crate::data::genes::{GeneIndex, GeneTable, is_mitochondrial};

const EPITHELIAL: &str = "Epithelial cell";
/// With the cells of each in a patient.
const TYPES: [(&str, usize); 10] = [
    (MALIGNANT, 240),
    (STEM_CELL, 60),
    (EPITHELIAL, 50),
    ("T cell", 120),
    ("NK cell", 35),
    ("B cell", 45),
    ("Macrophage", 70),
    ("Monocyte", 30),
    ("Fibroblast", 45),
    ("Endothelial cell", 30),
];
/// In each patient: droplets of two cells, cells with few counts, and dying cells.
const FAULTY: usize = 9;
/// Each patient's tumour has these chromosomes in other than two copies.
const COPIES: [&[(u8, f64)]; 2] =
    [&[(7, 3.0), (8, 3.0), (20, 4.0), (4, 1.0), (17, 1.0)], &[(1, 3.0), (7, 3.0), (13, 4.0), (5, 1.0), (14, 1.0)]];
const MITOCHONDRIAL: [&str; 6] = ["MT-ATP6", "MT-CO1", "MT-CO2", "MT-CYB", "MT-ND1", "MT-ND4"];
/// One in so many of the conserved genes is simulated.
const GENE_STEP: usize = 6;
const DEPTH: f64 = 3_500.0;

pub struct Example {
    pub genes: Vec<String>,
    pub cells: Vec<String>,
    pub counts: Array2<f32>,
    pub patients: Labels,
    /// Each cell's type, or [`Self::DOUBLET`] or [`Self::LOW_QUALITY`].
    pub truth: Labels,
    pub doublets: Vec<bool>,
}

struct Simulator {
    genes: Vec<String>,
    index: GeneIndex,
    rng: ChaCha8Rng,
}

fn stem_markers() -> impl Iterator<Item = &'static str> {
    CANCERS.iter().filter(|cancer| cancer.key == Example::CANCER).flat_map(|cancer| cancer.genes())
}

fn log_normal(rng: &mut impl Rng, spread: f64) -> f64 {
    rng.sample(LogNormal::new(0.0, spread).expect("the spread is finite"))
}

impl Simulator {
    fn factors(&mut self, spread: f64) -> Array1<f64> {
        Array1::from_shape_simple_fn(self.genes.len(), || log_normal(&mut self.rng, spread))
    }

    fn set(&mut self, profile: &mut Array1<f64>, genes: impl Iterator<Item = &'static str>, level: f64) {
        for gene in genes.filter_map(|name| self.index.find(name)) {
            profile[gene] = level * log_normal(&mut self.rng, 0.4);
        }
    }

    /// In the order of [`TYPES`].
    fn profiles(&mut self) -> Vec<Array1<f64>> {
        let mut base = self.factors(1.0);
        self.set(&mut base, TYPES.iter().flat_map(|(name, _)| markers_of(name)), 0.01);
        self.set(&mut base, stem_markers(), 0.3);
        let epithelium = &base * self.factors(0.45);
        let tumour = &epithelium * self.factors(0.3);
        let profile = |&(name, _): &(&'static str, usize)| {
            let (mut profile, markers) = match name {
                MALIGNANT => (tumour.clone(), EPITHELIAL),
                STEM_CELL => (&tumour * self.factors(0.3), EPITHELIAL),
                EPITHELIAL => (epithelium.clone(), EPITHELIAL),
                _ => (&base * self.factors(0.45), name),
            };
            self.set(&mut profile, markers_of(markers), 5.0);
            self.set(&mut profile, stem_markers().filter(|_| name == STEM_CELL), 2.0);
            profile
        };
        TYPES.iter().map(profile).collect()
    }

    /// `mitochondrial` is a share of the counts.
    fn draw(&mut self, profile: &Array1<f64>, depth: f64, mitochondrial: f64) -> Array1<f32> {
        let depth = depth * log_normal(&mut self.rng, 0.3);
        let mut means = profile * (depth * (1.0 - mitochondrial) / profile.sum());
        for gene in MITOCHONDRIAL.iter().filter_map(|name| self.index.find(name)) {
            means[gene] = depth * mitochondrial / MITOCHONDRIAL.len() as f64;
        }
        means.mapv(|mean| Poisson::new(mean).map_or(0.0, |law| self.rng.sample(law) as f32))
    }
}

impl Example {
    /// The key of its stem markers.
    pub const CANCER: &str = "colorectal";
    pub const DOUBLET: &str = "Doublet";
    pub const LOW_QUALITY: &str = "Low quality";

    pub fn simulate(table: &GeneTable) -> Self {
        let is_human = |name: &&str| !name.contains(char::is_lowercase);
        let markers = TYPES.iter().flat_map(|(name, _)| markers_of(name)).filter(is_human).chain(stem_markers());
        let others = table.conserved_symbols().step_by(GENE_STEP).filter(|name| !is_mitochondrial(name));
        let mut genes = BTreeSet::from_iter(others.filter(|name| !is_marker(name)));
        markers.chain(MITOCHONDRIAL).for_each(|name| _ = genes.insert(name));
        let genes = Vec::from_iter(genes.into_iter().map(String::from));
        let index = GeneIndex::new(&genes, table);
        let mut simulator = Simulator { genes, index, rng: ChaCha8Rng::seed_from_u64(2024) };

        let (profiles, mut drawn) = (simulator.profiles(), Vec::new());
        let states = Vec::from_iter(TYPES.iter().map(|_| simulator.factors(0.25)));
        for (patient, copies) in ["Patient 1", "Patient 2"].into_iter().zip(COPIES) {
            let effects = simulator.factors(0.2);
            let dosage = Array1::from_shape_fn(effects.len(), |gene| {
                let chromosome = simulator.index.locus(gene).map(|locus| locus.chromosome);
                copies.iter().find(|change| Some(change.0) == chromosome).map_or(1.0, |change| change.1 / 2.0)
            });
            let cell = |simulator: &mut Simulator, kind: usize, depth: f64, mitochondrial: [f64; 2]| {
                let state = simulator.rng.random_range(0.0..1.0);
                let mut profile = (&states[kind] * state + (1.0 - state)) * &profiles[kind] * &effects;
                if [MALIGNANT, STEM_CELL].contains(&TYPES[kind].0) {
                    profile *= &dosage;
                }
                let share = simulator.rng.random_range(mitochondrial[0]..mitochondrial[1]);
                simulator.draw(&profile, depth, share)
            };
            let (healthy, dying) = ([0.01, 0.06], [0.15, 0.5]);
            for (kind, &(name, cells)) in TYPES.iter().enumerate() {
                drawn.extend((0..cells).map(|_| (patient, name, cell(&mut simulator, kind, DEPTH, healthy))));
            }
            for fault in 0..FAULTY {
                let pair =
                    cell(&mut simulator, 0, DEPTH, healthy) + cell(&mut simulator, 3 + fault % 7, DEPTH, healthy);
                drawn.push((patient, Self::DOUBLET, pair));
                drawn.push((patient, Self::LOW_QUALITY, cell(&mut simulator, fault, 100.0, healthy)));
                drawn.push((patient, Self::LOW_QUALITY, cell(&mut simulator, fault, DEPTH / 2.0, dying)));
            }
        }

        let genes = simulator.genes;
        let labels = |names: Vec<&str>| Labels::collect(names.into_iter().map(Some)).expect("there are a few labels");
        Self {
            cells: (1..=drawn.len()).map(|number| format!("cell{number:04}")).collect(),
            counts: Array2::from_shape_fn((drawn.len(), genes.len()), |(cell, gene)| drawn[cell].2[gene]),
            patients: labels(drawn.iter().map(|cell| cell.0).collect()),
            truth: labels(drawn.iter().map(|cell| cell.1).collect()),
            doublets: drawn.iter().map(|cell| cell.1 == Self::DOUBLET).collect(),
            genes,
        }
    }
}
