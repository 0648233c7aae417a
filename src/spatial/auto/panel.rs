//! The genes with which spots are fitted: those that mark the reference's types, as many that vary on the slide, and
//! the markers of the atlas's lineages. One more column holds the sum of all other shared genes, so that a profile's
//! total stands for all of its RNA.

use std::collections::BTreeMap;

use ndarray::{Array1, Array2, Axis, Zip};
use rayon::prelude::*;

use super::summary::Summary;
use crate::compute::NonZero;
use crate::spatial::UsedGene;
use crate::stats::{best_few, median};

const GENES: usize = 1_200;

pub struct Panel<'a> {
    pub genes: Vec<UsedGene>,
    /// How much a count in each column tells: less where the gene is abundant, or varies between cells of one type.
    pub gene_weights: Array1<f32>,
    summary: &'a Summary<'a>,
    /// For each shared gene, and for each of the slide's genes. `u32::MAX` for one that is not shared.
    column_of_shared: Vec<usize>,
    columns: Vec<u32>,
}

/// The chosen genes in rising order, each with the type that it marks.
fn choose(Summary { types, spots, .. }: &Summary, also: impl Iterator<Item = usize>) -> BTreeMap<usize, Option<usize>> {
    let (count, sums) = (types.shares.nrows(), types.shares.sum_axis(Axis(0)));
    let ranking = |cell_type| {
        let (profile, total) = (types.shares.row(cell_type), types.counts[cell_type]);
        let scores = Zip::from(profile).and(&sums).and(&spots.profile).map_collect(|&own, &sum, &on_slide| {
            let rest = if count > 1 { (sum - own).max(0.0) / (count - 1) as f32 } else { on_slide };
            // A marker is worth little if the slide hardly shows it.
            libm::logf((own + 1.0 / total) / (rest + 1.0 / total + 1e-6))
                * own.min(3.0 * count as f32 * on_slide).sqrt()
        });
        let scores = scores.to_vec();
        Vec::from_iter(best_few(&scores, GENES / 2).into_iter().take_while(|&gene| scores[gene] > 0.0))
    };
    let rankings: Vec<_> = (0..count).into_par_iter().map(ranking).collect();
    let in_turns = (0..GENES / 2).flat_map(|rank| {
        rankings.iter().enumerate().filter_map(move |(cell_type, ranking)| Some((*ranking.get(rank)?, Some(cell_type))))
    });
    let mut chosen = BTreeMap::new();
    let mut fill = |candidates: &mut dyn Iterator<Item = _>, size| {
        while let Some((gene, marks)) = candidates.next().filter(|_| chosen.len() < size) {
            chosen.entry(gene).or_insert(marks);
        }
    };
    fill(&mut { in_turns }, GENES / 2);
    fill(&mut best_few(&spots.variation, GENES).into_iter().map(|gene| (gene, None)), GENES);
    fill(&mut also.map(|gene| (gene, None)), usize::MAX);
    chosen
}

impl<'a> Panel<'a> {
    /// `also` are shared genes that it must hold. `spot_depth` is the counts in a typical spot.
    pub fn new(summary: &'a Summary, names: &[String], also: impl Iterator<Item = usize>, spot_depth: f32) -> Self {
        let chosen = choose(summary, also);
        let mut column_of_shared = vec![chosen.len(); summary.genes.len()];
        chosen.keys().enumerate().for_each(|(column, &gene)| column_of_shared[gene] = column);
        let column = |&shared: &u32| column_of_shared.get(shared as usize).map_or(u32::MAX, |&column| column as u32);
        let columns = summary.shared_of_slide.iter().map(column).collect();
        let used = |(&gene, marks): (&usize, &Option<usize>)| UsedGene {
            name: summary.genes[gene].into(),
            marks: marks.iter().map(|&cell_type| names[cell_type].clone()).collect(),
        };
        let genes = chosen.iter().map(used).collect();
        let mut panel = Self { genes, gene_weights: Array1::zeros(0), summary, column_of_shared, columns };
        panel.gene_weights = panel.weigh(spot_depth);
        panel
    }

    fn weigh(&self, spot_depth: f32) -> Array1<f32> {
        let Summary { types, variances, spots, .. } = self.summary;
        let squares = self.collapse(&types.shares).pow2().sum_axis(Axis(0)) + 1e-20;
        let overdispersions = (self.collapse(variances).sum_axis(Axis(0)) + 1e-12) / squares;
        let (typical, has_cells) =
            (median(overdispersions.iter().copied()), variances.iter().any(|&variance| variance > 0.0));
        let shares = self.collapse(&spots.profile.clone().insert_axis(Axis(0)));
        Zip::indexed(shares.row(0)).and(&overdispersions).map_collect(|column, share, overdispersion| {
            let relative =
                if has_cells && column < self.genes.len() { (overdispersion / typical).clamp(0.3, 5.0) } else { 1.0 };
            1.0 / (1.0 + relative * share * spot_depth)
        })
    }

    pub fn width(&self) -> usize {
        self.genes.len() + usize::from(self.genes.len() < self.column_of_shared.len())
    }

    pub fn types(&self) -> usize {
        self.summary.types.shares.nrows()
    }

    /// Of a shared gene, unless it is among the rest.
    pub fn column_of(&self, gene: usize) -> Option<usize> {
        Some(self.column_of_shared[gene]).filter(|&column| column < self.genes.len())
    }

    /// From a column for each shared gene to the panel's columns.
    pub fn collapse(&self, values: &Array2<f32>) -> Array2<f32> {
        let mut sums = Array2::zeros((values.nrows(), self.width()));
        Zip::from(sums.rows_mut()).and(values.rows()).par_for_each(|mut sums, values| {
            self.column_of_shared.iter().zip(values).for_each(|(&column, value)| sums[column] += value);
        });
        sums
    }

    /// A spot's counts, with the rest last.
    pub fn spot(&self, spot: usize) -> Vec<NonZero> {
        let Summary { slide, depth, .. } = self.summary;
        let factor = depth.factor(slide, spot);
        let (entries, mut rest) = (slide.row(spot), NonZero { column: self.genes.len() as u32, value: 0.0 });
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
}
