//! A network of one hidden layer. It is so small that a GPU would only slow it.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use ndarray::{Array2, Axis};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand::rngs::ChaCha8Rng;

use super::{Examples, Layer};
use crate::compute::{Backend, Cpu, GpuError, Steps};
use crate::nn::{Dense, Graph, Hidden, Mode, NORM_EPSILON, Sampler, Trainer};

const HIDDEN: usize = 32;
const BATCH: usize = 64;
const STEPS: usize = 400;
const RATE: f32 = 0.005;
const DROPOUT: f32 = 0.2;
/// Examples are drawn by their weights, this many times.
const DRAWN: usize = 4_096;

pub fn fit(examples: &Examples, rng: ChaCha8Rng) -> [Layer; 2] {
    match pin!(train(examples, rng)).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(Ok(layers)) => layers,
        _ => unreachable!("the CPU neither waits nor fails"),
    }
}

async fn train(examples: &Examples, mut rng: ChaCha8Rng) -> Result<[Layer; 2], GpuError> {
    let (cpu, width) = (&mut Cpu::default(), examples.features.ncols());
    let by_weight = WeightedIndex::new(&examples.weights).expect("the weights sum to 1");
    let drawn = Vec::from_iter((0..DRAWN).map(|_| rng.sample(&by_weight)));
    let features = Array2::from_shape_fn((DRAWN, width), |(row, feature)| examples.features[[drawn[row], feature]]);
    let states = Array2::from_shape_fn((DRAWN, 4), |(row, at)| f32::from(examples.states[drawn[row]] as usize == at));
    let [features, states] = [features, states].map(|rows| cpu.table(Arc::new(rows)));
    let (hidden, last) = (Hidden::new(cpu, width, HIDDEN, &mut rng), Dense::new(cpu, HIDDEN, 4, &mut rng));
    let (input, targets, log) = (cpu.zeros(BATCH, width), cpu.zeros(BATCH, 4), cpu.zeros(Steps::CAPACITY, 1));

    let mut graph = Graph::new(&mut *cpu);
    graph.gather(features, input, 0..BATCH);
    graph.gather(states, targets, 0..BATCH);
    let units = graph.hidden(&hidden, input, Mode::Train);
    let units = graph.dropout(units, DROPOUT);
    let logits = graph.dense(&last, units);
    let loss = graph.softmax_loss(logits, targets, 1.0, (log, 0));
    graph.minimise(&[loss], &[hidden.parameters(), last.parameters()].concat(), RATE);
    let (mut trainer, mut done) = (Trainer::new(graph.compile(), log, vec![Sampler::new(DRAWN)], BATCH, rng), 0);
    while done < STEPS {
        done += trainer.burst(cpu, STEPS - done).await?.nrows();
    }

    // Batch norm, with its running statistics, is one more linear map.
    let (affine, running) = (cpu.download(hidden.affine.values).await?, cpu.download(hidden.running).await?);
    let scales = &affine.row(0) / running.row(1).mapv(|variance| (variance + NORM_EPSILON).sqrt());
    let biases = (&affine.row(1) - &running.row(0) * &scales).insert_axis(Axis(0));
    let first = [cpu.download(hidden.weights.values).await? * scales, biases];
    let second = [cpu.download(last.weights.values).await?, cpu.download(last.bias.values).await?];
    Ok([first, second].map(|[weights, biases]| {
        let unit = |unit| weights.column(unit).iter().copied().chain([biases[[0, unit]]]).collect();
        Layer((0..weights.ncols()).map(unit).collect())
    }))
}
