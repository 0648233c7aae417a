//! Simulated cells and slides whose make-up a test chooses.

use ndarray::{Array1, Array2, Axis};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{LogNormal, Poisson};
use unblend::data::{Counts, Labels, Positions, Reference};

pub const TYPES: [&str; 5] = ["A", "B", "C", "D", "E"];
const GENES: usize = 400;
/// Type `k` is marked by the `k`th run of this many genes.
pub const MARKERS: usize = 40;

pub struct Tissue {
    /// Types by genes: counts in a cell.
    profiles: Array2<f64>,
    rng: ChaCha8Rng,
}

pub struct Slide {
    pub counts: Counts,
    pub positions: Positions,
    /// Spots by [`TYPES`]: shares of cells.
    pub truth: Array2<f32>,
}

fn names(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|index| format!("{prefix}{index:06}")).collect()
}

/// The type that a simulated gene marks.
pub fn marked_by(gene: &str) -> usize {
    gene["gene".len()..].parse::<usize>().unwrap() / MARKERS
}

impl Tissue {
    /// `sizes` are the types' amounts of RNA.
    pub fn new(seed: u64, sizes: [f64; 5]) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let base = Array1::<f64>::from_shape_simple_fn(GENES, || rng.sample(LogNormal::new(0.0, 0.8).unwrap()));
        let mut profiles = Array2::from_shape_fn((TYPES.len(), GENES), |(cell_type, gene)| match gene / MARKERS {
            marked if marked == cell_type => 3.0 * base[gene],
            marked if marked < TYPES.len() => 0.1 * base[gene],
            _ => base[gene],
        });
        profiles /= &(profiles.sum_axis(Axis(1)) / Array1::from_iter(sizes)).insert_axis(Axis(1));
        Self { profiles, rng }
    }

    fn draw(&mut self, means: Array2<f64>, prefix: &str) -> Counts {
        let values = means.mapv(|mean| Poisson::new(mean).map_or(0.0, |law| self.rng.sample(law) as f32));
        Counts::from_dense(&names(prefix, values.nrows()), &names("gene", GENES), values.view())
    }

    /// `cells` cells of each of `types`.
    pub fn reference(&mut self, types: &[usize], cells: usize) -> Reference {
        let rows = types.repeat(cells);
        let depths = Array2::from_shape_simple_fn((rows.len(), 1), || self.rng.random_range(700.0..1_300.0));
        let counts = self.draw(self.profiles.select(Axis(0), &rows) * depths, "cell");
        Reference::new(counts, &Labels::collect(rows.iter().map(|&row| Some(TYPES[row]))).unwrap()).unwrap()
    }

    /// A square grid. `make_up` gives relative numbers of cells at a place, from 0 to 1 along each side.
    pub fn slide(&mut self, side: usize, depth: f64, make_up: impl Fn(f32, f32) -> [f32; 5]) -> Slide {
        let positions = Vec::from_iter((0..side * side).map(|spot| [spot % side, spot / side].map(|at| at as f32)));
        let mut truth =
            Array2::from(Vec::from_iter(positions.iter().map(|[x, y]| make_up(x / side as f32, y / side as f32))));
        truth /= &truth.sum_axis(Axis(1)).insert_axis(Axis(1));
        let means = truth.mapv(f64::from).dot(&self.profiles) * depth;
        Slide { counts: self.draw(means, "spot"), positions, truth }
    }
}

/// Each type has a hill of its own, and a little of it is everywhere.
pub fn hills(x: f32, y: f32) -> [f32; 5] {
    [[0.15, 0.2], [0.85, 0.2], [0.5, 0.5], [0.15, 0.85], [0.85, 0.85]]
        .map(|[across, down]| 0.01 + (-((x - across).powi(2) + (y - down).powi(2)) / 0.04).exp())
}
