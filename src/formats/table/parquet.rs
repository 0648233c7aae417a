//! Parquet tables, in which Visium HD keeps its positions.

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::{Rewritten, spell};
use crate::data::limits;
use crate::formats::error::{unusable, within};
use crate::formats::{InputFile, Problem};

fn damaged(error: ParquetError) -> Problem {
    unusable!("this Parquet file is damaged, or compressed with neither Snappy nor gzip ({error}).")
}

pub(super) fn rewrite(file: &InputFile) -> Result<Rewritten, Problem> {
    let reader = SerializedFileReader::new(bytes::Bytes::from(file.whole(limits::WHOLE_BYTES)?)).map_err(damaged)?;
    let metadata = reader.metadata();
    let rows = within(metadata.file_metadata().num_rows() as u64, limits::CELLS, "rows")?;
    let unpacked =
        metadata.row_groups().iter().map(|group| group.total_byte_size() as u64).fold(0, u64::saturating_add);
    within(unpacked, limits::WHOLE_BYTES, "bytes once unpacked")?;

    let mut text = Rewritten::new();
    text.push(&Vec::from_iter(
        metadata.file_metadata().schema().get_fields().iter().map(|field| field.name().to_owned()),
    ))?;
    for row in reader.get_row_iter(None).map_err(damaged)?.take(rows) {
        let fields = row.map_err(damaged)?.into_columns().into_iter().map(|(_, field)| match field {
            Field::Null => String::new(),
            Field::Str(text) => text,
            Field::Float(number) => spell(number.into()),
            Field::Double(number) => spell(number),
            other => other.to_string(),
        });
        text.push(&fields.collect::<Vec<_>>())?;
    }
    Ok(text)
}
