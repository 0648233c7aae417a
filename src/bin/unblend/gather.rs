//! `unblend gather`: one result from slides that were mapped apart.

use std::path::{Path, PathBuf};

use clap::Args;
use unblend::formats::project_file::USUAL_NAME;
use unblend::jobs::{Project, Session, SlideResult, Workflow};

use crate::destination::Destination;
use crate::spatial::compared;
use crate::terminal::Terminal;
use crate::{Outcome, one_file};

#[derive(Args)]
pub struct Gather {
    /// Results of spatial --project, as folders or project files. Each slide is named after its own
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder for the comparison, the report, the project and each slide's files
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

/// Of the file, or of its folder if the file has the usual name.
fn name_of(file: &Path) -> Outcome<String> {
    let file = std::path::absolute(file)?;
    let name = if file.ends_with(USUAL_NAME) { file.parent().and_then(Path::file_name) } else { file.file_stem() };
    Ok(name.unwrap_or_default().to_string_lossy().into())
}

pub async fn gather(arguments: &Gather, session: &mut Session, terminal: &Terminal) -> Outcome {
    let files =
        Vec::from_iter(arguments.paths.iter().map(|at| if at.is_dir() { at.join(USUAL_NAME) } else { at.clone() }));
    let places = session.add_files(files.iter().map(|file| one_file(file)).collect::<Outcome<Vec<_>>>()?);
    let destination = Destination::check(&arguments.out, Workflow::Spatial, session.paths().map(Path::new))?;
    let parts =
        files.iter().zip(places).map(|(file, place)| Ok((name_of(file)?, session.open_project(place)?.project)));
    let project = Project::gather(parts.collect::<Outcome<_>>()?)?;

    let slides = &project.spatial.results;
    let mut files = compared(slides, slides.iter().map(SlideResult::files).collect(), terminal)?;
    files.push(project.write_up());
    files.push(session.save_project(project, false, terminal).await?);
    destination.write(&files)?;
    terminal.say(&format!("The result is in {}.", arguments.out.display()));
    Ok(())
}
