//! The command line. Options for settings and choices are made from the engine's own lists.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgMatches, Args, Parser, Subcommand};
use unblend::data;
use unblend::formats::{Answers, Topic};
use unblend::jobs::BackendChoice;
use unblend::spatial::{KNOBS, Knob, Method, Preset, Settings, SettingsError};

use crate::bulk::Bulk;
use crate::evaluation_options::EvaluationOptions;
use crate::figures::MapOptions;
use crate::gather::Gather;
use crate::potency::{Potency, Training};
use crate::prepare_options::Prepare;
use crate::project::{Keeping, Open};

const EXAMPLES: &str = "\
Examples:
  unblend inspect cells.h5ad
  unblend spatial --reference cells.h5ad --slide outs/ --report --out map/
  unblend bulk --reference cells.h5ad --bulk samples.csv --out fractions/
  unblend prepare patient1/ patient2/ --out reference/
  unblend potency cells.h5ad --out states/

unblend COMMAND --help lists a command's options.";

/// Find out which cells make up a tissue.
#[derive(Parser)]
#[command(name = "unblend", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// CPU threads [default: all]. The result does not depend on it
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Describe a file or folder, and the matrix in it that a run would use
    Inspect(Inspect),
    /// Map cell types onto a slide from a single-cell reference
    Spatial(Box<Spatial>),
    /// Estimate cell fractions and each type's expression in bulk samples, and relate them to outcomes
    Bulk(Box<Bulk>),
    /// Turn raw tumour cells into a labelled reference, cancer stem cells included
    Prepare(Box<Prepare>),
    /// Call each cell pluripotent, multipotent, unipotent, differentiated or uncertain
    Potency(Box<Potency>),
    /// Train a potency model on labelled studies, and test it on each of them held out
    PotencyTrain(Box<Training>),
    /// Write out a project's results, report and inputs
    Open(Open),
    /// Join slides that were mapped apart into one comparison, report and project
    Gather(Gather),
    /// Print a script that makes a shell complete the options
    #[command(after_help = "For Bash, add this to ~/.bashrc:\n  source <(unblend completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Inspect {
    /// Files or folders that make one input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub answers: AnswerOptions<0>,
    // Every subcommand takes these two, so that a script can pass them to all.
    #[arg(long, hide = true)]
    seed: Option<u32>,
    #[arg(long, hide = true, value_parser = backend())]
    backend: Option<BackendChoice>,
}

#[derive(Args)]
pub struct ReferenceOptions {
    /// Single cells with their types, or a signature matrix: a file or folder, and any that go with it
    #[arg(long, required = true, num_args = 1.., value_name = "PATH")]
    pub reference: Vec<PathBuf>,
    /// The reference's column of cell types [default: the likeliest]
    #[arg(long, value_name = "COLUMN")]
    pub label: Option<String>,
    /// A text file of the types to keep, one a line [default: all]
    #[arg(long, value_name = "FILE")]
    pub keep_types: Option<PathBuf>,
    /// Count the cells of type FROM as type INTO; may be repeated
    #[arg(long, value_name = "FROM=INTO", value_parser = pair::<String, String>)]
    pub merge: Vec<(String, String)>,
    #[command(flatten)]
    pub answers: AnswerOptions<1>,
}

#[derive(Args)]
pub struct Spatial {
    #[command(flatten)]
    pub reference: ReferenceOptions,
    /// The spots: a file or folder, and any that go with it
    #[arg(long, required_unless_present = "slides", num_args = 1.., value_name = "PATH")]
    pub slide: Vec<PathBuf>,
    /// Several slides to map and compare: a file or folder for each. One that holds several samples or sections
    /// gives a slide for each
    #[arg(long, conflicts_with = "slide", num_args = 1.., value_name = "PATH")]
    pub slides: Vec<PathBuf>,
    /// The folder for the result
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// auto and spseudomap allow for types that the reference lacks; celldart does not
    /// [default: auto, or spseudomap if one of its settings is given]
    #[arg(long, value_parser = named::<Method>(&["auto", "spseudomap", "celldart"]))]
    method: Option<Method>,
    /// The paper's settings for spseudomap and celldart to start from [default: tumour]
    #[arg(long, value_parser = named::<Preset>(&["brain", "tumour"]))]
    preset: Option<Preset>,
    /// Where to train; auto takes a real GPU if there is one
    #[arg(long, default_value = "auto", value_parser = backend())]
    pub backend: BackendChoice,
    /// Run the extractor again before updating the domain head, as the authors do
    #[arg(long, help_heading = SETTINGS)]
    rerun_extractor: bool,
    #[command(flatten)]
    pub knobs: KnobOptions,
    #[command(flatten)]
    pub slide_answers: AnswerOptions<2>,
    #[command(flatten)]
    pub evaluations: EvaluationOptions,
    #[command(flatten)]
    pub figures: MapOptions,
    #[command(flatten)]
    pub keeping: Keeping,
}

impl Spatial {
    pub fn settings(&self) -> Result<Settings, SettingsError> {
        let for_network = self.preset.is_some()
            || self.rerun_extractor
            || self.knobs.0.iter().any(|(knob, _)| !knob.applies_to(Method::Auto));
        let method = self.method.unwrap_or(if for_network { Method::SpSeudoMap } else { Method::Auto });
        let preset = self.preset.unwrap_or(Preset::Tumour);
        let mut settings = Settings { rerun_extractor: self.rerun_extractor, ..Settings::new(method, preset) };
        self.knobs.0.iter().try_for_each(|(knob, value)| knob.set(&mut settings, Some(*value)))?;
        Ok(settings)
    }
}

/// Parses the names that a type has in `run.json`.
pub fn named<T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

pub fn backend() -> impl TypedValueParser<Value = BackendChoice> {
    named(&["auto", "cpu", "gpu"])
}

pub fn pair<A: FromStr, B: FromStr>(text: &str) -> Result<(A, B), &'static str> {
    let halves = text.split_once('=').filter(|(from, into)| !from.is_empty() && !into.is_empty());
    halves
        .and_then(|(from, into)| from.parse().ok().zip(into.parse().ok()))
        .ok_or("write it as shown, with = between its two parts")
}

pub const SETTINGS: &str = "Settings";

/// Implements clap's traits for a set of options that is made at run time.
macro_rules! generated_options {
    (impl$(<const $parameter:ident>)? for $kind:ty) => {
        impl$(<const $parameter: usize>)? clap::FromArgMatches for $kind {
            fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
                Ok(Self::given(matches))
            }

            fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
                self.0.extend(Self::given(matches).0);
                Ok(())
            }
        }

        impl$(<const $parameter: usize>)? Args for $kind {
            fn augment_args(command: clap::Command) -> clap::Command {
                command.args(Self::options())
            }

            fn augment_args_for_update(command: clap::Command) -> clap::Command {
                Self::augment_args(command)
            }
        }
    };
}
pub(crate) use generated_options;

pub fn knob_option<S, Scope>(knob: &data::Knob<S, Scope>, default: Option<String>) -> Arg {
    Arg::new(knob.name)
        .long(knob.name.replace('_', "-"))
        .value_name(if knob.whole { "N" } else { "X" })
        .value_parser(clap::value_parser!(f64))
        .allow_negative_numbers(true)
        .help(format!("{}{}", knob.help, default.map(|value| format!(" [default: {value}]")).unwrap_or_default()))
        .help_heading(SETTINGS)
}

/// Defines `KnobOptions`: an option for each of a workflow's knobs, with the default that its help shows.
macro_rules! knob_options {
    ($kind:ty, $knobs:expr, |$knob:ident| $default:expr) => {
        pub struct KnobOptions(pub Vec<(&'static $kind, f64)>);
        $crate::arguments::generated_options!(impl for KnobOptions);

        impl KnobOptions {
            fn options() -> impl Iterator<Item = clap::Arg> {
                $knobs.iter().map(|$knob| $crate::arguments::knob_option($knob, $default))
            }

            fn given(matches: &ArgMatches) -> Self {
                Self($knobs.iter().filter_map(|knob| Some((knob, *matches.get_one(knob.name)?))).collect())
            }
        }
    };
}
pub(crate) use knob_options;

knob_options!(Knob, KNOBS, |knob| {
    let [tumour, brain] = [Preset::Tumour, Preset::Brain].map(|p| knob.get(&Settings::new(Method::SpSeudoMap, p)));
    let celldart = knob.get(&Settings::new(Method::CellDart, Preset::Tumour));
    let variants = [(brain, "brain"), (celldart, "celldart")].into_iter().filter(|(value, _)| *value != tumour);
    let variants: String = variants.filter_map(|(value, name)| Some(format!("; {name}: {}", value?))).collect();
    tumour.map(|value| format!("{value}{variants}"))
});

/// `--layer` and the like, with the prefix at place `PREFIX`.
pub struct AnswerOptions<const PREFIX: usize>(pub Answers);
generated_options!(impl<const PREFIX> for AnswerOptions<PREFIX>);

impl<const PREFIX: usize> AnswerOptions<PREFIX> {
    fn name(topic: Topic) -> String {
        format!("{}{}", ["", "reference-", "slide-", "full-", "bulk-"][PREFIX], topic.wording().key)
    }

    fn options() -> impl Iterator<Item = Arg> {
        Topic::ALL.into_iter().map(|topic| {
            let option = Arg::new(Self::name(topic)).long(Self::name(topic)).value_name("CHOICE");
            option.help(topic.wording().help).help_heading("Choices within a file")
        })
    }

    fn given(matches: &ArgMatches) -> Self {
        let answer = |topic| Some((topic, matches.get_one::<String>(&Self::name(topic))?.clone()));
        Self(Topic::ALL.into_iter().filter_map(answer).collect())
    }
}
