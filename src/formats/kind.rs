//! Tells a file's format by its first bytes.

use super::error::unusable;
use super::{InputFile, Problem, hdf5, r, table};

pub(super) const FORMATS: &str = "Unblend opens h5ad, 10x h5, Matrix Market, Space Ranger folders, loom, \
    Seurat and SingleCellExperiment files, and tables.";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Hdf5,
    MatrixMarket,
    R,
    Table,
}

impl Kind {
    /// A file that is none of them gets its reason.
    pub fn of(file: &InputFile) -> Result<Self, Problem> {
        let head = file.head(64)?;
        let text =
            String::from_utf8_lossy(&head).trim_start_matches(['\u{feff}', ' ', '\r', '\n']).to_ascii_lowercase();
        let named = |endings: &[&str]| endings.iter().any(|ending| file.plain_path().ends_with(ending));
        Err(match () {
            () if head.starts_with(hdf5::SIGNATURE) => return Ok(Self::Hdf5),
            () if text.starts_with("%%matrixmarket") => return Ok(Self::MatrixMarket),
            () if r::has_signature(&head) => return Ok(Self::R),
            () if head.is_empty() => unusable!("the file is empty."),
            () if text.starts_with("<!doctype html") || text.starts_with("<html") => {
                unusable!("this is a web page, not data. Download the file again.")
            }
            () if text.starts_with("version https://git-lfs") => {
                unusable!("this is only a Git LFS pointer. Download the file that it stands for.")
            }
            () if head.starts_with(b"\xd0\xcf\x11\xe0") => {
                unusable!("this is an old or password-protected Excel file. Save it as .xlsx or CSV, unprotected.")
            }
            () if head.starts_with(b"\x28\xb5\x2f\xfd") => {
                unusable!("it is compressed with Zstandard, which cannot be read here. Save it with gzip or none.")
            }
            () if named(&table::ENDINGS) => return Ok(Self::Table),
            () if named(&[".h5ad", ".h5", ".loom", ".mtx", ".rds", ".rda", ".rdata"]) => {
                unusable!("its contents are not what its name says. It may be damaged, or renamed from another format.")
            }
            () => unusable!("there is no count matrix here. {FORMATS}"),
        })
    }
}
