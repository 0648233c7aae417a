//! Time to an event: Kaplan and Meier's curves, the log-rank test, and Cox's regression.

mod cox;

pub use cox::{Cox, Effect, Unfit};

use super::chi_squared_p;

/// Fewer events than this for each term of a model make its p-values unreliable (Vittinghoff and McCulloch, 2007).
pub const EVENTS_PER_TERM: usize = 5;

/// One patient's follow-up.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub time: f64,
    /// Otherwise the follow-up ended without one.
    pub is_event: bool,
}

pub fn events(outcomes: &[Outcome]) -> usize {
    outcomes.iter().filter(|outcome| outcome.is_event).count()
}

/// The places of the outcomes at each time, from the earliest time on.
fn by_time(outcomes: &[Outcome]) -> Vec<Vec<usize>> {
    let mut order = Vec::from_iter(0..outcomes.len());
    order.sort_by(|&a, &b| outcomes[a].time.total_cmp(&outcomes[b].time));
    order.chunk_by(|&a, &b| outcomes[a].time == outcomes[b].time).map(Vec::from).collect()
}

#[derive(Clone, Copy, Debug)]
pub struct CurvePoint {
    pub time: f64,
    /// Followed until this time or longer.
    pub at_risk: usize,
    pub events: usize,
    pub censored: usize,
    /// The share with no event up to and at this time.
    pub survival: f64,
}

/// A point for each time at which a follow-up ended.
pub fn kaplan_meier(outcomes: &[Outcome]) -> Vec<CurvePoint> {
    let (mut remaining, mut survival) = (outcomes.len(), 1.0);
    let point = |ended: Vec<usize>| {
        let (at_risk, events) = (remaining, ended.iter().filter(|&&place| outcomes[place].is_event).count());
        remaining -= ended.len();
        survival *= 1.0 - events as f64 / at_risk as f64;
        CurvePoint { time: outcomes[ended[0]].time, at_risk, events, censored: ended.len() - events, survival }
    };
    by_time(outcomes).into_iter().map(point).collect()
}

/// The p-value for two groups. `None` if at no event were both still followed.
pub fn log_rank([one, other]: [&[Outcome]; 2]) -> Option<f64> {
    let all = [one, other].concat();
    let (mut at_risk, mut of_one, mut excess, mut variance) = (all.len() as f64, one.len() as f64, 0.0, 0.0);
    for ended in by_time(&all) {
        let count = |counts: &dyn Fn(usize) -> bool| ended.iter().filter(|&&place| counts(place)).count() as f64;
        let (events, share) = (count(&|place| all[place].is_event), of_one / at_risk);
        excess += count(&|place| place < one.len() && all[place].is_event) - events * share;
        variance += events * share * (1.0 - share) * (at_risk - events) / (at_risk - 1.0).max(1.0);
        of_one -= count(&|place| place < one.len());
        at_risk -= ended.len() as f64;
    }
    (variance > 0.0).then(|| chi_squared_p(excess * excess / variance, 1))
}
