//! Tests `auto` on mixtures of the reference's own cells, which the fit is not shown.
//!
//! It finds the types that the reference cannot tell apart. It says nothing of the step to another platform.

use std::collections::BTreeSet;

use ndarray::{Array2, Axis};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::pseudobulks::Mixer;
use super::{BulkError, Cells, Cohort, Profiles, Units, are_cells, auto};
use crate::compute::Device;
use crate::data::{Monitor, Portion, Stage};

const MOST_FOLDS: usize = 5;
const MIXTURES_IN_A_FOLD: usize = 30;
/// Of a type, on each side of a split.
const LEAST_CELLS: usize = 10;

pub struct SelfTest {
    /// How many donors took turns to be held out. `None` if cells were held out in their place.
    pub donors: Option<usize>,
    /// Mixtures by types, as shares of the known cells. NaN where a type could not be held out.
    pub truth: Array2<f32>,
    pub estimates: Array2<f32>,
    /// Types by types: what held-out cells of one type alone are taken for.
    pub confusion: Array2<f32>,
}

impl SelfTest {
    pub async fn run(cells: &Cells, seed: u32, device: &mut Device, monitor: &impl Monitor) -> Result<Self, BulkError> {
        let (members, (fold_of, folds, donors)) = (cells.members(), folds(cells, seed));
        let (types, lengths) = (members.len(), vec![None; cells.genes().len()]);
        if !are_cells(&cells.reference.type_sizes()) {
            return Err(BulkError::NeedsCells("The self-test"));
        }
        let [mut truth, mut estimates] = [(); 2].map(|()| Array2::zeros((0, types)));
        let mut confusion = Array2::<f32>::zeros((types, types));
        for fold in 0..folds {
            let progress = Portion { whole: monitor, stage: Stage::SelfTest, span: [fold as f32 / folds as f32; 2] };
            let split =
                |members: &Vec<usize>| match members.iter().partition::<Vec<_>, _>(|&&cell| fold_of[cell] == fold) {
                    (held, rest) if held.len().min(rest.len()) >= LEAST_CELLS => (held, rest),
                    _ => (Vec::new(), members.clone()),
                };
            let (held, rest): (Vec<Vec<usize>>, Vec<_>) = members.iter().map(split).unzip();
            let tested = Vec::from_iter((0..types).filter(|&kind| !held[kind].is_empty()));
            if tested.len() < 2 {
                continue;
            }
            let profiles = Profiles::of(cells, &rest);
            let mut fit = async |values| {
                auto::known_cells(
                    &profiles,
                    &Cohort::new(values, Units::Counts, &profiles, &lengths),
                    device,
                    &progress,
                )
                .await
            };
            let mut mixed =
                Mixer::new(cells, &held).mix(fold * MIXTURES_IN_A_FOLD..(fold + 1) * MIXTURES_IN_A_FOLD, seed);
            (0..types)
                .filter(|kind| !tested.contains(kind))
                .for_each(|kind| mixed.fractions.column_mut(kind).fill(f32::NAN));
            truth.append(Axis(0), mixed.fractions.view()).expect("each has every type");
            estimates.append(Axis(0), fit(mixed.values).await?.view()).expect("each has every type");
            for &kind in &tested {
                let mut pure = Array2::zeros((1, cells.genes().len()));
                for &cell in &held[kind] {
                    let counts = cells.reference.counts.row(cell);
                    counts.for_each(|entry| pure[[0, entry.gene as usize]] += cells.weight(cell) * entry.value);
                }
                confusion.row_mut(kind).scaled_add(1.0, &fit(pure).await?.row(0));
            }
        }
        let turns = confusion.sum_axis(Axis(1)).insert_axis(Axis(1));
        Ok(Self { donors, truth, estimates, confusion: confusion / turns })
    }
}

/// Each cell's fold, the number of folds, and the number of donors if they make the folds.
fn folds(cells: &Cells, seed: u32) -> (Vec<usize>, usize, Option<usize>) {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed.into());
    let mut donors = Vec::from_iter(BTreeSet::from_iter(cells.donors.iter().copied()));
    donors.shuffle(rng);
    if donors.len() > 1 {
        let folds = donors.len().min(MOST_FOLDS);
        let fold = |donor| donors.iter().position(|listed| listed == donor).unwrap_or(0) % folds;
        return (cells.donors.iter().map(fold).collect(), folds, Some(donors.len()));
    }
    let mut fold_of = vec![0; cells.donors.len()];
    for mut members in cells.members() {
        members.shuffle(rng);
        members.iter().step_by(2).for_each(|&cell| fold_of[cell] = 1);
    }
    (fold_of, 2, None)
}
