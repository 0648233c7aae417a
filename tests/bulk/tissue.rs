//! A simulated tissue under real gene names: cells of four types from three donors, and bulk samples of it.

use std::sync::LazyLock;

use ndarray::{Array1, Array2, Axis};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{Exp1, LogNormal, Poisson};
use unblend::formats::InputFile;

use super::{Case, table};
use crate::common::runs::text_file;

pub const TYPES: [&str; 4] = ["Duct", "Lymphocyte", "Stroma", "Tumour"];
/// Molecules counted in a cell of each type.
const SIZES: [f32; 4] = [3_000.0, 1_500.0, 3_000.0, 6_000.0];
const GENES: usize = 5_500;
const CELLS: usize = 240;
pub const SAMPLES: usize = 12;

pub struct Tissue {
    pub genes: Vec<String>,
    /// In hundreds of bases.
    pub lengths: Array1<f32>,
    /// Types by genes: molecules in a cell.
    pub cell: Array2<f32>,
    pub reference: [Vec<u8>; 2],
    pub samples: Vec<String>,
    /// Samples by types.
    pub truth: Array2<f32>,
    /// Samples by genes, per million, on another platform.
    pub tpm: Array2<f32>,
}

pub static TISSUE: LazyLock<Tissue> = LazyLock::new(Tissue::simulate);

fn factors<D: ndarray::Dimension>(
    shape: impl ndarray::ShapeBuilder<Dim = D>,
    spread: f32,
    rng: &mut ChaCha8Rng,
) -> ndarray::Array<f32, D> {
    ndarray::Array::from_shape_simple_fn(shape, || rng.sample(LogNormal::new(0.0, spread).unwrap()))
}

pub fn scaled(values: Array2<f32>, total: f32) -> Array2<f32> {
    total * &values / values.sum_axis(Axis(1)).insert_axis(Axis(1))
}

impl Tissue {
    fn simulate() -> Self {
        let (rng, known) = (&mut ChaCha8Rng::seed_from_u64(1), crate::common::gene_table());
        let all =
            Vec::from_iter(known.conserved_symbols().filter(|name| unblend::bulk::is_used(name)).map(String::from));
        let measured =
            all.iter().zip(known.lengths(&all)).filter_map(|(name, length)| Some((name.clone(), f32::from(length?))));
        let (genes, lengths): (Vec<_>, Vec<_>) = measured.step_by(2).take(GENES).unzip();

        let mut levels = factors((4, GENES), 0.2, rng) * factors(GENES, 1.0, rng);
        // One gene in ten marks a type.
        for ((kind, gene), level) in levels.indexed_iter_mut().filter(|((_, gene), _)| gene % 10 == 0) {
            *level *= if gene / 10 % 4 == kind { 3.0 } else { 0.03 };
        }
        let cell = scaled(levels, 1.0) * Array1::from(SIZES.to_vec()).insert_axis(Axis(1));
        let donors = factors((3, GENES), 0.15, rng);
        let counts = Array2::from_shape_fn((CELLS, GENES), |(at, gene)| {
            rng.sample(Poisson::new(cell[[at % 4, gene]] * donors[[at % 3, gene]]).unwrap())
        });
        let cells = Vec::from_iter((0..CELLS).map(|cell| format!("cell{cell}")));
        let labels = String::from_iter((0..CELLS).map(|at| format!("cell{at},{},d{}\n", TYPES[at % 4], at % 3)));
        let mut counts_text = Vec::new();
        std::io::Read::read_to_end(&mut table("", &cells, &genes, counts.view()).stored(), &mut counts_text).unwrap();

        let truth = scaled(Array2::from_shape_simple_fn((SAMPLES, 4), || 0.2 + rng.sample::<f32, _>(Exp1)), 1.0);
        let tpm = scaled(truth.dot(&cell) * factors(GENES, 0.5, rng) * factors((SAMPLES, GENES), 0.1, rng), 1e6);
        let samples = (0..SAMPLES).map(|sample| format!("patient{sample}")).collect();
        let reference = [counts_text, format!("cell,cell_type,donor\n{labels}").into_bytes()];
        Self { genes, lengths: lengths.into(), cell, reference, samples, truth, tpm }
    }

    pub fn reference(&self) -> Vec<InputFile> {
        vec![text_file("cells.csv", self.reference[0].clone()), text_file("labels.csv", self.reference[1].clone())]
    }

    pub fn cohort(&self, values: &Array2<f32>) -> InputFile {
        table("cohort.csv", &self.samples[..values.nrows()], &self.genes, values.view())
    }

    pub fn case(&self, values: &Array2<f32>) -> Case {
        Case::new(self.reference(), self.cohort(values))
    }
}
