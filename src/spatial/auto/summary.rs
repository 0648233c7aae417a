//! The reference and the slide, each summed up over the genes that both have.

use ndarray::{Array1, Array2, Axis};

use crate::data::{Counts, Reference, genes};
use crate::spatial::Shares;
use crate::stats;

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
        Self {
            whole: (0..counts.cells()).all(|row| counts.row(row).iter().all(|at| at.value == (at.value as u32) as f32)),
        }
    }

    pub fn factor(self, counts: &Counts, row: usize) -> f64 {
        if self.whole { 1.0 } else { 2.0 * counts.row(row).len() as f64 / counts.total(row) }
    }
}

/// A gene's place in the reference and on the slide.
#[derive(Clone, Copy)]
pub struct SharedGene {
    pub in_reference: usize,
    pub on_slide: usize,
}

/// Those that the slide detects, less the families whose level is set by how a sample was handled.
pub fn shared_genes(reference: &Counts, slide: &Counts) -> Vec<SharedGene> {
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

/// Calls `f` with each row's place, its shared genes' counts, and their total, if that is positive.
fn each_row(
    counts: &Counts,
    shared: impl Iterator<Item = usize>,
    scale: impl Fn(usize) -> f64,
    mut f: impl FnMut(usize, &[(usize, f64)], f64),
) {
    let mut places = vec![None; counts.genes().len()];
    shared.enumerate().for_each(|(place, gene)| places[gene] = Some(place));
    let mut values = Vec::new();
    for row in 0..counts.cells() {
        let scale = scale(row);
        values.clear();
        values.extend(
            counts.row(row).iter().filter_map(|at| Some((places[at.gene as usize]?, f64::from(at.value) * scale))),
        );
        if !values.is_empty() {
            f(row, &values, values.iter().map(|at| at.1).sum());
        }
    }
}

/// Rows are shared genes, and columns are types.
pub struct TypeSummary {
    /// Each gene's share of a type's counts.
    pub profiles: Array2<f32>,
    /// How much that share varies between the type's cells, beyond counting noise.
    pub variances: Array2<f32>,
    /// The counts behind each profile.
    pub totals: Array1<f32>,
    /// Counts in a cell of each type, or all ones where the reference does not tell.
    pub cell_sizes: Array1<f32>,
    pub shares: Shares,
}

impl TypeSummary {
    pub fn new(reference: &Reference, shared: &[SharedGene]) -> Self {
        let (counts, cells) =
            (&reference.counts, Array1::from_iter(reference.type_sizes().into_iter().map(|size| size as f64)));
        let (depth, is_signature) = (Depth::of(counts), cells.iter().all(|&size| size == 1.0));
        let scale = |cell| if is_signature { SIGNATURE_DEPTH / counts.total(cell) } else { depth.factor(counts, cell) };
        // Sums of x, x² and x n over the cells, for a count x in a cell of n counts.
        let mut sums = Array2::from_elem((cells.len(), shared.len()), [0.0; 3]);
        let mut squared_totals = Array1::<f64>::zeros(cells.len());
        each_row(counts, shared.iter().map(|gene| gene.in_reference), scale, |cell, values, total| {
            let cell_type = reference.type_of(cell);
            squared_totals[cell_type] += total * total;
            for &(gene, count) in values {
                let [plain, squared, by_total] = &mut sums[[cell_type, gene]];
                (*plain, *squared, *by_total) = (*plain + count, *squared + count * count, *by_total + count * total);
            }
        });
        let totals = sums.map_axis(Axis(1), |genes| genes.iter().map(|sums| sums[0]).sum::<f64>().max(1.0));
        let moments = |(gene, cell_type): (usize, usize)| {
            let ([plain, squared, by_total], squared_total) =
                (sums[[cell_type, gene]], squared_totals[cell_type].max(1.0));
            let share = plain / totals[cell_type];
            let excess = squared - 2.0 * share * by_total + share * share * squared_total - plain;
            (share as f32, (excess / squared_total).max(0.0) as f32)
        };

        let (mean, sd) = stats::mean_and_sd(&Vec::from_iter((0..counts.cells()).map(|cell| counts.total(cell))));
        // Cells that all have one total were scaled to it.
        let tells_sizes = depth.whole && !is_signature && mean < MOST_MOLECULES && sd > 0.02 * mean;
        let shape = (shared.len(), cells.len());
        Self {
            profiles: Array2::from_shape_fn(shape, |at| moments(at).0),
            variances: Array2::from_shape_fn(shape, |at| moments(at).1),
            cell_sizes: (&totals / &cells).mapv(|size| if tells_sizes { size as f32 } else { 1.0 }),
            totals: totals.mapv(|total| total as f32),
            shares: if tells_sizes { Shares::Cells } else { Shares::Rna },
        }
    }
}

/// A value for each shared gene.
pub struct SlideSummary {
    /// Its share of all counts.
    pub profile: Array1<f32>,
    /// How much more it varies between spots than counting explains, damped for abundant genes.
    pub variation: Vec<f32>,
}

impl SlideSummary {
    pub fn new(slide: &Counts, depth: Depth, shared: &[SharedGene]) -> Self {
        let (mut sums, mut spots) = (vec![[0.0; 2]; shared.len()], 0.0);
        each_row(
            slide,
            shared.iter().map(|gene| gene.on_slide),
            |spot| depth.factor(slide, spot),
            |_, values, total| {
                spots += 1.0;
                for &(gene, count) in values {
                    sums[gene] = [sums[gene][0] + count, sums[gene][1] + count * count / total];
                }
            },
        );
        let total: f64 = sums.iter().map(|sums| sums[0]).sum();
        let variation = |&[plain, squared]: &[f64; 2]| {
            let dispersion = (squared * total / plain - plain) / spots;
            ((dispersion - 1.0) / (1.0 + f64::from(super::panel::OVERDISPERSION) * plain / spots)) as f32
        };
        Self {
            profile: sums.iter().map(|sums| (sums[0] / total) as f32).collect(),
            variation: sums.iter().map(variation).collect(),
        }
    }
}
