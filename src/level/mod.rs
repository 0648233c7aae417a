//! How much of a tissue the reference's types make up. Spatial and Bulk share this model.
//!
//! Each of a few deep samples, which are clusters of spots or samples of a cohort, is a mixture of the reference's
//! types, of the atlas's lineages that the reference lacks, and of cells with no markers. It is seen through a platform
//! factor for each gene. A type's markers have the same prior on their factors as any other gene, so they cannot all
//! fall together to hide that the type is rare. `docs/auto.md` gives the model and its sources.
//!
//! A step of the fit takes time in proportion to samples x components x markers, whatever the size of the slide.

mod alignment;
mod candidates;
mod malignant;
mod markers;
mod objective;
mod outside;
mod sizes;
mod tuning;

use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};
use rayon::prelude::*;

use crate::atlas::Atlas;
use crate::data::{Cancelled, Monitor, Portion, Stage, text};
use crate::stats::vectors::{pick_columns, product};
use crate::stats::{mean, quantile};
use alignment::Alignment;
use candidates::Candidates;
use malignant::Tumour;
pub use markers::{markers, pseudocount, rival_of};
use objective::Design;
pub use outside::Outside;
pub use sizes::CellGroup;
use sizes::Sizes;
pub use tuning::{TUNING, Tuning};

/// With less of the tissue than this, the reference is said not to fit it.
pub const LEAST_KNOWN_SHARE: f32 = 0.07;
/// Unless the richest fiftieth of the spots or samples hold this much, as lymphoid aggregates in a tumour do.
const LEAST_PEAK: f32 = 0.2;
/// A lineage with less of the fitted samples than this is left out for further ones, which is much quicker.
const TRACE: f32 = 0.002;

/// The reference. The matrices are types by genes.
pub struct Types {
    /// Each gene's share of a type's counts.
    pub shares: Array2<f32>,
    /// The standard errors of those.
    pub errors: Array2<f32>,
    /// The counts behind each type's profile.
    pub counts: Array1<f32>,
    /// The cells of each batch, if their counts tell how much RNA they hold.
    pub batches: Option<Vec<Vec<CellGroup>>>,
    pub is_malignant: Vec<bool>,
}

impl Types {
    fn mean(&self) -> Array1<f32> {
        self.shares.sum_axis(Axis(0)) / self.shares.nrows() as f32
    }
}

pub struct Samples {
    /// Samples by genes. None is empty.
    pub counts: Array2<f32>,
    /// Each one's share of the tissue.
    pub weights: Array1<f32>,
}

impl Samples {
    /// Each gene's share of all counts.
    pub fn mean_profile(&self) -> Array1<f32> {
        let sums = self.counts.sum_axis(Axis(0));
        &sums / sums.sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Component {
    /// One of the reference's types. These come first.
    Known(usize),
    /// One of [`crate::atlas::LINEAGES`].
    Lineage(usize),
    /// A close relative of one of the reference's types: the same, but for that type's best markers.
    Relative(usize),
    /// Cells with no markers: the median of the atlas's types. Without the atlas, that of the reference's.
    Unmarked,
    /// Counts that are the same for every gene, as from stray probes. It is no cell, and comes last.
    Background,
}

pub struct Level {
    pub components: Vec<Component>,
    /// Components by genes, on the tissue's platform.
    pub profiles: Array2<f32>,
    /// Samples by components.
    pub amounts: Array2<f32>,
    /// The spread of the housekeeping genes' log ratios of tissue to reference: about 0.2 on one platform, and 1 or more
    /// between very different ones.
    pub mismatch: f32,
    pub outside: Outside,
    /// The tissue's platform over the atlas's, for each gene.
    pub platform: Array1<f32>,
    sizes: Option<Sizes>,
    alignment: Alignment,
    tumour: Tumour,
    /// What [`Self::amounts_of`] holds fixed: the fitted genes, the design on them, and each component's price.
    fitted: (Vec<usize>, Design, Vec<f32>),
}

/// The middle value, or the lower of the middle two.
fn lower_median(values: impl IntoIterator<Item = f32>) -> f32 {
    let mut values = Vec::from_iter(values);
    let middle = (values.len() - 1) / 2;
    *values.select_nth_unstable_by(middle, f32::total_cmp).1
}

fn flat_background(genes: usize) -> Array2<f32> {
    Array2::from_elem((1, genes), 1.0 / genes as f32)
}

fn weighted_genes(weights: &Array1<f32>) -> Vec<usize> {
    (0..weights.len()).filter(|&gene| weights[gene] > 0.0).collect()
}

/// A warning, if the reference's types are next to none of `tissue`. `known` is their share of each spot or sample, and
/// the other cells are like `lineages`.
pub fn unfit_reference<'a>(known: &[f32], tissue: &str, lineages: impl Iterator<Item = &'a str>) -> Option<String> {
    let (peak, known) = (quantile(known.iter().copied(), 0.98), mean(known.iter().map(|&share| share.into())) as f32);
    let like = Some(text::some_of(lineages, 4)).filter(|names| !names.is_empty());
    let like = like.map(|names| format!(" Some of the rest is like {names}.")).unwrap_or_default();
    (known < LEAST_KNOWN_SHARE && peak < LEAST_PEAK).then(|| {
        format!(
            "The reference does not fit {tissue}: its types make up only {:.0}%, which is too little to tell from \
             none.{like} Check that the reference is of the same tissue and species.",
            100.0 * known.max(0.0)
        )
    })
}

impl Level {
    /// `genes` names the columns of both the types and the samples.
    pub async fn fit(
        types: &Types,
        samples: &Samples,
        genes: &[impl AsRef<str>],
        atlas: &Atlas,
        monitor: &Portion<'_, impl Monitor>,
    ) -> Result<Self, Cancelled> {
        let part = |span| Portion { whole: monitor, stage: Stage::Learning, span };
        let (outside, in_tissue) = (Outside::new(atlas.on_genes(genes), types, samples), samples.mean_profile());
        let usable = Array1::from_iter(outside.is_usable.iter().map(|&is_usable| f32::from(is_usable)));
        let mut weights = markers::reference_weights(types, &outside.high, &in_tissue);
        let mut with_atlas = weights.clone();
        markers::raise(&mut with_atlas, markers::of_rows(&outside.lineages, &outside.high));
        with_atlas *= &usable;
        let alignment = Alignment::new(types, &outside, &with_atlas, &in_tissue, &part([0.0, 0.4])).await?;

        let aligned = with_atlas.mapv(|weight| f32::from(weight > 0.0));
        let Candidates { components, profiles, penalties, markers, highest, mismatch } =
            Candidates::new(&alignment, &outside, &aligned, [&types.mean(), &in_tissue]);
        markers::raise(&mut weights, markers);
        weights *= &usable;

        // The tissue's platform may lie anywhere between the atlas's and the reference's.
        let mut covariates = concatenate![Axis(0), outside.gene_sizes, alignment.platform.view().insert_axis(Axis(0))];
        covariates -= &((&covariates * &weights).sum_axis(Axis(1)) / weights.sum()).insert_axis(Axis(1));
        let fitted = weighted_genes(&weights);
        let design = Design {
            profiles: pick_columns(profiles.view(), &fitted),
            gene_weights: weights.select(Axis(0), &fitted),
            floors: TUNING.ambient_share * highest.select(Axis(0), &fitted),
            covariates: pick_columns(covariates.view(), &fitted),
            penalties,
        };
        let observed =
            samples.counts.rows().into_iter().map(|all| design.sample(all.select(Axis(0), &fitted).view(), all.sum()));
        // The fit starts with half of the tissue known.
        let known = types.shares.nrows();
        let even = |at: usize| 0.5 / if at < known { known } else { components.len() - known } as f32;
        let start = Vec::from_iter((0..components.len()).map(even));
        let solution = design.fit(&Vec::from_iter(observed), &samples.weights, &start, &part([0.4, 1.0])).await?;

        let mut platform = (covariates * solution.trend.insert_axis(Axis(1))).sum_axis(Axis(0));
        fitted.iter().zip(&solution.log_factors).for_each(|(&gene, &log)| platform[gene] = log);
        platform.mapv_inplace(libm::expf);
        Ok(Self {
            components,
            profiles: (profiles * &platform).as_standard_layout().into_owned(),
            amounts: solution.amounts,
            mismatch,
            outside,
            platform,
            sizes: types.batches.as_ref().map(|batches| Sizes::new(batches, &alignment)),
            tumour: Tumour::new(&types.is_malignant, &alignment),
            alignment,
            fitted: (fitted, design, solution.prices),
        })
    }

    /// Samples by components, for further samples of the same tissue and platform.
    pub fn amounts_of(&self, counts: ArrayView2<f32>) -> Array2<f32> {
        let (genes, whole, prices) = &self.fitted;
        let mean = self.amounts.sum_axis(Axis(0)) / self.amounts.nrows() as f32;
        let is_kept = |&at: &usize| {
            !matches!(self.components[at], Component::Lineage(_) | Component::Relative(_))
                || mean[at] > TRACE * mean.sum()
        };
        let kept = Vec::from_iter((0..mean.len()).filter(is_kept));
        let design = whole.with_components(&kept);
        let prices = Vec::from_iter(kept.iter().map(|&at| prices[at]));
        // No amount starts at zero, where its root has no slope.
        let start = Vec::from_iter(kept.iter().map(|&at| mean[at] + 0.1 * mean.sum() / kept.len() as f32));
        let factors = self.platform.select(Axis(0), genes).to_vec();
        let mut amounts = Array2::zeros((counts.nrows(), mean.len()));
        amounts.axis_iter_mut(Axis(0)).into_par_iter().zip(counts.axis_iter(Axis(0))).for_each(|(mut amounts, all)| {
            let sample = design.sample(all.select(Axis(0), genes).view(), all.sum());
            kept.iter()
                .zip(design.fit_sample(&sample, &factors, &prices, &start))
                .for_each(|(&at, fit)| amounts[at] = fit);
        });
        amounts
    }

    /// Hands the patient's own tumour in `amounts` to the malignant types, and returns the profiles that then apply.
    pub fn gather_tumour(&self, amounts: &mut Array2<f32>, weights: &Array1<f32>) -> Array2<f32> {
        product(&self.tumour.gather(&self.components, amounts, weights), &self.profiles)
    }

    pub fn uses_atlas(&self) -> bool {
        !self.outside.lineages.is_empty()
    }

    /// Says which of the `types` were taken to be malignant, since that went by their names.
    pub fn tumour_note(&self, types: &[String]) -> Option<String> {
        let names =
            text::some_of(self.tumour.types.iter().map(|&kind| format!("\"{}\"", text::excerpt(&types[kind]))), 5);
        (!names.is_empty()).then(|| {
            format!(
                "Tumour cells that differ from the reference's are counted as {names}, which is malignant by its name."
            )
        })
    }

    /// The amount of each component in one cell, or all ones if the reference does not tell. The types' differences in
    /// size count to this `power`.
    pub fn cell_sizes(&self, power: f32) -> Array1<f32> {
        self.components.iter().map(|&at| self.sizes.as_ref().map_or(1.0, |sizes| sizes.of(at, power))).collect()
    }

    /// The counts that the reference would have in a cell of each type, were all sequenced to one depth.
    pub fn cell_counts(&self) -> Option<Array1<f32>> {
        let units = &self.alignment.units;
        self.sizes.as_ref().map(|_| self.cell_sizes(1.0).slice_move(ndarray::s![..units.len()]) / units)
    }

    /// The standard error of the log of the known types' share. Their markers may all be off by a common factor, which
    /// no fit can show.
    pub fn error(&self) -> f32 {
        TUNING.level_error * (1.0 + self.mismatch)
    }
}
