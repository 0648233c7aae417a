//! What `Others` is made of: its separate populations, and the genes that set each apart.

use ndarray::{Array1, Array2, ArrayView1, Axis, Zip, s};

use super::model::Model;
use super::panel::Panel;
use crate::spatial::{OthersGene, OthersPart};
use crate::stats::best_first;

const GENES: usize = 20;
/// Added to a gene's share of the known types' counts, so that a gene they lack has a finite fold.
const DETECTABLE: f32 = 1e-5;
const LEAST_FOLD: f32 = 1.2;
/// Free profiles whose excesses over the known types have this cosine are one population.
const ALIKE: f32 = 0.5;

/// `shares` has a row for each spot and a column for each missing population, as fractions of the
/// whole spot. Returns the genes of all `Others`, and its parts.
pub fn describe(
    model: &Model,
    panel: &Panel,
    gene_weights: &Array1<f32>,
    shares: &Array2<f32>,
) -> (Vec<OthersGene>, Vec<OthersPart>) {
    let genes = panel.genes.len();
    let known = model.profiles.slice(s![.., ..model.types]);
    let highest =
        (&known / &known.sum_axis(Axis(0))).slice(s![..genes, ..]).fold_axis(Axis(1), 0.0, |a: &f32, b| a.max(*b))
            + DETECTABLE;
    let free = model.of_populations(&model.profiles).slice_move(s![..genes, ..]);
    let masses = shares.map_axis(Axis(0), |shares| shares.iter().filter(|share| !share.is_nan()).sum::<f32>() + 1e-9);
    let profile_of = |members: &[usize]| {
        let masses = masses.select(Axis(0), members);
        free.select(Axis(1), members).dot(&masses) / masses.sum()
    };
    // Each gene's part in the divergence of a profile from the known types.
    let excess = |profile: ArrayView1<f32>| {
        Zip::from(profile).and(&highest).and(gene_weights.slice(s![..genes])).map_collect(|&level, &highest, weight| {
            if level > LEAST_FOLD * highest {
                weight.sqrt() * (level * libm::logf(level / highest) - level + highest)
            } else {
                0.0
            }
        })
    };
    let top_genes = |members: &[usize]| {
        let profile = profile_of(members);
        let scores = excess(profile.view()).to_vec();
        let best = best_first(&scores).into_iter().take(GENES).take_while(|&gene| scores[gene] > 0.0);
        Vec::from_iter(
            best.map(|gene| OthersGene { name: panel.genes[gene].name.clone(), fold: profile[gene] / highest[gene] }),
        )
    };

    let mut groups: Vec<Vec<usize>> = Vec::new();
    for population in best_first(&masses.to_vec()) {
        let own = excess(free.column(population));
        let cosine = |group: &Vec<usize>| {
            let theirs = excess(profile_of(group).view());
            // A profile with no genes of its own is like any other.
            (own.dot(&theirs) + 1e-12) / ((own.dot(&own) * theirs.dot(&theirs)).sqrt() + 1e-12)
        };
        let cosines = Vec::from_iter(groups.iter().map(cosine));
        match best_first(&cosines).first().filter(|&&nearest| cosines[nearest] > ALIKE) {
            Some(&nearest) => groups[nearest].push(population),
            None => groups.push(vec![population]),
        }
    }
    groups.sort_by(|a, b| masses.select(Axis(0), b).sum().total_cmp(&masses.select(Axis(0), a).sum()));
    let part = |members: &Vec<usize>| OthersPart {
        genes: top_genes(members),
        fractions: shares.select(Axis(1), members).sum_axis(Axis(1)).to_vec(),
    };
    (if groups.is_empty() { Vec::new() } else { top_genes(&groups.concat()) }, groups.iter().map(part).collect())
}
