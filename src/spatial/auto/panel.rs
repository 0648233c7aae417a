//! The genes of the fit: half mark the reference's types, and half vary on the slide, as those of
//! a missing type will. One more column holds the sum of all other shared genes, so that a
//! profile's total stands for all of its RNA.

use ndarray::{Array1, Array2, ArrayView1, Axis, Zip};
use rayon::prelude::*;

use super::summary::{Depth, SlideSummary, TypeSummary, shared_genes};
use crate::compute::{NonZero, SparseRows};
use crate::data::{Counts, Reference, text};
use crate::spatial::{Shares, SpatialError, UsedGene};
use crate::stats::{best_first, median};

const GENES: usize = 1_200;
pub const LEAST_GENES: usize = 10;
/// The variance of a count of mean `m` is taken to be `m + OVERDISPERSION x m²`, for a typical gene.
pub const OVERDISPERSION: f32 = 0.3;
/// A profile is mixed with this many counts of the mean profile, so that none rules a gene out.
const PRIOR_COUNTS: f32 = 200.0;

/// Rows are the panel's columns: its genes, then the rest.
pub struct Panel<'a> {
    pub genes: Vec<UsedGene>,
    /// A column for each type, summing to 1.
    pub profiles: Array2<f32>,
    /// Between the cells of each type.
    pub variances: Array2<f32>,
    pub type_totals: Array1<f32>,
    pub cell_sizes: Array1<f32>,
    pub shares: Shares,
    slide: &'a Counts,
    pub depth: Depth,
    /// For each of the slide's genes. `u32::MAX` for one that is not shared.
    columns: Vec<u32>,
}

/// The chosen genes in rising order, each with the type that it marks.
fn choose(types: &TypeSummary, slide: &SlideSummary) -> Vec<(usize, Option<usize>)> {
    let (genes, count) = types.profiles.dim();
    let sums = types.profiles.sum_axis(Axis(1));
    let ranking = |cell_type| {
        let (profile, total) = (types.profiles.column(cell_type), types.totals[cell_type]);
        let scores = Zip::from(profile).and(&sums).and(&slide.profile).map_collect(|&own, &sum, &on_slide| {
            let rest = if count > 1 { (sum - own).max(0.0) / (count - 1) as f32 } else { on_slide };
            // A marker is worth little if the slide hardly shows it.
            libm::logf((own + 1.0 / total) / (rest + 1.0 / total + 1e-6))
                * own.min(3.0 * count as f32 * on_slide).sqrt()
        });
        let scores = scores.to_vec();
        Vec::from_iter(best_first(&scores).into_iter().take_while(|&gene| scores[gene] > 0.0))
    };
    let rankings: Vec<_> = (0..count).into_par_iter().map(ranking).collect();
    let in_turns = (0..genes).flat_map(|rank| {
        rankings.iter().enumerate().filter_map(move |(cell_type, ranking)| Some((*ranking.get(rank)?, Some(cell_type))))
    });
    let mut chosen = std::collections::BTreeMap::new();
    let mut fill = |candidates: &mut dyn Iterator<Item = _>, size| {
        while let Some((gene, marks)) = candidates.next().filter(|_| chosen.len() < size) {
            chosen.entry(gene).or_insert(marks);
        }
    };
    fill(&mut { in_turns }, GENES / 2);
    fill(&mut best_first(&slide.variation).into_iter().map(|gene| (gene, None)), GENES);
    chosen.into_iter().collect()
}

impl<'a> Panel<'a> {
    pub fn new(reference: &Reference, slide: &'a Counts) -> Result<Self, SpatialError> {
        let shared = shared_genes(&reference.counts, slide);
        if shared.len() < LEAST_GENES {
            return Err(SpatialError::FewGenes(shared.len()));
        }
        let depth = Depth::of(slide);
        let (types, spots) =
            rayon::join(|| TypeSummary::new(reference, &shared), || SlideSummary::new(slide, depth, &shared));
        if let Some(empty) = types.profiles.columns().into_iter().position(|profile| profile.sum() == 0.0) {
            return Err(SpatialError::SilentType(text::excerpt(&reference.types()[empty])));
        }
        let chosen = choose(&types, &spots);

        let mut column_of_shared = vec![chosen.len(); shared.len()];
        chosen.iter().enumerate().for_each(|(column, &(gene, _))| column_of_shared[gene] = column);
        let mut columns = vec![u32::MAX; slide.genes().len()];
        let width = chosen.len() + usize::from(chosen.len() < shared.len());
        let [mut profiles, mut variances] = [(); 2].map(|()| Array2::zeros((width, types.totals.len())));
        for (gene, &column) in column_of_shared.iter().enumerate() {
            columns[shared[gene].on_slide] = column as u32;
            let own = types.profiles.row(gene);
            let prior = PRIOR_COUNTS * (own.mean().unwrap_or(0.0) + 0.02 * spots.profile[gene]);
            let into = Zip::from(profiles.row_mut(column)).and(own).and(&types.totals);
            into.for_each(|level, own, total| *level += own * total + prior);
            variances.row_mut(column).scaled_add(1.0, &types.variances.row(gene));
        }
        profiles /= &profiles.sum_axis(Axis(0));

        let used = |&(gene, marks): &(usize, Option<usize>)| UsedGene {
            name: slide.genes()[shared[gene].on_slide].clone(),
            marks: marks.into_iter().map(|cell_type| reference.types()[cell_type].clone()).collect(),
        };
        let TypeSummary { totals: type_totals, cell_sizes, shares, .. } = types;
        Ok(Self {
            genes: chosen.iter().map(used).collect(),
            profiles,
            variances,
            type_totals,
            cell_sizes,
            shares,
            slide,
            depth,
            columns,
        })
    }

    pub fn width(&self) -> usize {
        self.profiles.nrows()
    }

    pub fn types(&self) -> usize {
        self.profiles.ncols()
    }

    /// A spot's counts, with the rest last.
    pub fn spot(&self, spot: usize) -> Vec<NonZero> {
        let factor = self.depth.factor(self.slide, spot);
        let (entries, mut rest) = (self.slide.row(spot), NonZero { column: self.genes.len() as u32, value: 0.0 });
        let (mut counts, mut kept) = (vec![NonZero::default(); 1 + entries.len().min(self.genes.len())], 0);
        for at in entries {
            // Written either way: a branch would be mispredicted.
            let (column, value) = (self.columns[at.gene as usize], (f64::from(at.value) * factor) as f32);
            counts[kept] = NonZero { column, value };
            kept += usize::from(column < rest.column);
            rest.value += value * f32::from(column == rest.column);
        }
        counts.truncate(kept);
        counts.extend((rest.value > 0.0).then_some(rest));
        counts
    }

    /// How much a count of each gene tells. It tells less where the gene is abundant or varies
    /// between cells of one type, and more where it sets a type apart.
    pub fn gene_weights(&self, sample: &SparseRows) -> Array1<f32> {
        let mut means = Array1::<f32>::zeros(self.width());
        sample.iter().flatten().for_each(|at| means[at.column as usize] += at.value / sample.rows() as f32);
        let unsteadiness = (self.variances.sum_axis(Axis(1)) + 1e-12)
            / self.profiles.pow2().sum_axis(Axis(1)).mapv(|sum| sum.max(1e-20));
        let typical = median(unsteadiness.iter().copied());
        let has_cells = self.variances.iter().any(|&variance| variance > 0.0);
        Zip::indexed(&means).and(&unsteadiness).and(self.profiles.rows()).map_collect(
            |column, mean, unsteadiness, levels| {
                let unsteadiness =
                    if has_cells && column < self.genes.len() { (unsteadiness / typical).clamp(0.3, 5.0) } else { 1.0 };
                let specificity = levels.fold(0.0, |a: f32, &b| a.max(b)) / (2.0 * lower_median(levels));
                specificity.clamp(1.0, 4.0).sqrt() / (1.0 + OVERDISPERSION * unsteadiness * mean)
            },
        )
    }

    /// A cell with nothing to set it apart: each gene at the level of the middle type.
    pub fn blank_profile(&self) -> Array1<f32> {
        let blank = self.profiles.map_axis(Axis(1), lower_median);
        &blank / blank.sum()
    }
}

fn lower_median(levels: ArrayView1<f32>) -> f32 {
    *levels.to_vec().select_nth_unstable_by((levels.len() - 1) / 2, f32::total_cmp).1
}
