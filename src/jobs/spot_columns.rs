//! Where a slide's regions come from: its own columns, a table of its spots, or a user's drawing.

use serde::{Deserialize, Serialize};

use super::{Host, JobError, Session, SpatialRequest};
use crate::data::packed;
use crate::data::{Region, text};
use crate::evaluate::Regions;
use crate::formats::{self, LabelColumn};

/// Words in the names of columns of regions, best first.
const REGION_WORDS: [&str; 10] =
    ["region", "layer", "patholog", "histolog", "annot", "domain", "niche", "zone", "compartment", "cluster"];
const UNLABELLED: u8 = u8::MAX;

/// A column that sorts a result's spots into groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpotColumn {
    pub name: String,
    /// Each has spots. Numbers within them are sorted by value.
    pub labels: Vec<String>,
    #[serde(with = "packed")]
    codes: Vec<u8>,
}

/// The columns of a table that names a result's spots.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpotTable {
    pub file: String,
    pub columns: Vec<SpotColumn>,
    pub notes: Vec<String>,
}

impl SpotColumn {
    /// Of the cells at `spots`. `None` unless it divides them, into few enough regions.
    pub(super) fn of(LabelColumn { name, labels }: &LabelColumn, spots: &[usize]) -> Option<Self> {
        let mut is_used = vec![false; labels.names().len()];
        spots.iter().filter_map(|&spot| labels.code(spot)).for_each(|code| is_used[code] = true);
        let mut used: Vec<_> = (0..is_used.len()).filter(|&code| is_used[code]).collect();
        used.sort_by_cached_key(|&code| text::natural_order(&labels.names()[code]));
        let mut new_code = vec![UNLABELLED; is_used.len()];
        used.iter().zip(0..UNLABELLED).for_each(|(&code, new)| new_code[code] = new);
        let codes: Vec<_> =
            spots.iter().map(|&spot| labels.code(spot).map_or(UNLABELLED, |code| new_code[code])).collect();
        (used.len() <= Regions::MOST && codes.iter().any(|&code| code != codes[0])).then(|| Self {
            name: name.clone(),
            labels: used.into_iter().map(|code| labels.names()[code].clone()).collect(),
            codes,
        })
    }

    /// Unlabelled spots lie in none, unless there is just one label to set them against.
    pub fn regions(&self) -> Vec<Region> {
        let mut regions =
            Vec::from_iter(self.labels.iter().map(|name| Region { name: name.clone(), spots: Vec::new() }));
        for (spot, &code) in self.codes.iter().enumerate().filter(|(_, code)| **code != UNLABELLED) {
            regions[usize::from(code)].spots.push(spot);
        }
        if regions.len() == 1 { Regions::with_rest(regions, self.codes.len()) } else { regions }
    }

    /// The place of the one among these names that most likely heads regions.
    pub fn likeliest<'a>(names: impl IntoIterator<Item = &'a String>) -> Option<usize> {
        let rank = |name: &String| {
            Some((REGION_WORDS.iter().position(|word| name.to_lowercase().contains(word))?, name.len()))
        };
        names
            .into_iter()
            .enumerate()
            .filter_map(|(place, name)| Some((rank(name)?, place)))
            .min()
            .map(|(_, place)| place)
    }
}

impl Session {
    /// Joins the session's file at `place` to the spots of the slide that `request` maps.
    pub async fn spot_table(
        &mut self,
        request: &SpatialRequest,
        place: usize,
        host: &impl Host,
    ) -> Result<SpotTable, JobError> {
        let slide = self.plan_slide(request.setup.pair(request.slide)?, host).await?;
        // All the file's spots take part, so that a row for another section is no stranger.
        let (columns, notes) = formats::read_spot_labels(&self.files[place], &slide.dataset.cells)?;
        let columns: Vec<_> = columns.iter().filter_map(|column| SpotColumn::of(column, &slide.spots)).collect();
        let file = self.files[place].name().to_owned();
        if columns.is_empty() {
            let most = Regions::MOST;
            return Err(JobError::Setup(format!(
                "{file}: no column of it divides this slide into 2 to {most} regions."
            )));
        }
        Ok(SpotTable { file, columns, notes })
    }
}
