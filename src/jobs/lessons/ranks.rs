//! The same cells on two platforms: their values, their ranks, and the potency model's calls.

use ndarray::{Array1, Array2, Axis, s};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::compute::Device;
use crate::data::genes::{GeneIndex, GeneTable};
use crate::data::{Counts, Monitor};
use crate::jobs::report::score;
use crate::jobs::{JobError, Report};
use crate::plot::charts::{self, Cloud};
use crate::potency::{Example, Model, Predictor};
use crate::stats::{Agreement, best_first, ranks};

const SHOWN_GENES: usize = 400;

pub async fn report(model: &Model, power: f32, bias: f32, monitor: &impl Monitor) -> Result<Report, JobError> {
    let (Example { genes, cells, counts, .. }, rng) = (Example::simulate(model), &mut ChaCha8Rng::seed_from_u64(1));
    let (cells, counts) = (Vec::from_iter(cells.into_iter().step_by(5)), counts.slice_move(s![..;5, ..]).to_owned());
    let factors = Array1::from_shape_simple_fn(genes.len(), || libm::expf(bias * rng.sample::<f32, _>(StandardNormal)));
    let bend = |value: f32| if value > 0.0 { libm::powf(value, power) } else { 0.0 };

    let calls = async |values: &Array2<f32>| {
        let counts = Counts::from_dense(&cells, &genes, values.view());
        let predictor = Predictor::new(model, &counts, &GeneIndex::new(counts.genes(), &GeneTable::default()))?;
        let assessments = predictor.assess(&counts, &mut Device::cpu(), monitor).await?;
        Ok::<_, JobError>(Vec::from_iter(assessments.iter().map(|cell| cell.chances.call())))
    };
    let (before, after) = (calls(&counts).await?, calls(&(&counts * &factors).mapv_into(bend)).await?);
    let same = before.iter().zip(&after).filter(|(before, after)| before == after).count();

    // One kind of cell, pooled so that its values are smooth.
    let first = counts.slice(s![..20, ..]).sum_axis(Axis(0));
    let shown = &best_first(&first.to_vec())[..SHOWN_GENES];
    let values = [first.clone(), (&first * &factors).mapv_into(bend)]
        .map(|all| Vec::from_iter(shown.iter().map(|&gene| f64::from(all[gene]))));
    let cloud = |heading: &str, sides: [Vec<f64>; 2]| {
        let tops = sides.each_ref().map(|side| side.iter().copied().fold(0.0, f64::max));
        let points =
            Vec::from_iter((0..SHOWN_GENES).map(|gene| [0, 1].map(|side| (sides[side][gene] / tops[side]) as f32)));
        let ccc = score(Agreement::of(points.iter().copied()).ccc);
        (Cloud { headings: [heading.into(), format!("Concordance {ccc}")], points }, ccc)
    };
    let ((of_ranks, rank_ccc), (of_values, value_ccc)) =
        (cloud("Ranks", values.each_ref().map(|side| ranks(side))), cloud("Values", values));
    let finding = format!(
        "The values agree at {value_ccc} and the ranks at {rank_ccc}. {same} of {} cells keep their call.",
        before.len()
    );
    let mut report = Report::new(
        "Two platforms",
        finding,
        "Each dot is one of a stem cell's top genes, as a share of the highest. On the diagonal, the platforms agree.",
    );
    let axes = ["On the first platform", "On the second platform"];
    report.add_figure("ranks", "The same cells, measured twice", |title| {
        charts::scatter_plots(title, axes, true, &[of_values, of_ranks])
    });
    Ok(report)
}
