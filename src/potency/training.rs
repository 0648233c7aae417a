//! From labelled studies to a model, with an estimate of its accuracy on a study that it has never met.
//!
//! Each study is held out in turn. The means, components and classifiers are learnt from the others alone, and the
//! family is chosen among them too, by holding out groups of them. The cost grows with the square of the studies.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::ensemble::{Described, Ensemble};
use super::features::Features;
use super::validation::best_family;
use super::{
    Confusion, Family, HeldOut, Model, PotencyError, State, Study, StudySummary, Syllabus, mean_recalls, overall,
};
use crate::compute::{Device, Halt};
use crate::data::{Monitor, Portion, Stage};

/// One to test on, one to choose a family by, and one to learn from.
const FEWEST_STUDIES: usize = 3;
const INNER_GROUPS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub uses_programmes: bool,
    /// Leaves out of training the cells whose entropy rate contradicts their label.
    pub screens_cells: bool,
    pub seed: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { uses_programmes: true, screens_cells: true, seed: 0 }
    }
}

pub struct Training<'a> {
    pub syllabus: &'a Syllabus,
    pub studies: &'a [Study],
    pub seed: u32,
}

pub struct Trained {
    pub model: Model,
    pub held_out: Vec<HeldOut>,
}

/// For each study and depth, a row for each cell.
type Descriptions = Vec<Vec<Vec<Vec<f32>>>>;

impl Training<'_> {
    /// `states` has those of each study.
    pub fn check(states: &[Vec<State>]) -> Result<(), PotencyError> {
        let has = |wanted: &dyn Fn(State) -> bool| states.iter().flatten().any(|&state| wanted(state));
        let lack = if states.len() < FEWEST_STUDIES {
            format!(
                "A model is tested on whole studies that it was not trained on, so it needs {FEWEST_STUDIES} at least."
            )
        } else if !has(&|state| state == State::Differentiated) {
            "No cell is labelled differentiated, so the model would call every cell a stem cell. Add some.".into()
        } else if !has(&|state| state != State::Differentiated) {
            "No cell is labelled pluripotent, multipotent or unipotent. Add a study of stem cells.".into()
        } else {
            return Ok(());
        };
        Err(PotencyError::Studies(lack))
    }

    pub async fn run(&self, device: &mut Device, monitor: &impl Monitor) -> Result<Trained, PotencyError> {
        Self::check(&Vec::from_iter(self.studies.iter().map(|study| study.states.clone())))?;
        let mut held_out = Vec::new();
        for place in 0..self.studies.len() {
            let span = [place, place + 1].map(|done| done as f32 / self.studies.len() as f32);
            held_out
                .push(self.hold_out(place, device, &Portion { whole: monitor, stage: Stage::Validating, span }).await?);
        }

        let family = best_family(&Vec::from_iter(held_out.iter().map(|one| &one.confusions[..])));
        let (features, rows) =
            self.describe(None, device, &Portion { whole: monitor, stage: Stage::Fitting, span: [0.0, 0.9] }).await?;
        let summary = |study: &Study| StudySummary {
            name: study.name.clone(),
            cells: study.taught_by_state().map(|cells| cells.len()),
            screened_out: study.is_contradicted.iter().filter(|&&is| is).count(),
        };
        let model = Model {
            family,
            held_out_recall: Some(overall(mean_recalls(held_out.iter().map(|one| one.confusion(None)))))
                .filter(|recall| recall.is_finite()),
            studies: self.studies.iter().map(summary).collect(),
            genes: self.syllabus.genes.clone(),
            ensemble: Ensemble::fit(family, &self.described(&rows), self.seed),
            features,
        };
        Ok(Trained { model, held_out })
    }

    fn described<'a>(&'a self, rows: &'a Descriptions) -> Vec<Described<'a>> {
        self.studies.iter().zip(rows).map(|(study, features)| Described { study, features }).collect()
    }

    /// Learns the features from all studies but one, and describes every study by them.
    async fn describe(
        &self,
        unseen: Option<usize>,
        device: &mut Device,
        monitor: &impl Monitor,
    ) -> Result<(Features, Descriptions), Halt> {
        let taught =
            self.studies.iter().enumerate().filter(|(place, _)| Some(*place) != unseen).map(|(_, study)| study);
        let rng = ChaCha8Rng::seed_from_u64(self.seed.into());
        let features = Features::learn(self.syllabus, &Vec::from_iter(taught), rng, device, monitor).await?;
        let (projector, mut all) = (features.components.projector(), Vec::new());
        for study in self.studies {
            monitor.advance(Stage::Fitting, 1.0).await?;
            let (frame, mut depths) = (projector.frame(&study.measured), Vec::new());
            for profiles in &study.depths {
                let components = projector.project(&frame, &profiles.levels, device, monitor).await?;
                depths.push(features.of_all(components.view(), profiles.programmes.view()));
            }
            all.push(depths);
        }
        Ok((features, all))
    }

    async fn hold_out(&self, place: usize, device: &mut Device, monitor: &impl Monitor) -> Result<HeldOut, Halt> {
        let part = |span| Portion { whole: monitor, stage: Stage::Validating, span };
        let (_, rows) = self.describe(Some(place), device, &part([0.0, 0.4])).await?;
        let mut others = self.described(&rows);
        let unseen = others.remove(place);
        // Dealing them out in this order spreads each state over the groups.
        others.sort_by_cached_key(|one| one.study.taught_by_state().map(|cells| cells.is_empty()));
        let groups = INNER_GROUPS.min(others.len());
        let in_group = |group: usize, is_in: bool| {
            Vec::from_iter(
                others.iter().enumerate().filter(|(at, _)| (at % groups == group) == is_in).map(|(_, one)| *one),
            )
        };

        let mut inner = Vec::new();
        for group in 0..groups {
            let span = [group, group + 1].map(|done| 0.4 + 0.45 * done as f32 / groups as f32);
            inner.extend(self.compare(&in_group(group, false), &in_group(group, true), &part(span)).await?);
        }
        let chosen = best_family(&Vec::from_iter(inner.iter().map(Vec::as_slice)));
        let confusions = self.compare(&others, &[unseen], &part([0.85, 1.0])).await?.remove(0);
        Ok(HeldOut { study: unseen.study.name.clone(), confusions, chosen })
    }

    /// For each tested study, its confusion under each family.
    async fn compare(
        &self,
        taught: &[Described<'_>],
        tested: &[Described<'_>],
        monitor: &impl Monitor,
    ) -> Result<Vec<Vec<Confusion>>, Halt> {
        let mut confusions = vec![Vec::new(); tested.len()];
        for family in Family::ALL {
            monitor.advance(Stage::Validating, family as usize as f32 / Family::ALL.len() as f32).await?;
            let ensemble = Ensemble::fit(family, taught, self.seed);
            confusions.iter_mut().zip(tested).for_each(|(own, &study)| own.push(Confusion::of(&ensemble, study)));
        }
        Ok(confusions)
    }
}
