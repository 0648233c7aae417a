//! A smooth trend through points, as R's `loess` of degree 2 draws it.
//!
//! The points are halved until no part has more than a fifth of the span. At each cut a parabola is fitted to
//! the nearest points, with tricube weights, and cubics join those fits. So the cost is that of one sort.

use nalgebra::{Matrix3, Vector3};

/// The most points between two cuts, as a share of those in one fit.
const CELL: f64 = 0.2;
/// A parabola through fewer points would follow their noise.
const FEWEST_POINTS: usize = 10;

struct Knot {
    x: f64,
    value: f64,
    slope: f64,
}

/// The trend at each point `[x, y]`. Each local fit uses the share `span` of the points.
pub fn loess(points: &[[f64; 2]], span: f64) -> Vec<f64> {
    let mut sorted = points.to_vec();
    sorted.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    let (Some(&[low, _]), Some(&[high, _])) = (sorted.first(), sorted.last()) else { return Vec::new() };
    let in_span = points.len() as f64 * span;
    let nearest = ((in_span + 1e-5) as usize).max(FEWEST_POINTS).min(points.len());

    let margin = 0.005 * (high - low).max(1e-6);
    let mut cuts = vec![low - margin];
    halve(&sorted, ((in_span * CELL) as usize).max(1), &mut cuts);
    cuts.push(high + margin);
    let knots: Vec<_> = cuts.into_iter().map(|x| fit(&sorted, x, nearest)).collect();
    let trend = |&[x, _]: &[f64; 2]| {
        let after = knots.partition_point(|knot| knot.x < x).clamp(1, knots.len() - 1);
        join(&knots[after - 1], &knots[after], x)
    };
    points.iter().map(trend).collect()
}

/// Adds cuts in rising order. None parts equal values.
fn halve(sorted: &[[f64; 2]], most: usize, cuts: &mut Vec<f64>) {
    if sorted.len() <= most {
        return;
    }
    let middle = sorted.len().div_ceil(2);
    let gaps = (1..sorted.len()).filter(|&place| sorted[place - 1][0] < sorted[place][0]);
    if let Some(place) = gaps.min_by_key(|&place| (place.abs_diff(middle), place < middle)) {
        halve(&sorted[..place], most, cuts);
        cuts.push(sorted[place - 1][0].midpoint(sorted[place][0]));
        halve(&sorted[place..], most, cuts);
    }
}

fn fit(sorted: &[[f64; 2]], x: f64, nearest: usize) -> Knot {
    let first = (0..sorted.len() - nearest).take_while(|&at| x - sorted[at][0] > sorted[at + nearest][0] - x).count();
    let window = &sorted[first..first + nearest];
    // The farthest point keeps a trace of weight, for the case that all are equally far.
    let radius = (x - window[0][0]).max(window[nearest - 1][0] - x) * (1.0 + 1e-9) + 1e-12;
    let cube = |value: f64| value * value * value;
    let weight = |point: &[f64; 2]| cube(1.0 - cube((point[0] - x).abs() / radius));
    let total: f64 = window.iter().map(weight).sum();
    let [centre, level] = [0, 1].map(|axis| window.iter().map(|at| weight(at) * at[axis]).sum::<f64>() / total);

    // About the weighted means, points that fix no parabola give a line or a constant.
    let terms = |x: f64| Vector3::new(1.0, (x - centre) / radius, (x - centre) * (x - centre) / (radius * radius));
    let (mut squares, mut products) = (Matrix3::from_diagonal_element(1e-12), Vector3::zeros());
    for point in window {
        let (terms, weight) = (terms(point[0]), weight(point) / total);
        squares += terms * terms.transpose() * weight;
        products += terms * (weight * (point[1] - level));
    }
    let parabola = squares.cholesky().map_or(Vector3::zeros(), |factors| factors.solve(&products));
    let slope = (parabola[1] + 2.0 * parabola[2] * (x - centre) / radius) / radius;
    Knot { x, value: level + parabola.dot(&terms(x)), slope }
}

/// Hermite's cubic.
fn join(left: &Knot, right: &Knot, x: f64) -> f64 {
    let width = right.x - left.x;
    let (along, rest) = ((x - left.x) / width, (right.x - x) / width);
    rest * rest * (left.value * (1.0 + 2.0 * along) + left.slope * along * width)
        + along * along * (right.value * (1.0 + 2.0 * rest) - right.slope * rest * width)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_a_parabola_exactly_and_averages_ties() {
        let points: Vec<_> = (0..200).map(|x| f64::from(x * 7 % 61)).map(|x| [x, 3.0 + x - 0.1 * x * x]).collect();
        assert!(loess(&points, 0.3).iter().zip(&points).all(|(trend, [_, y])| (trend - y).abs() < 1e-6));
        assert!(loess(&[[2.0, 1.0], [2.0, 3.0]], 0.3).iter().all(|trend| (trend - 2.0).abs() < 1e-6));
        assert!(loess(&[], 0.3).is_empty());
    }
}
