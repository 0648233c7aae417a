//! The command line that repeats a run, from the folder that holds its inputs.

use crate::data::Knob;
use crate::jobs::{BulkRequest, CellSetup, Input, PotencyRequest, PrepareResult, Project, Setup, SpatialRequest};
use crate::prepare::{Fingerprint, Treatment};
use crate::{bulk, prepare, spatial};

/// More files than this are given as their folder.
const MOST_NAMED: usize = 4;
const KEPT_TYPES: &str = "kept_types.txt";

fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| "''".into(), String::from)
}

struct Line<'a> {
    project: &'a Project,
    /// Commands that must come first.
    before: String,
    text: String,
}

impl<'a> Line<'a> {
    fn new(project: &'a Project, workflow: &str) -> Self {
        Self { project, before: String::new(), text: format!("unblend {workflow}") }
    }

    fn flag(&mut self, name: &str, is_set: bool) {
        if is_set {
            self.text += &format!(" \\\n  --{}", name.replace('_', "-"));
        }
    }

    /// Once for each value.
    fn option(&mut self, name: &str, values: impl IntoIterator<Item = impl ToString>) {
        for value in values.into_iter().map(|value| value.to_string()) {
            self.flag(name, true);
            self.text += &format!("{}{}", if value.starts_with('-') { "=" } else { " " }, quoted(&value));
        }
    }

    fn file(&mut self, name: &str, place: Option<usize>) {
        let project = self.project;
        self.option(name, place.map(|place| project.inputs[&place].name()));
    }

    /// Their files as arguments, then the choices that they share. `None` if one has no files.
    fn inputs(&mut self, inputs: &[Input], prefix: &str) -> Option<()> {
        let mut words = Vec::new();
        for input in inputs {
            let stamps = Vec::from_iter(input.places().iter().map(|place| &self.project.inputs[place]));
            let mut folder = Vec::from_iter(stamps.first()?.path.split('/'));
            folder.pop();
            for stamp in &stamps {
                folder.truncate(folder.iter().zip(stamp.path.split('/')).take_while(|(a, b)| *a == b).count());
            }
            let names = match folder.last() {
                Some(name)
                    if stamps.len() > MOST_NAMED
                        || stamps.iter().any(|stamp| stamp.path.matches('/').count() > folder.len()) =>
                {
                    vec![*name]
                }
                Some(_) => stamps.iter().map(|stamp| stamp.name()).collect(),
                None => stamps.iter().filter_map(|stamp| stamp.path.split('/').next()).collect(),
            };
            names.into_iter().for_each(|name| words.extend((!words.contains(&name)).then_some(name)));
        }
        self.text.extend(words.into_iter().map(|word| format!(" {}", quoted(word))));
        for (topic, answer) in &inputs.first()?.answers {
            let is_shared = inputs.iter().all(|input| input.answers.get(topic) == Some(answer));
            self.option(&format!("{prefix}{}", topic.wording().key), is_shared.then_some(answer));
        }
        Some(())
    }

    fn reference(&mut self, setup: &Setup, label: Option<&str>) -> Option<()> {
        self.flag("reference", true);
        self.inputs(setup.reference.as_slice(), "reference-")?;
        self.option("label", label);
        if let Some(kept) = &setup.keep_types {
            let names = String::from_iter(kept.iter().map(|name| format!(" {}", quoted(name))));
            self.before = format!("printf '%s\\n'{names} > {KEPT_TYPES}\n");
            self.option("keep-types", [KEPT_TYPES]);
        }
        self.option("merge", setup.merges.iter().map(|(from, into)| format!("{from}={into}")));
        Some(())
    }

    fn cells(&mut self, setup: &CellSetup) -> Option<()> {
        self.inputs(&setup.samples, "")?;
        self.option("batch", &setup.batch);
        self.option("label", &setup.label);
        Some(())
    }

    /// Those that differ from `usual`.
    fn knobs<'k, S: 'k, Scope: 'k>(
        &mut self,
        knobs: impl IntoIterator<Item = &'k Knob<S, Scope>>,
        settings: &S,
        usual: &S,
    ) {
        knobs.into_iter().for_each(|knob| {
            self.option(knob.name, knob.get(settings).filter(|&value| Some(value) != knob.get(usual)))
        });
    }

    fn finish(mut self) -> Option<String> {
        self.option("out", ["result"]);
        Some(self.before + &self.text)
    }
}

/// As in `run.json`.
fn key(value: impl serde::Serialize) -> Option<String> {
    Some(serde_json::to_value(value).ok()?.as_str()?.to_owned())
}

pub fn spatial(
    project: &Project,
    SpatialRequest { setup, settings, .. }: &SpatialRequest,
    label: Option<&str>,
) -> Option<String> {
    let (mut line, is_network) = (Line::new(project, "spatial"), settings.method.needs_cells());
    line.reference(setup, label)?;
    line.flag(if setup.slides.len() > 1 { "slides" } else { "slide" }, true);
    line.inputs(&setup.slides, "slide-")?;
    line.option("method", key(settings.method));
    line.option("preset", key(settings.preset).filter(|_| is_network));
    line.flag("rerun-extractor", is_network && settings.rerun_extractor);
    let knobs = spatial::KNOBS.iter().filter(|knob| knob.applies_to(settings.method));
    line.knobs(knobs, settings, &spatial::Settings::new(settings.method, settings.preset));
    line.finish()
}

pub fn bulk(
    project: &Project,
    BulkRequest { setup, donor, settings, .. }: &BulkRequest,
    label: Option<&str>,
) -> Option<String> {
    let mut line = Line::new(project, "bulk");
    line.reference(setup, label)?;
    line.flag("bulk", true);
    line.inputs(&setup.slides, "bulk-")?;
    line.option("donor", donor);
    line.option("method", key(settings.method));
    let knobs = bulk::KNOBS.iter().filter(|knob| knob.scope.is_none_or(|method| method == settings.method));
    line.knobs(knobs, settings, &bulk::Settings::default());
    line.finish()
}

pub fn potency(project: &Project, request: &PotencyRequest) -> Option<String> {
    let mut line = Line::new(project, "potency");
    line.cells(&request.setup)?;
    line.file("model", request.setup.model_file);
    line.file("network", request.network_file);
    line.flag("clusters", request.with_clusters);
    line.option("seed", (request.seed != 0).then_some(request.seed));
    line.finish()
}

pub fn prepare(project: &Project, result: &PrepareResult) -> Option<String> {
    let (mut line, setup, settings) = (Line::new(project, "prepare"), &result.request.setup, &result.request.settings);
    line.cells(setup)?;
    line.flag("no-batch", setup.batch.is_none() && setup.samples.len() > 1);
    line.option("lane", setup.lane.as_ref().filter(|_| settings.find_doublets));
    for (name, wanted) in
        [("malignant", Treatment::Malignant), ("keep-label", Treatment::Keep), ("relabel", Treatment::Relabel)]
    {
        line.option(
            name,
            setup.treatments.iter().filter(|(_, treatment)| **treatment == wanted).map(|(label, _)| label),
        );
    }
    line.file("marker-lists", setup.marker_file);
    line.file("stem-markers", setup.stem_file);
    line.file("potency-model", setup.model_file);
    line.option("cancer", settings.cancer.as_ref().filter(|_| setup.stem_file.is_none()));
    line.flag("drop-most", settings.drop_most);
    line.flag("keep-doublets", !settings.find_doublets);
    line.flag("regress-totals", settings.regress_totals);
    let knobs = prepare::KNOBS.iter().filter(|knob| settings.find_doublets || knob.scope != prepare::Step::Doublets);
    line.knobs(knobs, settings, &prepare::Settings::default());

    let edits = &result.request.edits;
    if let Some(edits) = [result.clustering, Fingerprint::ANY].iter().find_map(|of| edits.clusters.get(of)) {
        let stands = |cluster: &u16| !edits.merges.contains_key(cluster);
        line.option(
            "rename",
            edits.names.iter().filter(|at| stands(at.0)).map(|(cluster, name)| format!("{cluster}={name}")),
        );
        line.option("merge", edits.merges.iter().map(|(from, into)| format!("{from}={into}")));
        for (name, wanted) in [("malignant-clusters", true), ("normal-clusters", false)] {
            line.option(name, edits.malignant.iter().filter(|at| stands(at.0) && *at.1 == wanted).map(|at| at.0));
        }
    }
    if !edits.stem.is_empty() && !result.stem.clusters.is_empty() {
        let called = Vec::from_iter(
            result.stem.clusters.iter().filter(|cluster| cluster.called).map(|cluster| cluster.number.to_string()),
        );
        line.flag("stem-clusters", true);
        line.text += &format!(" {}", called.join(","));
    }
    line.finish()
}
