//! Quality control: drops debris, clumps and dying cells by their genes and mitochondrial counts.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Settings;
use crate::data::{Counts, genes, packed, text};

/// Of each cell that has counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    #[serde(with = "packed")]
    pub genes: Vec<f32>,
    #[serde(with = "packed")]
    pub totals: Vec<f32>,
    /// A percentage of the cell's counts.
    #[serde(with = "packed")]
    pub mitochondrial: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dropped {
    FewGenes,
    ManyGenes,
    Mitochondrial,
    Doublet,
}

impl Dropped {
    pub fn reason(self) -> &'static str {
        match self {
            Self::FewGenes => "too few genes",
            Self::ManyGenes => "too many genes",
            Self::Mitochondrial => "too many mitochondrial counts",
            Self::Doublet => "doublet",
        }
    }
}

/// How many cells pass, and how many fall at each threshold. A cell counts at the first that it fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub passed: usize,
    pub few_genes: usize,
    pub many_genes: usize,
    pub mitochondrial: usize,
}

impl Measures {
    pub fn of(counts: &Counts) -> Self {
        let is_mitochondrial = Vec::from_iter(counts.genes().iter().map(|name| genes::is_mitochondrial(name)));
        let percentage = |cell| {
            let entries = counts.row(cell).filter(|entry| is_mitochondrial[entry.gene as usize]);
            (100.0 * entries.fold(0.0, |sum, entry| sum + f64::from(entry.value)) / counts.total(cell)) as f32
        };
        let cells = 0..counts.cells();
        Self {
            genes: cells.clone().map(|cell| counts.row(cell).len() as f32).collect(),
            totals: cells.clone().map(|cell| counts.total(cell) as f32).collect(),
            mitochondrial: cells.into_par_iter().map(percentage).collect(),
        }
    }

    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        for values in [&mut self.genes, &mut self.totals, &mut self.mitochondrial] {
            *values = values.iter().enumerate().filter(|&(cell, _)| keep(cell)).map(|(_, &value)| value).collect();
        }
    }

    pub fn verdict(&self, cell: usize, settings: &Settings) -> Option<Dropped> {
        match self.genes[cell] as usize {
            genes if genes < settings.min_genes => Some(Dropped::FewGenes),
            genes if genes > settings.max_genes => Some(Dropped::ManyGenes),
            _ => (self.mitochondrial[cell] > settings.max_mitochondrial as f32).then_some(Dropped::Mitochondrial),
        }
    }

    pub fn tally(&self, settings: &Settings) -> Tally {
        let mut tally = Tally::default();
        for cell in 0..self.genes.len() {
            *match self.verdict(cell, settings) {
                Some(Dropped::FewGenes) => &mut tally.few_genes,
                Some(Dropped::ManyGenes) => &mut tally.many_genes,
                Some(_) => &mut tally.mitochondrial,
                None => &mut tally.passed,
            } += 1;
        }
        tally
    }
}

impl Tally {
    pub fn cells(&self) -> usize {
        self.passed + self.few_genes + self.many_genes + self.mitochondrial
    }

    /// Why no run should start unless [`Settings::drop_most`] is set: the thresholds would drop most cells.
    pub fn objection(&self, settings: &Settings) -> Option<String> {
        let Settings { min_genes, max_genes, max_mitochondrial, .. } = *settings;
        let [min_genes, max_genes] = [min_genes, max_genes].map(text::number);
        let (most, fault, advice) = [
            (
                self.few_genes,
                format!("fewer than {min_genes} genes"),
                "That is usual for a gene panel, which needs a lower limit, and for a raw matrix full of empty droplets.",
            ),
            (
                self.many_genes,
                format!("more than {max_genes} genes"),
                "That is usual for full-length protocols such as Smart-seq2, which need a higher limit.",
            ),
            (
                self.mitochondrial,
                format!("more than {max_mitochondrial}% mitochondrial counts"),
                "That is usual for kidney, liver, heart and many carcinomas, which need a higher limit.",
            ),
        ]
        .into_iter()
        .max_by_key(|(cells, ..)| *cells)?;
        let [dropped, cells, most] = [self.cells() - self.passed, self.cells(), most].map(text::number);
        (2 * self.passed < self.cells())
            .then(|| format!("The thresholds would drop {dropped} of {cells} cells: {most} have {fault}. {advice}"))
    }
}
