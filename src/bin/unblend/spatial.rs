//! `unblend spatial`: one slide or several, each with its evaluations.

use std::path::Path;
use std::sync::Arc;

use unblend::data::text;
use unblend::jobs::{
    Download, JobError, MapResult, Preview, Project, Report, Role, Session, Setup, SlideResult, SpatialRequest,
    SpatialWork, Workflow, compare, in_slide_folders, list_of_slides,
};

use crate::arguments::Spatial;
use crate::destination::Destination;
use crate::evaluations::{Evaluations, report_files};
use crate::figures::MapOptions;
use crate::terminal::{self, Terminal};
use crate::{Outcome, add_reference, files, input};

const NONE_MAPPED: &str = "None of the slides could be mapped.";

struct Run<'a> {
    terminal: &'a Terminal,
    session: &'a mut Session,
    /// For the first slide.
    request: SpatialRequest,
    evaluations: Evaluations,
    figures: &'a MapOptions,
    /// The slides and evaluations that failed while the rest went on.
    failures: Vec<String>,
    /// The slides so far, if they are to be kept.
    kept: Option<Project>,
    titles: Vec<String>,
}

pub async fn spatial(arguments: &Spatial, session: &mut Session, terminal: &Terminal) -> Outcome {
    let settings = arguments.settings()?;
    for (knob, _) in arguments.knobs.0.iter().filter(|(knob, _)| !knob.applies_to(settings.method)) {
        terminal.say(&format!("--{} has no effect on {}.", knob.name.replace('_', "-"), settings.method.title()));
    }
    let (mut setup, unreadable) = setup(arguments, session, terminal)?;
    let evaluations = Evaluations::read(&arguments.evaluations, &settings, session, terminal)?;
    let destination = Destination::check(&arguments.out, Workflow::Spatial, session.paths().map(Path::new))?;
    let is_list = !arguments.slides.is_empty();
    if is_list {
        setup.slides = session.split_slides(&setup, terminal).await?;
    }
    let preview = session.check(&setup, terminal).await?;
    terminal.say_check(&preview, (!is_list).then_some(Role::Slide));
    let request = SpatialRequest { setup, slide: 0, settings, backend: arguments.backend };
    evaluations.check(session, &request, &preview, terminal).await?;

    let kept = arguments.keeping.is_wanted().then(|| Project {
        spatial: SpatialWork {
            setup: request.setup.clone(),
            settings: request.settings.clone(),
            backend: request.backend,
            ..SpatialWork::default()
        },
        ..Project::default()
    });
    let titles = Vec::from_iter(preview.slides.iter().map(|slide| slide.title.clone()));
    let mut run = Run {
        terminal,
        session,
        request,
        evaluations,
        figures: &arguments.figures,
        failures: Vec::new(),
        kept,
        titles,
    };
    let mut files = if is_list { run.map_each(preview, unreadable).await? } else { run.map(0, None).await?.1 };
    files.extend(arguments.keeping.files(|| run.kept.take().unwrap_or_default(), run.session, terminal).await?);
    destination.write(&files)?;
    terminal.say(&format!("The result is in {}.", arguments.out.display()));
    match &run.failures[..] {
        [] => Ok(()),
        failures => Err(format!("The result lacks {}. The reasons are above.", text::some_of(failures, 10)).into()),
    }
}

/// With the paths of `--slides` that could not be read.
fn setup(arguments: &Spatial, session: &mut Session, terminal: &Terminal) -> Outcome<(Setup, Vec<SlideResult>)> {
    let mut setup = add_reference(&arguments.reference, session, terminal)?;
    let (answers, mut unreadable) = (&arguments.slide_answers.0, Vec::new());
    if !arguments.slide.is_empty() {
        setup.slides.push(input(session, files(&arguments.slide, terminal)?, answers));
    }
    for path in &arguments.slides {
        match files(std::slice::from_ref(path), terminal) {
            Ok(files) => setup.slides.push(input(session, files, answers)),
            Err(error) => {
                terminal.fail(&*error);
                let (path, title) = (path.to_string_lossy(), path.file_name().unwrap_or_default().to_string_lossy());
                let cause = error.to_string().replacen(&*path, &title, 1);
                unreadable.push(SlideResult { title: title.into(), outcome: Err(cause) });
            }
        }
    }
    if setup.slides.is_empty() { Err(NONE_MAPPED.into()) } else { Ok((setup, unreadable)) }
}

impl Run<'_> {
    /// One slide's map and all its files. It has a title if it is one of several.
    async fn map(&mut self, slide: usize, title: Option<&str>) -> Outcome<(MapResult, Vec<Download>)> {
        let of_slide = title.map(|title| format!(" of {title}")).unwrap_or_default();
        let request = SpatialRequest { slide, ..self.request.clone() };
        let genes = self.figures.read_genes(self.session, &request, self.terminal).await?;
        let result = self.session.spatial(&request, self.terminal).await?;
        let warnings = result.warnings.iter().map(|warning| format!("Warning: {warning}"));
        let findings = [result.shares.statement().into()].into_iter().chain(result.part_statements());
        self.terminal.say(&Vec::from_iter(warnings.chain(findings).chain([result.timing()])).join("\n"));
        if let Some(project) = &mut self.kept {
            project
                .spatial
                .results
                .push(SlideResult { title: self.titles[slide].clone(), outcome: Ok(result.clone().into()) });
        }
        let mut files = result.files();
        files.extend(self.figures.draw(&result, title, genes)?);
        let mut reports = Vec::new();
        for (name, outcome) in self.evaluations.run(self.session, &result, &mut reports, self.terminal).await {
            match outcome {
                Ok(made) => files.extend(made),
                Err(_) => self.failures.push(format!("the evaluation \"{name}\"{of_slide}")),
            }
        }
        if let Some(project) = &mut self.kept {
            let titled = |report: Report| title.into_iter().fold(report, Report::of_slide);
            project.answers.extend(reports.into_iter().map(|report| (Workflow::Spatial, titled(report).into())));
        }
        Ok((result, files))
    }

    /// A message that goes into the result. Folders may say more than the user wants to share.
    fn without_folders(&self, message: String) -> String {
        let shorten = |message: String, path: &str| message.replace(path, path.rsplit('/').next().unwrap_or_default());
        self.session.paths().fold(message, shorten)
    }

    async fn map_each(&mut self, preview: Preview, unreadable: Vec<SlideResult>) -> Outcome<Vec<Download>> {
        let Some(pairing) = &preview.pairing else {
            // A fault of the reference, or else of the first slide, with the option that would mend it.
            self.session.spatial(&self.request, self.terminal).await?;
            return Err(preview.obstacle.unwrap_or_default().into());
        };
        pairing.suits(self.request.settings.method).map_err(JobError::from)?;
        let (mut slides, mut files_by_slide, count) = (Vec::new(), Vec::new(), preview.slides.len());
        for (place, slide) in preview.slides.iter().enumerate() {
            self.terminal.say(&terminal::slide(slide, place, count));
            let mapped = self.map(place, Some(&slide.title)).await;
            let (outcome, files) = match mapped.inspect_err(|error| self.terminal.fail(&**error)) {
                Ok((result, files)) => (Ok(Arc::new(result)), files),
                Err(error) => (Err(self.without_folders(error.to_string())), Vec::new()),
            };
            slides.push(SlideResult { title: slide.title.clone(), outcome });
            files_by_slide.push(files);
        }
        if slides.iter().all(|slide| slide.outcome.is_err()) {
            return Err(NONE_MAPPED.into());
        }
        slides.extend(unreadable);
        let failed = slides.iter().filter(|slide| slide.outcome.is_err());
        self.failures.extend(failed.map(|slide| format!("the slide {}", slide.title)));
        compared(&slides, files_by_slide, self.terminal)
    }
}

/// The files of the slides' comparison, and each slide's own in a folder.
pub fn compared(slides: &[SlideResult], own: Vec<Vec<Download>>, terminal: &Terminal) -> Outcome<Vec<Download>> {
    let comparison = compare(slides);
    terminal.say(&format!("\n{}", terminal::report(&comparison)));
    let mut all = report_files(comparison, ["", "figures/"])?;
    all.push(list_of_slides(slides));
    all.extend(in_slide_folders(slides, own));
    Ok(all)
}
