//! Finds the slides in what the user gave, and gives each a short title.

use std::collections::HashSet;

use super::reporter::Reporter;
use super::{Host, Input, JobError, Session, Setup, Source, Summary};
use crate::data::{Monitor, Stage, limits, text};
use crate::formats::{self, ALL_SECTIONS, Topic};

/// Parts of paths that Space Ranger and GEO give every sample.
const COMMON_PARTS: [&str; 8] = [
    "filtered_feature_bc_matrix",
    "raw_feature_bc_matrix",
    "filtered_gene_bc_matrices",
    "raw_gene_bc_matrices",
    "matrix",
    "binned_outputs",
    "outs",
    "counts",
];

impl Session {
    /// The setup's slides, with one for each sample or section that the user has not chosen among.
    /// One that cannot be opened stays, for the check to name.
    pub async fn split_slides(&mut self, setup: &Setup, host: &impl Host) -> Result<Vec<Input>, JobError> {
        let monitor = Reporter::new(host);
        let reference = setup.reference.as_ref().and_then(|input| self.summary(input).ok()).map(|found| found.name);
        let mut slides = Vec::new();
        let mut waiting: Vec<_> = setup.slides.iter().rev().cloned().collect();
        while let Some(input) = waiting.pop() {
            let found = slides.len() + waiting.len() + 1;
            if found > limits::SLIDES {
                let (found, limit) = (text::number(found), limits::SLIDES);
                return Err(JobError::Setup(format!(
                    "That makes {found} slides or more. Map {limit} at most in a run."
                )));
            }
            monitor.advance(Stage::Opening, slides.len() as f32 / found as f32).await?;
            match self.samples(&input, reference.as_deref()).or_else(|| self.sections(&input)) {
                Some(parts) => waiting.extend(parts.into_iter().rev()),
                None if slides.contains(&input) => {}
                None => slides.push(input),
            }
        }
        Ok(slides)
    }

    fn samples(&self, input: &Input, reference: Option<&str>) -> Option<Vec<Input>> {
        let Source::Files(places) = &input.source else { return None };
        if input.answers.contains_key(&Topic::Sample) || self.summaries.contains_key(input) {
            return None;
        }
        let names = formats::sample_names(&self.files_at(places)).ok().filter(|names| names.len() > 1)?;
        let slides = names.iter().filter(|name| Some(name.as_str()) != reference);
        Some(slides.map(|name| input.answering(Topic::Sample, name)).collect())
    }

    fn sections(&mut self, input: &Input) -> Option<Vec<Input>> {
        let choice = self.summary(input).ok()?.choices.into_iter().find(|choice| choice.chosen.is_none())?;
        let options = choice.options.iter().filter(|option| *option != ALL_SECTIONS);
        let parts: Vec<_> = options.map(|option| input.answering(choice.topic, option)).collect();
        let are_slides = match choice.topic {
            Topic::Sample | Topic::Section => true,
            // A workspace may as well hold a reference, or a table of something else.
            Topic::Part => parts.iter().all(|part| self.summary(part).is_ok_and(|found| found.has_positions)),
            _ => false,
        };
        are_slides.then_some(parts)
    }

    /// The path of a slide's matrix, followed by the part and section that it is.
    pub(super) fn slide_path(&self, input: &Input, summary: Option<&Summary>) -> Vec<String> {
        let first_file = || match &input.source {
            Source::Files(places) => places.first().map(|&place| &self.files[place].path),
            _ => None,
        };
        let path = summary.map(|summary| &summary.name).or(input.answers.get(&Topic::Sample)).or_else(first_file);
        let parts = path.into_iter().flat_map(|path| path.split('/')).map(stem);
        let size = input.answers.get(&Topic::BinSize);
        let parts = parts.map(|part| size.map_or(part.clone(), |size| formats::with_bin_size(&part, size)));
        let within = [Topic::Part, Topic::Section].into_iter().filter_map(|topic| input.answers.get(&topic).cloned());
        parts.filter(|part| !part.is_empty()).chain(within).collect()
    }
}

/// What is left of a file's or folder's name without its endings and the words that all samples have.
fn stem(mut name: &str) -> String {
    let is_ending = |ending: &str| ending.len() <= 7 && ending.starts_with(|c: char| c.is_ascii_alphabetic());
    while let Some((rest, _)) = name.rsplit_once('.').filter(|(_, ending)| is_ending(ending)) {
        name = rest;
    }
    let is_break = |c: char| "_-. ".contains(c);
    let without = |part: &&str| name.strip_suffix(part).filter(|rest| rest.is_empty() || rest.ends_with(is_break));
    COMMON_PARTS.iter().find_map(without).unwrap_or(name).trim_matches(is_break).into()
}

/// For each path, the last part that no other has, or else the parts that not all have. No two are equal.
pub(super) fn titles(paths: &[Vec<String>]) -> Vec<String> {
    let holders = |part: &String| paths.iter().filter(|path| path.contains(part)).count();
    let mut taken = HashSet::new();
    let title = |path: &Vec<String>| {
        let own = path.iter().rfind(|part| holders(part) == 1).cloned();
        let rare = Vec::from_iter(path.iter().filter(|part| holders(part) < paths.len()).cloned()).join(" ");
        let title = own.or(Some(rare).filter(|rare| !rare.is_empty())).or(path.last().cloned());
        let title = text::excerpt(&title.unwrap_or_else(|| "slide".into()));
        let mut candidates = [title.clone()].into_iter().chain((2..).map(|copy| format!("{title} ({copy})")));
        candidates.find(|candidate| taken.insert(candidate.clone())).expect("the numbers do not end")
    };
    paths.iter().map(title).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn titled(paths: &[&str]) -> Vec<String> {
        let parts = |path: &&str| path.split('/').map(stem).filter(|part| !part.is_empty()).collect();
        titles(&Vec::from_iter(paths.iter().map(parts)))
    }

    #[test]
    fn a_title_is_what_tells_a_slide_from_the_others() {
        let ranger = ["data/P1/outs/filtered_feature_bc_matrix.h5", "data/P2/raw_feature_bc_matrix/matrix.mtx.gz"];
        assert_eq!(titled(&ranger), ["P1", "P2"]);
        assert_eq!(titled(&["geo/GSM1_a_matrix.mtx.gz", "geo/day1.5.h5ad"]), ["GSM1_a", "day1.5"]);
        assert_eq!(titled(&["a/spatial.h5ad", "b/spatial.h5ad"]), ["a", "b"]);
        assert_eq!(titled(&["d/x/A", "d/x/B", "d/y/A", "d/y/B"]), ["x A", "x B", "y A", "y B"]);
        assert_eq!(titled(&["s.h5ad", "s.loom", "matrix.mtx"]), ["s", "s (2)", "slide"]);
    }
}
