//! The files of a result of Potency. `docs/potency.md` describes them.

use serde_json::{Value, json};

use super::PotencyRequest;
use super::calls::Calls;
use crate::formats::csv_output::{CsvOutput, number};
use crate::jobs::{Download, Workflow};
use crate::potency::{Assessment, State, UNCERTAIN};

/// Every cell of the input, in the files' order.
pub(super) fn potency_csv(calls: &Calls) -> Download {
    let of_map = ["cluster", "umap_1", "umap_2"].into_iter().filter(|_| !calls.umap.is_empty());
    let header = ["cell", "potency", "score"].into_iter().chain(State::ALL.map(State::key));
    let header = Vec::from_iter(header.chain(["programme", "entropy_rate", "ccat"]).chain(of_map));
    let mut csv = CsvOutput::new(&header);
    for (name, row) in calls.pool.names.iter().zip(calls.pool.rows()) {
        let chances = row.map_or(Assessment::UNKNOWN, |row| calls.assessments[row]).chances;
        let mut fields =
            vec![name.clone(), chances.call().map_or(UNCERTAIN, State::key).into(), number(chances.score())];
        fields.extend(chances.0.map(number));
        if let Some(row) = row {
            fields.push(calls.programme(row).unwrap_or_default().into());
            fields.extend(calls.entropies[row].map(number));
            fields.extend(calls.clusters.get(row).map(u16::to_string));
            fields.extend(calls.umap.get(row).into_iter().flat_map(|place| place.map(number)));
        }
        fields.resize(header.len(), String::new());
        csv.row(fields);
    }
    Download::new("potency.csv", csv.finish())
}

/// `files` has the names of the user's model and network.
pub(super) fn run_json(
    request: &PotencyRequest,
    calls: &Calls,
    samples: Vec<Value>,
    [model, network]: [Option<&str>; 2],
    notes: &[String],
) -> Download {
    Workflow::Potency.record(json!({
        "seed": request.seed,
        "samples": samples,
        "batch": request.setup.batch,
        "label": request.setup.label,
        "model_file": model,
        "model": { "family": calls.model.family, "studies": calls.model.studies },
        "network_file": network,
        "notes": notes,
    }))
}
