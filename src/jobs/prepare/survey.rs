//! Reads a setup's cells, and says what is there before a run.

use std::rc::Rc;

use super::pool::{Pool, Sample};
use super::{CellSetup, Survey};
use crate::data::{Monitor, Stage};
use crate::jobs::reporter::Reporter;
use crate::jobs::slides::titles;
use crate::jobs::{Column, Host, JobError, Session};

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
        self.load_gene_table(host).await?;
        survey.samples = setup.samples.iter().map(|input| self.summary(input)).collect::<Result<_, _>>()?;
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
        Ok(())
    }

    /// The setup's cells, read again only if its samples have changed.
    pub(super) async fn pool(&mut self, setup: &CellSetup, host: &impl Host) -> Result<Rc<Pool>, JobError> {
        let is_current = |pool: &&Rc<Pool>| pool.samples.iter().map(|sample| &sample.input).eq(&setup.samples);
        if let Some(pool) = self.preparing.pool.as_ref().filter(is_current) {
            return Ok(Rc::clone(pool));
        }
        if setup.samples.is_empty() {
            return Err(JobError::Setup("Add cells.".into()));
        }
        // The memory of both would not fit.
        (self.preparing.pool, self.held) = Default::default();
        let (monitor, table) = (Reporter::new(host), self.load_gene_table(host).await?);
        let (mut datasets, mut paths) = (Vec::new(), Vec::new());
        for input in &setup.samples {
            monitor.advance(Stage::Opening, datasets.len() as f32 / setup.samples.len() as f32).await?;
            datasets.push(self.ready(input, None)?);
            let summary = self.summary(input)?;
            paths.push(self.slide_path(input, Some(&summary)));
        }
        let samples = setup.samples.iter().cloned().zip(titles(&paths)).zip(datasets);
        let samples = samples.map(|((input, title), dataset)| Sample { input, title, dataset }).collect();
        let pool = Rc::new(Pool::read(samples, &table, &monitor).await?);
        Ok(Rc::clone(self.preparing.pool.insert(pool)))
    }
}
