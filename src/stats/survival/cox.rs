//! Cox's proportional hazards, by Newton's method, with Efron's rule for tied times.

use nalgebra::{DMatrix, DVector};

use super::{EVENTS_PER_TERM, Outcome, by_time, events, kaplan_meier};
use crate::stats::{chi_squared_p, mean_and_sd};

const MOST_STEPS: usize = 60;
/// A log hazard ratio beyond this, for one standard deviation, is on its way to infinity.
const LARGEST_EFFECT: f64 = 10.0;

/// Why there is no model. Each reads as a table's remark.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Unfit {
    #[error("too few events: {events}, and this model needs {needed}")]
    FewEvents { events: usize, needed: usize },
    #[error("a term does not vary, or repeats the others")]
    Redundant,
    #[error("a term separates the outcomes completely, so its hazard ratio has no finite value")]
    Separated,
}

/// What one unit more of a term does.
#[derive(Clone, Copy, Debug)]
pub struct Effect {
    pub log_ratio: f64,
    pub error: f64,
    /// Wald's.
    pub p: f64,
    /// Grambsch and Therneau's, on the Kaplan-Meier scale of time. It is small if the ratio changes over time.
    pub proportional_p: f64,
}

impl Effect {
    /// The hazard ratio, and the ends of its 95% interval.
    pub fn ratios(&self) -> [f64; 3] {
        [0.0, -1.959_964, 1.959_964].map(|errors| libm::exp(self.log_ratio + errors * self.error))
    }
}

pub struct Cox<'a> {
    outcomes: &'a [Outcome],
    times: Vec<Vec<usize>>,
    /// A column for each patient, standardised.
    terms: DMatrix<f64>,
}

/// The partial likelihood at one point.
struct Likelihood {
    log: f64,
    information: DMatrix<f64>,
    /// Schoenfeld's, with the place of each event's time.
    residuals: Vec<(usize, DVector<f64>)>,
}

/// Over some patients: the sum of the hazards, and that sum weighted by the terms and by their products.
struct Moments(f64, DVector<f64>, DMatrix<f64>);

impl Moments {
    fn new(terms: usize) -> Self {
        Self(0.0, DVector::zeros(terms), DMatrix::zeros(terms, terms))
    }

    fn add(&mut self, hazard: f64, terms: &DVector<f64>) {
        self.0 += hazard;
        self.1.axpy(hazard, terms, 1.0);
        self.2.ger(hazard, terms, terms, 1.0);
    }
}

impl<'a> Cox<'a> {
    /// An effect for each term. A term has a value for each outcome.
    pub fn fit(outcomes: &'a [Outcome], terms: &[Vec<f64>]) -> Result<Vec<Effect>, Unfit> {
        let (events, needed) = (events(outcomes), EVENTS_PER_TERM * terms.len());
        if events < needed {
            return Err(Unfit::FewEvents { events, needed });
        }
        let scales = Vec::from_iter(terms.iter().map(|values| mean_and_sd(values)));
        if scales.iter().any(|&(centre, sd)| sd <= 1e-9 * centre.abs()) {
            return Err(Unfit::Redundant);
        }
        let standard = |term: usize, patient: usize| (terms[term][patient] - scales[term].0) / scales[term].1;
        let model =
            Self { outcomes, times: by_time(outcomes), terms: DMatrix::from_fn(terms.len(), outcomes.len(), standard) };
        let (effects, at) = model.maximise()?;
        let covariance = at.information.try_inverse().ok_or(Unfit::Separated)?;

        let curve = kaplan_meier(outcomes);
        let clock = Vec::from_iter(at.residuals.iter().map(|(time, _)| 1.0 - curve[*time].survival));
        let (middle, spread) = mean_and_sd(&clock);
        let trend: DVector<f64> = at.residuals.iter().zip(&clock).map(|((_, own), time)| own * (time - middle)).sum();
        let trend = &covariance * trend;
        let effect = |term: usize| {
            let variance = covariance[(term, term)];
            let drift = if spread > 0.0 { (trend[term] / spread).powi(2) / variance } else { 0.0 };
            Effect {
                log_ratio: effects[term] / scales[term].1,
                error: variance.sqrt() / scales[term].1,
                p: chi_squared_p(effects[term].powi(2) / variance, 1),
                proportional_p: chi_squared_p(drift, 1),
            }
        };
        Ok((0..terms.len()).map(effect).collect())
    }

    fn maximise(&self) -> Result<(DVector<f64>, Likelihood), Unfit> {
        let mut effects = DVector::zeros(self.terms.nrows());
        let mut at = self.likelihood(&effects);
        if at.information.symmetric_eigenvalues().min() < 1e-8 * at.residuals.len() as f64 {
            return Err(Unfit::Redundant);
        }
        let mut damping = 1.0;
        for _ in 0..MOST_STEPS {
            let score: DVector<f64> = at.residuals.iter().map(|(_, residual)| residual).sum();
            let step = at.information.clone().cholesky().ok_or(Unfit::Separated)?.solve(&score);
            if step.amax() < 1e-7 {
                return Ok((effects, at));
            }
            let tried = &effects + damping * step;
            let there = self.likelihood(&tried);
            if there.log >= at.log - 1e-10 * at.log.abs() {
                (effects, at, damping) = (tried, there, 1.0);
            } else {
                damping /= 2.0;
            }
            if effects.amax() > LARGEST_EFFECT {
                break;
            }
        }
        Err(Unfit::Separated)
    }

    fn likelihood(&self, effects: &DVector<f64>) -> Likelihood {
        let size = effects.len();
        let mut sum = Likelihood { log: 0.0, information: DMatrix::zeros(size, size), residuals: Vec::new() };
        let mut at_risk = Moments::new(size);
        for (time, ended) in self.times.iter().enumerate().rev() {
            let (mut tied, mut failed) = (Moments::new(size), Vec::new());
            for &patient in ended {
                let terms = self.terms.column(patient).into_owned();
                let log_hazard = terms.dot(effects);
                at_risk.add(libm::exp(log_hazard), &terms);
                if self.outcomes[patient].is_event {
                    tied.add(libm::exp(log_hazard), &terms);
                    sum.log += log_hazard;
                    failed.push(terms);
                }
            }
            let mut expected = DVector::zeros(size);
            for gone in (0..failed.len()).map(|gone| gone as f64 / failed.len() as f64) {
                let total = at_risk.0 - gone * tied.0;
                let mean = (&at_risk.1 - gone * &tied.1) / total;
                sum.log -= libm::log(total);
                sum.information += (&at_risk.2 - gone * &tied.2) / total - &mean * mean.transpose();
                expected += mean / failed.len() as f64;
            }
            sum.residuals.extend(failed.into_iter().map(|terms| (time, terms - &expected)));
        }
        sum
    }
}
