//! The simulated tumour, as a sample.

use super::{CellSetup, PrepareRequest};
use crate::data::genes::GeneTable;
use crate::formats::Dataset;
use crate::jobs::Source;
use crate::prepare::{Example, Settings};

const PATIENTS: &str = "patient";

pub(in crate::jobs) fn simulated_tumour(table: &GeneTable) -> Dataset {
    let Example { genes, cells, counts, patients, truth, .. } = Example::simulate(table);
    let dataset = Dataset::simulated("Simulated tumour cells", cells, genes, counts);
    dataset.with_labels(PATIENTS, &patients).with_labels("simulated as", &truth)
}

impl PrepareRequest {
    pub fn example() -> Self {
        let samples = vec![Source::ExampleCells.into()];
        Self {
            setup: CellSetup { samples, batch: Some(PATIENTS.into()), ..CellSetup::default() },
            settings: Settings { cancer: Some(Example::CANCER.into()), ..Settings::default() },
            ..Self::default()
        }
    }
}

impl CellSetup {
    pub fn is_example(&self) -> bool {
        self.samples.iter().any(|sample| sample.source == Source::ExampleCells)
    }
}
