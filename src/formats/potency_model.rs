//! The file of a potency model: JSON that starts with its format and version.

use serde::{Deserialize, Serialize};

use super::error::unusable;
use super::{InputFile, ReadError};
use crate::potency::Model;

const FORMAT: &str = "unblend potency model";
const VERSION: u32 = 1;
const MOST_BYTES: u64 = 100_000_000;

#[derive(Serialize, Deserialize)]
struct Stored<M> {
    format: String,
    version: u32,
    model: M,
}

pub fn write_model(model: &Model) -> Vec<u8> {
    serde_json::to_vec(&Stored { format: FORMAT.into(), version: VERSION, model }).expect("a model is plain data")
}

pub fn read_model(file: &InputFile) -> Result<Model, ReadError> {
    file.read(|file| {
        if !String::from_utf8_lossy(&file.head(200)?).contains(FORMAT) {
            return Err(unusable!("this is no potency model. Training writes one, called potency_model.json."));
        }
        let bytes = file.whole(MOST_BYTES)?;
        let damaged = |cause: &dyn ToString| {
            unusable!("this model is damaged or incomplete ({}). Copy or download it again.", cause.to_string())
        };
        let header: Stored<serde::de::IgnoredAny> = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
        if header.version != VERSION {
            let version = header.version;
            return Err(unusable!(
                "this model has version {version}, and this Unblend reads version {VERSION}. Use a newer Unblend."
            ));
        }
        let stored: Stored<Model> = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
        Some(stored.model).filter(Model::is_sound).ok_or_else(|| damaged(&"its parts do not fit each other"))
    })
}
