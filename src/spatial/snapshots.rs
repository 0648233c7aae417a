//! What CellDART's extractor makes of pseudospots and spots while it is trained, for teaching.

use ndarray::{Array2, Axis, concatenate, s};

use super::network::{Network, Tables};
use super::pseudospots::TrainingSet;
use super::{Panel, Settings, SpatialError, Stream, generator};
use crate::compute::{Backend, Cpu, Steps};
use crate::data::{Counts, Monitor, Reference, Stage};
use crate::nn::{Sampler, Trainer};

/// The features after each of the rising numbers of adversarial `steps`: of `rows` pseudospots, then of as many spots.
/// There are at least that many of each.
pub async fn features_during_training(
    reference: &Reference,
    slide: &Counts,
    settings: &Settings,
    rows: usize,
    steps: &[usize],
    monitor: &impl Monitor,
) -> Result<Vec<Array2<f32>>, SpatialError> {
    let panel = Panel::choose(reference, slide, settings, monitor).await?;
    let set = TrainingSet::mix(reference, &panel.on_slide(slide), &panel, None, settings, monitor).await?;
    let cpu = &mut Cpu::default();
    let [pseudospots, fractions, spots] =
        [&set.pseudospots, &set.fractions, &set.spots].map(|rows| cpu.table(rows.clone()));
    let tables = Tables { pseudospots, fractions, spots };
    let network =
        Network::new(cpu, pseudospots.columns, fractions.columns, settings, &mut generator(settings, Stream::Weights));
    let (mut embedding, input, features) = network.embedding(cpu, 2 * rows);
    let spread = (spots.rows / rows) as isize;
    cpu.write(
        input,
        concatenate![
            Axis(0),
            set.pseudospots.slice(s![..rows, ..]),
            set.spots.slice(s![..rows * spread as usize;spread, ..])
        ]
        .view(),
    );

    let trainer = |program, sizes: &[usize], stream| {
        let samplers = sizes.iter().map(|&size| Sampler::new(size)).collect();
        Trainer::new(program, network.log, samplers, settings.batch_size, generator(settings, stream))
    };
    let mut pretrainer = trainer(network.pretraining(cpu, tables, settings), &[pseudospots.rows], Stream::Pretraining);
    let mut adversary =
        trainer(network.adversarial(cpu, tables, settings), &[pseudospots.rows, spots.rows], Stream::Adversarial);
    let (mut done, mut frames) = (0, Vec::new());
    while done < settings.pretraining_steps() {
        done += pretrainer.burst(cpu, settings.pretraining_steps() - done).await?.nrows();
    }
    done = 0;
    for &step in steps {
        while done < step {
            monitor.advance(Stage::Adversarial, done as f32 / steps[steps.len() - 1] as f32).await?;
            done += adversary.burst(cpu, step - done).await?.nrows();
        }
        cpu.run(&mut embedding, &Steps::single());
        frames.push(cpu.download(features).await?);
    }
    Ok(frames)
}
