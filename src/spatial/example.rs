//! A simulated tumour section with known truth, and a sorted reference of its immune cells.
//!
//! Each type has a gene profile. A spot draws a dozen cells from smooth spatial fields, and its
//! counts are Poisson around their profiles times a platform effect per gene.

use ndarray::{Array1, Array2, Axis};
use rand::distr::weighted::WeightedIndex;
use rand::rngs::ChaCha8Rng;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::{Gamma, LogNormal, Poisson};

use super::Settings;
use crate::data::{Counts, Fractions, Labels, OTHERS, Positions, Reference};

/// The first four are in the reference.
const TYPES: [&str; 6] = ["B cell", "Macrophage", "NK cell", "T cell", "Tumour", "Fibroblast"];
const KNOWN: usize = 4;
const GENES: usize = 900;
const MARKERS_PER_TYPE: usize = 50;
const CELLS_PER_TYPE: usize = 150;
const CELLS_PER_SPOT: usize = 12;
/// The section's width and height, in the units of its positions and the pixels of its image.
const SIZE: [usize; 2] = [720, 560];
const SPOT_SPACING: f32 = 14.0;

pub struct Example {
    pub genes: Vec<String>,
    pub cells: Vec<String>,
    pub cell_counts: Array2<f32>,
    pub labels: Labels,
    pub spots: Vec<String>,
    pub spot_counts: Array2<f32>,
    pub positions: Positions,
    /// Fractions of cells for every simulated type, in the order of `spots`.
    truth: Array2<f32>,
}

/// 1 at the centre of an ellipse, falling to a half at its rim.
fn patch([x, y]: [f32; 2], [centre_x, centre_y, width, height]: [f32; 4]) -> f32 {
    let wobble = 18.0 * libm::sinf(x / 47.0 + y / 31.0) + 10.0 * libm::sinf(y / 19.0 - x / 67.0);
    let (dx, dy) = ((x + wobble - centre_x) / width, (y - 0.6 * wobble - centre_y) / height);
    let distance = dx * dx + dy * dy;
    1.0 / (1.0 + distance * distance * distance)
}

fn is_tissue(at: [f32; 2]) -> bool {
    patch(at, [360.0, 280.0, 320.0, 245.0]) > 0.5
}

/// The relative abundance of each type: tumour nests ringed by T cells, a follicle, and stroma.
fn abundance(at: [f32; 2]) -> [f32; 6] {
    let nest = patch(at, [260.0, 250.0, 140.0, 120.0]).max(patch(at, [470.0, 420.0, 75.0, 55.0]));
    let margin = 4.0 * nest * (1.0 - nest);
    let follicle = patch(at, [540.0, 190.0, 70.0, 65.0]);
    let necrosis = patch(at, [240.0, 245.0, 45.0, 40.0]);
    let infiltrate = patch(at, [250.0, 450.0, 80.0, 45.0]);
    [
        0.05 + 4.0 * follicle,
        0.2 + 4.0 * necrosis + 0.4 * margin,
        0.05 + 1.6 * infiltrate,
        0.15 + 1.8 * margin + 0.7 * follicle,
        2.2 * nest,
        0.9 * (1.0 - nest),
    ]
}

fn draw_counts(mean: &Array1<f64>, depth: f64, rng: &mut impl Rng) -> Array1<f32> {
    let scale = depth * rng.sample(LogNormal::new(0.0, 0.3).expect("the spread is finite")) / mean.sum();
    let dispersion = Gamma::new(4.0, 0.25).expect("both are positive");
    mean.mapv(|mean| Poisson::new(mean * scale * rng.sample(dispersion)).map_or(0.0, |law| rng.sample(law) as f32))
}

impl Example {
    pub fn simulate() -> Self {
        let rng = &mut ChaCha8Rng::seed_from_u64(2024);
        let mut spread = |sd| {
            let law = LogNormal::new(0.0, sd).expect("the spread is finite");
            Array1::<f64>::from_shape_simple_fn(GENES, || rng.sample(law))
        };
        let (base, platform, strength) = (spread(1.0), spread(0.35), spread(0.6));
        let mut profiles = Array2::from_shape_fn((TYPES.len(), GENES), |(cell_type, gene)| {
            let marked = gene / MARKERS_PER_TYPE;
            let factor = if marked == cell_type { 5.0 * strength[gene] } else { 0.25 };
            base[gene] * if marked < TYPES.len() { factor } else { 1.0 }
        });
        profiles /= &profiles.sum_axis(Axis(1)).insert_axis(Axis(1));

        let mut cell_counts = Array2::zeros((KNOWN * CELLS_PER_TYPE, GENES));
        for (cell, mut counts) in cell_counts.rows_mut().into_iter().enumerate() {
            counts.assign(&draw_counts(&profiles.row(cell % KNOWN).to_owned(), 1_500.0, rng));
        }

        let grid = (0..46).flat_map(|row| (0..51).map(move |column| (row as f32, (2 * column + row % 2) as f32)));
        let grid = grid.map(|(row, column)| [column * SPOT_SPACING / 2.0, row * SPOT_SPACING * 0.866]);
        let positions: Positions = grid.filter(|&at| is_tissue(at)).collect();
        let mut truth = Array2::zeros((positions.len(), TYPES.len()));
        let mut spot_counts = Array2::zeros((positions.len(), GENES));
        for (spot, &at) in positions.iter().enumerate() {
            let law = WeightedIndex::new(abundance(at)).expect("some type is present everywhere");
            let mut mean = Array1::zeros(GENES);
            for _ in 0..CELLS_PER_SPOT {
                let cell_type = rng.sample(&law);
                truth[[spot, cell_type]] += 1.0 / CELLS_PER_SPOT as f32;
                mean += &profiles.row(cell_type);
            }
            spot_counts.row_mut(spot).assign(&draw_counts(&(mean * &platform), 3_000.0, rng));
        }

        let names = |prefix, count| (1..=count).map(|n| format!("{prefix}{n:04}")).collect::<Vec<_>>();
        Self {
            genes: names("SIM", GENES),
            cells: names("cell", cell_counts.nrows()),
            labels: Labels::collect((0..cell_counts.nrows()).map(|cell| Some(TYPES[cell % KNOWN])))
                .expect("there are four types"),
            cell_counts,
            spots: names("spot", positions.len()),
            spot_counts,
            positions,
            truth,
        }
    }

    pub fn reference(&self) -> Reference {
        let counts = Counts::from_dense(&self.cells, &self.genes, self.cell_counts.view());
        Reference::new(counts, &self.labels).expect("every cell has a label")
    }

    pub fn slide(&self) -> Counts {
        Counts::from_dense(&self.spots, &self.genes, self.spot_counts.view())
    }

    /// The defaults, with a short training for the networks that suits so small a tissue.
    pub fn settings(&self) -> Settings {
        Settings { pseudospots: 10_000, batch_size: 256, iterations: 600, ..Settings::default() }
    }

    /// The true fractions of `types`, where `Others` is all that the rest leave.
    /// `None` if one of them was not simulated.
    pub fn truth(&self, types: &[String]) -> Option<Fractions> {
        let mut values = Array2::zeros((self.spots.len(), types.len()));
        for (simulated, truth) in TYPES.iter().zip(self.truth.columns()) {
            let column = |wanted: &str| types.iter().position(|name| name == wanted);
            if let Some(column) = column(simulated).or(column(OTHERS)) {
                values.column_mut(column).scaled_add(1.0, &truth);
            }
        }
        let all_simulated = types.iter().all(|name| name == OTHERS || TYPES.contains(&name.as_str()));
        all_simulated.then(|| Fractions { types: types.to_vec(), values })
    }

    /// The part of the tissue that each position lies in, as a pathologist would outline it.
    pub fn regions(positions: &Positions) -> Labels {
        let region = |&at: &[f32; 2]| match abundance(at) {
            [b, ..] if b > 2.0 => "Follicle",
            [_, macrophage, ..] if macrophage > 2.2 => "Necrosis",
            [_, _, nk, ..] if nk > 0.85 => "Infiltrate",
            [.., t, _, _] if t > 1.3 => "Margin",
            [.., tumour, _] if tumour > 1.1 => "Tumour nest",
            _ => "Stroma",
        };
        Labels::collect(positions.iter().map(region).map(Some)).expect("there are six regions")
    }

    /// A picture in the colours of an H&E stain, as `[width, height]` and RGB bytes.
    pub fn picture() -> ([usize; 2], Vec<u8>) {
        let rng = &mut ChaCha8Rng::seed_from_u64(7);
        let pixels = (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| [x as f32, y as f32]));
        let pixels = pixels.flat_map(|at| {
            if !is_tissue(at) {
                return [244, 242, 245];
            }
            let [b, _, nk, t, tumour, _] = abundance(at);
            let nuclei = (0.12 * (b + nk + t) + 0.2 * tumour + rng.random_range(0.0..0.3)).min(1.0);
            [(238.0, 96.0), (178.0, 52.0), (206.0, 140.0)].map(|(pink, purple)| (pink + nuclei * (purple - pink)) as u8)
        });
        (SIZE, pixels.collect())
    }
}
