//! A map's files. Those with a column for each type are written only when they are asked for, since with a
//! million spots they would take more memory than all the rest.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Download, MapResult};
use crate::data::{Positions, packed};
use crate::formats::csv_output::table_pieces;
use crate::formats::{H5adOutput, ObsColumn};

const FRACTIONS: &str = "fractions.csv";
const H5AD: &str = "fractions.h5ad";
const INTERVALS: &str = "intervals.csv";
const PARTS: &str = "others_parts.csv";

/// What those files need beside the map.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unwritten {
    pub(super) embeddings: BTreeMap<String, Points>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Points(#[serde(with = "packed")] pub Positions);

/// A file in pieces, each of which is quick to make.
pub type Pieces<'a> = Box<dyn Iterator<Item = Vec<u8>> + 'a>;

/// `ends` gives a row's interval for a type.
pub(super) fn intervals_csv<'a>(
    corner: &str,
    rows: Vec<&'a str>,
    types: &[String],
    ends: impl Fn(usize, usize) -> [f32; 2] + Sync + 'a,
) -> Pieces<'a> {
    let columns: Vec<_> = types.iter().flat_map(|name| ["lower", "upper"].map(|end| format!("{name} {end}"))).collect();
    // Four decimals halve a large file. Rounding outwards keeps each fraction inside its interval.
    Box::new(table_pieces(corner, rows, &columns, move |row, column| {
        let steps = f64::from(ends(row, column / 2)[column % 2]) * 1e4;
        (if column % 2 == 0 { steps.floor() } else { steps.ceil() } / 1e4) as f32
    }))
}

impl MapResult {
    /// The fractions come first.
    pub fn file_names(&self) -> Vec<&str> {
        let possible =
            [(FRACTIONS, true), (H5AD, true), (INTERVALS, !self.lower.is_empty()), (PARTS, !self.parts.is_empty())];
        let unwritten = possible.into_iter().filter(|(_, exists)| *exists && self.unwritten.is_some());
        unwritten.map(|(name, _)| name).chain(self.downloads.iter().map(|file| file.name.as_str())).collect()
    }

    /// Of one of [`Self::file_names`].
    pub fn file_pieces(&self, name: &str) -> Pieces<'_> {
        let (spots, count) = (|| Vec::from_iter(self.spots.split_terminator('\n')), self.spot_count());
        match (self.downloads.iter().find(|file| file.name == name), name) {
            (Some(written), _) => Box::new(written.bytes.chunks(1 << 24).map(<[u8]>::to_vec)),
            (_, H5AD) => Box::new(std::iter::once_with(move || self.h5ad(&spots()))),
            (_, INTERVALS) => intervals_csv("spot", spots(), &self.types, move |spot, column| {
                [&self.lower, &self.upper].map(|ends| ends[column * count + spot])
            }),
            (_, PARTS) => {
                let names = Vec::from_iter(self.parts.iter().map(|part| part.name.clone()));
                Box::new(table_pieces("spot", spots(), &names, |spot, part| self.parts[part].fractions[spot]))
            }
            _ => Box::new(table_pieces("spot", spots(), &self.types, move |spot, column| {
                self.fractions[column * count + spot]
            })),
        }
    }

    pub fn file(&self, name: &str) -> Download {
        let whole = self.file_pieces(name).reduce(|mut whole, piece| {
            whole.extend(piece);
            whole
        });
        Download::new(name, whole.unwrap_or_default())
    }

    pub fn files(&self) -> Vec<Download> {
        self.file_names().into_iter().map(|name| self.file(name)).collect()
    }

    fn h5ad(&self, spots: &[&str]) -> Vec<u8> {
        let embeddings = self.unwritten.iter().flat_map(|more| &more.embeddings).map(|(name, all)| (&**name, &all.0));
        let coordinates = [("spatial", &self.positions)].into_iter().chain(embeddings);
        let by_spot =
            [("fit", &self.fit)].into_iter().chain(self.parts.iter().map(|part| (&*part.name, &part.fractions)));
        let column = |(name, values): (&str, &Vec<f32>)| (name.to_owned(), ObsColumn::Numbers(values.clone()));
        let layers = [("lower", &self.lower[..]), ("upper", &self.upper[..])];
        let output = H5adOutput {
            spots,
            types: &self.types,
            fractions: &self.fractions,
            layers: layers.into_iter().filter(|(_, values)| !values.is_empty()).collect(),
            columns: by_spot.filter(|(_, values)| !values.is_empty()).map(column).collect(),
            coordinates: coordinates.filter(|(_, points)| !points.is_empty()).collect(),
        };
        output.write().expect("the names are plain and distinct, and the shapes fit")
    }
}
