//! The simulated cells, as samples.

use super::CellSetup;
use crate::data::genes::GeneTable;
use crate::formats::Dataset;
use crate::jobs::Source;
use crate::{potency, prepare};

pub const PATIENTS: &str = "patient";
pub const SIMULATED_AS: &str = "simulated as";

pub fn simulated_tumour(table: &GeneTable) -> Dataset {
    let prepare::Example { genes, cells, counts, patients, truth, .. } = prepare::Example::simulate(table);
    let dataset = Dataset::simulated("Simulated tumour cells", cells, genes, counts);
    dataset.with_labels(PATIENTS, &patients).with_labels(SIMULATED_AS, &truth)
}

pub fn simulated_stem_cells(model: &potency::Model) -> Dataset {
    let potency::Example { genes, cells, counts, truth } = potency::Example::simulate(model);
    Dataset::simulated("Simulated stem and blood cells", cells, genes, counts).with_labels(SIMULATED_AS, &truth)
}

impl CellSetup {
    pub fn is_example(&self) -> bool {
        self.samples.iter().any(|sample| !matches!(sample.source, Source::Files(_)))
    }
}
