//! Losses, gradients and weights of a few training steps, against `fixtures/make_pytorch.py`.

use std::collections::HashMap;
use std::sync::Arc;

use ndarray::Array2;
use rand::SeedableRng;
use serde::Deserialize;
use unblend::compute::{Backend, Cpu, Steps};
use unblend::nn::adam_correction;
use unblend::spatial::Settings;
use unblend::spatial::network::{Network, Tables};

use crate::common::{assert_close, block_on, fixture, gpu};

type Rows = Vec<Vec<f32>>;

#[derive(Deserialize)]
struct Step {
    seed: u32,
    picks: Vec<u32>,
    losses: Vec<f32>,
}

#[derive(Deserialize)]
struct Phase {
    steps: Vec<Step>,
    /// Of the last step.
    gradients: Vec<Rows>,
}

#[derive(Deserialize)]
struct Run {
    tables: [Rows; 3],
    initial: Vec<Rows>,
    pretraining: Phase,
    adversarial: Phase,
    trained: Vec<Rows>,
    logits: Rows,
}

fn array(rows: &Rows) -> Array2<f32> {
    Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat()).unwrap()
}

fn follow<B: Backend>(backend: &mut B, run: &Run, rerun_extractor: bool) {
    let sizes = Settings { hidden_units: 67, feature_units: 9, domain_units: 5, batch_size: 11, ..Settings::default() };
    let settings = Settings { rerun_extractor, ..sizes };
    let [pseudospots, fractions, spots] = run.tables.each_ref().map(|rows| backend.table(Arc::new(array(rows))));
    let tables = Tables { pseudospots, fractions, spots };
    let rng = &mut rand::rngs::ChaCha8Rng::seed_from_u64(0);
    let network = Network::new(backend, pseudospots.columns, fractions.columns, &settings, rng);
    let parameters = [network.main_parameters(), network.domain_parameters()].concat();
    parameters.iter().zip(&run.initial).for_each(|(ours, theirs)| backend.write(ours.values, array(theirs).view()));

    let programs = [network.pretraining(backend, tables, &settings), network.adversarial(backend, tables, &settings)];
    for (mut program, phase) in programs.into_iter().zip([&run.pretraining, &run.adversarial]) {
        let mut steps = Steps::new(phase.steps[0].picks.len());
        for (number, step) in (1..).zip(&phase.steps) {
            steps.push(step.seed, adam_correction(number))[..step.picks.len()].copy_from_slice(&step.picks);
        }
        backend.run(&mut program, &steps);
        let log = block_on(backend.download(network.log)).unwrap();
        for (logged, step) in log.rows().into_iter().zip(&phase.steps) {
            assert_close(logged.iter().take(step.losses.len()), &step.losses, 3e-6, "losses");
        }
        for (ours, theirs) in parameters.iter().zip(&phase.gradients) {
            assert_close(&block_on(backend.download(ours.gradient)).unwrap(), &array(theirs), 3e-6, "gradients");
        }
    }
    // A step moves a weight by about 1e-3.
    for (ours, theirs) in parameters.iter().zip(&run.trained) {
        assert_close(&block_on(backend.download(ours.values)).unwrap(), &array(theirs), 3e-6, "weights");
    }

    let (mut program, input, logits) = network.prediction(backend, spots.rows);
    backend.write(input, array(&run.tables[2]).view());
    backend.run(&mut program, &Steps::single());
    assert_close(&block_on(backend.download(logits)).unwrap(), &array(&run.logits), 3e-6, "predictions");
}

fn follow_both_variants(backend: &mut impl Backend) {
    let runs: HashMap<String, Run> = serde_json::from_slice(&std::fs::read(fixture("pytorch.json")).unwrap()).unwrap();
    follow(backend, &runs["reusing"], false);
    follow(backend, &runs["rerunning"], true);
}

#[test]
fn the_cpu_trains_as_pytorch_does() {
    follow_both_variants(&mut Cpu::default());
}

#[test]
fn the_gpu_trains_as_pytorch_does() {
    let Some(mut gpu) = gpu() else { return };
    follow_both_variants(&mut gpu);
}
