//! The model's objective, its gradient, and its minimum.
//!
//! A sample's expected count of a gene is its depth, times the gene's platform factor, times the sum over the
//! components of amount x profile. The log residuals follow Student's t, as do the log platform factors about a linear
//! trend in some covariates. The common scale of both is profiled out, which leaves the log of their loss. A penalty
//! on the components' mean shares is added. Amounts are held as their square roots, so they stay non-negative.

use ndarray::{Array1, Array2, ArrayView1, Axis};
use rayon::prelude::*;

use super::TUNING;
use crate::data::{Cancelled, Monitor, Stage};
use crate::stats::Lbfgs;
use crate::stats::vectors::{add_scaled, dot, ln, pick_rows, row};

/// Added to a count before its log is taken. It evens out the variance of small counts.
const PSEUDOCOUNT: f32 = 2.0;
/// Added to the loss of a gene, so that a perfect fit still has a finite objective.
const LEAST_LOSS: f32 = 0.05;
/// A fit has converged when ten steps lower the mean gene's loss by less than this share.
const TOLERANCE: f64 = 2e-4;
const MOST_STEPS: usize = 400;
/// Steps between turns of the host.
const STRIDE: usize = 16;

/// What stays the same from sample to sample. Columns are the fitted genes.
#[derive(Clone)]
pub struct Design {
    /// A row for each component.
    pub profiles: Array2<f32>,
    pub gene_weights: Array1<f32>,
    /// As shares of a sample's counts. A gene tells little below its floor.
    pub floors: Array1<f32>,
    /// A row for each covariate of the platform's trend.
    pub covariates: Array2<f32>,
    /// For each component.
    pub penalties: Vec<Penalty>,
}

/// `slope` x share at first, and logarithmic beyond the share `knee`.
#[derive(Clone, Copy)]
pub struct Penalty {
    pub slope: f32,
    pub knee: Option<f32>,
}

impl Penalty {
    pub const NONE: Self = Self { slope: 0.0, knee: None };

    /// The value and the derivative.
    fn at(self, share: f32) -> [f32; 2] {
        let bent = |knee: f32| [knee * libm::log1pf(share / knee), knee / (knee + share)];
        self.knee.map_or([share, 1.0], bent).map(|value| self.slope * value)
    }
}

/// One pool of spots, or one bulk sample.
pub struct Sample {
    depth: f32,
    offsets: Vec<f32>,
    logs: Vec<f32>,
}

/// One sample's loss, with its derivatives.
struct Term {
    loss: f32,
    by_amount: Vec<f32>,
    by_log_factor: Vec<f32>,
}

pub struct Solution {
    /// Samples by components.
    pub amounts: Array2<f32>,
    pub log_factors: Array1<f32>,
    /// The coefficients of the covariates.
    pub trend: Array1<f32>,
    /// For each component: the penalty's slope at this solution, in units of the loss.
    pub prices: Vec<f32>,
}

/// The negative log density of Student's t, less a constant, and its derivative.
#[derive(Clone, Copy)]
struct Student {
    height: f32,
    width: f32,
}

impl Student {
    fn new(scale: f32) -> Self {
        let freedom = TUNING.degrees_of_freedom;
        Self { height: (freedom + 1.0) / 2.0, width: freedom * scale * scale }
    }

    #[inline(always)]
    fn at(self, residual: f32) -> [f32; 2] {
        let spread = self.width + residual * residual;
        [self.height * ln(spread * (1.0 / self.width)), 2.0 * self.height * residual / spread]
    }
}

/// Each component's share of the amounts, and their sum.
fn shares(amounts: &[f32]) -> (Vec<f32>, f32) {
    let total = amounts.iter().sum::<f32>() + 1e-20;
    (amounts.iter().map(|amount| amount / total).collect(), total)
}

/// Adds the derivative by each amount of `prices` . shares.
fn add_prices(by_amount: &mut [f32], amounts: &[f32], prices: &[f32]) {
    let (shares, total) = shares(amounts);
    let mean = dot(&shares, prices);
    by_amount.iter_mut().zip(prices).for_each(|(slope, price)| *slope += (price - mean) / total);
}

impl Design {
    pub fn with_components(&self, kept: &[usize]) -> Self {
        Self {
            profiles: pick_rows(self.profiles.view(), kept),
            penalties: kept.iter().map(|&at| self.penalties[at]).collect(),
            ..self.clone()
        }
    }

    /// `counts` are those of the fitted genes, and `depth` the sum over all genes.
    pub fn sample(&self, counts: ArrayView1<f32>, depth: f32) -> Sample {
        let offsets = Vec::from_iter(self.floors.iter().map(|floor| PSEUDOCOUNT + depth * floor));
        // The second term undoes the bias that counting noise gives a log.
        let log = |(count, offset): (&f32, &f32)| ln(count + offset) + count / (2.0 * (count + offset).powi(2));
        Sample { depth, logs: counts.iter().zip(&offsets).map(log).collect(), offsets }
    }

    fn term(&self, sample: &Sample, amounts: &[f32], factors: &[f32]) -> Term {
        let (genes, law) = (factors.len(), Student::new(TUNING.residual_scale));
        let weights = self.gene_weights.as_slice().expect("the weights are contiguous");
        let [mut levels, mut losses, mut by_level] = [(); 3].map(|()| vec![0.0; genes]);
        let mut by_amount = vec![0.0; amounts.len()];
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (component, &amount) in amounts.iter().enumerate() {
                    add_scaled(&mut levels, amount, row(&self.profiles, component));
                }
                // Slices of one known length let the loop be vectorised.
                let [offsets, logs, weights] = [&sample.offsets[..genes], &sample.logs[..genes], &weights[..genes]];
                let [levels, losses, by_level] = [&mut levels[..genes], &mut losses[..genes], &mut by_level[..genes]];
                for gene in 0..genes {
                    let scale = sample.depth * factors[gene];
                    let expected = scale * levels[gene] + offsets[gene];
                    let [loss, slope] = law.at(logs[gene] - ln(expected));
                    (losses[gene], by_level[gene]) = (loss, -weights[gene] * slope * scale / expected);
                    levels[gene] *= by_level[gene];
                }
                for (component, slope) in by_amount.iter_mut().enumerate() {
                    *slope = dot(by_level, row(&self.profiles, component));
                }
            },
        );
        Term { loss: dot(&losses, weights), by_amount, by_log_factor: levels }
    }

    /// About the standard error of the root of an amount, in a sample of this weight.
    fn root_scale(&self, weight: f32) -> f32 {
        2.0 * TUNING.residual_scale / (weight * self.gene_weights.sum()).sqrt()
    }

    /// Fits all unknowns together. Every sample starts from the amounts `start`.
    pub async fn fit(
        &self,
        samples: &[Sample],
        weights: &Array1<f32>,
        start: &[f32],
        monitor: &impl Monitor,
    ) -> Result<Solution, Cancelled> {
        let objective = Objective::new(self, samples, weights);
        let mut point = Vec::from_iter(samples.iter().flat_map(|_| start).map(|amount| amount.sqrt()));
        point.resize(objective.scales.len(), 0.0);
        point.iter_mut().zip(&objective.scales).for_each(|(value, scale)| *value /= scale);
        let mut search = Lbfgs::new(|point: &[f32], gradient: &mut [f32]| objective.at(point, gradient).0, point);
        for step in 0..MOST_STEPS {
            if step % STRIDE == 0 {
                monitor.advance(Stage::Learning, step as f32 / (step + MOST_STEPS / 8) as f32).await?;
            }
            if !search.step(TOLERANCE * f64::from(self.gene_weights.sum())) {
                break;
            }
        }
        Ok(objective.at(&search.point, &mut vec![0.0; search.point.len()]).1)
    }

    /// The amounts of one more sample, with the platform and the penalty's slopes held as they were fitted.
    pub fn fit_sample(&self, sample: &Sample, factors: &[f32], prices: &[f32], start: &[f32]) -> Vec<f32> {
        let scale = self.root_scale(1.0);
        let amounts_at = |point: &[f32]| Vec::from_iter(point.iter().map(|root| (scale * root).powi(2)));
        let objective = |point: &[f32], gradient: &mut [f32]| {
            let amounts = amounts_at(point);
            let Term { loss, mut by_amount, .. } = self.term(sample, &amounts, factors);
            add_prices(&mut by_amount, &amounts, prices);
            for ((into, slope), root) in gradient.iter_mut().zip(by_amount).zip(point) {
                *into = 2.0 * scale * scale * root * slope;
            }
            f64::from(loss + dot(&shares(&amounts).0, prices))
        };
        let mut search = Lbfgs::new(objective, start.iter().map(|amount| amount.sqrt() / scale).collect());
        _ = (0..MOST_STEPS).any(|_| !search.step(TOLERANCE * f64::from(self.gene_weights.sum())));
        amounts_at(&search.point)
    }
}

/// A point holds the roots of each sample's amounts, the log platform factors, and the trend.
struct Objective<'a> {
    design: &'a Design,
    samples: &'a [Sample],
    weights: &'a Array1<f32>,
    /// Each unknown is held in units of roughly its standard error.
    scales: Vec<f32>,
}

impl<'a> Objective<'a> {
    fn new(design: &'a Design, samples: &'a [Sample], weights: &'a Array1<f32>) -> Self {
        let of_roots = weights.iter().flat_map(|&weight| vec![design.root_scale(weight); design.profiles.nrows()]);
        let precision = weights.sum() / TUNING.residual_scale.powi(2) + 1.0 / TUNING.platform_scale.powi(2);
        let of_factors = design.gene_weights.iter().map(|weight| 1.0 / (weight * precision).sqrt());
        let of_trend = vec![TUNING.platform_scale / design.gene_weights.sum().sqrt(); design.covariates.nrows()];
        Self { design, samples, weights, scales: of_roots.chain(of_factors).chain(of_trend).collect() }
    }

    fn at(&self, point: &[f32], gradient: &mut [f32]) -> (f64, Solution) {
        let Self { design, samples, weights, scales } = self;
        let (components, genes) = design.profiles.dim();
        let unknowns = Vec::from_iter(point.iter().zip(scales).map(|(value, scale)| value * scale));
        let (roots, platform) = unknowns.split_at(samples.len() * components);
        let [log_factors, trend] = [&platform[..genes], &platform[genes..]].map(ArrayView1::from);
        let amounts =
            Array2::from_shape_fn((samples.len(), components), |(at, of)| roots[at * components + of].powi(2));
        let factors = Vec::from_iter(log_factors.iter().map(|&log| libm::expf(log)));
        let term = |(at, sample)| design.term(sample, row(&amounts, at), &factors);
        let terms: Vec<Term> = samples.par_iter().enumerate().map(term).collect();

        let law = Student::new(TUNING.platform_scale);
        let mut departures = log_factors.to_owned();
        design.covariates.rows().into_iter().zip(trend).for_each(|(values, by)| departures.scaled_add(-by, &values));
        let prior = departures.mapv(|departure| law.at(departure));
        let [prior, by_departure] = [0, 1].map(|part| prior.mapv(|both| both[part]) * &design.gene_weights);
        let of_samples = terms.iter().zip(*weights).map(|(term, weight)| f64::from(weight * term.loss)).sum::<f64>();
        let total_weight = f64::from(design.gene_weights.sum());
        let loss = of_samples + f64::from(prior.sum() + trend.dot(&trend) / 2.0);
        let mean_loss = loss / total_weight + f64::from(LEAST_LOSS);

        let mut mean_shares = vec![0.0; components];
        let parts = *weights / weights.sum();
        (0..samples.len()).for_each(|at| add_scaled(&mut mean_shares, parts[at], &shares(row(&amounts, at)).0));
        let penalties = Vec::from_iter(design.penalties.iter().zip(mean_shares).map(|(of, share)| of.at(share)));
        let prices = Vec::from_iter(penalties.iter().map(|[_, slope]| slope * mean_loss as f32 / weights.sum()));

        let (by_root, by_platform) = gradient.split_at_mut(roots.len());
        let by_trend = design.covariates.axis_iter(Axis(0)).zip(trend).map(|(of, by)| by - of.dot(&by_departure));
        by_platform
            .iter_mut()
            .zip(by_departure.iter().copied().chain(by_trend))
            .for_each(|(into, slope)| *into = slope);
        for (at, (mut term, by_root)) in terms.into_iter().zip(by_root.chunks_mut(components)).enumerate() {
            add_scaled(&mut by_platform[..genes], weights[at], &term.by_log_factor);
            add_prices(&mut term.by_amount, row(&amounts, at), &prices);
            for ((into, slope), root) in by_root.iter_mut().zip(term.by_amount).zip(&roots[at * components..]) {
                *into = 2.0 * weights[at] * root * slope;
            }
        }
        gradient.iter_mut().zip(scales).for_each(|(slope, scale)| *slope *= scale / mean_loss as f32);

        let value = total_weight * libm::log(mean_loss) + f64::from(penalties.iter().map(|both| both[0]).sum::<f32>());
        (value, Solution { amounts, log_factors: log_factors.to_owned(), trend: trend.to_owned(), prices })
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_gradient_is_the_objectives_slope() {
        for seed in 0..10 {
            let rng = &mut ChaCha8Rng::seed_from_u64(seed);
            let mut table =
                |rows, top: f32| Array2::from_shape_simple_fn((rows, 21), || rng.random_range(0.01..1.0) * top);
            let bent = Penalty { slope: 5.0, knee: Some(0.1) };
            let design = Design {
                profiles: table(4, 0.1),
                gene_weights: table(1, 1.0).row(0).to_owned(),
                floors: table(1, 0.001).row(0).to_owned(),
                covariates: table(2, 1.0),
                penalties: vec![Penalty::NONE, bent, Penalty { knee: None, ..bent }, Penalty::NONE],
            };
            let samples = Vec::from_iter(table(3, 90.0).rows().into_iter().map(|counts| design.sample(counts, 900.0)));
            let weights = ndarray::array![0.2, 0.5, 1.3];
            let objective = Objective::new(&design, &samples, &weights);
            let point = Vec::from_iter(objective.scales.iter().map(|_| rng.random_range(0.3..1.5)));
            let [mut gradient, mut unused] = [(); 2].map(|()| point.clone());
            objective.at(&point, &mut gradient);
            for (unknown, slope) in gradient.into_iter().enumerate() {
                let [below, above] = [-0.02, 0.02].map(|step| {
                    let mut moved = point.clone();
                    moved[unknown] += step;
                    objective.at(&moved, &mut unused).0
                });
                assert!(((above - below) as f32 / 0.04 - slope).abs() < 2e-3, "{unknown} of seed {seed}");
            }
        }
    }
}
