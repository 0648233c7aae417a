//! Fractions set against a table of sample data.

mod events;
mod groups;
mod measured;
mod survival;

use serde::{Deserialize, Serialize};

use crate::data::{packed, text};
use crate::formats::{self, SampleColumn, SampleData};
use crate::jobs::{Column, JobError, Report, Session};
use crate::prepare::STEM_CELL;
pub(super) use measured::add_agreements;
pub use survival::SurvivalColumns;

/// A column with more values is no grouping.
const MOST_GROUPS: usize = 20;
const ALL_STEM_CELLS: &str = "All cancer stem cells";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MakeUp {
    pub samples: Vec<String>,
    /// With Others, if that was measured.
    pub types: Vec<String>,
    /// One type after another. NaN for a sample that is empty, or unlike the reference.
    #[serde(with = "packed")]
    pub fractions: Vec<f32>,
}

impl MakeUp {
    pub fn of_type(&self, kind: usize) -> &[f32] {
        &self.fractions[kind * self.samples.len()..][..self.samples.len()]
    }

    /// With the sum of the cancer stem cells' states first, if there are several.
    fn with_stem_cells(&self) -> Self {
        let states = Vec::from_iter((0..self.types.len()).filter(|&kind| self.types[kind].starts_with(STEM_CELL)));
        let mut all = self.clone();
        if states.len() > 1 {
            let sums = (0..self.samples.len())
                .map(|sample| states.iter().map(|&kind| self.of_type(kind)[sample]).sum::<f32>());
            all.types.insert(0, ALL_STEM_CELLS.into());
            all.fractions.splice(..0, sums);
        }
        all
    }

    fn is_usable(&self, sample: usize) -> bool {
        !self.fractions[sample].is_nan()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Relation {
    /// By this column.
    Groups(String),
    Survival(SurvivalColumns),
    /// The table's columns are types.
    Measured,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RelateRequest {
    pub make_up: MakeUp,
    /// The table's place among the session's files.
    pub file: usize,
    pub relation: Relation,
}

/// What a table of sample data offers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SampleColumns {
    pub matched: usize,
    pub numeric: Vec<String>,
    /// Those with few values. They may be numeric too.
    pub groupings: Vec<Column>,
    /// The likeliest.
    pub survival: Option<SurvivalColumns>,
    pub notes: Vec<String>,
}

impl Session {
    pub fn sample_columns(&self, file: usize, samples: &[String]) -> Result<SampleColumns, JobError> {
        let SampleData { columns, matched, notes } = formats::read_sample_data(&self.files[file], samples)?;
        let grouping = |column: &SampleColumn| {
            let labels = column.labels(&mut Vec::new()).filter(|labels| labels.names().len() <= MOST_GROUPS)?;
            let groups = Vec::from_iter(labels.names().iter().cloned().zip(labels.sizes()));
            groups.iter().any(|(_, size)| *size > 1).then(|| Column { name: column.name.clone(), groups })
        };
        let numeric =
            Vec::from_iter(columns.iter().filter(|column| column.numbers.is_ok()).map(|column| column.name.clone()));
        let groupings = Vec::from_iter(columns.iter().filter_map(grouping));
        Ok(SampleColumns {
            matched,
            survival: SurvivalColumns::likely(&numeric, &groupings),
            numeric,
            groupings,
            notes,
        })
    }

    pub fn relate(&self, RelateRequest { make_up, file, relation }: &RelateRequest) -> Result<Report, JobError> {
        let (data, file) = (formats::read_sample_data(&self.files[*file], &make_up.samples)?, self.files[*file].name());
        let report = match relation {
            Relation::Groups(name) => {
                column(&data, name).and_then(|column| groups::report(&make_up.with_stem_cells(), column))
            }
            Relation::Survival(columns) => survival::report(&make_up.with_stem_cells(), &data, columns),
            Relation::Measured => measured::report(make_up, &data),
        };
        let mut report = report.map_err(|cause| JobError::Setup(format!("{file}: {cause}")))?;
        report.notes.extend(data.notes);
        Ok(report)
    }
}

/// An error here is the rest of a sentence that starts with the file's name.
fn column<'a>(data: &'a SampleData, name: &str) -> Result<&'a SampleColumn, String> {
    data.columns.iter().find(|column| column.name == name).ok_or_else(|| {
        let columns = text::some_of(data.columns.iter().map(|column| &column.name), 30);
        format!("it has no column \"{}\" with values. Its columns are: {columns}.", text::excerpt(name))
    })
}
