//! What `Others` is made of: its separate populations, the genes that set each apart, and what each is like.

use ndarray::{Array2, ArrayView1, Axis, Zip, s};

use super::model::Model;
use super::naming::Naming;
use super::panel::Panel;
use crate::level;
use crate::spatial::{OthersGene, OthersPart};
use crate::stats::best_first;

const GENES: usize = 20;
/// Added to a gene's share of the known types' counts, so that a gene they lack has a finite fold.
const DETECTABLE: f32 = 1e-5;
const LEAST_FOLD: f32 = 1.2;
/// Free profiles whose excesses over the known types have this cosine are one population, unless both have names.
/// Then the names decide.
const ALIKE: f32 = 0.5;
/// A free profile with less of `Others` than this is no population of its own.
const TRACE: f32 = 0.05;

/// `shares` has a row for each spot and a column for each missing population, as fractions of the
/// whole spot. Returns the genes of all `Others`, and its parts.
pub fn describe(
    model: &Model,
    panel: &Panel,
    naming: &Naming,
    shares: &Array2<f32>,
) -> (Vec<OthersGene>, Vec<OthersPart>) {
    let genes = panel.genes.len();
    let known = model.profiles.slice(s![.., ..model.types]);
    let highest =
        (&known / &known.sum_axis(Axis(0))).slice(s![..genes, ..]).fold_axis(Axis(1), 0.0, |a: &f32, b| a.max(*b))
            + DETECTABLE;
    let free = (&model.free_profiles() / &model.free_profiles().sum_axis(Axis(0))).slice_move(s![..genes, ..]);
    let masses = shares.map_axis(Axis(0), |shares| shares.iter().filter(|share| !share.is_nan()).sum::<f32>() + 1e-9);
    let profile_of = |members: &[usize]| {
        let masses = masses.select(Axis(0), members);
        free.select(Axis(1), members).dot(&masses) / masses.sum()
    };
    // Each gene's part in the divergence of a profile from the known types.
    let excess = |profile: ArrayView1<f32>| {
        Zip::from(profile).and(&highest).and(panel.gene_weights.slice(s![..genes])).map_collect(
            |&level, &highest, weight| {
                if level > LEAST_FOLD * highest {
                    weight.sqrt() * (level * libm::logf(level / highest) - level + highest)
                } else {
                    0.0
                }
            },
        )
    };
    let top_genes = |members: &[usize]| {
        let profile = profile_of(members);
        let scores = excess(profile.view()).to_vec();
        let best = best_first(&scores).into_iter().take(GENES).take_while(|&gene| scores[gene] > 0.0);
        Vec::from_iter(
            best.map(|gene| OthersGene { name: panel.genes[gene].name.clone(), fold: profile[gene] / highest[gene] }),
        )
    };

    let likeness = |members: &[usize]| naming.likeness(profile_of(members).view(), panel);
    let lineage = |members: &[usize]| likeness(members).map(|like| like.lineage);

    let mut groups: Vec<Vec<usize>> = Vec::new();
    for population in best_first(&masses.to_vec()) {
        let own = excess(free.column(population));
        let name = lineage(&[population]);
        let cosine = |group: &Vec<usize>| {
            if let Some((name, other)) = name.as_ref().zip(lineage(group)) {
                return f32::from(*name == other);
            }
            let theirs = excess(profile_of(group).view());
            // A profile with no genes of its own is like any other.
            (own.dot(&theirs) + 1e-12) / ((own.dot(&own) * theirs.dot(&theirs)).sqrt() + 1e-12)
        };
        let is_trace = masses[population] < TRACE * masses.sum();
        let cosines = Vec::from_iter(groups.iter().map(cosine));
        match best_first(&cosines).first().filter(|&&nearest| is_trace || cosines[nearest] > ALIKE) {
            Some(&nearest) => groups[nearest].push(population),
            None => groups.push(vec![population]),
        }
    }
    groups.sort_by(|a, b| masses.select(Axis(0), b).sum().total_cmp(&masses.select(Axis(0), a).sum()));
    let part = |members: &Vec<usize>| OthersPart {
        genes: top_genes(members),
        likeness: likeness(members),
        fractions: shares.select(Axis(1), members).sum_axis(Axis(1)).to_vec(),
    };
    (if groups.is_empty() { Vec::new() } else { top_genes(&groups.concat()) }, groups.iter().map(part).collect())
}

/// The warning that the reference is of some other tissue, if it is. `fractions` end with `Others`.
pub fn unfit_reference(fractions: &Array2<f32>, parts: &[OthersPart]) -> Option<String> {
    let others = fractions.column(fractions.ncols() - 1);
    let known = Vec::from_iter(others.iter().filter(|share| !share.is_nan()).map(|share| 1.0 - share));
    let names = parts.iter().filter_map(|part| Some(part.likeness.as_ref()?.lineage.as_str()));
    level::unfit_reference(&known, "this slide", names)
}
