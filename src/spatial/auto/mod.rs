//! `auto`: a Poisson mixture of the reference's types and of the cells that it lacks.
//!
//! Similar spots are summed into [`pools`], from which [`crate::level`] learns how much of the tissue is the
//! reference's, and [`model`] each component's profile on this slide. Every spot is then fitted, a patch at a time, with
//! help from its neighbours ([`smoothing`]). Time grows with the non-zero counts. `docs/auto.md` gives the model.

mod concordance;
mod goodness;
mod intervals;
mod mixture;
mod model;
mod naming;
mod neighbours;
mod panel;
mod parts;
mod pools;
mod smoothing;
mod strength;
mod summary;

use ndarray::{Array2, s};

use super::{Detail, Shares, SlideMap, SpatialError};
use crate::atlas::Atlas;
use crate::compute::{Backend, Device, Work};
use crate::data::{Counts, Fractions, Monitor, OTHERS, Portion, Reference, Stage};
use crate::level::Level;
use concordance::Concordance;
use goodness::Goodness;
use intervals::Intervals;
use model::Model;
use naming::Naming;
use neighbours::Layout;
use panel::Panel;
use pools::Pools;
use smoothing::Spots;
use strength::choose_strength;
pub(super) use summary::LEAST_GENES;
use summary::Summary;

/// A patch's counts then fit one GPU buffer.
const PATCH_SPOTS: usize = 8_192;
/// Rings of neighbours that are fitted along with a patch, so that no seam shows.
const MARGIN: usize = 5;

/// The fit of every spot, which either back end can do.
struct Mapping<'a> {
    types: &'a [String],
    summary: &'a Summary<'a>,
    panel: &'a Panel<'a>,
    layout: Layout<'a>,
    level: &'a Level,
    model: Model,
    naming: Naming<'a>,
}

impl Work for Mapping<'_> {
    type Output = (Array2<f32>, Detail);
    type Error = SpatialError;

    async fn on<B: Backend>(&self, backend: &mut B, monitor: &impl Monitor) -> Result<Self::Output, SpatialError> {
        let Self { types, summary, panel, layout, level, model, naming } = self;
        let gene_weights = &panel.gene_weights;
        let trial = choose_strength(panel, layout, model, gene_weights, backend, monitor).await?;
        let halves = trial.halves.each_ref().map(|amounts| model.fractions(amounts)).map(|[fractions, _]| fractions);
        let intervals = Intervals::new(halves, &trial.totals, level.error());
        let goodness = Goodness::new(&model.profiles, panel, summary);
        let mut concordance = Concordance::new(summary, panel, &level.outside.high);

        let spots = layout.order.len();
        let [mut values, mut lower, mut upper] = [(); 3].map(|()| Array2::zeros((spots, model.types + 1)));
        let mut populations = Array2::zeros((spots, model.free_profiles().ncols()));
        let (mut fit, mut depths) = (vec![0.0; spots], vec![0.0; spots]);
        for (index, core) in layout.order.chunks(PATCH_SPOTS).enumerate() {
            monitor.advance(Stage::Predicting, (index * PATCH_SPOTS) as f32 / spots as f32).await?;
            let patch = Spots::new(panel, layout.patch(core, MARGIN));
            let amounts =
                patch.fit(model, gene_weights, trial.strength, backend).await?.slice_move(s![..core.len(), ..]);
            let [fractions, within_others] = model.fractions(&amounts);
            let totals = patch.weighted_totals(gene_weights);
            let [low, high] = intervals.around(&fractions, &totals);
            concordance.add(&patch.counts, &fractions);
            for (place, (&spot, goodness)) in core.iter().zip(goodness.of(&patch.counts, &amounts)).enumerate() {
                for (all, part) in [
                    (&mut values, &fractions),
                    (&mut lower, &low),
                    (&mut upper, &high),
                    (&mut populations, &within_others),
                ] {
                    all.row_mut(spot as usize).assign(&part.row(place));
                }
                (fit[spot as usize], depths[spot as usize]) = (goodness, totals[place]);
            }
        }
        backend.clear();
        goodness::note_misfits(&fit, &depths, monitor);
        let (others_genes, parts) = parts::describe(model, panel, naming, &populations);
        let warnings = match parts::unfit_reference(&values, &parts) {
            Some(warning) => vec![warning],
            None => concordance.warnings(types, panel),
        };
        Ok((
            values,
            Detail {
                lower,
                upper,
                fit,
                others_genes,
                parts,
                warnings,
                platform_mismatch: level.mismatch,
                uses_atlas: level.uses_atlas(),
            },
        ))
    }
}

pub async fn map(
    reference: &Reference,
    slide: &Counts,
    positions: Option<&[[f32; 2]]>,
    atlas: &Atlas,
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<SlideMap, SpatialError> {
    let (start, types) = (web_time::Instant::now(), reference.types());
    monitor.advance(Stage::Markers, 0.0).await?;
    let summary = &Summary::new(reference, slide)?;
    monitor.advance(Stage::Markers, 0.6).await?;
    let layout = Layout::new(slide.cells(), positions);
    monitor.advance(Stage::Markers, 0.8).await?;
    let Pools { samples, spot_depth } = Pools::new(summary, &layout);
    let learning = Portion { whole: monitor, stage: Stage::Learning, span: [0.0, 0.7] };
    let level = Level::fit(&summary.types, &samples, &summary.genes, atlas, &learning).await?;
    level.tumour_note(types).into_iter().for_each(|note| monitor.note(note));
    let naming = Naming::new(&level);
    let panel = Panel::new(summary, types, naming.genes(), spot_depth);
    let model = Model::learn(&level, &samples, &panel, &summary.types.is_malignant);
    let mapping = Mapping { types, summary, panel: &panel, layout, level: &level, model, naming };
    let (values, detail) = device.run(&mapping, monitor).await?;
    Ok(SlideMap {
        fractions: Fractions { types: types.iter().cloned().chain([OTHERS.into()]).collect(), values },
        shares: if summary.types.batches.is_some() { Shares::Cells } else { Shares::Rna },
        genes: panel.genes,
        missing_fraction: None,
        presumed: None,
        detail: Some(detail),
        trained_on: device.describe(),
        training_seconds: start.elapsed().as_secs_f32(),
    })
}
