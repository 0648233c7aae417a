//! The reference and the slide, each summed up over the genes that both have.

use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use crate::data::{Counts, Reference, blocks, genes, text};
use crate::level::{CellGroup, Types};
use crate::spatial::SpatialError;
use crate::stats;

pub const LEAST_GENES: usize = 10;
/// In ranking variable genes, the variance of a count of mean `m` is taken to be `m + OVERDISPERSION x m²`.
pub const OVERDISPERSION: f32 = 0.3;
/// A cell with more counts than this was sequenced by reads, whose number says nothing of its RNA.
const MOST_MOLECULES: f64 = 100_000.0;
/// A signature matrix is taken to be as exact as a profile of this many counts.
const SIGNATURE_DEPTH: f64 = 1e6;

/// Turns a matrix's values into counts. Normalised values have lost their depth, so a row of
/// them is given two counts for each gene that it holds.
#[derive(Clone, Copy)]
pub struct Depth {
    pub whole: bool,
}

impl Depth {
    pub fn of(counts: &Counts) -> Self {
        Self { whole: counts.are_whole() }
    }

    pub fn factor(self, counts: &Counts, row: usize) -> f64 {
        if self.whole { 1.0 } else { 2.0 * counts.row(row).len() as f64 / counts.total(row) }
    }
}

/// A gene's place in the reference and on the slide.
#[derive(Clone, Copy)]
struct SharedGene {
    in_reference: usize,
    on_slide: usize,
}

/// Those that the slide detects, less the families whose level is set by how a sample was handled.
fn shared_genes(reference: &Counts, slide: &Counts) -> Vec<SharedGene> {
    let totals = slide.gene_totals();
    let is_used = |gene: &SharedGene| {
        let name = &slide.genes()[gene.on_slide];
        totals[gene.on_slide] > 0.0
            && !genes::differs_by_platform(name)
            && !genes::is_ribosomal(name)
            && genes::key(name) != "MALAT1"
    };
    let places = genes::join(reference.genes(), slide.genes()).into_iter().enumerate();
    places
        .filter_map(|(in_reference, place)| Some(SharedGene { in_reference, on_slide: place? }))
        .filter(is_used)
        .collect()
}

/// One matrix's counts of the shared genes.
struct SharedCounts<'a> {
    counts: &'a Counts,
    /// 1 for a shared gene, and 0 for any other.
    is_shared: Vec<f32>,
}

impl<'a> SharedCounts<'a> {
    fn new(counts: &'a Counts, shared: impl Iterator<Item = usize>) -> Self {
        let mut is_shared = vec![0.0; counts.genes().len()];
        shared.for_each(|gene| is_shared[gene] = 1.0);
        Self { counts, is_shared }
    }

    fn total(&self, row: usize) -> f64 {
        self.counts.row(row).map(|at| f64::from(at.value * self.is_shared[at.gene as usize])).sum()
    }
}

/// The types' profiles, and how much each gene's share varies between a type's cells, beyond counting noise.
fn summarise_types(reference: &Reference, shared: &[SharedGene]) -> (Types, Array2<f32>) {
    let (counts, cells) =
        (&reference.counts, Array1::from_iter(reference.type_sizes().into_iter().map(|size| size as f64)));
    let (depth, is_signature) = (Depth::of(counts), cells.iter().all(|&size| size == 1.0));
    let scale = |cell| if is_signature { SIGNATURE_DEPTH / counts.total(cell) } else { depth.factor(counts, cell) };
    let rows = SharedCounts::new(counts, shared.iter().map(|gene| gene.in_reference));
    // Sums of x, x² and x n over a type's cells, for a count x in a cell of n counts. And that of n².
    let sum_type = |cell_type| {
        let (mut sums, mut squared_totals) = (vec![[0.0; 3]; counts.genes().len()], 0.0);
        for cell in (0..counts.cells()).filter(|&cell| reference.type_of(cell) == cell_type) {
            let (scale, total) = (scale(cell), scale(cell) * rows.total(cell));
            squared_totals += total * total;
            for at in counts.row(cell) {
                let (count, [plain, squared, by_total]) = (f64::from(at.value) * scale, &mut sums[at.gene as usize]);
                (*plain, *squared, *by_total) = (*plain + count, *squared + count * count, *by_total + count * total);
            }
        }
        (Vec::from_iter(shared.iter().map(|gene| sums[gene.in_reference])), squared_totals)
    };
    let (sums, squared_totals): (Vec<_>, Vec<f64>) = (0..cells.len()).into_par_iter().map(sum_type).unzip();
    let totals = Array1::from_iter(sums.iter().map(|genes| genes.iter().map(|sums| sums[0]).sum::<f64>().max(1.0)));
    let moments = |(cell_type, gene): (usize, usize)| {
        let ([plain, squared, by_total], squared_total) = (sums[cell_type][gene], squared_totals[cell_type].max(1.0));
        let share = plain / totals[cell_type];
        let excess = squared - 2.0 * share * by_total + share * share * squared_total - plain;
        (share as f32, (excess / squared_total).max(0.0) as f32)
    };

    let (mean, sd) = stats::mean_and_sd(&Vec::from_iter((0..counts.cells()).map(|cell| counts.total(cell))));
    // Cells that all have one total were scaled to it.
    let tells_sizes = depth.whole && !is_signature && mean < MOST_MOLECULES && sd > 0.02 * mean;
    let moments = Array2::from_shape_fn((cells.len(), shared.len()), moments);
    let (shares, variances) = (moments.mapv(|both| both.0), moments.mapv(|both| both.1));
    let [totals, cells] = [totals, cells].map(|values| values.mapv(|value| value as f32));
    let errors =
        (&shares / &totals.view().insert_axis(Axis(1)) + &variances / &cells.view().insert_axis(Axis(1))).sqrt();
    let group = |kind: usize| CellGroup { kind, cells: cells[kind] as usize, mean_counts: totals[kind] / cells[kind] };
    let batches = tells_sizes.then(|| vec![(0..cells.len()).map(group).collect()]);
    (Types { shares, errors, counts: totals, batches, is_malignant: reference.malignant_types() }, variances)
}

/// A value for each shared gene.
pub struct SlideSummary {
    /// Its share of all counts.
    pub profile: Array1<f32>,
    /// How much more it varies between spots than counting explains, damped for abundant genes.
    pub variation: Vec<f32>,
}

impl SlideSummary {
    /// `totals` are each spot's counts of the shared genes.
    fn new(slide: &Counts, depth: Depth, shared: &[SharedGene], totals: &[f32]) -> Self {
        // After the genes, one more place counts the spots.
        let last = slide.genes().len();
        let sums = blocks::sums(slide.cells(), last + 1, |spot, sums| {
            let (scale, total) = (depth.factor(slide, spot), f64::from(totals[spot]));
            let over_total = 1.0 / total;
            for at in slide.row(spot).filter(|_| total > 0.0) {
                let (count, [plain, squared]) = (f64::from(at.value) * scale, &mut sums[at.gene as usize]);
                (*plain, *squared) = (*plain + count, *squared + count * count * over_total);
            }
            sums[last][0] += f64::from(total > 0.0);
        });
        let (spots, sums) = (sums[last][0], Vec::from_iter(shared.iter().map(|gene| sums[gene.on_slide])));
        let total: f64 = sums.iter().map(|sums| sums[0]).sum();
        let variation = |&[plain, squared]: &[f64; 2]| {
            let dispersion = (squared * total / plain - plain) / spots;
            ((dispersion - 1.0) / (1.0 + f64::from(OVERDISPERSION) * plain / spots)) as f32
        };
        Self {
            profile: sums.iter().map(|sums| (sums[0] / total) as f32).collect(),
            variation: sums.iter().map(variation).collect(),
        }
    }
}

/// Columns are the shared genes.
pub struct Summary<'a> {
    pub genes: Vec<&'a str>,
    pub types: Types,
    /// Types by genes: how much a gene's share varies between the type's cells, beyond counting noise.
    pub variances: Array2<f32>,
    pub spots: SlideSummary,
    pub slide: &'a Counts,
    pub depth: Depth,
    /// Each spot's counts.
    pub depths: Vec<f32>,
    /// For each of the slide's genes. `u32::MAX` for one that is not shared.
    pub shared_of_slide: Vec<u32>,
}

impl<'a> Summary<'a> {
    pub fn new(reference: &Reference, slide: &'a Counts) -> Result<Self, SpatialError> {
        let shared = shared_genes(&reference.counts, slide);
        if shared.len() < LEAST_GENES {
            return Err(SpatialError::FewGenes(shared.len()));
        }
        let (depth, rows) = (Depth::of(slide), SharedCounts::new(slide, shared.iter().map(|gene| gene.on_slide)));
        let of_spot = |spot| (depth.factor(slide, spot) * rows.total(spot)) as f32;
        let depths: Vec<_> = (0..slide.cells()).into_par_iter().map(of_spot).collect();
        let ((types, variances), spots) =
            rayon::join(|| summarise_types(reference, &shared), || SlideSummary::new(slide, depth, &shared, &depths));
        if let Some(empty) = types.shares.rows().into_iter().position(|profile| profile.sum() == 0.0) {
            return Err(SpatialError::SilentType(text::excerpt(&reference.types()[empty])));
        }
        let mut shared_of_slide = vec![u32::MAX; slide.genes().len()];
        (0..).zip(&shared).for_each(|(index, gene)| shared_of_slide[gene.on_slide] = index);
        let genes = shared.iter().map(|gene| slide.genes()[gene.on_slide].as_str()).collect();
        Ok(Self { genes, types, variances, spots, slide, depth, depths, shared_of_slide })
    }

    /// A spot's counts of the shared genes.
    pub fn spot(&self, spot: usize) -> impl Iterator<Item = (usize, f32)> {
        let factor = self.depth.factor(self.slide, spot);
        let counts =
            self.slide.row(spot).map(move |at| (self.shared_of_slide[at.gene as usize], f64::from(at.value) * factor));
        counts.filter(|count| count.0 != u32::MAX).map(|(gene, count)| (gene as usize, count as f32))
    }
}
