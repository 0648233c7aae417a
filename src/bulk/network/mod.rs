//! ACSCeND's network (Chowdhury, Priyadarshi and others, 2024), trained on pseudobulks of the reference.

mod inputs;
mod layers;
mod losses;

use ndarray::{Array2, ArrayView2, Axis, concatenate, s};
use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};
use web_time::Instant;

use super::{Cells, Cohort, Profiles, Settings};
use crate::compute::{Backend, Device, Halt, Matrix, Steps, Work, softmax};
use crate::data::{Monitor, Stage, Validation};
use crate::nn::{Graph, adam_correction};
use crate::stats::Agreement;
use inputs::Inputs;
use layers::Layers;

/// Epochs between validations.
const VALIDATION_GAP: usize = 5;

pub struct Trained {
    pub validations: Vec<Validation>,
    pub genes: Vec<usize>,
    /// Those genes by the types, in the network's standardised units.
    pub gep: Array2<f32>,
    pub seconds: f32,
}

struct Training<'a> {
    inputs: &'a Inputs,
    settings: &'a Settings,
}

/// The fractions are samples by types.
pub async fn estimate(
    cells: &Cells,
    profiles: &Profiles,
    cohort: &Cohort,
    settings: &Settings,
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<(Array2<f32>, Trained), Halt> {
    let inputs = Inputs::new(cells, profiles, cohort, settings, monitor).await?;
    let start = Instant::now();
    let (fractions, validations) = device.run(&Training { inputs: &inputs, settings }, monitor).await?;
    let seconds = start.elapsed().as_secs_f32();
    let [values, make_ups] = [[&inputs.training.values, &inputs.samples], [&inputs.training.fractions, &fractions]]
        .map(|[mixed, real]| concatenate![Axis(0), *mixed, *real]);
    let gep = losses::best_gep(values.view(), make_ups.view(), inputs.signature.view());
    Ok((fractions, Trained { validations, genes: inputs.genes, gep, seconds }))
}

impl Work for Training<'_> {
    type Output = (Array2<f32>, Vec<Validation>);
    type Error = Halt;

    async fn on<B: Backend>(&self, backend: &mut B, monitor: &impl Monitor) -> Result<Self::Output, Halt> {
        let (Inputs { training, validation, samples, signature, .. }, settings) = (self.inputs, self.settings);
        monitor.advance(Stage::TrainingNetwork, 0.0).await?;
        let rng = &mut ChaCha8Rng::seed_from_u64(settings.seed.into());
        let layers = Layers::new(backend, signature.dim(), settings.width, rng);
        let [targets, curvature] = losses::on_fractions(training, signature.view()).map(|of| backend.upload(of.view()));
        let input = backend.upload(training.values.view());
        let mut graph = Graph::new(backend);
        let logits = layers.logits(&mut graph, input, true);
        let loss = graph.quadratic_loss(logits, targets, curvature, losses::EVENNESS);
        graph.minimise(&[loss], &layers.parameters(), settings.learning_rate as f32);
        let mut step = graph.compile();
        let mut predictor = Predictor::new(backend, &layers, validation.values.dim());

        let (mut steps, mut validations, sign_of_life) = (Steps::new(0), Vec::new(), backend.zeros(1, 1));
        for epoch in 1..=settings.epochs {
            steps.clear();
            steps.push(rng.next_u32(), adam_correction(epoch));
            backend.run(&mut step, &steps);
            // Reading waits for a GPU, so that the progress is true and Cancel is prompt.
            backend.download(sign_of_life).await?;
            if epoch == 1 || epoch % VALIDATION_GAP == 0 || epoch == settings.epochs {
                let found = predictor.fractions(backend, validation.values.view()).await?;
                let Agreement { ccc, rmse, .. } =
                    Agreement::of(found.iter().zip(&validation.fractions).map(|(&a, &b)| [a, b]));
                validations.push(Validation { epoch, ccc, rmse });
                monitor.validation(Validation { epoch, ccc, rmse });
            }
            monitor.advance(Stage::TrainingNetwork, epoch as f32 / settings.epochs as f32).await?;
        }
        Ok((predictor.fractions(backend, samples.view()).await?, validations))
    }
}

struct Predictor<B: Backend> {
    program: B::Program,
    input: Matrix,
    logits: Matrix,
}

impl<B: Backend> Predictor<B> {
    fn new(backend: &mut B, layers: &Layers, (rows, genes): (usize, usize)) -> Self {
        let input = backend.zeros(rows, genes);
        let mut graph = Graph::new(backend);
        let logits = layers.logits(&mut graph, input, false);
        Self { program: graph.compile(), input, logits }
    }

    async fn fractions(&mut self, backend: &mut B, values: ArrayView2<'_, f32>) -> Result<Array2<f32>, Halt> {
        let (mut fractions, mut padded) = (Vec::new(), Array2::zeros((self.input.rows, self.input.columns)));
        for block in values.axis_chunks_iter(Axis(0), self.input.rows) {
            padded.slice_mut(s![..block.nrows(), ..]).assign(&block);
            backend.write(self.input, padded.view());
            backend.run(&mut self.program, &Steps::single());
            let logits = backend.download(self.logits).await?;
            fractions
                .extend(logits.rows().into_iter().take(block.nrows()).flat_map(|row| softmax(row.iter().copied())));
        }
        Ok(Array2::from_shape_vec((values.nrows(), self.logits.columns), fractions).expect("each sample has a row"))
    }
}
