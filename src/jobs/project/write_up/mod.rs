//! A project's report: one HTML file with the figures, the checks, a methods paragraph and the command of each run.

mod chapters;
mod commands;
mod methods;

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use super::{Project, Stamp};
use crate::data::text::escaped;
use crate::jobs::reporter::Reporter;
use crate::jobs::{Download, Host, JobError, Report, Session};
use methods::Methods;

/// A longer table is left to its file.
const MOST_ROWS: usize = 100;

/// One run.
struct Chapter {
    title: String,
    places: BTreeSet<usize>,
    checks: Vec<String>,
    parts: Vec<Report>,
    methods: Methods,
    /// A simulated example has none.
    command: Option<String>,
}

/// Nothing for no text.
fn element(tag: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("<{tag}>{}</{tag}>\n", escaped(text)) }
}

fn list(tag: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items = String::from_iter(items.into_iter().map(|item| element("li", item.as_ref())));
    if items.is_empty() { items } else { format!("<{tag}>\n{items}</{tag}>\n") }
}

fn table(rows: &[Vec<String>]) -> String {
    let row = |(number, fields): (usize, &Vec<String>)| {
        let tag = if number == 0 { "th" } else { "td" };
        format!(
            "<tr>{}</tr>\n",
            String::from_iter(fields.iter().map(|field| format!("<{tag}>{}</{tag}>", escaped(field))))
        )
    };
    match rows.len() {
        0 => String::new(),
        1..=MOST_ROWS => format!("<table>\n{}</table>\n", String::from_iter(rows.iter().enumerate().map(row))),
        rows => element("p", &format!("The table has {} rows, and is among the result's files.", rows - 1)),
    }
}

/// A page has one set of ids, so a map would otherwise be drawn with the first map's frame and tissue.
fn with_own_ids(svg: &str) -> String {
    let tag = &format!("{:x}", Sha256::digest(svg))[..8];
    let starts = [r#" id=""#, r#"="url(#"#, r##"href="#"##];
    let renamed = |markup: &str| {
        starts.iter().fold(markup.to_owned(), |markup, start| markup.replace(start, &format!("{start}f{tag}-")))
    };
    // Users' text lies between the tags, with its angle brackets escaped.
    let pieces = svg.split_inclusive('>').map(|piece| piece.split_at(piece.find('<').unwrap_or(piece.len())));
    pieces.map(|(text, markup)| text.to_owned() + &renamed(markup)).collect()
}

fn part(report: &Report) -> String {
    let figures = report.figures.iter().map(|figure| format!("<figure>{}</figure>\n", with_own_ids(&figure.svg)));
    let finding = if report.finding.is_empty() {
        String::new()
    } else {
        format!("<p>{}</p>", element("strong", &report.finding))
    };
    [
        element("h3", &report.title),
        finding,
        element("p", &report.reading),
        list("ul", &report.notes),
        figures.collect(),
        table(&report.shown),
    ]
    .concat()
}

impl Chapter {
    fn html(&self, project: &Project) -> String {
        let stamp =
            |stamp: &Stamp| vec![stamp.name().into(), crate::data::text::number(stamp.bytes), stamp.sha256.clone()];
        let mut inputs = Vec::from_iter(self.places.iter().map(|place| stamp(&project.inputs[place])));
        inputs.splice(
            ..0,
            (!inputs.is_empty()).then(|| ["file", "bytes", "SHA-256 of up to 256 MiB"].map(String::from).into()),
        );
        let checks = if self.checks.is_empty() {
            element("p", "Nothing had to be repaired or left out.")
        } else {
            list("ul", &self.checks)
        };
        let command = match &self.command {
            Some(command) => element("pre", command),
            None => element("p", "This is a simulated example. The page's button repeats it."),
        };
        let sections = [
            element("h2", &self.title),
            self.parts.iter().map(part).collect(),
            element("h3", "Inputs and checks") + &table(&inputs) + &checks,
            element("h3", "Methods") + &element("p", &self.methods.text) + &list("ol", &self.methods.sources),
            element("h3", "To repeat the run") + &command,
        ];
        format!("<section>\n{}</section>\n", sections.concat())
    }
}

impl Session {
    pub async fn write_up(&self, mut project: Project, host: &impl Host) -> Result<Download, JobError> {
        self.stamp_inputs(&mut project, &Reporter::new(host)).await?;
        Ok(project.write_up())
    }
}

impl Project {
    /// Its inputs have their stamps.
    pub fn write_up(&self) -> Download {
        let chapters = String::from_iter(chapters::of(self).iter().map(|chapter| chapter.html(self)));
        let page = include_str!("page.html").replace("{version}", env!("CARGO_PKG_VERSION"));
        Download::new("report.html", page.replacen("{chapters}", &chapters, 1))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn ids_are_renamed_and_labels_are_not() {
        let svg = super::with_own_ids(r#"<g id="a"><text>lane id="a"</text></g>"#);
        assert!(svg.starts_with(r#"<g id="f"#) && svg.ends_with(r#"-a"><text>lane id="a"</text></g>"#), "{svg}");
    }
}
