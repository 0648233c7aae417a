//! The regions that the options name: a column of a table of spots or of the slide itself, or its clusters.

use std::collections::{BTreeMap, BTreeSet};

use unblend::data::{Region, text};
use unblend::evaluate::Regions;
use unblend::jobs::{MapResult, Preview, Session, SpatialRequest, SpotColumn, SpotTable};

use crate::terminal::Terminal;

#[derive(Clone, Copy, PartialEq)]
pub enum Table {
    /// A place among the session's files.
    File(usize),
    Clusters,
}

impl Table {
    async fn read(
        self,
        session: &mut Session,
        request: &SpatialRequest,
        terminal: &Terminal,
    ) -> Result<SpotTable, String> {
        let table = match self {
            Self::File(place) => session.spot_table(request, place, terminal).await,
            Self::Clusters => session.cluster_spots(request, terminal).await,
        };
        table.map_err(|error| error.to_string())
    }
}

pub struct RegionSource {
    pub table: Option<Table>,
    pub column: Option<String>,
}

impl RegionSource {
    /// Before any slide is mapped: the names that regions may have, or why no slide has any.
    pub async fn names(
        &self,
        session: &mut Session,
        request: &SpatialRequest,
        preview: &Preview,
        terminal: &Terminal,
    ) -> Result<Vec<String>, String> {
        let slides = &request.setup.slides;
        if matches!(self.table, Some(Table::File(_)))
            && !slides.iter().all(|slide| slide.shares_matrix_with(&slides[0]))
        {
            return Err("--regions cannot serve several slides, since their spots may have the same names. \
                Put each slide's table in its own folder, and name the column with --region-column."
                .into());
        }
        let (mut columns, mut failure) = (BTreeMap::<_, BTreeSet<_>>::new(), None);
        let mut add = |name, labels: Vec<String>| columns.entry(name).or_default().extend(labels);
        for (slide, seen) in preview.slides.iter().enumerate().filter(|(_, seen)| seen.overlap.is_some()) {
            let Some(table) = self.table else {
                for column in seen.summary.iter().flat_map(|summary| summary.columns.clone()) {
                    add(column.name, column.groups.into_iter().map(|(label, _)| label).collect());
                }
                continue;
            };
            match table.read(session, &SpatialRequest { slide, ..request.clone() }, terminal).await {
                Ok(table) => table.columns.into_iter().for_each(|column| add(column.name, column.labels)),
                Err(error) => failure = Some(error),
            }
        }
        if let Some(cause) = failure.filter(|_| columns.is_empty()) {
            return Err(cause);
        }
        let (names, mut labels): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let labels = labels.swap_remove(self.choose(&names)?);
        let rest = (labels.len() == 1).then(|| Regions::REST.into());
        Ok(labels.into_iter().chain(rest).collect())
    }

    /// Of one mapped slide. Says which column they are from.
    pub async fn regions(
        &self,
        session: &mut Session,
        result: &MapResult,
        terminal: &Terminal,
    ) -> Result<Vec<Region>, String> {
        let table = match self.table {
            Some(table) => Some(table.read(session, &result.request, terminal).await?),
            None => None,
        };
        table.iter().flat_map(|table| &table.notes).for_each(|note| terminal.say(note));
        let columns = table.as_ref().map_or(&result.columns, |table| &table.columns);
        let column = &columns[self.choose(&Vec::from_iter(columns.iter().map(|column| column.name.clone())))?];
        terminal.say(&format!("The regions are those of \"{}\": {}.", column.name, text::some_of(&column.labels, 12)));
        Ok(column.regions())
    }

    fn choose(&self, names: &[String]) -> Result<usize, String> {
        let (holder, listed) = (if self.table.is_some() { "table" } else { "slide" }, text::some_of(names, 20));
        let found = match &self.column {
            Some(wanted) => names.iter().position(|name| name == wanted),
            None => SpotColumn::likeliest(names).or((self.table.is_some() && names.len() == 1).then_some(0)),
        };
        found.ok_or_else(|| match &self.column {
            _ if names.is_empty() => {
                "The slide has no column of regions. Add --regions with a table of its spots.".into()
            }
            Some(wanted) => {
                format!("The {holder} has no column of regions called \"{wanted}\". Its columns are: {listed}.")
            }
            None => format!("Add --region-column with one of the {holder}'s columns: {listed}"),
        })
    }
}
