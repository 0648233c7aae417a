//! Joins the projects of slides that were mapped apart, such as on the machines of a cluster.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Project, SpatialWork, Stamp};
use crate::jobs::download::record;
use crate::jobs::slides::titles;
use crate::jobs::{Input, JobError, MapResult, Report, Setup, SlideResult, Source, SpatialRequest, Workflow};

/// All that a map depends on beside its slide, wherever the reference's files lay. Its record has the checksums of
/// whole files, where a stamp would miss labels that were edited near the end of a large one.
fn recipe(map: &MapResult) -> serde_json::Value {
    let (SpatialRequest { setup, settings, .. }, record) = (&map.request, record(&map.downloads));
    let files = record["reference"]["files"].as_array().into_iter().flatten().map(|file| file["sha256"].as_str());
    let answers = setup.reference.as_ref().map(|input| &input.answers);
    serde_json::json!([BTreeSet::from_iter(files), answers, setup.label, setup.keep_types, setup.merges, settings])
}

impl Project {
    /// As if one run had mapped all their slides. A project of one slide gives that its name.
    pub fn gather(parts: Vec<(String, Self)>) -> Result<Self, JobError> {
        let (mut whole, mut model, mut names) = (Self::default(), None, Vec::new());
        for (name, part) in parts {
            let maps = || part.spatial.results.iter().flat_map(|slide| &slide.outcome);
            if maps().next().is_none() {
                return Err(JobError::Setup(format!("The project of {name} holds no map of a slide.")));
            }
            for map in maps() {
                let recipe = recipe(map);
                let (first, wanted) = model.get_or_insert_with(|| (name.clone(), recipe.clone()));
                if recipe != *wanted {
                    return Err(JobError::Setup(format!(
                        "{name} was mapped with another reference or other settings than {first}, so their \
                         fractions cannot be compared. Map them alike."
                    )));
                }
            }
            let title = |slide: &SlideResult| match part.spatial.results.len() {
                1 => vec![name.clone()],
                _ => vec![format!("{name} {}", part.spatial.names.get(&slide.title).unwrap_or(&slide.title))],
            };
            names.extend(part.spatial.results.iter().map(title));
            whole.take(&name, part);
        }
        let SpatialWork { setup, results, .. } = &mut whole.spatial;
        results.iter_mut().zip(titles(&names)).for_each(|(slide, title)| slide.title = title);
        for (place, map) in results.iter_mut().flat_map(|slide| &mut slide.outcome).enumerate() {
            let request = &mut Arc::make_mut(map).request;
            (request.setup, request.slide) = (setup.clone(), place);
        }
        Ok(whole)
    }

    fn take(&mut self, name: &str, Self { inputs, spatial, answers, .. }: Self) {
        for map in spatial.results.iter().flat_map(|slide| &slide.outcome) {
            let SpatialRequest { setup, settings, backend, .. } = &map.request;
            let mut adopt = |input: &Input| self.adopt(input, |place| &inputs[&place]);
            let slide = adopt(map.input());
            if self.spatial.setup.slides.is_empty() {
                let reference = setup.reference.as_ref().map(|input| self.adopt(input, |place| &inputs[&place]));
                self.spatial.setup = Setup { reference, slides: Vec::new(), ..setup.clone() };
                (self.spatial.settings, self.spatial.backend) = (settings.clone(), *backend);
            }
            let drawn = spatial.regions.iter().filter(|(input, _)| input == map.input());
            self.spatial.regions.extend(drawn.map(|(_, drawn)| (slide.clone(), drawn.clone())));
            self.spatial.setup.slides.push(slide);
        }
        self.spatial.results.extend(spatial.results);
        let spatial_answers = answers.into_iter().filter(|(workflow, _)| *workflow == Workflow::Spatial);
        let titled = |(workflow, report)| (workflow, Arc::new(Report::of_slide(Arc::unwrap_or_clone(report), name)));
        self.answers.extend(spatial_answers.map(titled));
    }

    /// Another project's input, with its files among this one's.
    fn adopt<'a>(&mut self, input: &Input, stamp_at: impl Fn(usize) -> &'a Stamp) -> Input {
        let Source::Files(places) = &input.source else { return input.clone() };
        let place_of = |stamp: &Stamp| {
            let place = self.inputs.values().position(|own| own == stamp).unwrap_or(self.inputs.len());
            self.inputs.insert(place, stamp.clone());
            place
        };
        Input {
            source: Source::Files(places.iter().map(|&place| stamp_at(place)).map(place_of).collect()),
            ..input.clone()
        }
    }
}
