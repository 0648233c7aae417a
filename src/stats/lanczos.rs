//! The leading eigenvectors of a symmetric matrix that is known only by its products.
//!
//! Each block of an orthonormal basis is the product with the block before, less all that the basis already
//! spans. The matrix, seen in that basis, is small enough to solve outright (Rayleigh-Ritz).

use nalgebra::DMatrix;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use super::vectors::{add_scaled, dot, normalise};

pub struct Lanczos {
    length: usize,
    basis: Vec<Vec<f32>>,
    /// Vectors of the basis whose products are known.
    multiplied: usize,
    /// The matrix in the full basis. Only the lower triangle is read.
    projected: DMatrix<f64>,
    rng: ChaCha8Rng,
}

impl Lanczos {
    /// Vectors that are multiplied together.
    pub const BLOCK: usize = 16;

    pub fn new(length: usize, wanted: usize, rng: ChaCha8Rng) -> Self {
        // Enough that only eigenvectors which sampling noise cannot tell apart are left mixed.
        let size = (160 + 6 * wanted).next_multiple_of(Self::BLOCK).min(length);
        let mut lanczos = Self { length, basis: Vec::new(), multiplied: 0, projected: DMatrix::zeros(size, size), rng };
        lanczos.append(vec![vec![0.0; length]; Self::BLOCK]);
        lanczos
    }

    /// The vectors to multiply next, until the basis is full.
    pub fn block(&self) -> Option<&[Vec<f32>]> {
        Some(&self.basis[self.multiplied..]).filter(|block| !block.is_empty())
    }

    pub fn done(&self) -> f32 {
        self.multiplied as f32 / self.projected.nrows() as f32
    }

    /// Takes the products with [`Self::block`].
    pub fn grow(&mut self, products: Vec<Vec<f32>>) {
        let along_basis = |product: &Vec<f32>| self.basis.iter().map(|vector| dot(vector, product)).collect();
        let rows: Vec<Vec<f32>> = products.par_iter().map(along_basis).collect();
        for (row, values) in (self.multiplied..).zip(rows) {
            values.into_iter().enumerate().for_each(|(column, value)| self.projected[(row, column)] = value.into());
        }
        self.multiplied = self.basis.len();
        self.append(products);
    }

    fn append(&mut self, mut block: Vec<Vec<f32>>) {
        block.truncate(self.projected.nrows() - self.basis.len());
        block.iter_mut().for_each(|vector| _ = normalise(vector));
        // A pass that takes most of a vector away leaves rounding errors, which the next pass removes.
        for _ in 0..6 {
            block.par_iter_mut().for_each(|vector| remove(vector, &self.basis));
            let mut clean = true;
            for place in 0..block.len() {
                let (earlier, [vector, ..]) = block.split_at_mut(place) else { break };
                remove(vector, earlier);
                let left = normalise(vector);
                clean &= left > 0.7;
                if left < 1e-6 {
                    vector.fill_with(|| self.rng.random_range(-1.0..1.0));
                    normalise(vector);
                }
            }
            if clean {
                break;
            }
        }
        self.basis.extend(block);
    }

    /// Largest eigenvalue first. Each one's largest element is positive.
    pub fn eigenvectors(self, wanted: usize) -> Vec<Vec<f32>> {
        let eigen = self.projected.symmetric_eigen();
        let mut order = Vec::from_iter(0..self.basis.len());
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let combine = |&column: &usize| {
            let mut sum = vec![0.0; self.length];
            for (vector, &weight) in self.basis.iter().zip(&eigen.eigenvectors.column(column)) {
                add_scaled(&mut sum, weight as f32, vector);
            }
            let sign = sum.iter().max_by(|a, b| a.abs().total_cmp(&b.abs())).map_or(1.0, |largest| largest.signum());
            sum.into_iter().map(|value| sign * value).collect()
        };
        order[..wanted].par_iter().map(combine).collect()
    }
}

/// Removes what lies along each of some orthonormal vectors.
fn remove(vector: &mut [f32], others: &[Vec<f32>]) {
    for other in others {
        add_scaled(vector, -dot(vector, other), other);
    }
}
