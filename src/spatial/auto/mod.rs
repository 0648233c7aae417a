//! `auto`: a Poisson mixture of the reference's types and of populations learnt from the slide.
//!
//! The profiles are learnt from a bounded sample of spots ([`model`]). Every spot is then fitted,
//! a patch at a time, with help from its neighbours ([`smoothing`]). Time grows with the non-zero
//! counts. `docs/auto.md` gives each step and its reason.

mod fractions;
mod gauge;
mod goodness;
mod intervals;
mod learning;
mod mixture;
mod model;
mod neighbours;
mod panel;
mod parts;
mod platform;
mod presence;
mod probes;
mod sample;
mod smoothing;
mod strength;
mod summary;
mod verdict;

use ndarray::{Array2, s};

use super::{Detail, Settings, SlideMap, SpatialError, Stream, generator};
use crate::compute::{Backend, Device, Work};
use crate::data::{Counts, Fractions, Monitor, OTHERS, Reference, Stage};
use fractions::Converter;
use goodness::Goodness;
use intervals::Intervals;
use learning::Evidence;
use model::Model;
use neighbours::Layout;
pub(super) use panel::LEAST_GENES;
use panel::Panel;
use smoothing::Spots;
use strength::choose_strength;

/// A patch's counts then fit one GPU buffer.
const PATCH_SPOTS: usize = 8_192;
/// Rings of neighbours that are fitted along with a patch, so that no seam shows.
const MARGIN: usize = 5;

struct Mapping<'a> {
    panel: &'a Panel<'a>,
    layout: Layout<'a>,
    settings: &'a Settings,
}

impl Work for Mapping<'_> {
    type Output = (Array2<f32>, Detail);
    type Error = SpatialError;

    async fn on<B: Backend>(&self, backend: &mut B, monitor: &impl Monitor) -> Result<Self::Output, SpatialError> {
        let Self { panel, layout, settings } = self;
        let rng = &mut generator(settings, Stream::Auto);
        let counts = &sample::draw(panel, layout, rng);
        let gene_weights = &panel.gene_weights(counts);
        let evidence = Evidence { counts, gene_weights, are_counts: panel.depth.whole };
        let model = Model::learn(&evidence, panel, rng, backend, monitor).await?;
        let trial = choose_strength(panel, layout, &model.profiles, gene_weights, backend, monitor).await?;
        let converter = Converter::new(&model, panel);
        let halves = trial.halves.each_ref().map(|amounts| converter.fractions(amounts));
        let intervals = Intervals::new(halves, &trial.totals, model.foreignness);
        let goodness = Goodness::new(&model.profiles, &evidence);

        let spots = layout.order.len();
        let [mut values, mut lower, mut upper] = [(); 3].map(|()| Array2::zeros((spots, model.types + 1)));
        let mut populations = Array2::zeros((spots, model.populations));
        let (mut fit, mut depths) = (vec![0.0; spots], vec![0.0; spots]);
        for (index, core) in layout.order.chunks(PATCH_SPOTS).enumerate() {
            monitor.advance(Stage::Predicting, (index * PATCH_SPOTS) as f32 / spots as f32).await?;
            let patch = Spots::new(panel, layout.patch(core, MARGIN));
            let amounts = patch
                .fit(&model.profiles, gene_weights, trial.strength, backend)
                .await?
                .slice_move(s![..core.len(), ..]);
            let fractions = converter.fractions(&amounts);
            let totals = patch.weighted_totals(gene_weights);
            let [low, high] = intervals.around(&fractions, &totals);
            let within_others = converter.populations(&amounts, &fractions);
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
        let (others_genes, parts) = parts::describe(&model, panel, gene_weights, &populations);
        Ok((values, Detail { lower, upper, fit, others_genes, parts }))
    }
}

pub async fn map(
    reference: &Reference,
    slide: &Counts,
    positions: Option<&[[f32; 2]]>,
    settings: &Settings,
    device: &mut Device,
    monitor: &impl Monitor,
) -> Result<SlideMap, SpatialError> {
    let start = web_time::Instant::now();
    monitor.advance(Stage::Markers, 0.0).await?;
    let panel = Panel::new(reference, slide)?;
    monitor.advance(Stage::Markers, 0.7).await?;
    let layout = Layout::new(slide.cells(), positions);
    let (values, detail) = device.run(&Mapping { panel: &panel, layout, settings }, monitor).await?;
    Ok(SlideMap {
        fractions: Fractions { types: reference.types().iter().cloned().chain([OTHERS.into()]).collect(), values },
        shares: panel.shares,
        genes: panel.genes,
        missing_fraction: None,
        presumed: None,
        detail: Some(detail),
        trained_on: device.describe(),
        training_seconds: start.elapsed().as_secs_f32(),
    })
}
