//! The share of each spot that is presumed to be of types missing from the reference.
//!
//! Its pattern comes from the top markers of `Others`. Its mean and spread are given.

use super::{Panel, Settings, Stream, generator};
use crate::data::Counts;
use crate::stats::{mean_and_sd, module_score};

pub fn presumed_fractions(slide: &Counts, panel: &Panel, missing_fraction: f64, settings: &Settings) -> Vec<f32> {
    let genes: Vec<_> = panel.others_on_slide().take(settings.score_genes).collect();
    let scores = module_score(slide, &genes, &mut generator(settings, Stream::ControlGenes));
    let (mean, sd) = mean_and_sd(&scores);
    let standardised = scores.iter().map(|score| if sd > 0.0 { (score - mean) / sd } else { 0.0 });
    standardised.map(|score| (missing_fraction + settings.missing_sd * score).clamp(0.0, 1.0) as f32).collect()
}
