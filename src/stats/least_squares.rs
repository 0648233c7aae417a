//! Non-negative least squares from the normal equations, by Lawson and Hanson's active sets.

use nalgebra::{DMatrix, DVector};

/// The `x >= 0` that minimises `x . matrix . x - 2 x . vector`. The matrix is positive definite. The search
/// begins at `start`, which is non-negative.
pub fn non_negative_solution(matrix: &DMatrix<f64>, vector: &DVector<f64>, start: DVector<f64>) -> DVector<f64> {
    let (size, tolerance, mut x) = (vector.len(), 1e-10 * vector.amax(), start);
    let mut free = Vec::from_iter((0..size).filter(|&at| x[at] > 0.0));
    // Rounding could free and fix one unknown for ever.
    for _ in 0..10 * size {
        let Some(factor) = matrix.select_rows(&free).select_columns(&free).cholesky() else { break };
        let best = factor.solve(&vector.select_rows(&free));
        let reach = |(place, &at): (usize, &usize)| (best[place] < 0.0).then(|| (at, x[at] / (x[at] - best[place])));
        let blocker = free.iter().enumerate().filter_map(reach).min_by(|a, b| a.1.total_cmp(&b.1));
        let step = blocker.map_or(1.0, |(_, step)| step);
        free.iter().zip(&best).for_each(|(&at, best)| x[at] = (x[at] + step * (best - x[at])).max(0.0));
        if let Some((blocked, _)) = blocker {
            x[blocked] = 0.0;
            free.retain(|&at| at != blocked);
            continue;
        }
        let pull = vector - matrix * &x;
        let pulled = (0..size).filter(|at| pull[*at] > tolerance && !free.contains(at));
        let Some(freed) = pulled.max_by(|&a, &b| pull[a].total_cmp(&pull[b])) else { break };
        free.push(freed);
    }
    x
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn no_unknown_of_a_solution_can_move_and_do_better() {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        for size in (1..12).cycle().take(200) {
            let design = DMatrix::from_fn(size + 3, size, |_, _| rng.random_range(-0.3..1.0));
            let (matrix, vector) = (design.tr_mul(&design), DVector::from_fn(size, |_, _| rng.random_range(-1.0..1.0)));
            let x =
                non_negative_solution(&matrix, &vector, DVector::from_fn(size, |_, _| rng.random_range(0..2).into()));
            for (&x, &pull) in x.iter().zip(&(&vector - &matrix * &x)) {
                assert!(x >= 0.0 && pull < 1e-8 && (x == 0.0 || pull > -1e-8), "{x} {pull}");
            }
        }
    }
}
