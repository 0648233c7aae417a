//! The components that a tissue may hold, and what the objective charges for each.
//!
//! The further the tissue's platform is from the reference's, the more easily that difference passes for cells that are
//! not there. So each penalty grows with the platform mismatch, and the faster the less sets its component apart.

use ndarray::{Array1, Array2, ArrayView1, Axis, Zip};

use super::alignment::Alignment;
use super::markers::{self, markers, pseudocount};
use super::objective::Penalty;
use super::outside::Outside;
use super::{Component, TUNING, flat_background, lower_median};
use crate::stats::{best_few, median};

/// Housekeeping genes from which the platform mismatch is measured.
const MISMATCH_GENES: usize = 300;
/// The best markers of a type, which a close relative lacks.
const OWN_MARKERS: usize = 15;
/// The best markers of a lineage, by which its distinctness is judged.
const TELLING_MARKERS: usize = 5;

pub struct Candidates {
    pub components: Vec<Component>,
    /// Components by genes, on the atlas's platform.
    pub profiles: Array2<f32>,
    pub penalties: Vec<Penalty>,
    /// The markers of the lineages among them, with their weights.
    pub markers: Vec<(usize, f32)>,
    /// Each gene's highest level in a known type.
    pub highest: Array1<f32>,
    /// See [`super::Level::mismatch`].
    pub mismatch: f32,
}

/// `evenness` is near 1 for a gene that all cells express alike.
fn mismatch([in_reference, in_tissue]: [&Array1<f32>; 2], evenness: &Array1<f32>) -> f32 {
    let (genes, mean) = (evenness.len(), 1.0 / evenness.len() as f32);
    let scores = (in_reference * in_tissue).mapv_into(|square| square.sqrt().min(3.0 * mean)) * evenness;
    let ratio = |gene: usize| libm::logf((in_tissue[gene] + 0.1 * mean) / (in_reference[gene] + 0.1 * mean));
    let ratios =
        Vec::from_iter(best_few(&scores.to_vec(), MISMATCH_GENES.min(genes.div_ceil(3))).into_iter().map(ratio));
    let middle = median(ratios.iter().copied());
    // The factor makes a median absolute deviation a standard deviation.
    1.48 * median(ratios.iter().map(|ratio| (ratio - middle).abs()))
}

/// The mean log fold change of a lineage's best markers over `rival`.
fn distinctness(own: ArrayView1<f32>, rival: &Array1<f32>) -> f32 {
    let small = pseudocount(own.len());
    let best = markers(own, rival.view(), TELLING_MARKERS).into_iter();
    best.map(|(gene, _)| libm::logf((own[gene] + small) / (rival[gene] + small))).sum::<f32>() / TELLING_MARKERS as f32
}

impl Candidates {
    /// `aligned` is 1 for the genes that the alignment fitted, and 0 for the rest. `means` are the mean profiles of the
    /// reference and of the tissue.
    pub fn new(alignment: &Alignment, outside: &Outside, aligned: &Array1<f32>, means: [&Array1<f32>; 2]) -> Self {
        let (known, genes) = (&alignment.profiles, aligned.len());
        let highest = known.fold_axis(Axis(0), 0.0, |a: &f32, b| a.max(*b));
        let blank = Zip::from(known.columns())
            .and(&outside.generic)
            .par_map_collect(|levels, &generic| lower_median(levels.iter().copied().chain([generic])));
        let small = pseudocount(genes);
        let evenness = Zip::from(&blank).and(&highest).and(&outside.generic);
        let mismatch = mismatch(
            means,
            &evenness.map_collect(|blank, highest, generic| (blank + small) / (highest.max(*generic) + small)),
        );

        let doubt = libm::hypotf(mismatch, TUNING.least_mismatch);

        let (mut components, mut profiles, mut penalties) = (Vec::new(), Array2::zeros((0, genes)), Vec::new());
        let mut add = |component, profile: ArrayView1<f32>, slope, knee| {
            components.push(component);
            profiles.push_row(profile).expect("each has every gene");
            penalties.push(Penalty { slope, knee });
        };
        known.rows().into_iter().enumerate().for_each(|(kind, own)| add(Component::Known(kind), own, 0.0, None));

        // Beside a reference of nuclei, the known types' own cytoplasm looks like further cells.
        let cytoplasm = TUNING.nuclei_penalty * alignment.length_bias.powi(3);
        let (missing, rival) =
            (alignment.missing_lineages(), Zip::from(&highest).and(&outside.high).map_collect(|a, b| a.max(*b)));
        for &lineage in &missing {
            // A lineage with no markers among these genes could stand in for anything.
            let own = outside.lineages.row(lineage);
            let slope = TUNING.lineage_penalty * doubt / (distinctness(own, &rival) + 0.5).powi(2);
            add(Component::Lineage(lineage), own, slope + cytoplasm, Some(TUNING.lineage_penalty_knee));
        }
        for (kind, own) in known.rows().into_iter().enumerate() {
            let mut relative = own.to_owned();
            let lacking =
                markers((&own * aligned).view(), markers::rival_of(known, kind, &outside.high).view(), OWN_MARKERS);
            lacking.into_iter().for_each(|(gene, _)| relative[gene] = blank[gene]);
            add(Component::Relative(kind), relative.view(), TUNING.relative_penalty * doubt * doubt, None);
        }
        add(Component::Unmarked, outside.generic.view(), TUNING.unmarked_penalty * doubt + cytoplasm, None);
        add(Component::Background, flat_background(genes).row(0), 0.0, None);

        // A marker must be among the aligned genes, or the reference's platform would be unknown for it.
        let markers = markers::of_rows(&(outside.lineages.select(Axis(0), &missing) * aligned), &rival);
        Self { components, profiles, penalties, markers, highest, mismatch }
    }
}
