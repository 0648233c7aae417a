//! The `unblend` command: the page's jobs, in batch.

mod arguments;
mod bulk;
mod destination;
mod evaluation_options;
mod evaluations;
mod figures;
mod gather;
mod potency;
mod prepare;
mod prepare_options;
mod project;
mod regions;
mod spatial;
mod terminal;

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use arguments::{Arguments, Command, Inspect, ReferenceOptions};
use clap::{CommandFactory, Parser};
use terminal::Terminal;
use unblend::formats::{self, Answers, InputFile};
use unblend::jobs::{CellSetup, Input, Session, Setup, Source, without_prepared, without_results};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// The system's allocator is slow with the million small rows of a slide.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Arguments { command, threads } = Arguments::parse();
    // Freeing all that it holds would only delay the exit.
    let (terminal, session) = (Terminal::new(), Box::leak(Box::<Session>::default()));
    let outcome = pollster::block_on(async {
        // This thread is one of them, so that no more than the given number ever work.
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.map_or(0, usize::from))
            .use_current_thread()
            .build_global()?;
        match command {
            Command::Bulk(arguments) => bulk::bulk(&arguments, session, &terminal).await,
            Command::Completions { shell } => completions(shell),
            Command::Gather(arguments) => gather::gather(&arguments, session, &terminal).await,
            Command::Inspect(arguments) => inspect(arguments, session, &terminal).await,
            Command::Open(arguments) => project::open(&arguments, session, &terminal),
            Command::Potency(arguments) => potency::potency(&arguments, session, &terminal).await,
            Command::PotencyTrain(arguments) => potency::train(&arguments, session, &terminal).await,
            Command::Prepare(arguments) => prepare::prepare(&arguments, session, &terminal).await,
            Command::Spatial(arguments) => spatial::spatial(&arguments, session, &terminal).await,
        }
    });
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    terminal.fail(&*error);
    ExitCode::FAILURE
}

fn files(paths: &[PathBuf], terminal: &Terminal) -> Outcome<Vec<InputFile>> {
    let files = paths.iter().map(|path| formats::files_at(path)).collect::<Result<Vec<_>, _>>()?;
    Ok(without_results(files.into_iter().flatten().map(|file| terminal.watch(file)).collect()))
}

fn one_file(path: &Path) -> Outcome<InputFile> {
    if path.is_dir() {
        return Err(format!("{}: this is a folder, and one file is needed.", path.display()).into());
    }
    Ok(formats::files_at(path)?.remove(0))
}

/// Its place among the session's files.
fn add_file(path: Option<&Path>, session: &mut Session) -> Outcome<Option<usize>> {
    Ok(path.map(one_file).transpose()?.map(|file| session.add_files([file])[0]))
}

/// The samples among some files and folders, with the columns that the page would propose.
async fn add_samples(
    paths: &[PathBuf],
    answers: &Answers,
    session: &mut Session,
    terminal: &Terminal,
) -> Outcome<CellSetup> {
    let files = paths.iter().map(|path| formats::files_at(path)).collect::<Result<Vec<_>, _>>()?;
    let files = without_prepared(files.into_iter().flatten().map(|file| terminal.watch(file)).collect());
    let (mut setup, places) = (CellSetup::default(), session.add_files(files));
    let problems = session.add_cells(&mut setup, &places, answers, terminal).await?;
    if problems.is_empty() { Ok(setup) } else { Err(problems.join("\n").into()) }
}

fn input(session: &mut Session, files: Vec<InputFile>, answers: &Answers) -> Input {
    Input { source: Source::Files(session.add_files(files)), answers: answers.clone() }
}

/// A setup that has the reference alone.
fn add_reference(options: &ReferenceOptions, session: &mut Session, terminal: &Terminal) -> Outcome<Setup> {
    let reference = input(session, files(&options.reference, terminal)?, &options.answers.0);
    let mut setup = Setup { reference: Some(reference), label: options.label.clone(), ..Setup::default() };
    if let Some(path) = &options.keep_types {
        setup.keep_types = Some(formats::read_names(&formats::files_at(path)?[0])?.into_iter().collect());
    }
    options.merge.iter().cloned().for_each(|(from, into)| setup.merge(from, into));
    Ok(setup)
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    // The generator panics if its output is closed.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "unblend", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

async fn inspect(arguments: Inspect, session: &mut Session, terminal: &Terminal) -> Outcome {
    let input = input(session, files(&arguments.paths, terminal)?, &arguments.answers.0);
    let inspection = session.inspect(&input, terminal).await?;
    let text =
        if arguments.json { serde_json::to_string_pretty(&inspection)? } else { terminal::inspection(&inspection) };
    terminal.clear();
    Ok(writeln!(std::io::stdout(), "{text}")?)
}
