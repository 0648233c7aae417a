//! Minimises a smooth function by limited-memory BFGS (Liu and Nocedal, Mathematical Programming, 1989).
//!
//! The caller takes the steps, and so can report progress and stop between them. A step costs one evaluation, as a
//! rule, and time in proportion to the unknowns.

use std::collections::VecDeque;

use super::vectors::{add_scaled, dot};

/// Steps from which the curvature is estimated.
const MEMORY: usize = 6;
/// Convergence is judged by the gain over this many steps.
const WINDOW: usize = 10;
const MOST_HALVINGS: usize = 20;

/// A step, the change of the gradient along it, and their inner product.
struct Secant {
    step: Vec<f32>,
    change: Vec<f32>,
    curvature: f32,
}

pub struct Lbfgs<F> {
    /// Returns the value at a point, and fills in the gradient.
    function: F,
    pub point: Vec<f32>,
    gradient: Vec<f32>,
    /// The latest comes first, in both.
    values: VecDeque<f64>,
    secants: VecDeque<Secant>,
}

impl<F: FnMut(&[f32], &mut [f32]) -> f64> Lbfgs<F> {
    /// The unknowns should be scaled so that the curvature along each is near 1.
    pub fn new(mut function: F, point: Vec<f32>) -> Self {
        let mut gradient = vec![0.0; point.len()];
        let values = [function(&point, &mut gradient)].into();
        Self { function, point, gradient, values, secants: VecDeque::new() }
    }

    fn direction(&self) -> Vec<f32> {
        let mut direction = Vec::from_iter(self.gradient.iter().map(|slope| -slope));
        let mut weights = Vec::new();
        for secant in &self.secants {
            weights.push(dot(&secant.step, &direction) / secant.curvature);
            add_scaled(&mut direction, -weights[weights.len() - 1], &secant.change);
        }
        let scale = self.secants.front().map_or(0.1, |last| last.curvature / dot(&last.change, &last.change));
        direction.iter_mut().for_each(|value| *value *= scale);
        for (secant, weight) in self.secants.iter().zip(weights).rev() {
            let correction = weight - dot(&secant.change, &direction) / secant.curvature;
            add_scaled(&mut direction, correction, &secant.step);
        }
        direction
    }

    /// Goes downhill. Returns false once no step does, or the latest ten together have gained under `tolerance`.
    pub fn step(&mut self, tolerance: f64) -> bool {
        let (mut step, mut gradient) = (self.direction(), vec![0.0; self.point.len()]);
        for _ in 0..MOST_HALVINGS {
            let point = Vec::from_iter(self.point.iter().zip(&step).map(|(at, step)| at + step));
            let value = (self.function)(&point, &mut gradient);
            // Armijo's condition, which a value that is not a number fails.
            if value <= self.values[0] + 1e-4 * f64::from(dot(&self.gradient, &step)) {
                let change = Vec::from_iter(gradient.iter().zip(&self.gradient).map(|(new, old)| new - old));
                let curvature = dot(&step, &change);
                if curvature > f32::MIN_POSITIVE {
                    self.secants.truncate(MEMORY - 1);
                    self.secants.push_front(Secant { step, change, curvature });
                }
                (self.point, self.gradient) = (point, gradient);
                self.values.truncate(WINDOW);
                self.values.push_front(value);
                return self.values.get(WINDOW).is_none_or(|before| before - value > tolerance);
            }
            step.iter_mut().for_each(|step| *step /= 2.0);
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_rosenbrocks_valley_to_its_lowest_point() {
        let valley = |point: &[f32], gradient: &mut [f32]| {
            let (x, height) = (point[0], point[1] - point[0] * point[0]);
            gradient.copy_from_slice(&[2.0 * (x - 1.0) - 400.0 * x * height, 200.0 * height]);
            f64::from((1.0 - x).powi(2) + 100.0 * height * height)
        };
        let mut search = Lbfgs::new(valley, vec![-1.2, 1.0]);
        assert!((0..2_000).any(|_| !search.step(1e-12)));
        assert!(search.point.iter().all(|at| (at - 1.0).abs() < 1e-3), "{:?}", search.point);
    }
}
