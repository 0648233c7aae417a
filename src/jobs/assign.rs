//! Works out what dropped files are: a reference, a slide, or additions to one already there.

use std::path::Path;

use super::reporter::Reporter;
use super::{Host, Input, JobError, Reply, Role, Session, Setup, Source};
use crate::data::{Monitor, Stage, text};
use crate::formats::{self, Dataset, Topic};

/// Of a drop with more samples than this, the user picks among the rest.
const MOST_SAMPLES_TRIED: usize = 8;

/// Positive for what looks like a slide, negative for what looks like a reference.
fn leaning(dataset: &Dataset) -> i32 {
    let name = dataset.name.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    let named = |words: &[&str]| i32::from(words.iter().any(|word| name.contains(word)));
    let placed = i32::from(dataset.annotations.positions().is_some());
    let labelled = i32::from(dataset.annotations.likely_cell_types().is_some());
    3 * placed - 2 * labelled + 2 * named(&["spatial", "slide", "visium", "spot"])
        - 2 * named(&["ref", "atlas", "scrna", "snrna", "cells"])
}

impl Session {
    pub(super) async fn assign(
        &mut self,
        mut setup: Setup,
        places: &[usize],
        role: Option<Role>,
        host: &impl Host,
    ) -> Result<Reply, JobError> {
        let monitor = Reporter::new(host);
        monitor.advance(Stage::Opening, 0.0).await?;
        let whole_drop = Input::from(Source::Files(places.to_vec()));
        let mut problems = Vec::new();
        let samples = formats::sample_names(&self.files_at(places))?;
        if samples.is_empty() && self.attach(&mut setup, places, role, &mut problems) {
            return Ok(Reply::Added { setup: setup.into(), problems });
        }

        let mut inputs: Vec<_> = (samples.iter().take(MOST_SAMPLES_TRIED))
            .map(|sample| Input { answers: [(Topic::Sample, sample.clone())].into(), ..whole_drop.clone() })
            .collect();
        if inputs.is_empty() {
            // Opening it gives the reason.
            inputs.push(whole_drop.clone());
        }
        let mut opened = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            monitor.advance(Stage::Opening, index as f32 / inputs.len() as f32).await?;
            match self.open(input) {
                Ok(dataset) => opened.push((leaning(&dataset), input)),
                Err(error) => problems.push(error.to_string()),
            }
        }

        // Among equally likely samples the user chooses, since a guess could be another patient's.
        let likeliest = |extreme: i32| {
            let mut tied = opened.iter().filter(|(leaning, _)| leaning.signum() == extreme.signum());
            let only = tied.next().filter(|_| tied.next().is_none() && samples.len() <= MOST_SAMPLES_TRIED);
            only.map_or(&whole_drop, |(_, input)| *input).clone()
        };
        let leanings = || opened.iter().map(|(leaning, _)| *leaning);
        if let Some((least, most)) = leanings().min().zip(leanings().max()) {
            let is_pair = least < most && least <= 0 && most >= 0;
            let roles: &[_] = match role {
                Some(role) => &[role],
                None if is_pair => &Role::BOTH,
                None if most > 0 || most == 0 && setup.reference.is_some() => &[Role::Slide],
                None => &[Role::Reference],
            };
            for &role in roles {
                let extreme = if role == Role::Slide { most } else { least };
                setup.replace(
                    role,
                    Some(if is_pair || opened.len() == 1 { likeliest(extreme) } else { whole_drop.clone() }),
                );
            }
        }
        Ok(Reply::Added { setup: setup.into(), problems })
    }

    /// Offers files that hold no sample of their own to the inputs that are there. Says whether
    /// that settled them.
    fn attach(&mut self, setup: &mut Setup, places: &[usize], role: Option<Role>, problems: &mut Vec<String>) -> bool {
        let added = self.files_at(places);
        let mut settled = false;
        for role in Role::BOTH.into_iter().filter(|&each| role.is_none_or(|role| role == each)) {
            let Some(Input { source: Source::Files(present), answers }) = setup.input(role).cloned() else { continue };
            let replaced = |place: &usize| added.iter().any(|new| new.name() == self.files[*place].name());
            let all = present.into_iter().filter(|place| !replaced(place)).chain(places.iter().copied()).collect();
            let input = Input { source: Source::Files(all), answers };
            let is_new = |path: &str| added.iter().any(|new| Path::new(path).starts_with(&new.path));
            match self.open(&input) {
                Ok(dataset) if dataset.files.iter().any(|file| is_new(&file.path)) => {
                    *setup.input_mut(role) = Some(input);
                    settled = true;
                }
                Err(error) if is_new(&error.file) => {
                    problems.push(error.to_string());
                    return true;
                }
                _ => {}
            }
        }
        if !settled && added.iter().all(|file| file.path.to_ascii_lowercase().ends_with(".png")) {
            let names = text::some_of(added.iter().map(|file| file.name()), 3);
            problems.push(format!(
                "{names}: an image is used with a slide that has positions, under the name that Space Ranger gave it."
            ));
            return true;
        }
        settled
    }
}
