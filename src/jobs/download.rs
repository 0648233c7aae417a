//! A result's files, and how to know them among a user's.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::formats::InputFile;

/// The command lists a result's files here, so that its next run can take them away and leave the user's own.
pub const MANIFEST: &str = ".unblend-files";
pub const PREPARED_REFERENCE: &str = "reference.h5ad";
pub(super) const POTENCY_MODEL: &str = "potency_model.json";
pub(super) const OUTPUT_FOLDERS: [&str; 3] = ["evaluation/", "expression/", "figures/"];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Workflow {
    Spatial,
    Bulk,
    Prepare,
    Potency,
    PotencyTraining,
    /// A project's contents, as files.
    Project,
}

impl Workflow {
    const ALL: [Self; 5] = [Self::Spatial, Self::Bulk, Self::Prepare, Self::Potency, Self::PotencyTraining];

    /// As in `run.json`, and the command's name.
    pub fn key(self) -> &'static str {
        match self {
            Self::Spatial => "spatial",
            Self::Bulk => "bulk",
            Self::Prepare => "prepare",
            Self::Potency => "potency",
            Self::PotencyTraining => "potency-train",
            Self::Project => "open",
        }
    }

    /// `run.json`, from an object of the workflow's own fields.
    pub(super) fn record(self, fields: Value) -> Download {
        let mut record = json!({ "program": "unblend", "version": env!("CARGO_PKG_VERSION"), "workflow": self.key() });
        fields.as_object().into_iter().flatten().for_each(|(key, value)| record[key] = value.clone());
        Download::new("run.json", format!("{record:#}\n"))
    }

    /// The files that may lie at the top of a result's folder.
    pub fn output_names(self) -> &'static [&'static str] {
        match self {
            Self::Spatial => &[
                MANIFEST,
                "fractions.csv",
                "fractions.h5ad",
                "spots.csv",
                "genes.csv",
                "intervals.csv",
                "others_genes.csv",
                "others_names.csv",
                "others_parts.csv",
                "comparison.csv",
                "comparison_spread.csv",
                "run.json",
            ],
            Self::Bulk => &[
                MANIFEST,
                "fractions.csv",
                "intervals.csv",
                "sample_fits.csv",
                "genes.csv",
                "expression.csv",
                "network_gep.csv",
                "validation.csv",
                "run.json",
            ],
            Self::Prepare => &[MANIFEST, PREPARED_REFERENCE, "cells.csv", "clusters.csv", "markers.csv", "run.json"],
            Self::Potency => &[
                MANIFEST,
                "potency.csv",
                "potency_by_state.csv",
                "potency_by_cluster.csv",
                "potency_by_label.csv",
                "run.json",
            ],
            Self::PotencyTraining => &[MANIFEST, POTENCY_MODEL, "families.csv", "held_out.csv", "run.json"],
            Self::Project => &[MANIFEST, "report.html", "run.json"],
        }
    }

    /// The paths of those of `files` that are part of such a result.
    fn outputs_among(self, files: &[InputFile]) -> HashSet<String> {
        let folder = |file: &InputFile| file.path[..file.path.len() - file.name().len()].to_owned();
        let with = |name| HashSet::<_>::from_iter(files.iter().filter(|file| file.name() == name).map(folder));
        let marked = match self {
            Self::Spatial => &with("fractions.csv") | &with("comparison.csv"),
            Self::Bulk => with("sample_fits.csv"),
            Self::Prepare => &with("cells.csv") & &with("clusters.csv"),
            Self::Potency => with("potency_by_state.csv"),
            Self::PotencyTraining => with(POTENCY_MODEL),
            Self::Project => HashSet::new(),
        };
        let results = &marked & &with("run.json");
        let is_output =
            |name: &str| self.output_names().contains(&name) || OUTPUT_FOLDERS.iter().any(|sub| name.starts_with(sub));
        let paths = files.iter().map(|file| file.path.clone());
        paths.filter(|path| results.iter().any(|folder| path.strip_prefix(folder).is_some_and(is_output))).collect()
    }
}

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

/// The `run.json` among a result's files.
pub(super) fn record(downloads: &[Download]) -> Value {
    let file = downloads.iter().find(|file| file.name == "run.json");
    file.and_then(|file| serde_json::from_slice(&file.bytes).ok()).unwrap_or_default()
}

/// Leaves out any earlier result that was saved in a sample's folder, since it would pass for input. A prepared
/// reference is input, and stays.
pub fn without_results(mut files: Vec<InputFile>) -> Vec<InputFile> {
    let outputs = HashSet::<_>::from_iter(Workflow::ALL.iter().flat_map(|workflow| workflow.outputs_among(&files)));
    files.retain(|file| file.name() == PREPARED_REFERENCE || !outputs.contains(&file.path));
    files
}

/// For Prepare, a reference that was saved beside its cells is no further sample. It stays only if it is alone.
pub fn without_prepared(files: Vec<InputFile>) -> Vec<InputFile> {
    let outputs = Workflow::Prepare.outputs_among(&files);
    let (prepared, rest): (Vec<_>, Vec<_>) =
        without_results(files).into_iter().partition(|file| outputs.contains(&file.path));
    if rest.is_empty() { prepared } else { rest }
}
