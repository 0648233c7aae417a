//! `--report` and `--project`, and `unblend open`.

use std::path::{Path, PathBuf};

use clap::Args;
use unblend::data::text;
use unblend::jobs::{Download, Project, Session, Workflow};

use crate::destination::Destination;
use crate::terminal::Terminal;
use crate::{Outcome, one_file};

#[derive(Args)]
#[command(next_help_heading = "Keeping the work")]
pub struct Keeping {
    /// Also write DIR/report.html, with figures, checks and a methods paragraph
    #[arg(long)]
    report: bool,
    /// Also write DIR/project.unblend, which the page opens
    #[arg(long)]
    project: bool,
    /// Put the input files into the project too
    #[arg(long, requires = "project")]
    with_inputs: bool,
}

impl Keeping {
    pub fn is_wanted(&self) -> bool {
        self.report || self.project
    }

    /// The project is made only if it is wanted.
    pub async fn files(
        &self,
        project: impl FnOnce() -> Project,
        session: &Session,
        terminal: &Terminal,
    ) -> Outcome<Vec<Download>> {
        let mut files = Vec::new();
        if self.is_wanted() {
            let project = project();
            if self.report {
                files.push(session.write_up(project.clone(), terminal).await?);
            }
            if self.project {
                files.push(session.save_project(project, self.with_inputs, terminal).await?);
            }
        }
        Ok(files)
    }
}

#[derive(Args)]
pub struct Open {
    /// A project that the page or --project saved
    #[arg(value_name = "FILE")]
    project: PathBuf,
    /// The folder for its results, its report and any inputs that it holds
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn open(arguments: &Open, session: &mut Session, terminal: &Terminal) -> Outcome {
    let place = session.add_files([one_file(&arguments.project)?])[0];
    let destination = Destination::check(&arguments.out, Workflow::Project, session.paths().map(Path::new))?;
    let opened = session.open_project(place)?;
    let report = opened.project.write_up();
    let files = Vec::from_iter(opened.into_files().into_iter().chain([report]));
    destination.write(&files)?;
    terminal.say(&format!("{} are in {}.", text::count(files.len(), "file"), arguments.out.display()));
    Ok(())
}
