//! A result's files, and how to know them among a user's.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::formats::InputFile;

/// The command lists a result's files here, so that its next run can take them away and leave the user's own.
pub const MANIFEST: &str = ".unblend-files";
/// The files that may lie at the top of a result's folder.
pub const OUTPUT_NAMES: [&str; 11] = [
    MANIFEST,
    "fractions.csv",
    "fractions.h5ad",
    "spots.csv",
    "genes.csv",
    "intervals.csv",
    "others_genes.csv",
    "others_parts.csv",
    "comparison.csv",
    "comparison_spread.csv",
    "run.json",
];
pub(super) const OUTPUT_FOLDERS: [&str; 2] = ["evaluation/", "figures/"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Download {
    /// A path within the result's folder, with `/` after any sub-folder. A user's text enters it
    /// through [`crate::data::text::file_name`] alone.
    pub name: String,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl Download {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

/// Leaves out any earlier result that was saved in a sample's folder, since it would pass for input.
pub fn without_results(mut files: Vec<InputFile>) -> Vec<InputFile> {
    let folder = |file: &InputFile| file.path[..file.path.len() - file.name().len()].to_owned();
    let folders_with = |name| HashSet::<_>::from_iter(files.iter().filter(|file| file.name() == name).map(folder));
    let results = &folders_with("run.json") & &(&folders_with("fractions.csv") | &folders_with("comparison.csv"));
    let is_output = |name: &str| OUTPUT_NAMES.contains(&name) || OUTPUT_FOLDERS.iter().any(|sub| name.starts_with(sub));
    files.retain(|file| !results.iter().any(|folder| file.path.strip_prefix(folder).is_some_and(is_output)));
    files
}
