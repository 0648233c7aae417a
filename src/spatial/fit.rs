//! Trains the network on one back end, then streams every spot through it.

use ndarray::{Array2, ArrayView2, Axis};

use super::network::{DOMAIN_LOSS, FRACTION_LOSS, Network, Tables};
use super::panel::PanelCounts;
use super::pseudospots::{TrainingSet, write_spots};
use super::{Settings, SpatialError, Stream, generator};
use crate::compute::{Backend, Steps, Work};
use crate::data::{LossPoint, Monitor, Stage};
use crate::nn::{Sampler, Trainer};

const PREDICTION_ROWS: usize = 1024;
/// The time of a pre-training step, as a share of an adversarial one's.
const PRETRAINING_COST: f32 = 0.65;

pub struct Training<'a> {
    pub set: &'a TrainingSet,
    pub slide: &'a PanelCounts,
    pub settings: &'a Settings,
}

impl Work for Training<'_> {
    /// Spots by types, NaN where a spot has no count in the panel.
    type Output = Array2<f32>;
    type Error = SpatialError;

    async fn on<B: Backend>(&self, backend: &mut B, monitor: &impl Monitor) -> Result<Array2<f32>, SpatialError> {
        fit(backend, self.set, self.slide, self.settings, monitor).await
    }
}

async fn fit<B: Backend>(
    backend: &mut B,
    set: &TrainingSet,
    slide: &PanelCounts,
    settings: &Settings,
    monitor: &impl Monitor,
) -> Result<Array2<f32>, SpatialError> {
    let [pseudospots, fractions, spots] =
        [&set.pseudospots, &set.fractions, &set.spots].map(|rows| backend.table(rows.clone()));
    let tables = Tables { pseudospots, fractions, spots };
    let rng = &mut generator(settings, Stream::Weights);
    let network = Network::new(backend, pseudospots.columns, fractions.columns, settings, rng);

    let pretraining = settings.pretraining_steps();
    let share_done = |step: usize| {
        let cost = |step: usize| step as f32 - (1.0 - PRETRAINING_COST) * step.min(pretraining) as f32;
        cost(step) / cost(pretraining + settings.iterations)
    };
    for (stage, steps) in
        [(Stage::Pretraining, 0..pretraining), (Stage::Adversarial, pretraining..pretraining + settings.iterations)]
    {
        let mut samplers = vec![Sampler::new(pseudospots.rows)];
        let (program, stream) = if stage == Stage::Pretraining {
            (network.pretraining(backend, tables, settings), Stream::Pretraining)
        } else {
            samplers.push(Sampler::new(spots.rows));
            (network.adversarial(backend, tables, settings), Stream::Adversarial)
        };
        let mut trainer =
            Trainer::new(program, network.log, samplers, settings.batch_size, generator(settings, stream));
        let mut step = steps.start;
        while step < steps.end {
            monitor.advance(stage, share_done(step)).await?;
            let losses = trainer.burst(backend, steps.end - step).await?;
            step += losses.nrows();
            monitor.loss(summarise(stage, step, losses)?);
        }
    }
    predict(backend, &network, slide, monitor).await
}

fn summarise(stage: Stage, step: usize, losses: ArrayView2<f32>) -> Result<LossPoint, SpatialError> {
    let mean = |column| losses.column(column).sum() / losses.nrows() as f32;
    let point = match stage {
        Stage::Pretraining => LossPoint { step, fractions: mean(FRACTION_LOSS), domain: None },
        // Only half of the rows are pseudospots.
        _ => LossPoint { step, fractions: 2.0 * mean(FRACTION_LOSS), domain: Some(mean(DOMAIN_LOSS)) },
    };
    if point.fractions.is_finite() { Ok(point) } else { Err(SpatialError::Diverged) }
}

async fn predict<B: Backend>(
    backend: &mut B,
    network: &Network,
    slide: &PanelCounts,
    monitor: &impl Monitor,
) -> Result<Array2<f32>, SpatialError> {
    let spots = slide.non_empty();
    let (mut program, input, logits) = network.prediction(backend, PREDICTION_ROWS.min(spots.len()));
    let mut rows = Array2::zeros((input.rows, input.columns));
    let mut fractions = Array2::from_elem((slide.cells(), logits.columns), f32::NAN);
    for (index, chunk) in spots.chunks(input.rows).enumerate() {
        monitor.advance(Stage::Predicting, (index * input.rows) as f32 / spots.len() as f32).await?;
        write_spots(slide, chunk, rows.view_mut());
        backend.write(input, rows.view());
        backend.run(&mut program, &Steps::single());
        for (&spot, logits) in chunk.iter().zip(backend.download(logits).await?.axis_iter(Axis(0))) {
            let largest = logits.fold(f32::MIN, |largest, &logit| largest.max(logit));
            let powers = logits.mapv(|logit| libm::expf(logit - largest));
            let total: f32 = powers.iter().sum();
            if !total.is_finite() {
                return Err(SpatialError::Diverged);
            }
            fractions.row_mut(spot).assign(&(powers / total));
        }
    }
    Ok(fractions)
}
