//! A table of what is known about each bulk sample: groups, survival, or measured fractions.

use super::numbers::{Evidence, is_number};
use super::side::Joined;
use crate::data::{Labels, text};
use crate::formats::error::unusable;
use crate::formats::{InputFile, LabelColumn, ReadError};

/// How clinical tables write a missing value, without any brackets.
const MISSING: [&str; 14] = [
    "-",
    "--",
    "'--",
    ".",
    "?",
    "n/a",
    "na",
    "null",
    "missing",
    "unknown",
    "not available",
    "not applicable",
    "not reported",
    "not evaluated",
];

pub struct SampleColumn {
    pub name: String,
    /// For each sample.
    pub texts: Vec<Option<String>>,
    /// NaN where it is missing. Or else why these are no numbers, as the end of a sentence.
    pub numbers: Result<Vec<f64>, String>,
}

impl SampleColumn {
    /// With other spellings of a label merged. `None` if there are no labels, or very many.
    pub fn labels(&self, notes: &mut Vec<String>) -> Option<Labels> {
        let labels = match &self.numbers {
            // So that 1 and 1.0 are one group.
            Ok(numbers) => {
                Labels::collect(Vec::from_iter(numbers.iter().map(f64::to_string)).iter().map(|text| Some(&**text)))
            }
            Err(_) => Labels::collect(self.texts.iter().map(Option::as_deref)),
        };
        let mut column = LabelColumn { name: self.name.clone(), labels: labels? };
        column.merge_spellings(notes);
        Some(column.labels)
    }
}

pub struct SampleData {
    pub columns: Vec<SampleColumn>,
    /// Samples that have a row.
    pub matched: usize,
    pub notes: Vec<String>,
}

fn is_missing(field: &str) -> bool {
    Labels::is_missing(field) || MISSING.contains(&field.trim_matches(['[', ']']).to_lowercase().as_str())
}

fn digits(field: &str) -> &str {
    field.trim_end_matches('%').trim_end()
}

/// Joined to `samples` by name.
pub fn read_sample_data(file: &InputFile, samples: &[String]) -> Result<SampleData, ReadError> {
    file.read(|file| {
        let joined = Joined::read(file, samples)?;
        if joined.matched() == 0 {
            return Err(unusable!("{}", joined.why_unused(samples)));
        }
        let present = |field: Option<_>| field.filter(|&(text, _): &(&str, u64)| !is_missing(text));
        let fields = Vec::from_iter(joined.fields().map(|(name, fields)| (name, Vec::from_iter(fields.map(present)))));
        let mark_of = |fields: &mut dyn Iterator<Item = &Option<(&str, u64)>>| {
            let mut evidence = Evidence::default();
            fields.flatten().for_each(|&(text, line)| _ = evidence.observe(digits(text), line));
            evidence.decide().map_err(|problem| problem.to_string())
        };
        // One column may settle what a comma means in another.
        let of_table = mark_of(&mut fields.iter().flat_map(|(_, fields)| fields)).ok();
        let column = |(name, fields): &(&String, Vec<Option<(&str, u64)>>)| {
            let mark = match fields.iter().flatten().find(|(text, _)| !is_number(digits(text))) {
                Some((word, line)) => Err(format!("line {line} has \"{}\", which is no number.", text::excerpt(word))),
                None => of_table.map_or_else(|| mark_of(&mut fields.iter()), Ok),
            };
            let texts = Vec::from_iter(fields.iter().map(|field| field.map(|(text, _)| text.to_owned())));
            let numbers = mark.map(|mark| {
                texts
                    .iter()
                    .map(|text| text.as_ref().and_then(|text| mark.parse(digits(text))).unwrap_or(f64::NAN))
                    .collect()
            });
            SampleColumn { name: (*name).clone(), texts, numbers }
        };
        let columns =
            Vec::from_iter(fields.iter().filter(|(_, fields)| fields.iter().any(Option::is_some)).map(column));
        if columns.is_empty() {
            return Err(unusable!("it has nothing beside the samples' names."));
        }
        let (mut notes, lacking) = (Vec::new(), samples.len() - joined.matched());
        notes.extend(
            (lacking > 0).then(|| format!("{} has no row for {}.", file.name(), text::count(lacking, "sample"))),
        );
        let unmatched = text::count(joined.unmatched, "row");
        notes.extend((joined.unmatched > 0).then(|| format!("{unmatched} of {} matched no sample.", file.name())));
        Ok(SampleData { columns, matched: joined.matched(), notes })
    })
}
