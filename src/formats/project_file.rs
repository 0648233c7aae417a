//! The container of a project: a zip of a short header, the work as CBOR, and any input files.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Cursor, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::error::{unusable, within};
use super::{InputFile, Problem, ReadError};
use crate::data::limits;

pub const ENDING: &str = ".unblend";
pub const USUAL_NAME: &str = "project.unblend";
/// Raise it with any change to what a project holds, but for a new optional field, and keep a sample of each in
/// `tests/fixtures/stored`.
const VERSION: u32 = 2;
const FORMAT: &str = "unblend project";
const HEADER: &str = "project.json";
const WORK: &str = "work.cbor";
const INPUTS: &str = "inputs/";

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    program: String,
}

/// Input files, by their places among a session's.
pub type Inputs = BTreeMap<usize, Vec<u8>>;

pub fn write(work: &impl Serialize, inputs: &[(usize, &InputFile)]) -> io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    // Most inputs are compressed already.
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    archive.start_file(HEADER, stored)?;
    serde_json::to_writer(
        &mut archive,
        &Header { format: FORMAT.into(), version: VERSION, program: env!("CARGO_PKG_VERSION").into() },
    )?;
    archive.start_file(WORK, SimpleFileOptions::default().compression_level(Some(2)))?;
    let mut buffered = io::BufWriter::new(&mut archive);
    ciborium::into_writer(work, &mut buffered).map_err(io::Error::other)?;
    buffered.flush()?;
    drop(buffered);
    for (place, file) in inputs {
        archive.start_file(format!("{INPUTS}{place}"), stored)?;
        let copied = io::copy(&mut BufReader::with_capacity(1 << 22, file.stored()), &mut archive);
        copied.map_err(|error| io::Error::other(Problem::Io(error).in_file(&file.path)))?;
    }
    Ok(archive.finish()?.into_inner())
}

fn damaged(cause: impl std::fmt::Display) -> Problem {
    unusable!("this project is damaged ({cause}). Use another copy of it.")
}

pub fn read<T: DeserializeOwned>(file: &InputFile) -> Result<(T, Inputs), ReadError> {
    let read = || {
        let foreign = || unusable!("this is no Unblend project.");
        let mut archive = match ZipArchive::new(BufReader::with_capacity(1 << 20, file.stored())) {
            Ok(archive) => archive,
            Err(_) if file.head(2)?[..] != *b"PK" => return Err(foreign()),
            Err(_) => return Err(damaged("it is cut short")),
        };
        let declared = archive.decompressed_size().map_or(u64::MAX, |size| size.min(u64::MAX.into()) as u64);
        within(declared, limits::PROJECT_BYTES, "bytes when unpacked")?;
        let places = Vec::from_iter(
            (0..archive.len())
                .filter_map(|at| archive.by_index(at).ok()?.name().ok()?.strip_prefix(INPUTS)?.parse().ok()),
        );
        let mut member = |name: &str| {
            let member = archive.by_name(name).map_err(|error| match error {
                ZipError::FileNotFound if name == HEADER => foreign(),
                error => damaged(error),
            })?;
            // Reading to the end checks the member's CRC. One byte more shows a size that was understated.
            let (size, mut bytes) = (member.size(), Vec::new());
            member.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
            if bytes.len() as u64 == size { Ok(bytes) } else { Err(damaged("a size is wrong")) }
        };
        let header = serde_json::from_slice::<Header>(&member(HEADER)?).ok().filter(|header| header.format == FORMAT);
        let Header { version, program, .. } = header.ok_or_else(foreign)?;
        if version > VERSION {
            let program = crate::data::text::excerpt(&program);
            return Err(unusable!(
                "a newer Unblend ({program}) saved it, as version {version}. This one opens versions up to {VERSION}."
            ));
        }
        let work = ciborium::from_reader(&member(WORK)?[..]).map_err(|_| damaged("its contents cannot be read"))?;
        let inputs = places.into_iter().map(|place: usize| Ok((place, member(&format!("{INPUTS}{place}"))?)));
        Ok((work, inputs.collect::<Result<_, Problem>>()?))
    };
    read().map_err(|problem| problem.in_file(&file.path))
}
