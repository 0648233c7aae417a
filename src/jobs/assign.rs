//! Works out what dropped files are: a reference, slides, or additions to those already there.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::reporter::Reporter;
use super::{Host, Input, JobError, Reply, Role, Session, Setup, Source};
use crate::data::{Monitor, Stage, limits, text};
use crate::formats::{self, Dataset, ReadError, Topic};

/// Of a drop for the reference with more samples than this, the user picks among the rest.
const MOST_REFERENCES_TRIED: usize = 8;

/// Where the user put the files.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// Their contents decide.
    Anywhere,
    Reference,
    /// They replace a lone slide, and join a list of several.
    Slides,
    /// They join the slides that are there.
    MoreSlides,
    /// One of the list.
    Slide(usize),
}

impl Target {
    fn role(self) -> Option<Role> {
        match self {
            Self::Anywhere => None,
            Self::Reference => Some(Role::Reference),
            Self::Slides | Self::MoreSlides | Self::Slide(_) => Some(Role::Slide),
        }
    }

    fn put(self, slides: Vec<Input>, setup: &mut Setup) {
        match self {
            Self::Slide(index) if index < setup.slides.len() => drop(setup.slides.splice(index..=index, slides)),
            _ if self == Self::MoreSlides || setup.slides.len() > 1 => setup.slides.extend(slides),
            _ => setup.slides = slides,
        }
    }
}

/// Positive for what looks like a slide, negative for what looks like a reference.
pub(super) fn leaning(dataset: &Dataset) -> i32 {
    let name = dataset.name.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    let named = |words: &[&str]| i32::from(words.iter().any(|word| name.contains(word)));
    let placed = i32::from(dataset.annotations.positions().is_some());
    let labelled = i32::from(dataset.annotations.likely_cell_types().is_some());
    3 * placed - 2 * labelled + 2 * named(&["spatial", "slide", "visium", "spot"])
        - 2 * named(&["ref", "atlas", "scrna", "snrna", "cells", "signature"])
}

impl Session {
    pub(super) async fn assign(
        &mut self,
        mut setup: Setup,
        places: &[usize],
        target: Target,
        host: &impl Host,
    ) -> Result<Reply, JobError> {
        let monitor = Reporter::new(host);
        monitor.advance(Stage::Opening, 0.0).await?;
        self.held = Default::default();
        let whole_drop = Input::from(Source::Files(places.to_vec()));
        let mut problems = Vec::new();
        let samples = formats::sample_names(&self.files_at(places))?;
        if samples.is_empty() && self.attach(&mut setup, places, target, &mut problems) {
            return Ok(Reply::Added { setup: setup.into(), problems });
        }
        if samples.len() > limits::SLIDES && target != Target::Reference {
            let (found, limit) = (text::number(samples.len()), limits::SLIDES);
            return Err(JobError::Setup(format!("There are {found} samples here. Add {limit} at most.")));
        }

        let tried = if target == Target::Reference { MOST_REFERENCES_TRIED } else { limits::SLIDES };
        let mut inputs: Vec<_> =
            samples.iter().take(tried).map(|sample| whole_drop.answering(Topic::Sample, sample)).collect();
        if inputs.is_empty() {
            // Opening it gives the reason.
            inputs.push(whole_drop.clone());
        }
        let mut opened = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            monitor.advance(Stage::Opening, index as f32 / inputs.len() as f32).await?;
            match self.open(input) {
                Ok(dataset) => opened.push((leaning(&dataset).signum(), input)),
                Err(error) => problems.push(error.to_string()),
            }
        }

        let leanings = || opened.iter().map(|(leaning, _)| *leaning);
        let Some((least, most)) = leanings().min().zip(leanings().max()) else {
            return Ok(Reply::Added { setup: setup.into(), problems });
        };
        let within = |from: i32, to: i32| -> Vec<Input> {
            let found = opened.iter().filter(|(leaning, _)| (from..=to).contains(leaning));
            found.map(|(_, input)| (*input).clone()).collect()
        };
        let roles: &[_] = match target.role() {
            Some(role) => &[role],
            None if least < most => &Role::BOTH,
            None if most > 0 || most == 0 && setup.reference.is_some() => &[Role::Slide],
            None => &[Role::Reference],
        };
        if roles.contains(&Role::Reference) {
            // Among equally likely samples the user chooses, since a guess could be another patient's.
            let only = Some(within(least, least)).filter(|tied| tied.len() == 1 && samples.len() <= tried);
            setup.replace(Role::Reference, only.unwrap_or_else(|| vec![whole_drop.clone()]));
        }
        if roles.contains(&Role::Slide) {
            let from = if roles.len() == 2 { least + 1 } else { most.min(0) };
            target.put(within(from, most), &mut setup);
        }
        Ok(Reply::Added { setup: setup.into(), problems })
    }

    /// The input with the files at `places` added, and the paths of those that it reads, if it reads any.
    /// Fails only for a fault of theirs.
    pub(super) fn offer(&mut self, input: &Input, places: &[usize]) -> Result<Option<(Input, Vec<String>)>, ReadError> {
        let Source::Files(present) = &input.source else { return Ok(None) };
        let added = self.files_at(places);
        let is_new = |path: &str| added.iter().any(|new| Path::new(path).starts_with(&new.path));
        let replaced = |place: &usize| added.iter().any(|new| new.name() == self.files[*place].name());
        let all = present.iter().filter(|place| !replaced(place)).chain(places).copied().collect();
        let input = Input { source: Source::Files(all), answers: input.answers.clone() };
        match self.open(&input) {
            Ok(dataset) => {
                let taken =
                    Vec::from_iter(dataset.files.iter().map(|file| file.path.clone()).filter(|path| is_new(path)));
                Ok((!taken.is_empty()).then_some((input, taken)))
            }
            Err(error) if is_new(&error.file) => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// Offers files that hold no sample of their own to the inputs that are there. Says whether
    /// that settled them.
    fn attach(&mut self, setup: &mut Setup, places: &[usize], target: Target, problems: &mut Vec<String>) -> bool {
        let added = self.files_at(places);
        let names = text::some_of(added.iter().map(|file| file.name()), 3);
        let mut settled = false;
        for role in Role::BOTH.into_iter().filter(|&each| target.role().is_none_or(|role| role == each)) {
            let mut takers = Vec::new();
            for (index, input) in setup.inputs(role).iter().enumerate() {
                if matches!(target, Target::Slide(only) if only != index) {
                    continue;
                }
                match self.offer(input, places) {
                    Ok(taker) => takers.extend(taker.map(|(input, taken)| (index, input, taken))),
                    Err(error) => {
                        problems.push(error.to_string());
                        return true;
                    }
                }
            }
            let is_contested = takers.iter().any(|(_, one, taken)| {
                let mut rivals = takers.iter().filter(|(_, other, _)| !one.shares_matrix_with(other));
                rivals.any(|(.., theirs)| theirs.iter().any(|path| taken.contains(path)))
            });
            if is_contested {
                problems.push(format!("{names}: this fits more than one slide. Drop it onto its own in the list."));
                return true;
            }
            settled |= !takers.is_empty();
            takers.into_iter().for_each(|(index, input, _)| setup.inputs_mut(role)[index] = input);
        }
        if !settled && added.iter().all(|file| file.path.to_ascii_lowercase().ends_with(".png")) {
            problems.push(format!(
                "{names}: an image is used with a slide that has positions, under the name that Space Ranger gave it."
            ));
            return true;
        }
        settled
    }
}
