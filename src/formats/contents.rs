//! What a reader hands over, whatever its format.

use super::matrix::MatrixSource;
use super::{Annotations, InputFile, Problem};
use crate::data::TissueImage;
use crate::data::genes::GeneNames;

pub(super) struct Layer {
    pub name: String,
    pub genes: GeneNames,
    pub matrix: Box<dyn MatrixSource>,
}

impl Layer {
    /// RNA velocity's layers hold whole numbers, but only a part of each gene's counts.
    pub fn is_partial(name: &str) -> bool {
        ["unspliced", "ambiguous"].contains(&name)
    }

    /// Such as antibodies. Their whole numbers must not win over genes whose values are not whole.
    pub fn is_last_resort(&self) -> bool {
        let starts = ["layers/spliced", "adt", "hto", "cite", "prot", "antibody", "atac", "peaks", "prediction"];
        starts.iter().any(|start| self.name.to_ascii_lowercase().starts_with(start))
    }
}

/// What a reader found in a file.
#[derive(Default)]
pub(super) struct Contents {
    pub format: &'static str,
    pub cells: Vec<String>,
    /// The likeliest to hold the counts comes first.
    pub layers: Vec<Layer>,
    pub annotations: Annotations,
    pub image: Option<TissueImage>,
    /// Why layers could not be opened.
    pub unreadable: Vec<Problem>,
    pub notes: Vec<String>,
    /// Further files that were read.
    pub companions: Vec<InputFile>,
}

impl Contents {
    /// A layer that cannot be opened does not stop the others.
    pub fn add_layer(&mut self, layer: Result<Option<Layer>, Problem>) {
        match layer {
            Ok(layer) => self.layers.extend(layer),
            Err(problem) => self.unreadable.push(problem),
        }
    }
}
