//! The `unblend` command: the page's jobs, in batch.

mod arguments;
mod destination;
mod terminal;

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use arguments::{Arguments, Command, Inspect, Spatial};
use clap::Parser;
use destination::Destination;
use terminal::Terminal;
use unblend::data::text;
use unblend::formats::{self, Answers, InputFile};
use unblend::jobs::{Input, JobError, Role, Session, Setup, Source, SpatialRequest, without_results};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let Arguments { command, threads } = Arguments::parse();
    let terminal = Terminal::new();
    let outcome = pollster::block_on(async {
        rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build_global()?;
        match command {
            Command::Inspect(arguments) => inspect(arguments, &terminal).await,
            Command::Spatial(arguments) => spatial(*arguments, &terminal).await,
        }
    });
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    terminal.say(&format!("error: {error}"));
    if let Some(JobError::OpenChoice { role, choice, .. }) = error.downcast_ref() {
        let (role, topic, options) = (role.key(), choice.topic.wording().key, text::some_of(&choice.options, 20));
        terminal.say(&format!("Add --{role}-{topic} with one of: {options}"));
    }
    ExitCode::FAILURE
}

fn files(paths: &[PathBuf], terminal: &Terminal) -> Outcome<Vec<InputFile>> {
    let files = paths.iter().map(|path| formats::files_at(path)).collect::<Result<Vec<_>, _>>()?;
    Ok(without_results(files.into_iter().flatten().map(|file| terminal.watch(file)).collect()))
}

fn input(session: &mut Session, files: Vec<InputFile>, answers: Answers) -> Input {
    Input { source: Source::Files(session.add_files(files)), answers }
}

async fn inspect(arguments: Inspect, terminal: &Terminal) -> Outcome {
    let mut session = Session::default();
    let input = input(&mut session, files(&arguments.paths, terminal)?, arguments.answers.0);
    let inspection = session.inspect(&input, terminal).await?;
    let text =
        if arguments.json { serde_json::to_string_pretty(&inspection)? } else { terminal::inspection(&inspection) };
    terminal.clear();
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

async fn spatial(arguments: Spatial, terminal: &Terminal) -> Outcome {
    let settings = arguments.settings()?;
    let (reference, slide) = (files(&arguments.reference, terminal)?, files(&arguments.slide, terminal)?);
    let destination =
        Destination::check(&arguments.out, reference.iter().chain(&slide).map(|file| Path::new(&file.path)))?;
    let mut session = Session::default();
    let mut setup = Setup {
        reference: Some(input(&mut session, reference, arguments.reference_answers.0)),
        slides: vec![input(&mut session, slide, arguments.slide_answers.0)],
        label: arguments.label,
        keep_types: match &arguments.keep_types {
            Some(path) => Some(formats::read_names(&formats::files_at(path)?[0])?.into_iter().collect()),
            None => None,
        },
        ..Setup::default()
    };
    arguments.merge.into_iter().for_each(|(from, into)| setup.merge(from, into));

    let preview = session.check(&setup, terminal).await?;
    for (role, summary) in Role::BOTH
        .into_iter()
        .zip([&preview.reference, &preview.slides[0].summary])
        .filter_map(|(role, summary)| Some((role, summary.as_ref()?)))
    {
        terminal.say(&terminal::summary(summary, Some(role)));
    }
    if let Some((pairing, label)) = preview.pairing.zip(preview.label) {
        terminal.say(&terminal::pairing(&pairing, &label));
    }

    let result =
        session.spatial(&SpatialRequest { setup, slide: 0, settings, backend: arguments.backend }, terminal).await?;
    destination.write(&result.downloads)?;
    terminal.say(result.shares.statement());
    terminal.say(&format!("{} The result is in {}.", result.timing(), arguments.out.display()));
    Ok(())
}
