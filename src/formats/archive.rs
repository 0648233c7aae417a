//! Zip and tar archives, whose members stand in for them without being unpacked.

use std::io::BufReader;

use super::error::{unusable, within};
use super::stream::Cursor;
use super::{InputFile, Problem, ReadError};

const MOST_MEMBERS: u64 = 20_000;

/// The files, with each archive replaced by its members. An archive inside one stays closed.
pub(super) fn expand(files: &[InputFile]) -> Result<Vec<InputFile>, ReadError> {
    let mut expanded = Vec::new();
    for file in files {
        let path = file.plain_path();
        if path.ends_with(".zip") {
            expanded.extend(file.read(zip_members)?);
        } else if path.ends_with(".tar") || path.ends_with(".tgz") {
            expanded.extend(file.read(tar_members)?);
        } else {
            expanded.push(file.clone());
        }
    }
    // macOS and spreadsheets leave hidden copies beside the real files.
    expanded.retain(|file| files.len() == 1 && file.path == files[0].path || !file.name().starts_with(['.', '~']));
    Ok(expanded)
}

pub(super) fn zip_members(file: &InputFile) -> Result<Vec<InputFile>, Problem> {
    let (bytes, mut members) = (file.seekable()?, Vec::new());
    let mut archive = zip::ZipArchive::new(BufReader::new(Cursor::new(bytes.clone())))?;
    within(archive.len() as u64, MOST_MEMBERS, "files in it")?;
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        let name = entry.name()?.replace('\\', "/");
        let deflated = match entry.compression() {
            _ if entry.is_dir() => continue,
            _ if entry.encrypted() => return Err(unusable!("it is protected by a password. Unpack it first.")),
            zip::CompressionMethod::Stored => false,
            zip::CompressionMethod::Deflated => true,
            other => {
                return Err(unusable!("it is compressed with {other}, which cannot be read here. Unpack it first."));
            }
        };
        let start = entry.data_start().unwrap_or(u64::MAX);
        let member = file.member(&name, &bytes, start, entry.compressed_size())?;
        members.push(if deflated { member.deflated(entry.crc32()) } else { member });
    }
    Ok(members)
}

fn tar_members(file: &InputFile) -> Result<Vec<InputFile>, Problem> {
    let (bytes, mut members) = (file.seekable()?, Vec::new());
    let damaged = |_| unusable!("this tar archive is damaged or incomplete. Copy or download it again.");
    let mut archive = tar::Archive::new(Cursor::new(bytes.clone()));
    for (index, entry) in archive.entries_with_seek()?.enumerate() {
        within(index as u64, MOST_MEMBERS, "files or more in it")?;
        let entry = entry.map_err(damaged)?;
        if entry.header().entry_type().is_file() {
            let name = String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches("./").to_owned();
            members.push(file.member(&name, &bytes, entry.raw_file_position(), entry.size())?);
        }
    }
    Ok(members)
}
