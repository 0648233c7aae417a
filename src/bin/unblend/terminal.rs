//! The progress bar, and the check as text.

use std::error::Error;
use std::io::Write;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use unblend::data::{Cancelled, Stage, text};
use unblend::formats::{Choice, InputFile, Topic};
use unblend::jobs::{Event, Host, Inspection, JobError, Pairing, Preview, Report, Role, SlidePreview, Summary};
use unblend::prepare::PrepareError;

const BAR_STEPS: u64 = 1_000;

/// Everything goes to standard error. The bar shows only on a terminal.
pub struct Terminal(ProgressBar);

impl Terminal {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{prefix:32} {bar:30} {percent:>3}% {msg}").expect("a valid template");
        Self(ProgressBar::new(BAR_STEPS).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn say(&self, message: &str) {
        // A closed pipe is no reason to lose the run.
        self.0.suspend(|| drop(writeln!(std::io::stderr(), "{}", printable(message))));
    }

    /// Says what went wrong, and which option would mend it.
    pub fn fail(&self, error: &(dyn Error + 'static)) {
        self.say(&format!("error: {error}"));
        if let Some(JobError::OpenChoice { role, choice, .. }) = error.downcast_ref() {
            self.say(&advice(role.map(Role::key), choice));
            if *role == Some(Role::Slide) && [Topic::Sample, Topic::Section].contains(&choice.topic) {
                self.say("To map each of them, give --slides in place of --slide.");
            }
        }
        if let Some(JobError::Prepare(PrepareError::DropsMost(_))) = error.downcast_ref() {
            self.say("Change --min-genes, --max-genes or --max-mitochondrial, or add --drop-most to go on as it is.");
        }
    }

    /// With a role, also the one slide or cohort.
    pub fn say_check(&self, preview: &Preview, role: Option<Role>) {
        let mixtures = role.zip(preview.slides.first().and_then(|slide| slide.summary.as_ref()));
        for (role, read) in preview.reference.iter().map(|read| (Role::Reference, read)).chain(mixtures) {
            self.say(&summary(read, Some(role)));
        }
        if let Some((found, label)) = preview.pairing.as_ref().zip(preview.label.as_ref()) {
            self.say(&pairing(found, label));
        }
    }

    /// Moves the bar while the file is being opened.
    pub fn watch(&self, file: InputFile) -> InputFile {
        let bar = self.0.clone();
        file.watched(move |done| {
            if bar.prefix() == Stage::Opening.title() {
                bar.set_position((done * BAR_STEPS as f32) as u64);
            }
        })
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}

impl Host for Terminal {
    fn emit(&self, event: Event) {
        match event {
            Event::Progress(progress) => {
                self.0.set_prefix(progress.stage.title());
                self.0.set_message(progress.seconds_left.map(text::time_left).unwrap_or_default());
                self.0.set_position((progress.done * BAR_STEPS as f32) as u64);
            }
            Event::Note(note) => self.say(&note),
            Event::Loss(_) | Event::Validation(_) => {}
        }
    }

    /// Ctrl-C ends the process, and nothing is written before the end.
    async fn pause(&self) -> Result<(), Cancelled> {
        Ok(())
    }
}

/// Names come from users' files, and must not steer the terminal.
fn printable(message: &str) -> String {
    message.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

pub fn with_details(heading: String, details: impl IntoIterator<Item = String>) -> String {
    details.into_iter().fold(heading, |text, detail| text + "\n  " + &detail)
}

/// `input` is how the options of one input start.
pub fn advice(input: Option<&str>, choice: &Choice) -> String {
    let prefix = input.map(|input| format!("{input}-")).unwrap_or_default();
    format!("Add --{prefix}{} with one of: {}", choice.topic.wording().key, text::some_of(&choice.options, 20))
}

/// One of `count` slides.
pub fn slide(slide: &SlidePreview, place: usize, count: usize) -> String {
    let read = slide.summary.iter().flat_map(|summary| {
        let facts = format!("{}: {}", summary.name, summary.facts(Some(Role::Slide)).join(", "));
        [facts].into_iter().chain(summary.notes.iter().cloned())
    });
    let paired = slide.overlap.iter().flat_map(|overlap| {
        [text::count(overlap.shared_genes, "shared gene")].into_iter().chain(overlap.notes.iter().cloned())
    });
    with_details(format!("\nSlide {} of {count}: {}", place + 1, slide.title), read.chain(paired))
}

pub fn report(report: &Report) -> String {
    with_details(report.title.clone(), [&report.finding, &report.reading].into_iter().chain(&report.notes).cloned())
}

/// The first column is set to the left, and the rest to the right.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let field = |(column, text): (usize, &String)| match column {
        0 => format!("{text:<0$}", width(0)),
        _ => format!("{text:>0$}", width(column) + 2),
    };
    Vec::from_iter(rows.iter().map(|row| String::from_iter(row.iter().enumerate().map(field)))).join("\n")
}

pub fn summary(summary: &Summary, role: Option<Role>) -> String {
    let prefix = role.map(|role| format!("The {}: ", role.noun())).unwrap_or_default();
    let heading = format!("{prefix}{}", summary.name);
    with_details(heading, [summary.facts(role).join(", ")].into_iter().chain(summary.notes.iter().cloned()))
}

pub fn pairing(pairing: &Pairing, label: &str) -> String {
    let types = pairing.types.iter().map(|(name, cells)| format!("{:>9}  {name}", text::number(*cells)));
    let heading = format!("{}. Cells of each type in \"{label}\":", text::count(pairing.shared_genes, "shared gene"));
    with_details(heading, types.chain(pairing.notes.iter().cloned()))
}

pub fn inspection(inspection: &Inspection) -> String {
    let Inspection { summary: described, total, first_gene, first_cell } = inspection;
    let choices = described.choices.iter().filter(|choice| choice.options.len() > 1).map(|choice| {
        let chosen = choice.chosen.as_deref().unwrap_or("to be chosen");
        format!("--{}: {chosen} (from {})", choice.topic.wording().key, text::some_of(&choice.options, 20))
    });
    let columns = described.columns.iter().map(|column| {
        let groups = column.groups.iter().map(|(name, cells)| format!("{name} ({})", text::number(*cells)));
        format!("Column {}: {}", column.name, text::some_of(groups, 12))
    });
    let first = format!("Total {total}; first gene {first_gene}; first cell {first_cell}");
    let embeddings = described.embeddings.iter().map(|name| format!("Embedding {name}"));
    printable(&with_details(
        summary(described, None),
        [first].into_iter().chain(choices).chain(columns).chain(embeddings),
    ))
}
