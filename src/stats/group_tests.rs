//! Whether groups of samples differ, by their ranks, and the correction for asking it many times.

use super::{mean_and_sd, ranks};

/// Two groups of fewer samples each get an exact p-value, as in R.
const EXACT_BELOW: usize = 50;

/// The chance that a chi-squared variable exceeds `statistic`.
pub fn chi_squared_p(statistic: f64, degrees: usize) -> f64 {
    let half = statistic.max(0.0) / 2.0;
    // Each two further degrees add one term.
    let (start, first) = if degrees % 2 == 1 { (libm::erfc(half.sqrt()), 0.5) } else { (libm::exp(-half), 1.0) };
    let term = |power: f64| libm::exp(power * libm::log(half) - half - libm::lgamma(power + 1.0));
    (start + (0..(degrees - 1) / 2).map(|more| term(first + more as f64)).sum::<f64>()).min(1.0)
}

/// The two-sided p-value of Mann and Whitney for two groups, and of Kruskal and Wallis for more. No group is empty.
pub fn rank_test(groups: &[Vec<f64>]) -> f64 {
    let ranks = ranks(&groups.concat());
    let (count, (centre, sd)) = (ranks.len() as f64, mean_and_sd(&ranks));
    if sd == 0.0 {
        return 1.0;
    }
    let (variance, mut rest) = (sd * sd * count / (count - 1.0), ranks.iter());
    let excesses = Vec::from_iter(groups.iter().map(|group| {
        let size = group.len() as f64;
        (size, rest.by_ref().take(group.len()).sum::<f64>() - size * centre)
    }));
    match (groups, &excesses[..]) {
        ([one, other], [(_, excess), _]) if one.len().max(other.len()) < EXACT_BELOW => {
            exact_p(&ranks, one.len(), *excess)
        }
        (_, [(one, excess), (other, _)]) => {
            let continuous = (excess.abs() - 0.5).max(0.0);
            chi_squared_p(continuous * continuous / (variance * one * other / count), 1)
        }
        _ => {
            let between: f64 = excesses.iter().map(|(size, excess)| excess * excess / size).sum();
            chi_squared_p(between / variance, groups.len() - 1)
        }
    }
}

/// The share of all ways to pick `size` ranks whose sum is as far from its mean as `excess`.
fn exact_p(ranks: &[f64], size: usize, excess: f64) -> f64 {
    // Tied ranks end in a half, so sums are doubled.
    let mean = size * (ranks.len() + 1);
    let mut ways = vec![vec![0.0; 2 * mean + 1]; size + 1];
    ways[0][0] = 1.0;
    for rank in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        for picked in (1..=size).rev() {
            let (fewer, more) = ways.split_at_mut(picked);
            more[0][rank..].iter_mut().zip(&fewer[picked - 1]).for_each(|(ways, before)| *ways += before);
        }
    }
    let as_far = ways[size].iter().enumerate().filter(|(sum, _)| sum.abs_diff(mean) as f64 >= 2.0 * excess.abs());
    as_far.map(|(_, ways)| ways).sum::<f64>() / ways[size].iter().sum::<f64>()
}

/// Benjamini and Hochberg's adjusted p-values. NaN is no test, and stays.
pub fn false_discovery_rates(p_values: &[f64]) -> Vec<f64> {
    let mut order = Vec::from_iter((0..p_values.len()).filter(|&test| !p_values[test].is_nan()));
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut rates, mut least) = (p_values.to_vec(), 1.0_f64);
    for (place, &test) in order.iter().enumerate().rev() {
        least = least.min(p_values[test] * order.len() as f64 / (place + 1) as f64);
        rates[test] = least;
    }
    rates
}
