//! A slide made only of the spatial example's immune types. Half of its cells are the reference, and the other half
//! make the spots.

use ndarray::{Array1, Array2, Axis};
use rand::distr::weighted::WeightedIndex;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{LogNormal, Poisson};

use super::Lesson;
use crate::data::{Counts, OTHERS, Reference};
use crate::spatial::{Example, Method, Settings};

const TYPES: usize = Lesson::TYPES.len();
const CELLS_PER_SPOT: usize = 10;
const COUNTS_PER_SPOT: f32 = 3_000.0;

pub struct Tissue {
    pub example: Example,
    platform: Array1<f32>,
    /// Spots by types, and by genes.
    pub truth: Array2<f32>,
    pub spots: Array2<f32>,
    rng: ChaCha8Rng,
}

impl Tissue {
    /// The logs of the platform's factors have this standard deviation.
    pub fn simulate(platform_spread: f32) -> Self {
        let (example, mut rng) = (Example::simulate(), ChaCha8Rng::seed_from_u64(1));
        let law = LogNormal::new(0.0, platform_spread).expect("the spread is finite");
        let platform = Array1::from_shape_simple_fn(example.genes.len(), || rng.sample(law));
        let names = Vec::from_iter(Lesson::TYPES.into_iter().chain([OTHERS]).map(String::from));
        let leanings = example.truth(&names).expect("these types were simulated").values;
        let (truth, spots) = (Array2::zeros((0, TYPES)), Array2::zeros((0, platform.len())));
        let mut tissue = Self { example, platform, truth, spots, rng };
        for leaning in leanings.rows() {
            let law =
                WeightedIndex::new(leaning.iter().take(TYPES).map(|share| share + 0.08)).expect("each has some weight");
            let mut cells = [0; TYPES];
            (0..CELLS_PER_SPOT).for_each(|_| cells[tissue.rng.sample(&law)] += 1);
            tissue.add_spot(cells, COUNTS_PER_SPOT);
        }
        tissue
    }

    /// Of at least one cell.
    pub fn add_spot(&mut self, cells: [u8; TYPES], counts: f32) {
        let (pool, mut mixed) = (&self.example.cell_counts, Array1::<f32>::zeros(self.platform.len()));
        let half = (pool.nrows() / TYPES / 2) as u32;
        for kind in (0..TYPES).flat_map(|kind| std::iter::repeat_n(kind, cells[kind].into())) {
            let cell = pool.row(TYPES * self.rng.random_range(half..2 * half) as usize + kind);
            mixed.scaled_add(1.0 / cell.sum(), &cell);
        }
        let means = mixed * &self.platform;
        let scale = counts / means.sum();
        let spot = means.mapv(|mean| Poisson::new(mean * scale).map_or(0.0, |law| self.rng.sample(law)));
        let cells = Array1::from_iter(cells.map(f32::from));
        self.truth
            .push_row((&cells / cells.sum()).view())
            .and_then(|()| self.spots.push_row(spot.view()))
            .expect("the rows fit");
    }

    pub fn reference(&self, without: Option<usize>) -> Reference {
        let Example { cells, genes, cell_counts, labels, .. } = &self.example;
        let counts = Counts::from_dense(cells, genes, cell_counts.view());
        Reference::new(counts.subset(|cell| 2 * cell < cells.len() && Some(cell % TYPES) != without), labels)
            .expect("every cell has a label")
    }

    /// In the order given.
    pub fn slide(&self, spots: impl Iterator<Item = usize>) -> Counts {
        let spots = Vec::from_iter(spots);
        let names = Vec::from_iter((0..spots.len()).map(|number| format!("{number:05}")));
        Counts::from_dense(&names, &self.example.genes, self.spots.select(Axis(0), &spots).view())
    }
}

/// A CellDART that trains in a second.
pub fn small_network() -> Settings {
    let usual = Settings { method: Method::CellDart, markers: 20, ..Settings::default() };
    Settings {
        pseudospots: 2_000,
        epochs: 10,
        iterations: 150,
        batch_size: 128,
        hidden_units: 64,
        feature_units: 16,
        ..usual
    }
}
