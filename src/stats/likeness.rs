//! Finds cell types that the reference's own cells do not tell apart.
//!
//! Two types are alike if hardly any gene differs between them by Welch's t, on log1p of counts
//! scaled to 10,000. No method can then say which of the two a spot holds.

use ndarray::{Array1, Array2, Zip};

use crate::data::Reference;

/// About one gene in 20,000 passes this by chance.
const CLEAR_T: f32 = 4.0;
const LEAST_CLEAR_GENES: usize = 3;

/// Sums from which each type's means and variances follow, and which add up when types merge.
pub struct TypeMoments {
    pub types: Vec<String>,
    pub genes: Vec<String>,
    cells: Vec<usize>,
    sums: Array2<f32>,
    squares: Array2<f32>,
}

/// Each gene's mean, and the variance of that mean.
pub struct Profile {
    means: Array1<f32>,
    errors: Array1<f32>,
}

impl TypeMoments {
    pub fn of(reference: &Reference) -> Self {
        let counts = &reference.counts;
        let [mut sums, mut squares] = [(); 2].map(|()| Array2::zeros((reference.types().len(), counts.genes().len())));
        Zip::indexed(sums.rows_mut()).and(squares.rows_mut()).par_for_each(|cell_type, mut sums, mut squares| {
            for cell in (0..counts.cells()).filter(|&cell| reference.type_of(cell) == cell_type) {
                let log = counts.logger(cell);
                for (gene, value) in counts.row(cell).map(|entry| (entry.gene as usize, log(entry.value))) {
                    sums[gene] += value;
                    squares[gene] += value * value;
                }
            }
        });
        Self {
            types: reference.types().to_vec(),
            genes: counts.genes().to_vec(),
            cells: reference.type_sizes(),
            sums,
            squares,
        }
    }

    /// Of some types' cells together, on some genes. `None` with under `least` cells.
    pub fn profile(&self, types: &[usize], genes: &[usize], least: usize) -> Option<Profile> {
        let cells =
            Some(types.iter().map(|&row| self.cells[row]).sum()).filter(|&cells: &usize| cells >= least.max(2))? as f32;
        let mean = |of: &Array2<f32>| {
            Array1::from_iter(genes.iter().map(|&gene| types.iter().map(|&row| of[[row, gene]]).sum::<f32>() / cells))
        };
        let means = mean(&self.sums);
        Some(Profile { errors: (mean(&self.squares) - &means * &means) / (cells - 1.0), means })
    }
}

impl Profile {
    pub fn is_like(&self, other: &Self) -> bool {
        let is_clear = |&gene: &usize| {
            let difference = self.means[gene] - other.means[gene];
            difference * difference > CLEAR_T * CLEAR_T * (self.errors[gene] + other.errors[gene]).max(1e-6)
        };
        (0..self.means.len()).filter(is_clear).nth(LEAST_CLEAR_GENES - 1).is_none()
    }
}
