//! `unblend bulk`: a cohort's fractions, and whatever is asked about them.

use std::path::{Path, PathBuf};

use clap::{ArgMatches, Args};
use unblend::bulk::{KNOBS, Method, Settings};
use unblend::data::{Knob, text};
use unblend::jobs::{
    BackendChoice, BulkRequest, BulkWork, JobError, MakeUp, Project, RelateRequest, Relation, Report, Role, Session,
    SurvivalColumns, Workflow,
};

use crate::arguments::{AnswerOptions, ReferenceOptions, backend, knob_options, named};
use crate::destination::Destination;
use crate::evaluations::report_files;
use crate::project::Keeping;
use crate::terminal::{self, Terminal};
use crate::{Outcome, add_file, add_reference, files, input};

#[derive(Args)]
pub struct Bulk {
    #[command(flatten)]
    reference: ReferenceOptions,
    /// The cohort: a table of genes and samples, as counts, TPM, FPKM or microarray values, logged or not
    #[arg(long, value_name = "PATH")]
    bulk: PathBuf,
    /// The folder for the result
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The reference's column of donors [default: the likeliest]
    #[arg(long, value_name = "COLUMN")]
    donor: Option<String>,
    /// acscend is the paper's network [default: auto, or acscend if one of its settings is given]
    #[arg(long, value_parser = named::<Method>(&["auto", "acscend"]))]
    method: Option<Method>,
    /// Where to compute; auto takes a real GPU if there is one
    #[arg(long, default_value = "auto", value_parser = backend())]
    backend: BackendChoice,
    /// Also write each type's expression in each sample, into DIR/expression
    #[arg(long)]
    sample_expression: bool,
    /// Draw the samples' make-up into DIR/figures
    #[arg(long)]
    figures: bool,
    #[command(flatten)]
    knobs: KnobOptions,
    #[command(flatten)]
    answers: AnswerOptions<4>,
    #[command(flatten)]
    questions: Questions,
    #[command(flatten)]
    keeping: Keeping,
}

#[derive(Args)]
#[command(next_help_heading = "Questions, answered in DIR/evaluation")]
struct Questions {
    /// A table with a row for each sample, joined by name. Alone, it is searched for survival columns
    #[arg(long, value_name = "FILE")]
    sample_data: Option<PathBuf>,
    /// Compare the groups that this column makes
    #[arg(long, value_name = "COLUMN", requires = "sample_data")]
    group: Option<String>,
    /// The time of the event, or of the last follow-up
    #[arg(long, value_name = "COLUMN", requires_all = ["sample_data", "event"])]
    time: Option<String>,
    /// Whether the event happened
    #[arg(long, value_name = "COLUMN", requires = "time")]
    event: Option<String>,
    /// The value of that column which means an event [default: recognised]
    #[arg(long, value_name = "VALUE", requires = "event")]
    event_value: Option<String>,
    /// A further column for the Cox models; may be repeated
    #[arg(long, value_name = "COLUMN", requires = "time")]
    covariate: Vec<String>,
    /// A table of measured fractions, with a column for each type, to check the estimates against
    #[arg(long, value_name = "FILE")]
    measured: Option<PathBuf>,
    /// Test on held-out donors of the reference which types can be told apart
    #[arg(long)]
    self_test: bool,
}

impl Questions {
    /// Each with the place of its table.
    fn relations(
        &self,
        [data, measured]: [Option<usize>; 2],
        make_up: &MakeUp,
        session: &Session,
    ) -> Outcome<Vec<(usize, Relation)>> {
        let mut relations = Vec::from_iter(measured.map(|file| (file, Relation::Measured)));
        let Some(file) = data else { return Ok(relations) };
        relations.extend(self.group.clone().map(|column| (file, Relation::Groups(column))));
        let (event_value, covariates) = (self.event_value.clone(), self.covariate.clone());
        let survival = match self.time.clone().zip(self.event.clone()) {
            Some((time, event)) => Some(SurvivalColumns { time, event, event_value, covariates }),
            None if self.group.is_some() => None,
            None => Some(session.sample_columns(file, &make_up.samples)?.survival.ok_or(
                "No survival columns were recognised in the sample data. Give --time and --event, or --group.",
            )?),
        };
        relations.extend(survival.map(|columns| (file, Relation::Survival(columns))));
        Ok(relations)
    }
}

knob_options!(Knob<Settings, Option<Method>>, KNOBS, |knob| knob.get(&Settings::default()).map(|value| value.to_string()));

impl Bulk {
    fn settings(&self) -> Outcome<Settings> {
        let implied = self.knobs.0.iter().find_map(|(knob, _)| Some((knob.scope?, knob.name.replace('_', "-"))));
        let method = match (self.method, implied) {
            (Some(Method::Auto), Some((_, name))) => {
                return Err(format!("--{name} is a setting of acscend, and auto has none.").into());
            }
            (given, implied) => given.or(implied.map(|(method, _)| method)).unwrap_or_default(),
        };
        let mut settings = Settings { method, ..Settings::default() };
        self.knobs.0.iter().try_for_each(|(knob, value)| knob.set(&mut settings, Some(*value)))?;
        Ok(settings)
    }
}

pub async fn bulk(arguments: &Bulk, session: &mut Session, terminal: &Terminal) -> Outcome {
    let (settings, questions) = (arguments.settings()?, &arguments.questions);
    let mut setup = add_reference(&arguments.reference, session, terminal)?;
    setup.slides.push(input(session, files(std::slice::from_ref(&arguments.bulk), terminal)?, &arguments.answers.0));
    let tables =
        [add_file(questions.sample_data.as_deref(), session)?, add_file(questions.measured.as_deref(), session)?];
    let destination = Destination::check(&arguments.out, Workflow::Bulk, session.paths().map(Path::new))?;
    terminal.say_check(&session.check_bulk(&setup, terminal).await?, Some(Role::Cohort));

    let request = BulkRequest { setup, donor: arguments.donor.clone(), settings, backend: arguments.backend };
    let result = session.bulk(&request, terminal).await?;
    if let Some(last) = result.validations.last() {
        terminal.say(&format!("On held-out pseudobulks, the CCC is {:.3} and the RMSE {:.3}.", last.ccc, last.rmse));
    }
    result.warning.iter().chain([&result.overview.finding]).for_each(|sentence| terminal.say(sentence));
    let mut files = result.downloads.clone();
    for kind in (0..result.estimated_genes.len()).filter(|_| arguments.sample_expression) {
        files.push(session.sample_expression(&request, kind, terminal).await?);
    }
    if arguments.figures {
        files.extend(report_files(result.overview.clone(), ["", "figures/"])?);
    }

    // A question that fails does not cost the fractions.
    let mut answers: Vec<Outcome<Report>> = match questions.relations(tables, &result.make_up, session) {
        Ok(relations) => Vec::from_iter(relations.into_iter().map(|(file, relation)| {
            Ok(session.relate(&RelateRequest { make_up: result.make_up.clone(), file, relation })?)
        })),
        Err(error) => vec![Err(error)],
    };
    if questions.self_test {
        answers.push(session.self_test(&request, terminal).await.map_err(JobError::into));
    }
    let failures = answers.iter().filter(|answer| answer.is_err()).count();
    let project = || {
        let ([sample_data, measured], answers) =
            (tables, answers.iter().flatten().map(|report| (Workflow::Bulk, report.clone().into())).collect());
        Project {
            bulk: BulkWork { request, sample_data, measured, result: Some(result.into()) },
            answers,
            ..Project::default()
        }
    };
    files.extend(arguments.keeping.files(project, session, terminal).await?);
    for answer in answers {
        match answer {
            Ok(report) => {
                terminal.say(&format!("\n{}\n{}", terminal::report(&report), terminal::table(&report.shown)));
                files.extend(report_files(report, ["evaluation/", "figures/"])?);
            }
            Err(error) => terminal.fail(&*error),
        }
    }
    destination.write(&files)?;
    terminal.say(&format!("The result is in {}.", arguments.out.display()));
    match failures {
        0 => Ok(()),
        _ => Err(format!("The result lacks {}. The reasons are above.", text::count(failures, "answer")).into()),
    }
}
