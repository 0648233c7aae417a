//! Reads a setup's cells, and keeps them for the next request.

use std::rc::Rc;

use super::CellSetup;
use super::pool::{Pool, Sample};
use crate::data::{Counts, Monitor, Stage, genes, text};
use crate::jobs::reporter::Reporter;
use crate::jobs::slides::titles;
use crate::jobs::{Host, Input, JobError, Session, Source, Summary};

impl Session {
    /// Of each sample, without reading its counts.
    pub async fn describe(&mut self, samples: &[Input], host: &impl Host) -> Result<Vec<Summary>, JobError> {
        self.load_gene_table(host).await?;
        if samples.iter().any(|sample| sample.source == Source::ExampleStemCells) {
            self.potency_model(None, host).await?;
        }
        Ok(samples.iter().map(|input| self.summary(input)).collect::<Result<_, _>>()?)
    }

    /// A short name for each sample, unlike every other's.
    pub(in crate::jobs) fn sample_titles(&self, samples: &[Input], summaries: &[Summary]) -> Vec<String> {
        titles(&Vec::from_iter(samples.iter().zip(summaries).map(|(input, found)| self.slide_path(input, Some(found)))))
    }

    /// The setup's cells, read again only if its samples have changed.
    pub(in crate::jobs) async fn pool(&mut self, setup: &CellSetup, host: &impl Host) -> Result<Rc<Pool>, JobError> {
        let is_current = |pool: &&Rc<Pool>| pool.samples.iter().map(|sample| &sample.input).eq(&setup.samples);
        if let Some(pool) = self.pooled.as_ref().filter(is_current) {
            return Ok(Rc::clone(pool));
        }
        if setup.samples.is_empty() {
            return Err(JobError::Setup("Add cells.".into()));
        }
        // The memory of both would not fit.
        (self.pooled, self.held) = Default::default();
        let (monitor, summaries) = (Reporter::new(host), self.describe(&setup.samples, host).await?);
        let mut samples = Vec::new();
        for (input, title) in setup.samples.iter().zip(self.sample_titles(&setup.samples, &summaries)) {
            monitor.advance(Stage::Opening, samples.len() as f32 / setup.samples.len() as f32).await?;
            samples.push(Sample { input: input.clone(), title, dataset: self.ready(input, None)? });
        }
        let table = self.load_gene_table(host).await?;
        let pool = Rc::new(Pool::read(samples, &table, &mut self.checksums, &monitor).await?);
        Ok(Rc::clone(self.pooled.insert(pool)))
    }

    /// For `run.json`: each sample's files, with their checksums.
    pub(in crate::jobs) async fn record_samples(
        &mut self,
        pool: &Pool,
        monitor: &impl Monitor,
    ) -> Result<Vec<serde_json::Value>, JobError> {
        let mut records = Vec::new();
        for Sample { input, dataset, .. } in &pool.samples {
            records.push(crate::jobs::outputs::describe_input(
                dataset,
                &self.checksums.of(input, dataset, monitor).await?,
            ));
        }
        Ok(records)
    }
}

impl Pool {
    /// Gene after gene, in each of `cells`, which are some of the pool's: scaled to 10,000 counts, then log1p.
    pub async fn logged_genes(
        &self,
        cells: &Counts,
        names: &[String],
        monitor: &impl Monitor,
    ) -> Result<Vec<f32>, JobError> {
        let mut values = Vec::new();
        for (index, name) in names.iter().enumerate() {
            monitor.advance(Stage::ReadingCells, index as f32 / names.len() as f32).await?;
            let listed = cells.genes().binary_search_by_key(&genes::key(name), |listed| genes::key(listed)).ok();
            let missing = || JobError::Setup(format!("The cells have no gene called \"{}\".", text::excerpt(name)));
            values.extend(cells.logged_gene(listed.or_else(|| self.genes.find(name)).ok_or_else(missing)?));
        }
        Ok(values)
    }

    /// For each of the files' cells, its row among the counts, if it has any.
    pub fn rows(&self) -> Vec<Option<usize>> {
        let mut rows = vec![None; self.names.len()];
        (0..self.counts.cells()).for_each(|row| rows[self.counts.origin(row)] = Some(row));
        rows
    }

    /// For each row. Without a column, all are of one batch.
    pub fn batches(&self, column: Option<&str>, notes: &mut Vec<String>) -> Result<Vec<u16>, JobError> {
        let Some(labels) = column.map(|name| self.column(name)).transpose()? else {
            return Ok(vec![0; self.counts.cells()]);
        };
        let codes = Vec::from_iter((0..self.counts.cells()).map(|row| labels.code(self.counts.origin(row))));
        match codes.iter().filter(|code| code.is_none()).count() {
            0 => {}
            none => notes.push(format!("{} without a batch count as one more batch.", text::count(none, "cell"))),
        }
        Ok(codes.into_iter().map(|code| code.unwrap_or(labels.names().len()) as u16).collect())
    }
}
