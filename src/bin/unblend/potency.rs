//! `unblend potency` and `unblend potency-train`.

use std::path::{Path, PathBuf};

use clap::Args;
use unblend::jobs::{
    BackendChoice, CellSetup, Download, PotencyRequest, PotencyWork, Project, Report, Session, TrainingRequest,
    Workflow,
};
use unblend::potency::Settings;

use crate::arguments::{AnswerOptions, backend};
use crate::destination::Destination;
use crate::figures::FigureOptions;
use crate::project::Keeping;
use crate::terminal::{self, Terminal};
use crate::{Outcome, add_file, add_samples};

#[derive(Args)]
pub struct Potency {
    /// Files or folders of cells or samples, human or mouse, in any unit. Several load as one set
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    shared: Shared,
    /// A model from potency-train [default: the bundled one]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// A column of labels by which to sum up the calls. It has no part in them
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// Also cluster the cells, and sum up the calls by cluster. --figures, --report and --project imply it
    #[arg(long)]
    clusters: bool,
    /// The column of batches that the clustering aligns [default: the samples, if there are several]
    #[arg(long, value_name = "COLUMN")]
    batch: Option<String>,
    #[command(flatten)]
    figures: FigureOptions,
    #[command(flatten)]
    keeping: Keeping,
}

#[derive(Args)]
pub struct Training {
    /// Three or more labelled studies. A file with a column "study" may hold several
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    shared: Shared,
    /// The column that labels cells pluripotent, multipotent, unipotent or differentiated [default: found by its labels]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// Learn from the studies alone, without the bundled gene programmes
    #[arg(long)]
    no_programmes: bool,
    /// Also train on cells whose entropy rate contradicts their label
    #[arg(long)]
    keep_outliers: bool,
}

#[derive(Args)]
struct Shared {
    /// The folder for the result
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A table of pairs of interacting genes, for SCENT [default: the bundled part of STRING]
    #[arg(long, value_name = "FILE")]
    network: Option<PathBuf>,
    /// Starts every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// Where to compute; auto takes a real GPU if there is one
    #[arg(long, default_value = "auto", value_parser = backend())]
    backend: BackendChoice,
    #[command(flatten)]
    answers: AnswerOptions<0>,
}

fn tables(reports: &[Report]) -> impl Iterator<Item = Download> {
    reports.iter().flat_map(|report| &report.tables).cloned()
}

pub async fn potency(arguments: &Potency, session: &mut Session, terminal: &Terminal) -> Outcome {
    let Shared { ref out, ref network, seed, backend, ref answers } = arguments.shared;
    let found = add_samples(&arguments.paths, &answers.0, session, terminal).await?;
    let setup = CellSetup {
        batch: arguments.batch.clone().or(found.batch.filter(|_| found.samples.len() > 1)),
        label: arguments.label.clone(),
        model_file: add_file(arguments.model.as_deref(), session)?,
        samples: found.samples,
        ..CellSetup::default()
    };
    let (network_file, with_clusters) = (
        add_file(network.as_deref(), session)?,
        arguments.clusters || arguments.figures.are_wanted() || arguments.keeping.is_wanted(),
    );
    let request = PotencyRequest { setup, network_file, with_clusters, seed, backend };
    let destination = Destination::check(out, Workflow::Potency, session.paths().map(Path::new))?;
    session
        .describe(&request.setup.samples, terminal)
        .await?
        .iter()
        .for_each(|sample| terminal.say(&terminal::summary(sample, None)));

    let result = session.potency(&request, terminal).await?;
    terminal.say(&terminal::with_details(
        format!("The model: {}", result.model.0.join(", ")),
        result.notes.iter().cloned(),
    ));
    result.reports.iter().for_each(|report| terminal.say(&report.finding));
    let figures = arguments.figures.draw_potency(session, &result, terminal).await?;
    let project = || Project {
        potency: PotencyWork { request, result: Some(result.clone().into()), ..PotencyWork::default() },
        ..Project::default()
    };
    let kept = arguments.keeping.files(project, session, terminal).await?;
    destination.write(&Vec::from_iter(tables(&result.reports).chain(figures).chain(kept).chain(result.downloads)))?;
    terminal.say(&format!("The result is in {}.", out.display()));
    Ok(())
}

pub async fn train(arguments: &Training, session: &mut Session, terminal: &Terminal) -> Outcome {
    let Shared { ref out, ref network, seed, backend, ref answers } = arguments.shared;
    let request = TrainingRequest {
        inputs: add_samples(&arguments.paths, &answers.0, session, terminal).await?.samples,
        label: arguments.label.clone(),
        network_file: add_file(network.as_deref(), session)?,
        settings: Settings { uses_programmes: !arguments.no_programmes, screens_cells: !arguments.keep_outliers, seed },
        backend,
    };
    let destination = Destination::check(out, Workflow::PotencyTraining, session.paths().map(Path::new))?;
    let result = session.train_potency(&request, terminal).await?;
    result.notes.iter().for_each(|note| terminal.say(note));
    terminal.say(&terminal::report(&result.reports[0]));
    terminal.say(&terminal::table(&result.reports[0].shown));
    destination.write(&Vec::from_iter(tables(&result.reports).chain(result.downloads)))?;
    terminal.say(&format!("The model is in {}.", out.display()));
    Ok(())
}
