//! Works dropped files into the set of samples.

use std::rc::Rc;

use super::CellSetup;
use super::pool::sample_column;
use crate::data::{Monitor, Stage, limits, text};
use crate::formats::{self, Answers, Dataset, LabelColumn, Topic};
use crate::jobs::reporter::Reporter;
use crate::jobs::{Host, Input, JobError, Session, Source, without_prepared};

/// Lanes share about one barcode in a hundred, so a table fits a sample only if it fits it nearly as well as any.
const LEAST_FIT: f64 = 0.2;

impl Session {
    /// Adds the samples among the files at `places`, or gives a table of labels to its samples. Returns why
    /// any was not taken. The `answers` hold for each new sample.
    pub async fn add_cells(
        &mut self,
        setup: &mut CellSetup,
        places: &[usize],
        answers: &Answers,
        host: &impl Host,
    ) -> Result<Vec<String>, JobError> {
        let monitor = Reporter::new(host);
        monitor.advance(Stage::Opening, 0.0).await?;
        let files = without_prepared(places.iter().map(|&place| self.files[place].clone()).collect());
        let (mut names, mut problems) = (formats::sample_names(&files)?, Vec::new());
        if answers.contains_key(&Topic::Sample) {
            names.clear();
        }
        let mut changed = if setup.is_example() { CellSetup::default() } else { setup.clone() };
        let found = changed.samples.len() + names.len();
        if found > limits::SAMPLES {
            let (found, limit) = (text::number(found), limits::SAMPLES);
            return Err(JobError::Setup(format!("That makes {found} samples. Add {limit} at most.")));
        }
        let earlier = self.proposals(&changed);
        let whole_drop = Input { source: Source::Files(places.to_vec()), answers: answers.clone() };
        let mut inputs = Vec::from_iter(names.iter().map(|name| whole_drop.answering(Topic::Sample, name)));
        if inputs.is_empty() && !self.attach_to_samples(&mut changed, places, &mut problems) {
            // Opening it gives the reason.
            inputs.push(whole_drop);
        }
        let count = inputs.len();
        for (index, input) in inputs.into_iter().enumerate() {
            monitor.advance(Stage::Opening, index as f32 / count as f32).await?;
            match self.summary(&input) {
                Ok(_) => changed.samples.push(input),
                Err(error) => problems.push(error.to_string()),
            }
        }
        // A choice that is still the proposed one follows the new proposal.
        let [batch, label] = self.proposals(&changed);
        if changed.batch == earlier[0] {
            changed.batch = batch;
        }
        if changed.label == earlier[1] && changed.label != label {
            changed.choose_label(label);
        }
        if !changed.samples.is_empty() {
            *setup = changed;
        }
        Ok(problems)
    }

    /// The likeliest columns of batches and of labels.
    fn proposals(&mut self, setup: &CellSetup) -> [Option<String>; 2] {
        let summaries = Vec::from_iter(setup.samples.iter().filter_map(|input| self.summary(input).ok()));
        let columns = summaries.iter().flat_map(|summary| &summary.columns).map(|column| column.name.as_str());
        let first = setup.samples.first().and_then(|input| self.open(input).ok());
        let annotations = first.as_ref().map(|dataset| &dataset.annotations);
        let batch = match summaries.len() {
            0 | 1 => annotations
                .and_then(|found| LabelColumn::likely_batches(&found.columns))
                .map(|column| column.name.clone()),
            _ => Some(sample_column(columns)),
        };
        [batch, annotations.and_then(|found| found.likely_cell_types()).map(|column| column.name.clone())]
    }

    /// Offers files that hold no sample of their own to the samples that are there. Says whether that settled them.
    fn attach_to_samples(&mut self, setup: &mut CellSetup, places: &[usize], problems: &mut Vec<String>) -> bool {
        let mut takers = Vec::new();
        for (index, input) in setup.samples.iter().enumerate() {
            match self.offer(input, places) {
                Ok(Some((extended, _))) => {
                    let [before, after] = [input, &extended].map(|input| self.open(input).map_or(0, labels_held));
                    takers.push((index, extended, after.saturating_sub(before) as f64));
                }
                Ok(None) => {}
                Err(error) => {
                    problems.push(error.to_string());
                    return true;
                }
            }
        }
        let best = takers.iter().map(|(.., gained)| *gained).fold(0.0, f64::max);
        takers.retain(|(.., gained)| *gained >= LEAST_FIT * best);
        let settled = !takers.is_empty();
        takers.into_iter().for_each(|(index, input, _)| setup.samples[index] = input);
        settled
    }
}

fn labels_held(dataset: Rc<Dataset>) -> usize {
    dataset.annotations.columns.iter().flat_map(|column| column.labels.sizes()).sum()
}
