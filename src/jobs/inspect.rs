//! Describes one input, reading every value of its matrix.

use serde::Serialize;

use super::reporter::Reporter;
use super::{Host, Input, JobError, Session, Summary};
use crate::data::{Monitor, Stage};

/// Of the matrix as it is stored: in the file's order, and with no cell left out.
#[derive(Debug, Serialize)]
pub struct Inspection {
    #[serde(flatten)]
    pub summary: Summary,
    pub total: f64,
    pub first_gene: String,
    pub first_cell: String,
}

impl Session {
    pub async fn inspect(&mut self, input: &Input, host: &impl Host) -> Result<Inspection, JobError> {
        let monitor = Reporter::new(host);
        monitor.advance(Stage::Opening, 0.0).await?;
        let dataset = self.open(input)?;
        let mut total = 0.0;
        for block in dataset.stored_blocks()? {
            let (triplets, done) = block?;
            total += triplets.iter().map(|triplet| f64::from(triplet.value)).sum::<f64>();
            monitor.advance(Stage::Opening, done).await?;
        }
        let (first_gene, first_cell) = (dataset.genes.names[0].clone(), dataset.cells[0].clone());
        Ok(Inspection { summary: Summary::of(&dataset), total, first_gene, first_cell })
    }
}
