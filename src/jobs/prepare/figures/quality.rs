//! The histograms of quality control.

use super::chart;
use crate::jobs::Figure;
use crate::plot::charts::{Histogram, histograms};
use crate::prepare::{Measures, Settings};

pub struct QualityPlots {
    pub measures: Measures,
    /// Of genes, counts and mitochondrial counts.
    pub histograms: [Histogram; 3],
}

impl QualityPlots {
    /// The axes reach beyond the default thresholds, and do not follow the user's.
    pub fn new(measures: Measures) -> Self {
        let histograms = [
            Histogram::of_counts("Genes in a cell", &measures.genes, [100.0, 10_000.0]),
            Histogram::of_counts("Counts in a cell", &measures.totals, [1_000.0, 10_000.0]),
            Histogram::of_percentages("Mitochondrial counts", &measures.mitochondrial, 30.0),
        ];
        Self { measures, histograms }
    }

    /// For each cell.
    pub fn is_kept(&self, settings: &Settings) -> Vec<bool> {
        (0..self.measures.genes.len()).map(|cell| self.measures.verdict(cell, settings).is_none()).collect()
    }

    pub fn figure(&self, settings: &Settings, is_simulated: bool) -> Figure {
        let limits: [&[f64]; 3] =
            [&[settings.min_genes as f64, settings.max_genes as f64], &[], &[settings.max_mitochondrial]];
        let plots = Vec::from_iter(self.histograms.iter().zip(limits));
        chart("quality", "Quality control", is_simulated, |title| histograms(title, &plots, &self.is_kept(settings)))
    }
}
