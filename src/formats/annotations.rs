//! What a file says about each cell, sorted into labels and positions. Other columns are dropped.

use std::collections::BTreeMap;

use crate::data::{Labels, Positions, text};

/// Columns that hold `[x, y]`, in order of preference.
const POSITION_COLUMNS: [[&str; 2]; 11] = [
    ["pxl_col_in_fullres", "pxl_row_in_fullres"],
    ["imagecol", "imagerow"],
    ["pixel_x", "pixel_y"],
    ["x_centroid", "y_centroid"],
    ["center_x", "center_y"],
    ["spatial_x", "spatial_y"],
    ["x_coord", "y_coord"],
    ["xcoord", "ycoord"],
    ["x", "y"],
    ["array_col", "array_row"],
    ["col", "row"],
];
const IN_TISSUE: &str = "in_tissue";
/// A column of whole numbers is offered as labels if it has at most this many values.
const MOST_NUMBERED_GROUPS: usize = 100;

#[derive(Clone, Debug)]
pub struct LabelColumn {
    pub name: String,
    pub labels: Labels,
}

#[derive(Default)]
pub struct Annotations {
    pub columns: Vec<LabelColumn>,
    pub(super) positions: Option<Positions>,
    /// Numeric columns about a spot's place, by lower-case name.
    places: BTreeMap<String, Vec<f32>>,
}

impl Annotations {
    pub(super) fn is_about_place(name: &str) -> bool {
        let name = name.trim().to_ascii_lowercase();
        name == IN_TISSUE || POSITION_COLUMNS.as_flattened().contains(&name.as_str())
    }

    pub(super) fn add_text<'a>(&mut self, name: &str, values: impl IntoIterator<Item = Option<&'a str>>) {
        if Self::is_about_place(name) {
            let number = |text: &str| match text.trim().to_ascii_lowercase().as_str() {
                "true" => Some(1.0),
                "false" => Some(0.0),
                text => text.parse().ok(),
            };
            let numbers: Vec<_> = values.into_iter().map(|value| value.and_then(number).unwrap_or(f64::NAN)).collect();
            self.add_numbers(name, &numbers);
        } else if let Some(labels) = Labels::collect(values) {
            self.columns.retain(|column| column.name != name);
            self.columns.push(LabelColumn { name: name.into(), labels });
        }
    }

    /// NaN is a missing value.
    pub(super) fn add_numbers(&mut self, name: &str, values: &[f64]) {
        if Self::is_about_place(name) {
            if values.iter().any(|value| value.is_finite()) {
                self.places.insert(name.trim().to_ascii_lowercase(), values.iter().map(|&x| x as f32).collect());
            }
            return;
        }
        let mut groups = BTreeMap::new();
        for &value in values.iter().filter(|value| !value.is_nan()) {
            groups.entry(value as i64).or_insert_with(|| value.to_string());
            if value.fract() != 0.0 || groups.len() > MOST_NUMBERED_GROUPS {
                return;
            }
        }
        self.add_text(name, values.iter().map(|&value| (!value.is_nan()).then(|| groups[&(value as i64)].as_str())));
    }

    pub fn labels(&self, name: &str) -> Option<&Labels> {
        self.columns.iter().find(|column| column.name == name).map(|column| &column.labels)
    }

    pub fn column_names(&self) -> String {
        text::some_of(self.columns.iter().map(|column| &column.name), 20)
    }

    /// The column that most likely holds cell types. Names such as `sample` or `batch` never qualify.
    pub fn likely_cell_types(&self) -> Option<&LabelColumn> {
        const BEST_FIRST: [&str; 11] = [
            "celltype",
            "annot",
            "subclass",
            "label",
            "cellclass",
            "activeident",
            "clustername",
            "cluster",
            "leiden",
            "louvain",
            "class",
        ];
        let rank = |column: &LabelColumn| {
            let name = column.name.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
            let numbered = column.labels.names().iter().all(|label| label.parse::<f64>().is_ok());
            let place = BEST_FIRST.iter().position(|word| name.contains(word)).or((name == "type").then_some(0))?;
            (column.labels.names().len() > 1).then_some((numbered, place, name.len()))
        };
        let ranked = self.columns.iter().filter_map(|column| Some((rank(column)?, column)));
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, column)| column)
    }

    pub fn positions(&self) -> Option<&Positions> {
        self.positions.as_ref()
    }

    /// A spot counts as on the tissue unless the file says that it is not.
    pub fn is_on_tissue(&self, spot: usize) -> bool {
        self.places.get(IN_TISSUE).is_none_or(|flags| flags[spot] != 0.0)
    }

    /// Makes positions of the best pair of columns, if there is one, and says whether there was.
    pub(super) fn take_positions_from_columns(&mut self) -> bool {
        let pair = POSITION_COLUMNS.iter().find_map(|[x, y]| Some((self.places.get(*x)?, self.places.get(*y)?)));
        let found = pair.map(|(x, y)| x.iter().zip(y).map(|(&x, &y)| [x, y]).collect());
        self.places.retain(|name, _| name == IN_TISSUE);
        found.map(|positions| self.positions = Some(positions)).is_some()
    }

    /// Takes positions from columns unless the file had an array of them.
    pub(super) fn settle_positions(&mut self, array: Option<Positions>) {
        self.take_positions_from_columns();
        self.positions = array.or(self.positions.take());
    }
}
