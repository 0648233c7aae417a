//! Reads a setup's cells, and says what is there before a run.

use std::rc::Rc;

use super::Survey;
use crate::jobs::{CellSetup, Column, Host, JobError, Session};

impl Session {
    /// Fails only if cancelled. Any other fault is the survey's obstacle.
    pub async fn survey(&mut self, setup: &CellSetup, host: &impl Host) -> Result<Survey, JobError> {
        let mut survey = Survey::default();
        match self.fill_survey(&mut survey, setup, host).await {
            Err(cancelled @ JobError::Cancelled(_)) => Err(cancelled),
            outcome => Ok(Survey { obstacle: outcome.err().map(|error| error.to_string()), ..survey }),
        }
    }

    async fn fill_survey(&mut self, survey: &mut Survey, setup: &CellSetup, host: &impl Host) -> Result<(), JobError> {
        survey.samples = self.describe(&setup.samples, host).await?;
        let pool = self.pool(setup, host).await?;
        survey.columns = pool.columns.iter().map(Column::of).collect();
        (survey.measures, survey.notes) = (pool.measures.clone(), pool.notes.clone());
        if let Some(column) = survey.columns.iter().find(|column| Some(&column.name) == setup.label.as_ref()) {
            let treated = |(label, cells): &(String, usize)| (label.clone(), *cells, setup.treatment(label));
            survey.labels = column.groups.iter().map(treated).collect();
        }
        let plan = self.plan_cells(Rc::clone(&pool), setup)?;
        let lists = plan.marker_lists.into_iter().flatten();
        survey.marker_lists = lists.map(|list| (list.name, pool.find_genes(list.genes).len())).collect();
        survey.stem_markers = plan.stem_markers.map(|(_, genes)| pool.find_genes(genes).len());
        survey.notes = plan.notes;
        if setup.model_file.is_some() {
            survey.model = self.model_card(setup.model_file, host).await?.0;
        }
        Ok(())
    }
}
