//! Repeats a compiled training step, in bursts short enough to cancel between.

use ndarray::{Array2, ArrayView2, s};
use rand::Rng;
use rand::rngs::ChaCha8Rng;
use web_time::Instant;

use super::Sampler;
use super::graph::ADAM_DECAYS;
use crate::compute::{Backend, GpuError, Matrix, Steps};

const BURST_SECONDS: f32 = 0.15;

/// Adam's bias correction for the `step`th update, counted from 1.
pub fn adam_correction(step: usize) -> f32 {
    let [mean, square] = ADAM_DECAYS.map(|decay| 1.0 - libm::pow(f64::from(decay), step as f64));
    (square.sqrt() / mean) as f32
}

pub struct Trainer<B: Backend> {
    program: B::Program,
    log: Matrix,
    losses: Array2<f32>,
    samplers: Vec<Sampler>,
    batch: usize,
    rng: ChaCha8Rng,
    steps: Steps,
    done: usize,
    burst: usize,
}

impl<B: Backend> Trainer<B> {
    /// Each sampler in turn picks `batch` rows a step. `log` has [`Steps::CAPACITY`] rows.
    pub fn new(program: B::Program, log: Matrix, samplers: Vec<Sampler>, batch: usize, rng: ChaCha8Rng) -> Self {
        let (losses, steps) = (Array2::zeros((log.rows, log.columns)), Steps::new(batch * samplers.len()));
        Self { program, log, losses, samplers, batch, rng, steps, done: 0, burst: 1 }
    }

    /// Runs at least one step and at most `most`, and returns their losses, a row each.
    /// The clock sets how many, which never changes a result.
    pub async fn burst(&mut self, backend: &mut B, most: usize) -> Result<ArrayView2<'_, f32>, GpuError> {
        let count = self.burst.min(most);
        self.steps.clear();
        for _ in 0..count {
            self.done += 1;
            let picks = self.steps.push(self.rng.next_u32(), adam_correction(self.done));
            for (sampler, picks) in self.samplers.iter_mut().zip(picks.chunks_mut(self.batch)) {
                sampler.deal(picks, &mut self.rng);
            }
        }
        let start = Instant::now();
        backend.run(&mut self.program, &self.steps);
        backend.read(self.log, self.losses.view_mut()).await?;
        let fitting = count as f32 * BURST_SECONDS / start.elapsed().as_secs_f32();
        self.burst = (fitting as usize).clamp(1, (4 * count).min(Steps::CAPACITY));
        Ok(self.losses.slice(s![..count, ..]))
    }
}
