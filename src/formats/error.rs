//! Why a file could not be used, in words for its owner.

use std::io;

use crate::data::text;

#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct ReadError {
    pub file: String,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{}", describe_io(.0))]
    Io(#[from] io::Error),
    #[error("{}", describe_hdf5(.0))]
    Hdf5(#[from] hdf5_pure::Error),
    #[error("{}", describe_csv(.0))]
    Csv(#[from] csv::Error),
    #[error("this zip archive is damaged or incomplete ({0}). Copy or download it again.")]
    Zip(#[from] zip::result::ZipError),
    #[error("this is no table: it has no rows with several columns.")]
    NoTable,
    #[error("it has {} {what}, more than the limit of {}.", text::number(*.found), text::number(*.limit))]
    TooLarge { what: &'static str, found: u64, limit: u64 },
    /// A whole sentence, but for its capital.
    #[error("{0}")]
    Unusable(String),
    /// A fault in another file that this one needs.
    #[error(transparent)]
    Elsewhere(#[from] Box<ReadError>),
}

fn describe_io(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => "the file ends too soon. Copy or download it again.".into(),
        io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput => {
            format!("the file is damaged ({error}). Copy or download it again.")
        }
        io::ErrorKind::FileTooLarge => error.to_string(),
        _ => format!("it could not be read ({error})."),
    }
}

fn describe_hdf5(error: &hdf5_pure::Error) -> String {
    match error {
        hdf5_pure::Error::Format(hdf5_pure::FormatError::Source(cause)) => format!("it could not be read ({cause})."),
        _ => format!("this HDF5 file is damaged or incomplete ({error}). Copy or download it again."),
    }
}

fn describe_csv(error: &csv::Error) -> String {
    match error.kind() {
        csv::ErrorKind::Io(error) => describe_io(error),
        csv::ErrorKind::Utf8 { pos, .. } => {
            let line = pos.as_ref().map_or(1, csv::Position::line);
            format!("line {line} is not UTF-8 text. If this is a table, save it as \"CSV UTF-8\".")
        }
        _ => error.to_string(),
    }
}

impl Problem {
    pub fn in_file(self, file: &str) -> ReadError {
        match self {
            Self::Elsewhere(error) => *error,
            problem => ReadError { file: file.into(), problem },
        }
    }
}

impl From<ReadError> for Problem {
    fn from(error: ReadError) -> Self {
        Self::Elsewhere(Box::new(error))
    }
}

/// A [`Problem::Unusable`], formatted.
macro_rules! unusable {
    ($($message:tt)*) => { $crate::formats::Problem::Unusable(format!($($message)*)) };
}
pub(super) use unusable;

/// A size that a file claims, once it is known to be safe to allocate for.
pub(super) fn within(found: u64, limit: u64, what: &'static str) -> Result<usize, Problem> {
    if found <= limit { Ok(found as usize) } else { Err(Problem::TooLarge { what, found, limit }) }
}
