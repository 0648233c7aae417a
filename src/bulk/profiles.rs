//! Each type's expression, with how sure the reference is of it and how much it varies between donors.

use ndarray::{Array1, Array2, ArrayView2, Axis, Zip};
use rayon::prelude::*;

use super::Cells;

pub(super) const MILLION: f32 = 1e6;

/// The matrices have a row for each gene and a column for each type, per million of the type's RNA.
pub struct Profiles {
    pub levels: Array2<f32>,
    /// The standard error of a level.
    pub(super) errors: Array2<f32>,
    /// How far a new donor's level may lie from it.
    pub(super) spreads: Array2<f32>,
    /// The molecules behind each type's profile.
    pub(super) molecules: Array1<f32>,
    /// The RNA in a cell of each type, relative to the types' mean.
    pub content: Vec<f32>,
}

/// Of one type, as shares of its RNA.
struct Moments {
    shares: Array1<f64>,
    /// The variance of the estimate, and that between donors.
    variances: [Array1<f64>; 2],
    total: f64,
}

impl Moments {
    fn of(cells: &Cells, members: &[usize]) -> Self {
        let (counts, zeros) = (&cells.reference.counts, || Array1::<f64>::zeros(cells.genes().len()));
        let mut members = members.to_vec();
        members.sort_by_key(|&cell| cells.donors[cell]);
        let [mut sums, mut squares, mut by_total, mut donor_squares] = [(); 4].map(|()| zeros());
        let (mut total, mut total_squares, mut donor_total_squares) = (0.0, 0.0, 0.0);
        for of_donor in members.chunk_by(|&a, &b| cells.donors[a] == cells.donors[b]) {
            let (mut donor_sums, mut donor_total) = (zeros(), 0.0);
            for &cell in of_donor {
                let weight = f64::from(cells.weight(cell));
                let size = weight * counts.total(cell);
                for entry in counts.row(cell) {
                    let (gene, value) = (entry.gene as usize, weight * f64::from(entry.value));
                    donor_sums[gene] += value;
                    squares[gene] += value * value;
                    by_total[gene] += value * size;
                }
                donor_total += size;
                total_squares += size * size;
            }
            donor_squares.zip_mut_with(&donor_sums, |square, sum| *square += sum * sum / donor_total);
            sums += &donor_sums;
            total += donor_total;
            donor_total_squares += donor_total * donor_total;
        }

        let shares = sums / total;
        let mut of_estimate = (squares - 2.0 * &shares * by_total + shares.pow2() * total_squares) / (total * total);
        let (mut between_donors, concentration) = (zeros(), donor_total_squares / (total * total));
        // With nearly all the cells from one donor, the others tell nothing.
        if concentration < 0.9 {
            let seen = (donor_squares / total - shares.pow2()) / (1.0 - concentration);
            between_donors = &seen - &of_estimate / concentration;
            of_estimate.zip_mut_with(&seen, |variance, seen| *variance = variance.max(seen * concentration));
        }
        let variances = [of_estimate, between_donors].map(|variances| variances.mapv(|variance| variance.max(0.0)));
        Self { shares, variances, total }
    }
}

impl Profiles {
    /// From these cells of each type. No type is without any.
    pub fn of(cells: &Cells, members: &[Vec<usize>]) -> Self {
        let moments: Vec<_> = members.par_iter().map(|members| Moments::of(cells, members)).collect();
        let table = |value: &dyn Fn(&Moments, usize) -> f64| {
            let shape = (cells.genes().len(), members.len());
            Array2::from_shape_fn(shape, |(gene, kind)| MILLION * value(&moments[kind], gene) as f32)
        };
        let mut levels = table(&|of, gene| of.shares[gene]);
        let errors = table(&|of, gene| of.variances[0][gene].sqrt());
        let spreads = table(&|of, gene| (of.variances[0][gene] + of.variances[1][gene]).sqrt());
        let molecules =
            Array1::from_iter(members.iter().map(|members| members.iter().map(|&cell| cells.molecules(cell)).sum()));
        shrink(&mut levels, errors.view(), &(&molecules / MILLION));

        let sizes = Array1::from_iter(moments.iter().zip(members).map(|(of, cells)| of.total / cells.len() as f64));
        let mean_size = sizes.sum() / sizes.len() as f64;
        Self {
            levels,
            errors,
            spreads,
            molecules,
            content: sizes.iter().map(|size| (size / mean_size) as f32).collect(),
        }
    }

    pub fn types(&self) -> usize {
        self.content.len()
    }

    /// Each gene's mean over the types.
    pub(super) fn means(&self) -> Array1<f32> {
        self.levels.sum_axis(Axis(1)) / self.types() as f32
    }
}

/// Adds one molecule's worth of the types' mean to each level. A zero among few cells is no proof of absence.
fn shrink(levels: &mut Array2<f32>, errors: ArrayView2<f32>, millions: &Array1<f32>) {
    Zip::from(levels.rows_mut()).and(errors.rows()).for_each(|levels, errors| {
        let mean = levels.sum() / levels.len() as f32;
        Zip::from(levels).and(errors).and(millions).for_each(|level, &error, &millions| {
            // Cells that disagree are worth fewer molecules than they hold.
            let exposure = if error > 0.0 { millions.min(*level / (error * error)) } else { millions };
            *level = (*level * exposure + 1.0) / (exposure + 1.0 / mean);
        });
    });
}
